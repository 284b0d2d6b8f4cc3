"""Puts a report's files in the home, and keeps any earlier one that the user has edited."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from gaplens.base.files import replacing, write_bytes
from gaplens.home import Home


def replace_files(home: Home, files: Mapping[Path, bytes]) -> list[Path]:
    """Replaces all that gaplens wrote in report/ and private/. Returns the edited files' copies."""
    earlier = home.written.under(home.report, home.private)
    home.written.claim(home.report_digests, *files)
    digests = json.loads(home.report_digests.read_bytes()) if home.report_digests.exists() else {}

    def name(path: Path) -> str:
        return path.relative_to(home.root).as_posix()

    found = {path: _digest(path.read_bytes()) for path in earlier}
    # An earlier release recorded no digests, so its files are taken to be as it wrote them.
    edited = [path for path, now in found.items() if now not in digests.get(name(path), [now])]
    copies = [_keep_copy(home, path) for path in edited]
    written = {name(path): [_digest(content)] for path, content in files.items()}
    # A kill can leave any file in its old state or its new one, and neither is an edit.
    either = {name(path): [now, *written.get(name(path), [])] for path, now in found.items()}
    write_bytes(home.report_digests, json.dumps(written | either).encode())
    # No file takes its place until all are written, so a full disk leaves the last report whole.
    with ExitStack() as until_written:
        for path, content in files.items():
            until_written.enter_context(replacing(path)).write_bytes(content)
    home.written.delete(path for path in earlier if path not in files)
    return copies


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _keep_copy(home: Home, path: Path) -> Path:
    """The copy is the user's own file, which no run changes. It goes to private/, since it may be
    from a report that had photos."""
    names = (home.private / "edited" / f"{path.stem}-{number}{path.suffix}" for number in count(1))
    copy = next(each for each in names if not os.path.lexists(each))
    write_bytes(copy, path.read_bytes())
    return copy
