"""The record of the visible files that gaplens wrote. It replaces and deletes no others."""

import json
import os
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager, suppress
from pathlib import Path

from gaplens.base.errors import InputError, some
from gaplens.home.work import RECORD, WORK_FOLDER, make_work_folder

_KEY = "written by gaplens"


class Written:
    """Names are relative, so a home can be moved. A name is recorded before its file is written and
    dropped after it is deleted, so a kill never leaves one of gaplens's files unrecorded.

    Files in the work folder are all gaplens's, and are not recorded. Whoever changes the record
    holds the home's lock.
    """

    def __init__(self, root: Path) -> None:
        self._root, self._work = root, root / WORK_FOLDER
        self._file = self._work / RECORD

    def owns(self, path: Path) -> bool:
        return self._is_ours(path, self._names())

    def under(self, *folders: Path) -> list[Path]:
        """gaplens's files in these folders, at any depth."""
        names, starts = self._names(), tuple(f"{self._name(folder)}/" for folder in folders)
        paths = [self._root / name for name in names if name.startswith(starts)]
        for folder in folders:
            if folder.is_relative_to(self._work) and not folder.is_symlink():
                paths += folder.rglob("*")
        return sorted(path for path in paths if self._is_ours(path, names))

    def require_free(self, paths: Iterable[Path], folders: Iterable[Path] = ()) -> None:
        """Refuses if the user has anything at one of `paths`, or a file where a folder must be."""
        names, wanted = self._names(), set(paths)
        taken = {p for p in wanted if os.path.lexists(p) and not self._is_ours(p, names)}
        lowest = {*folders, *(path.parent for path in wanted)}
        needed = {folder for each in lowest for folder in _up_to(each, self._root)}
        taken |= {folder for folder in needed if os.path.lexists(folder) and not folder.is_dir()}
        if taken:
            raise InputError(
                f"gaplens needs the place of {some(sorted(taken))}, which it did not write and "
                "will not replace. Move or rename what is there, or use another --home."
            )

    def claim(self, *paths: Path) -> None:
        """Records files that are about to be written. Refuses if the user has one of the names."""
        self.require_free(paths)
        self.adopt(paths)

    def adopt(self, paths: Iterable[Path]) -> None:
        """Records files as gaplens's, whether or not they exist."""
        with self._changing() as names:
            names.update(self._name(p) for p in paths if not p.is_relative_to(self._work))

    def delete(self, paths: Iterable[Path]) -> None:
        """Deletes those that are gaplens's files, and the folders that this leaves empty."""
        with self._changing() as names:
            for path in paths:
                if self._is_ours(path, names):
                    path.unlink()
                    remove_empty_folders(path.parent, self._root)
                names.discard(self._name(path))

    def clear(self, folder: Path, keep: Set[Path]) -> None:
        """Deletes gaplens's files in the folder, except those in `keep` or in a folder of it."""
        # A folder further up, such as an `image_root` that holds the whole home, keeps nothing.
        keep = keep - set(folder.parents)
        files = self.under(folder)
        self.delete(
            path for path in files if keep.isdisjoint([path, path.resolve(), *path.parents])
        )

    def forget_missing(self) -> None:
        """Drops the names of files that are gone, so that a new file there counts as the user's."""
        with self._changing() as names:
            names -= {name for name in names if not (self._root / name).exists()}

    @contextmanager
    def _changing(self) -> Iterator[set[str]]:
        from gaplens.base.files import write_bytes

        before = self._names()
        names = set(before)
        yield names
        if names != before or not self._file.exists():
            make_work_folder(self._work)
            write_bytes(self._file, json.dumps({_KEY: sorted(names)}, indent=0).encode())

    def _names(self) -> set[str]:
        return read_record(self._file) if self._file.exists() else set()

    def _is_ours(self, path: Path, names: set[str]) -> bool:
        """gaplens writes only plain files, so a link or a folder is always the user's."""
        is_listed = path.is_relative_to(self._work) or self._name(path) in names
        return is_listed and path.is_file() and not path.is_symlink()

    def _name(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()


def read_record(file: Path) -> set[str]:
    """The names in a record, without any that lead out of the home."""
    try:
        names = json.loads(file.read_bytes())[_KEY]
        return {name for name in names if ".." not in name.split("/") and not os.path.isabs(name)}
    except (ValueError, LookupError, TypeError, AttributeError, OSError):
        raise InputError(
            f"{file} is damaged, or is not gaplens's. Move it, or use another --home."
        ) from None


def remove_empty_folders(folder: Path, root: Path) -> None:
    """Removes the folder if it is empty, and then each empty one above it, short of `root`."""
    for each in _up_to(folder, root):
        with suppress(OSError):
            each.rmdir()


def _up_to(folder: Path, root: Path) -> list[Path]:
    """The folder and those above it, short of `root`."""
    return [folder, *folder.parents][: len(folder.parts) - len(root.parts)]
