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
    """Replaces all that gaplens wrote in report/ and private/ with these files.

    An earlier file that the user has edited is copied first. Returns the paths of those copies.
    """
    earlier = home.written.under(home.report, home.private)
    home.written.claim(*files)
    digests = json.loads(home.report_digests.read_bytes()) if home.report_digests.exists() else {}

    def name(path: Path) -> str:
        return path.relative_to(home.root).as_posix()

    found = {path: _digest(path.read_bytes()) for path in earlier}
    # A file is edited if its digest is not on record. Earlier releases kept no such record, so
    # their Markdown files, which are the ones that people complete by hand, all count as edited.
    edited = [
        path
        for path, now in found.items()
        if now not in digests.get(name(path), [] if path.suffix == ".md" else [now])
    ]
    copies = [_keep_copy(home, path) for path in edited]
    written = {name(path): [_digest(content)] for path, content in files.items()}
    # Record both the old and the new digest, because a killed run may leave either version.
    either = {name(path): [now, *written.get(name(path), [])] for path, now in found.items()}
    write_bytes(home.report_digests, json.dumps(written | either).encode())
    # The files are renamed only once all are written, so a full disk leaves the last report whole.
    with ExitStack() as until_written:
        for path, content in files.items():
            until_written.enter_context(replacing(path)).write_bytes(content)
    home.written.delete(path for path in earlier if path not in files)
    return copies


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _keep_copy(home: Home, path: Path) -> Path:
    """Copies a file to a new name in private/edited/, which no later run changes. The copy is
    private because the file may come from a report that had photos."""
    names = (home.private / "edited" / f"{path.stem}-{number}{path.suffix}" for number in count(1))
    copy = next(each for each in names if not os.path.lexists(each))
    write_bytes(copy, path.read_bytes())
    return copy
