"""The catalog's rows as one Arrow table. A bad row is kept, with its fault.

Every task's table has these columns:

    catalog_row             the row's position over all files, from 0
    image_id                the id of its unit
    file, file_row          where the user finds the row
    cluster                 rows that share one are not independent
    photo                   the fields of a Photo
    topics, unknown_topics  the labels that it has, and those that it may or may not have
    fault                   why it cannot be used
    exclusion               why it was left out on purpose, with `exclusion_category` for dbt
    is_outside_sample       whether `sample` left it out

A catalog with sampling weights has `sample_weight` too. Each axis of a group adds a column, and a
task may add its own.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from embeddings.photos.files import Photo
from gaplens.base.errors import some
from gaplens.base.iterables import grouped
from gaplens.data.arrays import TEXT, TEXTS, Column, with_columns
from gaplens.data.columns import CLUSTER, Table, all_names
from gaplens.data.names import one_spelling
from gaplens.data.paper_columns import UNIT_COLUMNS

# The two clusters of a unit that belongs to two, such as a pair of photos.
PEOPLE = ["person_1", "person_2"]

_PHOTO = pa.struct({"location": pa.large_string(), "column": TEXT, "row": pa.int64()})
_BOOKKEEPING = {
    *["catalog_row", "file", "file_row", "photo", "fault", "exclusion", "exclusion_category"],
    *["is_outside_sample", "is_usable"],
}
_OVERLONG = "the row has more cells than the header: quote cells that hold a separator"


def read_rows(
    tables: Sequence[Table],
    ids: Sequence[str],
    photos: Sequence[Photo | None],
    required_roles: Sequence[str],
) -> pa.Table:
    """One row for each row of the tables, with no labels or groups yet. A row has a fault if its
    id, or its cell in one of the required roles, is blank."""
    count, sheets = len(ids), [table.sheet for table in tables]
    file_faults = (
        map((dict.fromkeys(each.overlong_rows, _OVERLONG) | each.faults).get, each.row_numbers)
        for each in sheets
    )
    no_topics = pa.repeat(pa.scalar([], TEXTS), count)
    rows = pa.table(
        {
            "catalog_row": np.arange(count, dtype=np.int64),
            "image_id": pa.array(ids, TEXT),
            "file": pa.concat_arrays([pa.repeat(s.name, len(s.row_numbers)) for s in sheets]),
            "file_row": pa.array(chain(*(sheet.row_numbers for sheet in sheets)), pa.int64()),
            "cluster": text_column(tables, CLUSTER),
            "photo": pa.array(photos, _PHOTO),
            "topics": no_topics,
            "unknown_topics": no_topics,
            "fault": pa.array(chain(*file_faults), TEXT),
            "exclusion": pa.nulls(count, TEXT),
            "exclusion_category": pa.repeat("exclude", count),
            "is_outside_sample": pa.repeat(False, count),
        }
    )
    rows = add_fault(rows, pc.equal(rows["image_id"], ""), "the id is blank")
    for role in required_roles:
        if role == "path":
            is_blank = rows["photo"].is_null()
        else:
            is_blank = pc.equal(pa.array(all_names(tables, role), TEXT), "")
        rows = add_fault(rows, is_blank, f"the {role} is blank")
    return rows


def text_column(tables: Sequence[Table], role: str) -> Column:
    """The role's values, each in one spelling, with null for a blank."""
    return pa.array(one_spelling(all_names(tables, role)), TEXT)


def add_fault(rows: pa.Table, is_faulty: Column, reason: str | Column) -> pa.Table:
    """Gives the faulty rows this reason. A row that has a fault already keeps that one."""
    faults = pc.if_else(is_faulty, reason, pa.scalar(None, TEXT))
    return with_columns(rows, {"fault": pc.coalesce(rows["fault"], faults)})


def without_faults(rows: pa.Table) -> pa.Table:
    return rows.filter(rows["fault"].is_null())


def is_usable(rows: pa.Table) -> Column:
    has_no_reason = pc.and_(rows["fault"].is_null(), rows["exclusion"].is_null())
    return pc.and_not(has_no_reason, rows["is_outside_sample"])


def position_of(row: Mapping[str, Any]) -> str:
    """Where the user finds a row, as in `catalog.csv, row 2`."""
    return f"{row['file']}, row {row['file_row']}"


def value_columns(rows: pa.Table) -> list[str]:
    """The columns that describe a unit, wherever its row and its photo are stored. `PEOPLE` are
    not among them, because the cluster is made of those."""
    first = ["image_id", *UNIT_COLUMNS, "topics", "unknown_topics"]
    skipped = {*first, *_BOOKKEEPING, *PEOPLE}
    return first + [name for name in rows.column_names if name not in skipped]


def mark_repeats(rows: pa.Table) -> pa.Table:
    """Gives a fault to rows that repeat an id. Of identical rows the first stays usable. Of rows
    that disagree none does, so that the order of the file decides nothing."""
    sound = without_faults(rows)
    ids, counts = pc.value_counts(sound["image_id"]).flatten()
    repeated = sound.filter(pc.is_in(sound["image_id"], ids.filter(pc.greater(counts, 1))))
    rows_by_id = grouped((row["image_id"], row) for row in repeated.to_pylist())
    compared, reasons = [*value_columns(rows), "photo"], np.full(len(rows), None)
    for first, *others in rows_by_id.values():
        if all(other[name] == first[name] for other in others for name in compared):
            faulty, reason = others, f"the row repeats {position_of(first)}"
        else:
            faulty = [first, *others]
            listed = some(f"{row['file']} row {row['file_row']}" for row in faulty)
            reason = f"the id is repeated with different values ({listed}): keep one row"
        reasons[[row["catalog_row"] for row in faulty]] = reason
    faults = pa.array(reasons, TEXT)
    return add_fault(rows, faults.is_valid(), faults)
