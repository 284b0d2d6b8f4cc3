"""The kinds of model. docs/extending.md says how to add one. Light to import, for `--help`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gaplens.models.model import Model

# The kind `name` is the class `Name` in name.py. Beside it stands what `--model` takes for it.
# Where two kinds take an entry of [models], the later one has it.
KINDS = {
    "encoder": "siglip2 (the default), siglip, vit-b-32, vit-l-14, vit-bigg-14, hf:NAME, "
    "open_clip:ARCHITECTURE/TAG",
    "classifier": "timm:NAME",
    "detector": None,
    "function": "python:FILE:NAME",
    "generative": "vlm:NAME",
    "vectors": None,
    "scores": "scores:FILE",
    "predictions": "predictions:FILE",
    "probabilities": "probabilities:FILE",
    "detections": "detections:FILE",
    "distances": "distances:FILE",
    "similarities": "similarities:FILE",
    "outcomes": "outcomes:FILE",
    "replicates": None,
}


def kind_classes() -> dict[str, type["Model"]]:
    return {
        kind: getattr(import_module(f"{__name__}.{kind}"), kind.title().replace("_", ""))
        for kind in KINDS
    }


def one_file_kinds() -> list[str]:
    """Those that one file describes, under a setting of the kind's own name."""
    return [kind for kind, model in kind_classes().items() if model.file_settings() == [kind]]
