"""The income column: whether it holds amounts that can be ranked, and the rows that have none."""

from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, for_example
from gaplens.config import Dataset, Group
from gaplens.data.arrays import TEXT, Column, first_row, map_distinct, with_columns
from gaplens.data.columns import Table, all_names, first_heading, plain_name, role_of
from gaplens.data.levels import unread_numbers_note
from gaplens.data.numbers import check_currencies, is_number, read_numbers
from gaplens.data.paper import INCOME_BINS
from gaplens.data.rows import add_fault, position_of


def read_incomes(
    tables: Sequence[Table], dataset: Dataset, groups: Mapping[str, Group]
) -> tuple[Column, list[str]]:
    """Each row's income, and notes.

    The column loses its role, and becomes an ordinary one, in two cases. It may hold bands such as
    `low` or `$10-20k`, which have no quartiles. Or its amounts may be in several currencies or have
    an unclear decimal mark, which must not stop an audit that is about other groups.
    """
    column, texts = first_heading(tables, "income") or "", set(all_names(tables, "income")) - {""}
    if not any(map(is_number, texts - {"0"})):  # the lowest band is often 0
        incomes = _drop_role(tables)
        if not texts or column not in tables[0].unused_columns:
            return incomes, []
        return incomes, [
            f"The column {column!r} holds text, not amounts, so there are no income quartiles. To "
            "compare its values, name it with --by."
        ]
    try:
        if len(tables) > 1:
            check_currencies(tables, "income")
        numbers = [n for table in tables for n in read_numbers(table, "income", dataset.decimal)]
    except InputError as error:
        if _is_about_incomes(column, dataset, groups):
            raise
        note = f"The amounts in {column!r} cannot be compared, so there are no income quartiles."
        return _drop_role(tables), [note + for_example([str(error).removesuffix(".")])]
    return pa.array(numbers, pa.float64()), []


def _drop_role(tables: Sequence[Table]) -> Column:
    """Takes the role of income from its column. Returns a null income for each row."""
    for table in tables:
        table.positions.pop("income", None)
    return pa.nulls(sum(len(table.row_numbers) for table in tables), pa.float64())


def _is_about_incomes(column: str, dataset: Dataset, groups: Mapping[str, Group]) -> bool:
    """Whether the user has named no group at all, or has named the incomes in some setting."""
    named = {plain_name(name) for g in groups.values() for name in g.parts or [g.column or ""]}
    named |= set(map(role_of, dataset.columns))
    return not groups or not named.isdisjoint({"income", INCOME_BINS, plain_name(column)})


def settle_unread_incomes(
    rows: pa.Table, tables: Sequence[Table], is_required: bool, notes: list[str]
) -> pa.Table:
    """A row whose income is blank, negative or text gets a fault if `is_required`. Otherwise it is
    (missing) in the quartiles."""
    given, texts = rows["income"], pa.array(all_names(tables, "income"), TEXT)
    is_negative = pc.less(given, 0).fill_null(False)
    rows = with_columns(rows, {"income": pc.if_else(is_negative, None, given)})
    if is_required:
        negative = pc.if_else(is_negative, given, None)
        unread = pc.if_else(given.is_null(), texts, None)
        reasons = pc.coalesce(
            map_distinct(lambda income: f"the income {income:g} is negative", negative),
            map_distinct(_why_no_number, unread),
        )
        return add_fault(rows, reasons.is_valid(), reasons)
    unread = rows.filter(pc.and_(rows["income"].is_null(), pc.not_equal(texts, "")))
    if len(unread):
        problem, example = "The income is negative or not a number", position_of(first_row(unread))
        notes.append(unread_numbers_note(problem, len(unread), "the income quartiles", example))
    return rows


def _why_no_number(text: str) -> str:
    return f"the income {text[:40]!r} is not a number" if text else "the income is blank"
