"""Homes as earlier releases wrote them. The scripts in tests/fixtures made the archives."""

import os
import tarfile
from pathlib import Path

# Each archive, with the homes in it.
RELEASED_HOMES = [
    ("format-1", "home"),
    ("format-2", "home"),
    ("format-2", "faces"),
    ("format-2-late", "faces"),
]


def released_home(release, folder, name="home"):
    """Unpacks a release's archive into the folder, and returns the path of one of its homes."""
    with tarfile.open(Path(__file__).parent / "fixtures" / f"{release}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / name


def tree(folder):
    """By relative path: each file's bytes, each link's target, and None for each folder."""

    def content(path):
        if path.is_symlink():
            return os.readlink(path)
        return path.read_bytes() if path.is_file() else None

    return {path.relative_to(folder).as_posix(): content(path) for path in folder.rglob("*")}
