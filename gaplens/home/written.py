"""The record of what gaplens wrote in a home. It replaces and deletes nothing else there."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gaplens.base.errors import InputError, some
from gaplens.home.work import WORK_FOLDER, make_work_folder

_KEY = "written by gaplens"


class Written:
    """Names are relative, so a home can be moved. A name is recorded before its file is written and
    dropped after it is deleted, so no kill leaves a file of ours unrecorded."""

    def __init__(self, root: Path) -> None:
        self._root, self._work = root, root / WORK_FOLDER
        self._file = self._work / "outputs.json"

    def owns(self, path: Path) -> bool:
        return self._is_ours(path, self._names())

    def under(self, *folders: Path) -> list[Path]:
        """Our files in these folders, at any depth."""
        names, starts = self._names(), tuple(f"{self._name(folder)}/" for folder in folders)
        paths = (self._root / name for name in sorted(names) if name.startswith(starts))
        inner = (p for f in folders if f.is_relative_to(self._work) for p in sorted(f.rglob("*")))
        return [path for path in [*paths, *inner] if path.is_file() and self._is_ours(path, names)]

    def require_free(self, paths: Iterable[Path], folders: Iterable[Path] = ()) -> None:
        """Refuses if what is not ours has one of these names, or if a file has a folder's."""
        names, wanted = self._names(), set(paths)
        taken = {p for p in wanted if os.path.lexists(p) and not self._is_ours(p, names)}
        needed = {up for each in {*folders, *(p.parent for p in wanted)} for up in self._up(each)}
        taken |= {folder for folder in needed if os.path.lexists(folder) and not folder.is_dir()}
        if taken:
            raise InputError(
                f"gaplens needs the place of {some(sorted(taken))}, which it did not write and "
                "will not replace. Move or rename what is there, or use another --home."
            )

    def claim(self, *paths: Path, as_folders: bool = False) -> None:
        """Comes before every write. A folder is claimed where dbt or Dagster names the files in it:
        they replace their own there, and gaplens deletes none."""
        paths = tuple(path for path in paths if not path.is_relative_to(self._work))
        with self._changing() as names:
            self.require_free(paths)
            names.update(self._name(path) + "/" * as_folders for path in paths)

    def adopt(self, paths: Iterable[Path] = ()) -> None:
        """Records what an earlier release wrote, which kept no record."""
        with self._changing() as names:
            names.update(self._entries(paths))

    def delete(self, paths: Iterable[Path]) -> None:
        """Deletes those that are our files, and the folders that this leaves empty."""
        with self._changing() as names:
            for path in paths:
                if path.is_file() and self._is_ours(path, names):
                    path.unlink()
                    with suppress(OSError):  # a folder stays while it holds anything
                        for folder in self._up(path.parent):
                            folder.rmdir()
                names.discard(self._name(path))

    def tidy(self, folders: Iterable[Path]) -> None:
        """Clears away the scratch files that a kill left, and gives up the names of files that are
        gone. For folders that nobody is writing in."""
        from gaplens.base.files import delete_scratch_files

        with self._changing() as names:
            delete_scratch_files(self._root, "*")
            for folder in folders:
                delete_scratch_files(folder, "**/*")
                inside = [name for name in names if name.startswith(f"{self._name(folder)}/")]
                names.difference_update(n for n in inside if not (self._root / n).exists())

    @contextmanager
    def _changing(self) -> Iterator[set[str]]:
        """Under a lock of its own, since the UI and the docs write while a run holds the home's."""
        from filelock import FileLock

        from gaplens.base.files import write_bytes

        make_work_folder(self._work)
        with FileLock(self._work / "outputs.lock"):
            before = self._names()
            yield (names := set(before))
            if names != before or not self._file.exists():
                write_bytes(self._file, json.dumps({_KEY: sorted(names)}, indent=0).encode())

    def _names(self) -> set[str]:
        file = self._file if self._file.exists() else self._root / "gaplens-files.json"
        if not os.path.lexists(file):
            from gaplens.home.released import written_by_a_release

            return self._entries(written_by_a_release(self._root))
        try:
            names = json.loads(file.read_bytes())[_KEY]
            return {name for name in names if ".." not in name.split("/")}
        except (ValueError, LookupError, TypeError, AttributeError, FileNotFoundError):
            raise InputError(
                f"{file} is damaged, or is not gaplens's. Move it, or use another --home."
            ) from None

    def _entries(self, paths: Iterable[Path]) -> set[str]:
        return {self._name(path) + "/" * path.is_dir() for path in paths if path.exists()}

    def _is_ours(self, path: Path, names: set[str]) -> bool:
        """gaplens makes no links, so a link is the user's whatever its name."""
        if path.is_relative_to(self._work):
            return True
        return self._name(path) + "/" * path.is_dir() in names and not path.is_symlink()

    def _name(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def _up(self, folder: Path) -> list[Path]:
        """The folder and those above it, short of the home."""
        return [folder, *folder.parents][: len(folder.parts) - len(self._root.parts)]
