"""The income column: whether it holds numbers, and whether it tells households apart."""

from collections import Counter
from collections.abc import Mapping, Sequence

from gaplens.base.errors import InputError, counted, for_example
from gaplens.config import Dataset, Group
from gaplens.data.columns import Table, first_heading, plain_name, role_of
from gaplens.data.entry import Entry
from gaplens.data.numbers import check_currencies, is_number, read_numbers
from gaplens.data.paper import INCOME_BINS

# Households' own incomes seldom coincide across countries, whereas bands and round figures do.
_MOST_HOMES_PER_INCOME = 1.25


def drop_text_incomes(tables: Sequence[Table]) -> list[str]:
    """A column of bands such as `low` or `$10-20k` has no quartiles, so it loses the role of
    income and becomes an ordinary column. Returns notes."""
    column = first_heading(tables, "income")
    texts = {text for table in tables for text in table.names("income")} - {""}
    if column is None or any(map(is_number, texts - {"0"})):  # the lowest band is often 0
        return []
    for table in tables:
        table.positions.pop("income", None)
    if not texts or column not in tables[0].unused_columns:
        return []
    return [
        f"The column {column!r} holds text, not amounts, so there are no income quartiles. To "
        "compare its values, name it with --by."
    ]


def drop_unasked_incomes(
    tables: Sequence[Table], dataset: Dataset, groups: Mapping[str, Group]
) -> list[str]:
    """Incomes in several currencies, or with an unclear decimal mark, must not stop an audit that
    is about other groups. They lose their role instead. Returns notes."""
    column = first_heading(tables, "income")
    named = {plain_name(name) for g in groups.values() for name in g.parts or [g.column or ""]}
    named |= set(map(role_of, dataset.columns))
    if not (column and groups) or named & {"income", INCOME_BINS, plain_name(column)}:
        return []
    try:
        check_currencies(tables, "income")
        for table in tables:
            read_numbers(table, "income", dataset.decimal)
    except InputError as error:
        for table in tables:
            table.positions.pop("income", None)
        note = f"The amounts in {column!r} cannot be compared, so there are no income quartiles."
        return [note + for_example([str(error).removesuffix(".")])]
    return []


def settle_unread_incomes(
    entries: Sequence[Entry], tables: Sequence[Table], is_required: bool
) -> list[str]:
    """A row without an income is `(missing)` in the quartiles, or a fault if `is_required`.
    Returns notes."""
    texts = (text for table in tables for text in table.names("income"))
    unread = []
    for entry, text in zip(entries, texts, strict=True):
        if entry.income is None:
            fault = f"the income {text[:40]!r} is not a number" if text else "the income is blank"
        elif entry.income < 0:
            fault, entry.income = f"the income {entry.income:g} is negative", None
        else:
            continue
        if is_required:
            entry.fault = entry.fault or fault
        elif text:
            unread.append(entry)
    if not unread:
        return []
    return [
        f"The income is negative or not a number in {counted(len(unread), 'row')}. Such rows are "
        "(missing) in the income quartiles, and count as usual in every other group."
        + for_example([f"{unread[0].file}, row {unread[0].file_row}"])
    ]


def is_like_dollar_street(entries: Sequence[Entry], table: Table, has_households: bool) -> bool:
    """Whether the photos come from households, each with a country and an income of its own.
    `has_households` says that a column names them. Otherwise the incomes must tell them apart."""
    homes = Counter((e.country, e.income) for e in entries if e.country and e.income is not None)
    if not homes or has_households:
        return bool(homes)
    countries, incomes = (len(set(each)) for each in zip(*homes, strict=True))
    has_its_layout = plain_name(table.heading("topics") or "") in ("topics", "topic")
    # Several countries, with several incomes in each, and several photos for each income.
    has_its_shape = 1 < countries <= len(homes) / 2 <= homes.total() / 4
    return len(homes) <= _MOST_HOMES_PER_INCOME * incomes and (has_its_layout or has_its_shape)
