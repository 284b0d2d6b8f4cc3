"""The photos' quality, written for dbt."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from embeddings.photos.quality import Quality
from gaplens.base.errors import InputError
from gaplens.data.arrays import is_among
from gaplens.data.photos import Photos


def measured_quality(photos: Photos, are_measured: bool, settings_file: Path) -> pa.Table:
    """One row for each usable photo and measure of its quality. Photos are read for this only if a
    group needs it. `are_measured` says that an encoder has measured them already."""
    asked = photos.catalog.grouping.measures
    found = photos.quality(read_missing=bool(asked)) if asked or are_measured else {}
    if asked and not found:
        raise InputError(
            f"No photo could be read, so their {asked[0]} is unknown. Check the catalog's paths "
            f"and `image_root` under [dataset] in {settings_file}."
        )
    rows = photos.catalog.table
    rows = rows.filter(pc.and_(rows["is_usable"], is_among(rows["image_id"], found)))
    numbers = [found[image_id] for image_id in rows["image_id"].to_pylist()]
    columns = {
        "catalog_row": np.repeat(rows["catalog_row"].to_numpy(), len(Quality._fields)),
        "measure": pa.array(Quality._fields * len(rows), pa.string()),
        "number": np.array(numbers, np.float64).ravel(),
    }
    return pa.table(columns)
