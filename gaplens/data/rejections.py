"""The rows that are excluded for every model, because of the catalog, a photo or the settings."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from gaplens.base.errors import InputError, some
from gaplens.data import Catalog

_SCHEMA = pa.schema({"catalog_row": pa.int64(), "category": pa.string(), "reason": pa.string()})


def rejected_rows(catalog: Catalog, faults: Mapping[str, str]) -> pa.Table:
    """`faults` says why each unreadable photo cannot be read, by image id."""
    rows = []
    for position, entry in enumerate(catalog.rows):
        if entry.fault:
            rows.append((position, "catalog", entry.fault))
        elif entry.exclusion:
            rows.append((position, entry.exclusion_category, entry.exclusion))
        elif entry.is_outside_sample:
            rows.append((position, "sample", "it is not in the sample"))
        elif entry.image_id in faults:
            rows.append((position, "photo", faults[entry.image_id]))
    records = [dict(zip(_SCHEMA.names, row, strict=True)) for row in rows]
    return pa.Table.from_pylist(records, _SCHEMA)


def require_few_faults(
    catalog: Catalog, reason_by_id: Mapping[str, str], limit: float, settings_file: Path
) -> None:
    """Stops the run when the catalog's faults and these further ones pass the allowed share."""
    entries = [entry for entry in catalog.entries if not entry.exclusion]
    faulty = [(e, why) for e in entries if (why := e.fault or reason_by_id.get(e.image_id))]
    # Faults in the catalog are known for every row, the others only for a sample's.
    usable = len(catalog.usable)
    bad_rows = sum(entry.fault is not None for entry, _ in faulty)
    kept = (1 - bad_rows / len(entries)) * (1 - (len(faulty) - bad_rows) / usable) if usable else 0
    if kept and 1 - kept <= limit + 1e-12:
        return
    examples = [f"  {e.file}, row {e.file_row} ({e.image_id}): {why}" for e, why in faulty[:10]]
    commonest = some(
        (f"{why} ({n:,})" for why, n in Counter(w for _, w in faulty).most_common()), 3
    )
    raise InputError(
        "\n".join(
            [
                f"{1 - kept:.0%} of the catalog's rows would be excluded, and the limit is "
                f"{limit:.0%}. Most often {commonest}.",
                *examples,
                "Repair these rows or files (for missing photos, check `image_root`), or raise "
                f"`max_excluded_share` under [dataset] in {settings_file}.",
            ]
        )
    )
