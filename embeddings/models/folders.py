"""What a model's folder holds, and the revision of a local one."""

import hashlib
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from gaplens.base.errors import InputError

# The preprocessing settings that differ from open_clip's default, which is OpenAI's.
Preprocessing = tuple[tuple[str, Any], ...]

PICKLES = {".bin", ".pt", ".pth"}
_VOCABULARIES = [
    ["tokenizer.json"],
    ["vocab.json", "merges.txt"],
    ["vocab.txt"],
    ["*.model"],
    ["*.tiktoken"],
    ["tekken.json"],
]
# No library reads these files to run a model. Every other file counts towards its revision.
_INCIDENTAL = [
    *("readme*", "licen[cs]e*", "notice*", "changelog*", "citation*", "authors*"),
    *("*.md", "*.rst", "*.txt", "*.pdf", "*.html", "*.ipynb", "*.csv", "*.log", "*.pyc", "*~"),
    *("*.png", "*.jpg", "*.jpeg", "*.gif", "*.svg", "*.webp", "*.mp4", "thumbs.db"),
    *("trainer_state.json", "training_args.bin", "*_results.json", "events.out.tfevents*"),
    *("optimizer.pt", "scheduler.pt", "rng_state*.pth"),
]
_TOKENIZERS_TEXT = ["*vocab*.txt", "*merges*.txt", "*dict*.txt", "*token*.txt", "*bpe*.txt"]


class Found(NamedTuple):
    path: Path
    revision: str  # a hub commit, or a hash of the local files that make up the model
    former_revision: str | None = None  # the hash of every file, which older caches are named for


def find_local(path: Path) -> Found:
    if not path.exists():
        raise InputError(f"No model at {path}. Correct the model's `source`.")
    model, everything = hashlib.sha256(), hashlib.sha256()
    for file in _files(path):
        with file.open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").digest()
        everything.update(digest)
        if file == path or not _matches(file, _INCIDENTAL) or _matches(file, _TOKENIZERS_TEXT):
            model.update(digest)
    return Found(
        path.resolve(), *(f"sha256:{each.hexdigest()[:40]}" for each in (model, everything))
    )


def weight_suffixes(path: Path) -> set[str]:
    return {file.suffix for file in _files(path)} & {".safetensors", *PICKLES}


def has_vocabulary(folder: Path) -> bool:
    files = _files(folder)
    return any(
        all(any(_matches(file, [pattern]) for file in files) for pattern in needed)
        for needed in _VOCABULARIES
    )


def _matches(file: Path, patterns: Iterable[str]) -> bool:
    return any(fnmatch(file.name.lower(), pattern) for pattern in patterns)


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    found = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
    return [path / file for file in found if not any(part[0] == "." for part in file.parts)]
