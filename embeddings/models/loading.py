"""The one place that loads an encoder or a classifier."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from embeddings.models.checkpoints import Checkpoint
from embeddings.models.classifier_checkpoints import ClassifierCheckpoint
from embeddings.options import Options
from gaplens.base.errors import InputError, first_line

if TYPE_CHECKING:
    from embeddings.models.runner import Runner


_loaded: dict[tuple[object, ...], "Runner[Any]"] = {}
_loading = threading.Lock()


def load(checkpoint: Checkpoint, options: Options) -> "Runner[Any]":
    """The model on the first of the devices, loaded in float32 at first use and then shared."""
    from embeddings.models.classifier import ClassifierRunner
    from embeddings.models.devices import pick_devices
    from embeddings.models.runner import Runner

    options, device = checkpoint.run_with(options), pick_devices(options.device)[0]
    runner = ClassifierRunner if isinstance(checkpoint, ClassifierCheckpoint) else Runner
    with _loading:
        if (key := (checkpoint, device, options.precision)) not in _loaded:
            _loaded[key] = runner(checkpoint, partial(_open, checkpoint), device)
        return _loaded[key]


def unload_all() -> None:
    _loaded.clear()


def _open(checkpoint: Checkpoint) -> Any:
    with explaining_errors(checkpoint):
        if isinstance(checkpoint, ClassifierCheckpoint):
            from embeddings.models.classifier import Classifier

            return Classifier(checkpoint)
        if checkpoint.library == "open_clip":
            from embeddings.models.open_clip_encoder import OpenClipEncoder

            return OpenClipEncoder(checkpoint)
        from embeddings.models.transformers_encoder import TransformersEncoder

        return TransformersEncoder(checkpoint)


@contextmanager
def explaining_errors(checkpoint: Checkpoint) -> Iterator[None]:
    from embeddings.models.devices import is_out_of_memory

    try:
        yield
    except Exception as error:  # each library, and each file format, has errors of its own
        if is_out_of_memory(error):
            raise MemoryError from error
        remedy = (
            "If you trust its code, set `trust_remote_code = true` for the model."
            if "trust_remote_code" in str(error)
            else "Check that it is a complete classifier, with its preprocessing."
            if isinstance(checkpoint, ClassifierCheckpoint)
            else "Check that it is a complete image-text model, with tokenizer and preprocessing."
        )
        message = f"Could not load {checkpoint.source}: {first_line(error)}\n{remedy}"
        raise InputError(message) from error
