"""Records each photo's hash, fault and quality, so that an unchanged one is not read again."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from embeddings.cache.shards import Shards
from embeddings.options import Options
from embeddings.photos.decode import DAMAGED, DECODER_VERSION
from embeddings.photos.files import Photo
from embeddings.photos.quality import Quality
from gaplens.base.files import read_table

_SCHEMA = pa.schema(
    {
        "location": pa.string(),
        "column": pa.string(),
        "row": pa.int64(),
        "stamp": pa.string(),
        "content_hash": pa.string(),
        "fault": pa.string(),
        **dict.fromkeys(Quality._fields, pa.float64()),  # older shards lack these
        "thumbnail": pa.binary(),
    },
    metadata={"decoder": str(DECODER_VERSION)},
)


class Reading(NamedTuple):
    content_hash: str | None  # None if the file could not be read; the next run tries again
    fault: str | None = None


class LedgerRow(NamedTuple):
    photo: Photo
    stamp: str
    reading: Reading
    thumbnail: bytes | None = None
    quality: Quality | None = None


class Ledger(Shards):
    def __init__(self, root: Path, options: Options) -> None:
        super().__init__(root / "photos", [options.exif_orientation])
        self.readings: dict[tuple[Photo, str], Reading] = {}
        self.decodable: set[str] = set()
        self.qualities: dict[str, Quality] = {}
        self.refresh()

    def refresh(self) -> None:
        for path in self.unseen_paths():
            table = read_table(path, _SCHEMA.names[:-1])
            is_outdated = table.schema.metadata != _SCHEMA.metadata
            columns = table.to_pydict().values()
            for values in zip(*columns, strict=True):
                location, column, row, stamp, content_hash, fault, *quality = values
                if is_outdated and (column or location).lower().endswith((".tif", ".tiff")):
                    continue  # its `photo_hash` may be another now
                # A server may have sent half a file or an error page, under the photo's stamp.
                if fault and ("://" in location or (is_outdated and fault.startswith(DAMAGED))):
                    content_hash = None
                self.readings[Photo(location, column, row), stamp] = Reading(content_hash, fault)
                if fault is None:
                    self.decodable.add(content_hash)
                if quality and None not in quality:
                    self.qualities.setdefault(content_hash, Quality(*quality))

    def add(self, entries: Sequence[LedgerRow]) -> None:
        blank = [None] * len(Quality._fields)
        rows = [
            (*each.photo, each.stamp, *each.reading, *(each.quality or blank), each.thumbnail)
            for each in entries
        ]
        self.append(pa.table(list(zip(*rows, strict=True)), schema=_SCHEMA))

    def quality(self, photo: Photo, stamp: str) -> Quality | None:
        reading = self.readings.get((photo, stamp))
        return self.qualities.get(reading.content_hash or "") if reading else None

    def thumbnails(self, content_hashes: Collection[str]) -> dict[str, bytes]:
        wanted = pc.field("content_hash").isin(pa.array(list(content_hashes), pa.string()))
        found: dict[str, bytes] = {}
        for path in self.paths():
            if len(read_table(path, ["content_hash"]).filter(wanted)):
                rows = read_table(path, ["content_hash", "thumbnail"]).filter(wanted).drop_null()
                found.update(zip(*rows.to_pydict().values(), strict=True))
        return found
