"""Rows such as "Total" and "Average", which a spreadsheet adds below or among the images."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from gaplens.base.errors import counted, some
from gaplens.data.columns import Table
from gaplens.data.files import as_text, distinct_cells, texts_like
from gaplens.data.numbers import is_number

_SURE = r"(?i)(sub|grand)[ -]?totals?:?"
_WORDS = (
    "totals?|totale|totaal|sum|average|avg|mean|median|count|overall|all|std|min|max|summe|gesamt"
    "|gesamtergebnis|ergebnis|mittelwert|somme|moyenne|suma|promedio|итого|合计|总计|合計|総計"
)
# One more name may stand beside the word, as in "female Total" and "Total général".
_TOTAL = rf"(?i)(sub-?|[^./]+ )?({_WORDS})( [^./]+)?:?"


def drop_totals(table: Table) -> None:
    """Drops a catalog's rows of totals. A row with such a word stays if its other cells are those
    of an image: words, or numbers that other rows have too."""
    positions, columns = table.positions, table.sheet.columns
    key = positions.get("image_id", positions.get("path"))
    if key is None or table.sheet.photo_columns:
        return
    used = set(positions.values()) - {key}
    labels = {at for role, at in positions.items() if role.startswith(("topics", "the label"))}
    counts = cache(lambda at: Counter(map(as_text, columns[at])))

    def is_total(row: int, word_at: int) -> bool:
        word, image_id = as_text(columns[word_at][row]), as_text(columns[key][row])
        is_once = counts(word_at)[word] == 1
        if word_at != key and image_id and not is_once:
            return False
        cells = {at: as_text(columns[at][row]) for at in used - {word_at}}
        texts = {at: text for at, text in cells.items() if text.strip("-")}  # R fills with dashes
        usual = {at for at, text in texts.items() if counts(at)[text] > 1 or not _is_figure(text)}
        if word_at != key:  # the id of such a row is blank, or a count
            is_value = word_at in used and (len(used) == 1 or not is_number(image_id))
            return not image_id or not (usual or is_value)
        if labels & usual and labels & texts.keys() <= usual:
            return False
        is_whole = bool(usual) and used - labels <= texts.keys()
        return not (is_whole and is_once) or bool(texts_like([word], _SURE))

    _drop(table, [row for row, at in _words(table, {0, key, *used}) if is_total(row, at)])


def drop_unknown_totals(table: Table, is_image: Callable[[str], bool]) -> None:
    """Drops the rows of totals from a file about the catalog's images."""
    cells, key = table.column("image_id"), table.positions["image_id"]
    searched = {0, key} if all(cells) else range(len(table.sheet.header))
    if rows := [row for row, _ in _words(table, searched)]:
        ids = table.ids()
        _drop(table, [row for row in rows if not is_image(ids[row])])


def _is_figure(text: str) -> bool:
    return is_number(text.rstrip("% ")) or text.startswith("#")  # as in #DIV/0!


def _words(table: Table, places: Iterable[int]) -> Iterable[tuple[int, int]]:
    """The row and column of each cell, in these columns, that may announce a total."""
    for at in places:
        cells = table.sheet.columns[at]
        is_id = at == table.positions.get("image_id")  # ids have no repeats to skip
        if words := texts_like(cells if is_id else distinct_cells(cells), _TOTAL):
            yield from ((row, at) for row, c in enumerate(cells) if type(c) is str and c in words)


def _drop(table: Table, rows: list[int]) -> None:
    if numbers := sorted({table.row_numbers[row] for row in rows}):
        table.forget_rows(set(rows))
        table.sheet.notes.append(
            f"Skipped in {table.sheet.name}: {counted(len(numbers), 'row')} of totals or averages "
            f"(row {some(numbers)})."
        )
