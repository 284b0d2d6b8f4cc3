"""Reading a JSON file, and the boxes in it."""

import json
from math import isfinite
from typing import Any

from embeddings.photos.frames import Box
from gaplens.base.errors import InputError
from gaplens.data.formats.common import read_text


def read_json(location: str, encoding: str) -> Any:
    try:
        return json.loads(read_text(location, encoding))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{location} is not whole JSON ({error}). Export it again; or, if it has an object on "
            "each line, name it .jsonl."
        ) from None


def as_box(given: Any) -> Box | None:
    """None unless it is a list of four finite numbers."""
    try:
        x, y, width, height = map(float, given if isinstance(given, list) else [])
    except (TypeError, ValueError):
        return None
    return (x, y, width, height) if isfinite(x + y + width + height) else None
