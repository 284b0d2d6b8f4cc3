"""The user's own change: a function from a PIL image to another of the same size."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

from PIL.Image import Image

from embeddings.conditions.change import Change
from embeddings.models.function import PREFIX, described, load_function
from gaplens.base.errors import InputError

_ONE_AT_A_TIME = threading.Lock()  # photos are changed in threads, which the function may not allow


def call(image: Image, source: str) -> Image:
    """`source` is FILE:NAME, with the file's whole path."""
    file, _, name = source.rpartition(":")
    with _ONE_AT_A_TIME:
        function = _loaded(Path(file), name, Path(file).stat().st_mtime_ns)
        try:
            changed = function(image.copy())
        except (Exception, SystemExit) as error:
            raise InputError(f"{name} failed: {described(error)}. Correct it in {file}.") from error
    if not isinstance(changed, Image):
        raise InputError(
            f"{name} returned {type(changed).__name__}, and not a PIL image. Correct it in {file}."
        )
    if changed.size != image.size:
        before, after = (f"{width} x {height}" for width, height in (image.size, changed.size))
        raise InputError(
            f"{name} changed a photo's size from {before} to {after}. Keep the size, so that boxes "
            f"and masks still fit. Correct it in {file}."
        )
    return changed.convert("RGB")


@lru_cache(maxsize=32)
def _loaded(file: Path, name: str, modified: int) -> Any:
    """The time in `modified` has an edited file loaded again."""
    return load_function(f"{PREFIX}{file}:{name}", file, name)


CHANGE = Change(
    call,
    lambda source: isinstance(source, str) and all(source.rpartition(":")),
    'a file and the name of a function in it, such as "fog.py:add_fog"',
    "your own function",
    code_file=lambda source, base: base / Path(source.rpartition(":")[0]).expanduser(),
)
