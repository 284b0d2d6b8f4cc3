"""The photos' quality, written for dbt."""

import numpy as np
import pyarrow as pa

from embeddings.photos.quality import Quality
from gaplens.base.errors import InputError
from gaplens.base.files import write_table
from gaplens.plan import AuditPlan
from gaplens.steps.photo_quality import measured_quality


def write_measured_quality(audit: AuditPlan) -> None:
    """Photos are read for it only where a group asks. An encoder has measured them anyway."""
    asked = audit.catalog.grouping.measures
    is_at_hand = asked or audit.encodes_photos
    found = measured_quality(audit, read_missing=bool(asked)) if is_at_hand else {}
    if asked and not found:
        raise InputError(
            f"No photo could be read, so their {asked[0]} is unknown. Check the catalog's paths "
            f"and `image_root` under [dataset] in {audit.home.settings_file}."
        )
    entries = enumerate(audit.catalog.rows)
    rows = {at: found[e.image_id] for at, e in entries if e.is_usable and e.image_id in found}
    columns = {
        "catalog_row": np.repeat(np.fromiter(rows, np.int64), len(Quality._fields)),
        "measure": pa.array(Quality._fields * len(rows), pa.string()),
        "number": np.array(list(rows.values()), np.float64).ravel(),
    }
    write_table(audit.home.source("measured_quality"), pa.table(columns))
