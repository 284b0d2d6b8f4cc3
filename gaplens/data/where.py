"""`where` under [dataset], which chooses the rows to audit."""

from collections.abc import Mapping, Sequence
from typing import Any

from gaplens.base.errors import InputError, suggest
from gaplens.data.columns import Table, plain_name
from gaplens.data.files import as_text
from gaplens.data.held_out import mixed_splits, refuse_mixed_splits
from gaplens.data.numerals import name_finder, plain_whole, same_number_note


def choose_rows(tables: Sequence[Table], where: Mapping[str, Any]) -> None:
    """Applies `where`. Unless it chooses among the splits, the rows left must not mix them."""
    split_columns = set(map(plain_name, mixed_splits(tables)))
    if where:
        apply_where(tables, where)
    if split_columns and split_columns.isdisjoint(map(plain_name, where)):
        refuse_mixed_splits(tables)


def apply_where(tables: Sequence[Table], where: Mapping[str, Any]) -> None:
    """Keeps the rows that have one of the wanted values, in any letter case, in every column."""
    total = sum(len(table.row_numbers) for table in tables)
    for column, wanted in where.items():
        role = f"where {column}"
        for table in tables:
            table.add_roles({role: [column]})
            if role not in table.positions:
                raise InputError(
                    f"{table.sheet.location} has no column {column!r}, which `where` under "
                    f"[dataset] needs. {suggest(column, table.sheet.header)}"
                )
        columns = [list(map(str.casefold, table.ids(role))) for table in tables]
        seen = set().union(*columns)
        find, typed = name_finder(seen), wanted if isinstance(wanted, list) else [wanted]
        values = {find(plain_whole(as_text(value)).casefold()) for value in typed}
        if absent := sorted(values - seen):
            raise InputError(
                f"{tables[0].sheet.location}: no row has the {column} {absent[0]!r}, which `where` "
                f"under [dataset] asks for. {suggest(absent[0], seen)}"
            )
        tables[0].sheet.notes += same_number_note(column, seen)
        for table, cells in zip(tables, columns, strict=True):
            table.keep_rows([cell in values for cell in cells])
    kept = sum(len(table.row_numbers) for table in tables)
    tables[0].sheet.notes.append(f"`where` chose {kept:,} of the catalog's {total:,} rows.")
