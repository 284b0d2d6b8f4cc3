"""Caches as append-only folders of Parquet files. A folder is named for a hash of the model and
the settings that affect its rows."""

import hashlib
import json
import re
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from filelock import FileLock

from embeddings.models.checkpoints import Checkpoint
from embeddings.options import Options
from embeddings.vectors.blocks import Block, Matrix, read_blocks, vector_table
from gaplens.base.files import is_plain_file, read_table, write_bytes, write_table

# Raise this when a change to decoding or encoding changes vectors, so that old ones are not reused.
RECIPE_VERSION = 1
# The folders in a cache's root. They hold the vectors of photos, of prompts and of topics' names,
# generative models' answers, the outputs of users' functions, each photo's hash and thumbnail, and
# each mask's hash and scores.
CACHE_KINDS = ["images", "texts", "sentences", "answers", "functions", "photos", "masks"]
# A cache reads and deletes only what has these names.
_FOLDER, _SHARD = re.compile(r"[0-9a-f]{16}"), re.compile(r"\d{19}-[0-9a-f]{8}\.parquet")
_BESIDE_SHARDS = ["precision.txt", "precision.lock"]


def is_cache_folder(folder: Path) -> bool:
    return bool(_FOLDER.fullmatch(folder.name))


def cache_files(folder: Path) -> list[Path]:
    """The files that a cache wrote in this folder. Any others are the user's."""
    if not is_cache_folder(folder):
        return []
    paths = [*_shards_in(folder), *(folder / name for name in _BESIDE_SHARDS)]
    return [path for path in paths if is_plain_file(path)]


def delete_from(folder: Path, files: Iterable[Path]) -> None:
    for file in files:
        file.unlink()
    with suppress(OSError):  # it stays while it holds anything
        folder.rmdir()


def _shards_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.parquet") if _SHARD.fullmatch(path.name))


class Shards:
    def __init__(self, parent: Path, recipe: Sequence[object]) -> None:
        digest = hashlib.sha256(json.dumps([RECIPE_VERSION, *recipe]).encode()).hexdigest()
        self.folder = parent / digest[:16]
        self._seen: set[Path] = set()

    def paths(self) -> list[Path]:
        """The shards, oldest first."""
        return _shards_in(self.folder)

    def unseen_paths(self) -> list[Path]:
        """The shards written, by any process, since the last call."""
        paths = [path for path in self.paths() if path not in self._seen]
        self._seen.update(paths)
        return paths

    def append(self, table: pa.Table) -> None:
        write_table(self.folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.parquet", table)

    def clear(self) -> None:
        delete_from(self.folder, cache_files(self.folder))


class Maker(NamedTuple):
    """How some vectors were made. Files from an earlier release do not record it."""

    device: str = "unknown"
    precision: str = "unknown"
    decode: str = "unknown"  # "draft" where the photos were decoded at a fraction of their size

    @property
    def is_exact(self) -> bool:
        return (self.precision, self.decode) == ("float32", "exact")

    @classmethod
    def of(cls, schema: pa.Schema) -> "Maker":
        said = {name.decode(): value.decode() for name, value in (schema.metadata or {}).items()}
        return cls(**{name: said[name] for name in cls._fields if name in said})


_UNKNOWN = Maker()


class VectorCache(Shards):
    """Unit vectors by content: a photo's SHA-256, or the text itself."""

    def __init__(self, parent: Path, recipe: Sequence[object]) -> None:
        super().__init__(parent, recipe)
        self.known: dict[str, Maker] = {}
        self.refresh()

    def refresh(self) -> None:
        for path in self.unseen_paths():
            table = read_table(path, ["key"])
            maker = Maker.of(table.schema)
            for key in table["key"].to_pylist():
                self.known.setdefault(key, maker)

    def add(self, keys: Sequence[str], vectors: Matrix, maker: Maker = _UNKNOWN) -> None:
        self.append(vector_table("key", keys, vectors).replace_schema_metadata(maker._asdict()))
        self.known.update(dict.fromkeys(keys, maker))

    def precision(self, choose: Callable[[], str]) -> str:
        """Resolves the precision "auto" once for this cache, so that every machine that fills it
        uses the same one."""
        record = self.folder / "precision.txt"
        if not record.exists():
            chosen = choose()
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(record.with_suffix(".lock")):  # Ray's workers all start at once
                if not record.exists():
                    write_bytes(record, chosen.encode())
        return record.read_text()

    def blocks(self, key_by_name: Mapping[str, str]) -> Iterator[Block]:
        """Yields each name's vector once. Several names may share a key, as copies of a photo
        do."""
        names_by_key: dict[str, list[str]] = {}
        for name, key in key_by_name.items():
            names_by_key.setdefault(key, []).append(name)
        for path in self.paths():
            for keys, vectors in read_blocks(path):
                found = [(n, i) for i, key in enumerate(keys) for n in names_by_key.pop(key, [])]
                if found:
                    yield [name for name, _ in found], vectors[[row for _, row in found]]


def image_cache(root: Path, checkpoint: Checkpoint, options: Options) -> VectorCache:
    """The cache that the model fills in a run with these options."""
    return images_encoded_with(root, checkpoint, checkpoint.run_with(options))


def images_encoded_with(root: Path, checkpoint: Checkpoint, options: Options) -> VectorCache:
    """The cache for exactly these options, whether or not the model would override them."""
    settings = [options.precision, options.decode, options.exif_orientation]
    return _model_cache(root / "images", checkpoint, lambda model: [*model.identity, *settings])


def text_cache(root: Path, checkpoint: Checkpoint, options: Options) -> VectorCache:
    return _model_cache(
        root / "texts", checkpoint, lambda model: [*model.text_identity, options.precision]
    )


def sentence_cache(root: Path, checkpoint: Checkpoint) -> VectorCache:
    return _model_cache(root / "sentences", checkpoint, lambda model: model.text_identity)


def _model_cache(
    parent: Path, checkpoint: Checkpoint, recipe: Callable[[Checkpoint], Sequence[object]]
) -> VectorCache:
    """Opens a model's cache. An earlier gaplens identified a local model by a hash of its whole
    folder, README included. Any shards that it cached under that hash are moved to this cache."""
    former, current = Shards(parent, recipe(checkpoint.former)), Shards(parent, recipe(checkpoint))
    if former.folder != current.folder and former.folder.exists():
        current.folder.mkdir(exist_ok=True)
        for path in former.paths():
            path.replace(current.folder / path.name)
        former.clear()
    return VectorCache(parent, recipe(checkpoint))
