"""Excel's xlsx."""

from typing import Any

from embeddings.photos.storage import open_seekable
from gaplens.base.errors import InputError, some
from gaplens.data.files import Request, Sheet
from gaplens.data.formats.common import find_header, under_header


def read(request: Request) -> Sheet:
    """The one visible sheet that looks most like the table that is wanted."""
    import openpyxl

    with open_seekable(request.location) as file:
        # Not read-only, since that mode does not see merged cells.
        workbook = openpyxl.load_workbook(file, data_only=True)
    sheets = {tab.title: _read_tab(request, tab) for tab in workbook.worksheets}
    filled = [name for name, each in sheets.items() if each.row_numbers or any(each.header)]
    shown = [name for name in filled if workbook[name].sheet_state == "visible"]
    # One known name may be chance, as on a sheet that explains the columns.
    known = {name: min(2, sum(map(request.is_known, sheets[name].header))) for name in filled}
    best = max((known[name] for name in shown), default=0)
    if not best and (hidden := [name for name in filled if known[name] or not shown]):
        raise InputError(
            f"{request.location} has a table only on the hidden sheet {', '.join(hidden)}. Unhide "
            "the sheet to read, or save it as a file of its own."
        )
    tables = [name for name in shown if known[name] == best]
    if tables and len(sheets[tables[0]].header) == 1:  # a list may go on without a header
        tables = shown
    if len(tables) > 1:
        raise InputError(
            f"{request.location} has tables on the sheets {', '.join(tables)}. Keep one, or save "
            "each as a file of its own."
        )
    if not tables:
        return Sheet(request.location)
    sheet = sheets[tables[0]]
    if others := [name for name in filled if name != tables[0]]:
        sheet.notes.append(
            f"Of {sheet.name}, the sheet {tables[0]!r} was read, and not {some(map(repr, others))}."
        )
    return sheet


def _read_tab(request: Request, tab: Any) -> Sheet:
    """A merged cell below the header holds its value in each of its rows."""
    rows = list(map(list, tab.iter_rows(values_only=True)))
    header_number = find_header(rows, request.is_known) + 1 if rows else 0
    for merged in tab.merged_cells.ranges:
        if merged.min_row > header_number:
            first, *others = rows[merged.min_row - 1 : merged.max_row]
            for cells in others:
                cells[merged.min_col - 1] = first[merged.min_col - 1]
    return under_header(request, rows, list(range(1, len(rows) + 1)))
