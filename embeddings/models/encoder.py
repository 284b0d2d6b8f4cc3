"""The interface that a model library implements."""

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from PIL.Image import Image
    from torch import Tensor

Inputs = dict[str, "Tensor"]


class ImageModel(Protocol):
    """A model with its own preprocessing. Features need not be of unit length."""

    model: Any  # a torch module
    input_size: int

    def prepare_image(self, image: "Image", /) -> Inputs:
        """Returns a batch of one image."""

    def image_features(self, inputs: Inputs) -> "Tensor": ...


class Encoder(ImageModel, Protocol):
    """A dual encoder."""

    def prepare_texts(self, texts: list[str]) -> Inputs: ...

    def would_truncate(self, text: str) -> bool: ...

    def text_features(self, inputs: Inputs) -> "Tensor": ...
