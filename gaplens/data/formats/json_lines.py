"""JSON Lines."""

import json

from gaplens.base.errors import InputError
from gaplens.data.files import Request, Sheet
from gaplens.data.formats.common import read_text


def read(request: Request) -> Sheet:
    location, records = request.location, {}
    for number, line in enumerate(read_text(location, request.encoding).split("\n"), 1):
        try:
            records[number] = {**json.loads(line)} if line.strip() else {}
        except (ValueError, TypeError):
            raise InputError(
                f"{location}, row {number} is not a JSON object. Write one object on each line."
            ) from None
    header = list(dict.fromkeys(name for record in records.values() for name in record))
    return Sheet(location, header, [(n, [r.get(c) for c in header]) for n, r in records.items()])
