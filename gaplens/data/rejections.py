"""The rows that are excluded for every model, because of the catalog, a photo or the settings."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, some
from gaplens.data.arrays import count_values, look_up, with_columns
from gaplens.data.catalog import Catalog
from gaplens.data.rows import position_of


def rejected_rows(catalog: Catalog, faults: Mapping[str, str]) -> pa.Table:
    """One row for each that is left out, with the first reason that applies and its category.
    `faults` says why each unreadable photo cannot be read, by image id."""
    rows = catalog.table
    reasons = [
        rows["fault"],
        rows["exclusion"],
        pc.if_else(rows["is_outside_sample"], "it is not in the sample", None),
        look_up(rows["image_id"], faults),
    ]
    categories = ["catalog", rows["exclusion_category"], "sample", "photo"]
    applies = pc.make_struct(*(reason.is_valid() for reason in reasons))
    columns = {
        "catalog_row": rows["catalog_row"],
        "category": pc.case_when(applies, *categories),
        "reason": pc.coalesce(*reasons),
    }
    return pa.table(columns).drop_null()


def require_few_faults(
    catalog: Catalog, reason_by_id: Mapping[str, str], limit: float, settings_file: Path
) -> None:
    """Stops the run when the catalog's faults and these further ones pass the allowed share."""
    rows = catalog.units.filter(catalog.units["exclusion"].is_null())
    reasons = pc.coalesce(rows["fault"], look_up(rows["image_id"], reason_by_id))
    faulty = with_columns(rows, {"why": reasons}).filter(reasons.is_valid())
    # Faults in the catalog are known for every row, the others only for a sample's.
    usable, bad_rows = len(catalog.usable_units), len(rows) - rows["fault"].null_count
    kept = (1 - bad_rows / len(rows)) * (1 - (len(faulty) - bad_rows) / usable) if usable else 0
    if kept and 1 - kept <= limit + 1e-12:
        return
    examples = [
        f"  {position_of(r)} ({r['image_id']}): {r['why']}" for r in faulty[:10].to_pylist()
    ]
    commonest = some((f"{why} ({n:,})" for why, n in count_values(reasons).most_common()), 3)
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
