"""The photos' quality, written for dbt."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from embeddings.photos.quality import Quality
from gaplens.base.errors import InputError
from gaplens.data.photos import Photos


def measured_quality(photos: Photos, are_measured: bool, settings_file: Path) -> pa.Table:
    """Photos are read for this only if a group asks for it. `are_measured` says that an encoder
    has measured them already."""
    asked = photos.catalog.grouping.measures
    found = photos.quality(read_missing=bool(asked)) if asked or are_measured else {}
    if asked and not found:
        raise InputError(
            f"No photo could be read, so their {asked[0]} is unknown. Check the catalog's paths "
            f"and `image_root` under [dataset] in {settings_file}."
        )
    entries = enumerate(photos.catalog.rows)
    rows = {at: found[e.image_id] for at, e in entries if e.is_usable and e.image_id in found}
    columns = {
        "catalog_row": np.repeat(np.fromiter(rows, np.int64), len(Quality._fields)),
        "measure": pa.array(Quality._fields * len(rows), pa.string()),
        "number": np.array(list(rows.values()), np.float64).ravel(),
    }
    return pa.table(columns)
