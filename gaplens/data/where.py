"""`where` under [dataset], which chooses the rows to audit, and must choose among mixed splits."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from gaplens.base.errors import InputError, some, suggest
from gaplens.data.columns import Table, plain_name
from gaplens.data.files import as_text, distinct_cells
from gaplens.data.numerals import name_finder, plain_whole, same_number_note
from gaplens.data.splits import HELD_OUT_VALUE, TRAINING_VALUE

_MOST_SPLITS = 12
# These are matched against plain names.
_SPLIT_NAME = re.compile(r".*(split|partition)(name|id)?")
_TRAINING_FLAG = re.compile(r"(is|in|for)train(ing)?(set|img|image)?")
_HELD_OUT_FLAG = re.compile(r"(is|in|for)(test|val|valid|validation|h[eo]ldout)(set|img|image)?")
_YES, _NO = {"1", "true", "yes"}, {"0", "false", "no"}
_CODES = {"0", "1", "2"}  # as Waterbirds and CelebA number their splits

# The values of a column of splits, and the one to suggest if it is known.
Splits = tuple[list[str], str | None]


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


def mixed_splits(tables: Sequence[Table]) -> dict[str, Splits]:
    """The columns that have both training and held-out rows."""
    columns: dict[str, tuple[str, set[object]]] = {}
    for table in tables:
        own = {table.positions.get(role) for role in ("image_id", "path", "topics")}
        for at, name in enumerate(table.sheet.header):
            if at not in own:
                _, seen = columns.setdefault(plain_name(name), (name, set()))
                cells = distinct_cells(table.sheet.columns[at])
                seen.update(map(_text_or_number, cells))
    found = {}
    for name, seen in columns.values():
        if len(seen) <= _MOST_SPLITS:
            values = sorted({plain_whole(as_text(cell)) for cell in seen})
            if splits := _as_splits(plain_name(name), values):
                found[name] = splits
    return found


def _text_or_number(cell: object) -> object:
    """The cell, or None if it is NaN or of a type that names no split."""
    return cell if isinstance(cell, str | int | float) and cell == cell else None


def refuse_mixed_splits(tables: Sequence[Table]) -> None:
    for column, (values, held_out) in mixed_splits(tables).items():
        flags = {value: f"--where {shlex.quote(f'{column}={value}')}" for value in values}
        one = flags[held_out] if held_out else " or ".join(flags[v] for v in values if v)
        files = tables[0].sheet.location + (" and the other files" if tables[1:] else "")
        raise InputError(
            f"{files}: the catalog has both training and held-out rows "
            f"({column} is {some(map(repr, values), _MOST_SPLITS)}). A model does better on the "
            "images that it was trained on, which can make or hide a gap.\n"
            f"  To audit one split: {one}\n"
            f"  To keep them all:   {' '.join(flags.values())}\n"
            "In Python and under [dataset] in audit.toml, the setting is `where`."
        )


def _as_splits(name: str, values: list[str]) -> Splits | None:
    """The column's splits, if its name and values show that it mixes training rows with others."""
    filled = [value for value in values if value]
    if _TRAINING_FLAG.fullmatch(name) or _HELD_OUT_FLAG.fullmatch(name):
        yes, no = ([v for v in filled if v.casefold() in words] for words in (_YES, _NO))
        held_out = no if _TRAINING_FLAG.fullmatch(name) else yes
        return (values, held_out[0]) if yes and no else None
    # FER-2013 writes `PublicTest`.
    words = {value: re.sub("(?<=[a-z])(?=[A-Z])", " ", value).lower() for value in filled}
    training = [value for value in filled if TRAINING_VALUE.search(words[value])]
    held_out = [v for v in filled if v not in training and HELD_OUT_VALUE.search(words[v])]
    if _SPLIT_NAME.fullmatch(name):
        is_mixed = 0 < len(training) < len(filled) or (len(filled) > 1 and set(filled) <= _CODES)
    else:  # under any other name, most of the values must be those of splits
        is_mixed = bool(training and held_out) and 2 * len(training + held_out) > len(filled)
    best = min(held_out, key=lambda value: "test" not in words[value], default=None)
    return (values, best) if is_mixed else None
