"""The rows that are excluded for every model, because of the catalog, a photo or the settings."""

from collections import Counter
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, some
from gaplens.base.files import read_table, write_table
from gaplens.plan import AuditPlan
from gaplens.steps.results import ANSWERS

_SCHEMA = pa.schema({"catalog_row": pa.int64(), "category": pa.string(), "reason": pa.string()})


def write_rejected_rows(audit: AuditPlan) -> None:
    answers = read_table(audit.home.source(ANSWERS.name)).filter(pc.field("category") == "photo")
    faults = {row["image_id"]: row["reason"] for row in answers.to_pylist()}
    for settings in audit.settings.models.values():
        faults |= settings.photo_faults(audit)
    if audit.encodes_photos:
        unreadable = read_table(audit.home.source("photo_faults")).to_pylist()
        faults |= {row["image_id"]: row["reason"] for row in unreadable}
    require_few_faults(audit, faults)
    rows = []
    for position, entry in enumerate(audit.catalog.rows):
        if entry.fault:
            rows.append((position, "catalog", entry.fault))
        elif entry.exclusion:
            rows.append((position, entry.exclusion_category, entry.exclusion))
        elif entry.is_outside_sample:
            rows.append((position, "sample", "it is not in the sample"))
        elif entry.image_id in faults:
            rows.append((position, "photo", faults[entry.image_id]))
    records = [dict(zip(_SCHEMA.names, row, strict=True)) for row in rows]
    write_table(audit.home.source("rejected_rows"), pa.Table.from_pylist(records, _SCHEMA))


def admitted_ids(audit: AuditPlan) -> set[str]:
    rejected = set(read_table(audit.home.source("rejected_rows"))["catalog_row"].to_pylist())
    return {e.image_id for at, e in enumerate(audit.catalog.entries) if at not in rejected}


def require_few_faults(audit: AuditPlan, reason_by_id: Mapping[str, str]) -> None:
    """Stops the run when the catalog's faults and these further ones pass the allowed share."""
    entries = [entry for entry in audit.catalog.entries if not entry.exclusion]
    limit = audit.settings.dataset.max_excluded_share
    faulty = [(e, why) for e in entries if (why := e.fault or reason_by_id.get(e.image_id))]
    # Faults in the catalog are known for every row, the others only for a sample's.
    usable = len(audit.catalog.usable)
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
                f"`max_excluded_share` under [dataset] in {audit.home.settings_file}.",
            ]
        )
    )
