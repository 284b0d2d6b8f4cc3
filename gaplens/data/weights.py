"""Sampling weights: how much of the population each row of the catalog stands for."""

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, counted
from gaplens.config import Dataset
from gaplens.data.arrays import Column, first_row, with_columns
from gaplens.data.columns import WEIGHT, Table, first_heading, role_of
from gaplens.data.files import as_text
from gaplens.data.numbers import read_numbers
from gaplens.data.rows import is_usable, position_of

SWITCH_OFF = "set `weight = false` under [dataset.columns] in audit.toml"


def add_weights(
    rows: pa.Table, tables: Sequence[Table], dataset: Dataset, notes: list[str]
) -> pa.Table:
    """Adds the column `WEIGHT`, if the catalog has weights. A cell that is no number is null."""
    if not (column := first_heading(tables, WEIGHT)):
        return rows
    for table in tables:
        if WEIGHT not in table.positions:
            raise InputError(
                f"{table.sheet.location} has no column {column!r}, which holds the sampling "
                f"weights in the catalog's other files. Add it, or {SWITCH_OFF}."
            )
    if WEIGHT not in map(role_of, dataset.columns):
        notes.append(
            f"The column {column!r} is used as the sampling weights, because of its name. To give "
            f"every row the same weight, {SWITCH_OFF}."
        )
    numbers = [n for table in tables for n in read_numbers(table, WEIGHT, dataset.decimal)]
    return with_columns(rows, {WEIGHT: pa.array(numbers, pa.float64())})


def refuse_bad_weights(
    rows: pa.Table, tables: Sequence[Table], place_of: Callable[[dict[str, Any]], str] = position_of
) -> None:
    """Raises at the first of these rows whose weight is negative, blank or no finite number. A row
    that has a fault or is excluded needs no weight. `place_of` says where the user finds a row."""
    if WEIGHT not in rows.column_names:
        return
    needs_weight = pc.and_(rows["fault"].is_null(), rows["exclusion"].is_null())
    bad = rows.filter(pc.and_(needs_weight, pc.less(rows[WEIGHT], 0).fill_null(True)))
    if not len(bad):
        return
    first = first_row(bad)
    text = as_text([c for table in tables for c in table.column(WEIGHT)][first["catalog_row"]])
    problem = "is not a finite number" if first[WEIGHT] is None else "is negative"
    problem = f"{text[:40]!r} {problem}" if text else "is blank"
    others = f", and {counted(len(bad) - 1, 'other row')} cannot be used" if len(bad) > 1 else ""
    raise InputError(
        f"{place_of(first)}: the sampling weight in "
        f"{first_heading(tables, WEIGHT)!r} {problem}{others}. Give each row a number of 0 or "
        f"more, where 0 leaves it out; or {SWITCH_OFF}."
    )


def exclude_weightless(rows: pa.Table) -> pa.Table:
    """Excludes the rows whose weight is zero, so that they count neither as evidence nor as
    clusters."""
    if WEIGHT not in rows.column_names:
        return rows
    is_zero = pc.and_(is_usable(rows), pc.equal(rows[WEIGHT], 0).fill_null(False))
    columns = {
        "exclusion": pc.if_else(is_zero, "its sampling weight is zero", rows["exclusion"]),
        "exclusion_category": pc.if_else(is_zero, "weight", rows["exclusion_category"]),
    }
    rows = with_columns(rows, columns)
    if pc.any(is_zero).as_py() and not pc.any(is_usable(rows)).as_py():
        raise InputError(
            f"{rows['file'][0]}: every usable row has a sampling weight of zero. Correct the "
            f"weights, or {SWITCH_OFF}."
        )
    _refuse_extremes(rows)
    return rows


def _refuse_extremes(rows: pa.Table) -> None:
    """Raises if the powers of a weight's ratio to the largest could underflow."""
    ends = pc.min_max(rows[WEIGHT].filter(is_usable(rows))).as_py()
    if ends["max"] and ends["min"] / ends["max"] < 1e-60:
        row = first_row(rows.filter(pc.equal(rows[WEIGHT], ends["max"])))
        raise InputError(
            f"{position_of(row)}: the sampling weight {ends['max']:g} is over 1e60 times the "
            f"smallest, {ends['min']:g}. Correct one of them, or write 0 to leave a row out."
        )


def relative_weights(rows: pa.Table) -> Column:
    """Each row's weight over the largest usable one, so that the weights' unit changes no table and
    equal weights are exactly 1. A catalog without weights gets 1 in every row."""
    if WEIGHT not in rows.column_names:
        return pa.repeat(1.0, len(rows))
    return pc.divide(rows[WEIGHT], pc.max(rows[WEIGHT].filter(rows["is_usable"])))
