"""The interface that a model library implements."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from PIL.Image import Image
    from torch import Tensor, nn

Inputs = dict[str, "Tensor"]


class ImageModel(Protocol):
    """A model with its own preprocessing. Features need not be of unit length."""

    @property
    def model(self) -> "nn.Module": ...

    @property
    def input_size(self) -> int: ...

    def prepare_image(self, image: "Image", /) -> Inputs:
        """A batch of one."""

    def image_features(self, inputs: Inputs) -> "Tensor": ...


class Encoder(ImageModel, Protocol):
    """A dual encoder."""

    def prepare_texts(self, texts: list[str]) -> Inputs: ...

    def would_truncate(self, text: str) -> bool: ...

    def text_features(self, inputs: Inputs) -> "Tensor": ...
