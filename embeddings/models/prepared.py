"""Converted models and timings, kept in the user's cache folder and shared by all homes."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

MOST_MODELS = 4  # a converted image tower takes 50 MB to 2 GB
_LIBRARIES = ["open-clip-torch", "openvino", "timm", "torch", "transformers"]
_VALUE = "value.json"


def prepared_folder(identity: tuple[object, ...]) -> Path:
    """The folder is named for the weights, and for all the code that reads and converts them."""
    code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    recipe = repr([identity, code, *map(_version, _LIBRARIES)])
    return user_cache_path("gaplens") / "models" / hashlib.sha256(recipe.encode()).hexdigest()[:16]


def keep(path: Path, write: Callable[[Path], object]) -> None:
    """Makes the folder `path`, inside a prepared folder, whole or not at all. `write` fills it."""
    with suppress(OSError, RuntimeError):  # if it cannot be saved, it is just made again
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            (written := Path(scratch, path.name)).mkdir()
            write(written)
            for file in written.iterdir():
                with file.open("rb+") as content:
                    os.fsync(content.fileno())
            shutil.rmtree(path, ignore_errors=True)  # any earlier copy was unreadable
            written.rename(path)
        models = sorted(path.parents[1].glob("[0-9a-f]" * 16), key=os.path.getmtime)
        for folder in models[:-MOST_MODELS]:
            shutil.rmtree(folder)


def remembered(path: Path, compute: Callable[[], Any]) -> Any:
    """Returns the result of `compute`, which is cached as JSON in the folder `path`."""
    try:
        return json.loads((path / _VALUE).read_bytes())
    except (OSError, ValueError):
        value = compute()
    keep(path, lambda into: (into / _VALUE).write_text(json.dumps(value)))
    return value


def _version(library: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(library)
    return None
