"""The version of a home's layout. Every release reads it, and refuses a newer one than it knows."""

import json
import os
from pathlib import Path

from gaplens.base.errors import InputError

FORMAT_VERSION = 3
FORMAT_FILE = "format.json"


def read_format(root: Path) -> int | None:
    """Returns None for a folder that gaplens has not written in. Refuses a newer format."""
    file = root / FORMAT_FILE
    if not os.path.lexists(file):
        return None
    try:
        stated = json.loads(file.read_bytes())
        version = int(stated["format"])
    except (ValueError, KeyError, TypeError, FileNotFoundError, IsADirectoryError):
        stated, version = None, FORMAT_VERSION
    if version > FORMAT_VERSION:
        raise InputError(
            f"{root} has format {version}, from a newer gaplens; this one reads up to "
            f"format {FORMAT_VERSION}. Upgrade gaplens, or use another --home."
        )
    if stated != {"format": version} or version < 1:
        raise InputError(
            f"{file} is damaged, or is not gaplens's. Restore it or move it away, "
            "or use another --home."
        )
    return version
