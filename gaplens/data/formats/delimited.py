"""CSV and TSV.

Python's reader is used because Arrow's and DuckDB's give no row its line number, and Arrow's drops
or refuses a row that is shorter or longer than the header.
"""

import csv
import io
from itertools import islice

from gaplens.base.errors import InputError
from gaplens.data.files import Request, Sheet
from gaplens.data.formats.common import TITLE_ROWS, header_rank, read_text, under_header

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole mask or embedding
_TEXTS_SHARED = 2**20


def read(request: Request) -> Sheet:
    # As bytes, since StringIO would hold four for each character.
    content = read_text(request.location, request.encoding).encode()

    def lines(newline: str | None) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=newline)

    def best_header(delimiter: str) -> tuple[int, int, int]:
        """The rank of the best header under this delimiter. Of equal ones, an earlier is better."""
        first = islice(lines(None), TITLE_ROWS)
        rows = (next(csv.reader([line[:10_000]], delimiter=delimiter)) for line in first)
        ranks = ((*header_rank(cells, request.is_known), -at) for at, cells in enumerate(rows))
        return max(ranks, default=(0, 0, 0))

    delimiter = max(",;\t|", key=best_header)
    # Strict, or one unclosed quote would swallow the rest of the file.
    reader = csv.reader(
        lines(""),
        delimiter=delimiter,
        strict=True,
        skipinitialspace=delimiter != "\t",
    )
    rows, numbers = [], []
    seen: dict[str, str] = {}  # equal cells share one string, which saves memory in a long table
    line = 1
    try:
        for cells in reader:
            if len(seen) > _TEXTS_SHARED:
                seen.clear()
            rows.append(tuple(map(seen.setdefault, cells, cells)))
            numbers.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{request.location}, row {line}: {error}. Look for a stray or unclosed quotation mark."
        ) from None
    sheet = under_header(request, rows, numbers)
    sheet.delimiter = delimiter
    return sheet
