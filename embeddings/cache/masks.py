"""The masks that a model returned, by the photo's content. They are kept only on disk."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from embeddings.cache.shards import Shards
from embeddings.models.masks import Drawn
from embeddings.photos.files import Photo
from embeddings.photos.frames import Frame
from gaplens.base.files import read_table

_SCHEMA = pa.schema(
    {"content_hash": pa.string(), "frame": pa.list_(pa.int64()), "mask": pa.binary()}
)


class Predicted(NamedTuple):
    file: Photo
    frame: Frame | None = None  # that of the photo, if gaplens showed it to the model


class MaskCache(Shards):
    """Has the interface of `OutputCache`. Unless it `is_kept`, each run replaces its files."""

    def __init__(self, root: Path, recipe: Sequence[object], is_kept: bool, code: str = "") -> None:
        super().__init__(root / "functions", [*recipe, "masks", is_kept])
        self.is_kept, self.code = is_kept, code
        self.known: dict[str, Predicted | None] = {}  # None if the model gave no mask
        self.codes: set[str] = set()
        if is_kept:
            self._refresh()

    def add(self, outputs: Mapping[str, Drawn]) -> None:
        if not outputs:
            return
        if not (self.is_kept or self.known):
            self.clear()
        frames = [None if each.png is None else [*each.frame] for each in outputs.values()]
        columns = [[*outputs], frames, [each.png for each in outputs.values()]]
        self.append(pa.table(columns, schema=_SCHEMA.with_metadata({"code": self.code})))
        self._refresh()

    def _refresh(self) -> None:
        for path in self.unseen_paths():
            table = read_table(path, ["content_hash", "frame"])
            self.codes.add(table.schema.metadata[b"code"].decode())
            for row, (key, frame) in enumerate(zip(*table.to_pydict().values(), strict=True)):
                found = Predicted(Photo(str(path), "mask", row), Frame(*frame)) if frame else None
                self.known.setdefault(key, found)
