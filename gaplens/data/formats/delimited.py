"""CSV and TSV."""

import csv
import io
from itertools import islice

from gaplens.base.errors import InputError
from gaplens.data.files import Request, Row, Sheet
from gaplens.data.formats.common import TITLE_ROWS, header_rank, read_text, under_header

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole mask or embedding
_TEXTS_SHARED = 2**20


def read(request: Request) -> Sheet:
    # As bytes, since StringIO would hold four for each character.
    content = read_text(request.location, request.encoding).encode()

    def lines(newline: str | None) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=newline)

    def best_header(delimiter: str) -> tuple[int, int, int]:
        first = islice(lines(None), TITLE_ROWS)
        rows = enumerate(next(csv.reader([line[:10_000]], delimiter=delimiter)) for line in first)
        return max((header_rank(row, request.is_known) for row in rows), default=(0, 0, 0))

    delimiter = max(",;\t|", key=best_header)
    # Strict, or one unclosed quote would swallow the rest of the file.
    reader = csv.reader(
        lines(""),
        delimiter=delimiter,
        strict=True,
        skipinitialspace=delimiter != "\t",
    )
    rows: list[Row] = []
    seen: dict[str, str] = {}  # a long table repeats its ids and labels millions of times
    line = 1
    try:
        for cells in reader:
            if len(seen) > _TEXTS_SHARED:
                seen.clear()
            rows.append((line, tuple(map(seen.setdefault, cells, cells))))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{request.location}, row {line}: {error}. Look for a stray or unclosed quotation mark."
        ) from None
    sheet = under_header(request, rows)
    sheet.delimiter = delimiter
    return sheet
