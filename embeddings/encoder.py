"""The interface that a model library implements, and the one place that loads a model."""

import threading
from typing import TYPE_CHECKING, Protocol

from embeddings.checkpoints import Checkpoint
from embeddings.errors import InputError, first_line
from embeddings.options import Options

if TYPE_CHECKING:
    from PIL.Image import Image
    from torch import Tensor, nn

    from embeddings.runner import Runner

Inputs = dict[str, "Tensor"]


class Encoder(Protocol):
    """A dual encoder with its own preprocessing. Features need not be of unit length."""

    model: "nn.Module"
    input_size: int

    def prepare_image(self, image: "Image") -> Inputs:
        """A batch of one."""

    def prepare_texts(self, texts: list[str]) -> Inputs: ...

    def would_truncate(self, text: str) -> bool: ...

    def image_features(self, inputs: Inputs) -> "Tensor": ...

    def text_features(self, inputs: Inputs) -> "Tensor": ...


_loaded: dict[tuple[Checkpoint, Options], "Runner"] = {}
_loading = threading.Lock()


def load(checkpoint: Checkpoint, options: Options) -> "Runner":
    """The model on its device, loaded at first use and then shared."""
    with _loading:
        if (checkpoint, options) not in _loaded:
            from embeddings.runner import Runner

            _loaded[checkpoint, options] = Runner(_open(checkpoint), options)
        return _loaded[checkpoint, options]


def unload_all() -> None:
    _loaded.clear()


def _open(checkpoint: Checkpoint) -> Encoder:
    try:
        if checkpoint.library == "open_clip":
            from embeddings.open_clip_encoder import OpenClipEncoder

            return OpenClipEncoder(checkpoint)
        from embeddings.transformers_encoder import TransformersEncoder

        return TransformersEncoder(checkpoint)
    except Exception as error:  # each library, and each file format, has errors of its own
        remedy = (
            "If you trust its code, set `trust_remote_code = true` for the model."
            if "trust_remote_code" in str(error)
            else "Check that it is a complete image-text model, with tokenizer and preprocessing."
        )
        message = f"Could not load {checkpoint.source}: {first_line(error)}\n{remedy}"
        raise InputError(message) from error
