"""Excel's xlsx."""

from typing import Any

from embeddings.photos.storage import open_seekable
from gaplens.base.errors import InputError
from gaplens.catalog.files import Request, Sheet
from gaplens.catalog.formats.common import under_header


def read(request: Request) -> Sheet:
    import openpyxl

    with open_seekable(request.location) as file:
        # Not read-only, since that mode does not see merged cells.
        workbook = openpyxl.load_workbook(file, data_only=True)
    sheets = {tab.title: _read_tab(request, tab) for tab in workbook.worksheets}
    tables = [name for name, each in sheets.items() if sum(map(request.is_known, each.header)) > 1]
    if len(tables) > 1:
        raise InputError(
            f"{request.location} has tables on the sheets {', '.join(tables)}. Keep one, or save "
            "each as a file of its own."
        )
    return sheets[(tables or list(sheets))[0]]


def _read_tab(request: Request, tab: Any) -> Sheet:
    cells = dict(enumerate(map(list, tab.iter_rows(values_only=True)), 1))
    sheet = under_header(request, list(cells.items()))
    for merged in tab.merged_cells.ranges:
        if sheet.rows and merged.min_row >= sheet.rows[0][0]:
            at = merged.min_col - 1
            for row in range(merged.min_row + 1, merged.max_row + 1):
                cells[row][at] = cells[merged.min_row][at]
    return sheet
