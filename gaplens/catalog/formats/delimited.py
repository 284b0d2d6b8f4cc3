"""CSV and TSV."""

import csv
import io
from itertools import islice

from gaplens.base.errors import InputError
from gaplens.catalog.files import Request, Row, Sheet
from gaplens.catalog.formats.common import TITLE_ROWS, header_rank, read_text, under_header

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole mask or embedding


def read(request: Request) -> Sheet:
    text = read_text(request.location, request.encoding)

    def best_header(delimiter: str) -> tuple[int, int, int]:
        lines = islice(io.StringIO(text, newline=None), TITLE_ROWS)
        rows = enumerate(next(csv.reader([line[:10_000]], delimiter=delimiter)) for line in lines)
        return max((header_rank(row, request.is_known) for row in rows), default=(0, 0, 0))

    delimiter = max(",;\t|", key=best_header)
    # Strict, or one unclosed quote would swallow the rest of the file.
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        strict=True,
        skipinitialspace=delimiter != "\t",
    )
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{request.location}, row {line}: {error}. Look for a stray or unclosed quotation mark."
        ) from None
    sheet = under_header(request, rows)
    sheet.delimiter = delimiter
    return sheet
