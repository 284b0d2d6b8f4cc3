"""JSON Lines."""

import json

from gaplens.base.errors import InputError
from gaplens.data.files import Request, Sheet
from gaplens.data.formats.common import columns_of, read_text


def read(request: Request) -> Sheet:
    location, records = request.location, []
    for number, line in enumerate(read_text(location, request.encoding).split("\n"), 1):
        try:
            records.append({**json.loads(line)} if line.strip() else {})
        except (ValueError, TypeError):
            raise InputError(
                f"{location}, row {number} is not a JSON object. Write one object on each line."
            ) from None
    return Sheet(location).set_columns(columns_of(records))
