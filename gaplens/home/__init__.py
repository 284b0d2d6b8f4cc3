"""The folder that holds one audit. Light to import: `gaplens sql` needs nothing else."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gaplens.base.errors import InputError
from gaplens.home.work import WORK_FOLDER, make_work_folder
from gaplens.home.written import Written

FORMAT_VERSION = 3


class Home:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.root = Path(folder or os.environ.get("GAPLENS_HOME") or "audit").expanduser().resolve()
        self.settings_file = self.root / "audit.toml"
        self.warehouse = self.root / "warehouse.duckdb"
        self.report = self.root / "report"
        self.private = self.root / "private"
        self.remedies = self.root / "remedies"
        self.slices = self.root / "slices"
        self.history = self.root / "history"
        self.own_models = self.root / "models"
        self.inputs = self.root / "inputs"
        self.scores = self.root / "parquet" / "scores"
        self.parquet = self.scores.parent

        self.work = self.root / WORK_FOLDER
        self.cache = self.work / "cache"
        self.sources = self.work / "sources"
        self.models = self.sources / "models"
        self.dbt = self.work / "dbt"
        self.build_database = self.work / "build.duckdb"
        self.dagster = self.work / "dagster"
        self.fingerprints = self.work / "fingerprints.json"
        self.last_run = self.work / "last_run.json"
        self.report_digests = self.work / "report-digests.json"
        self.written = Written(self.root)
        self._saved: list[tuple[Path, bytes | None, bytes | None]] = []  # before, and after
        self._format_file = self.root / "format.json"
        self._format = self._read_format()

    def source(self, name: str) -> Path:
        """A file that dbt reads."""
        return (self.parquet if name.startswith("scores/") else self.sources) / f"{name}.parquet"

    def table(self, name: str) -> Path:
        """A table that Python computes, and dbt publishes."""
        return self.sources / "tables" / f"{name}.parquet"

    def model_file(self, model: str, name: str) -> Path:
        return self.models / model / f"{name}.parquet"

    def figure_memo(self, name: str) -> Path:
        return self.cache / "figures" / f"{name}.parquet"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The right to write. The system releases it when a process dies, however it dies."""
        from filelock import FileLock, Timeout

        from gaplens.base.files import write_bytes

        make_work_folder(self.work)
        lock = FileLock(self.work / "run.lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another run is under way in {self.root}. Wait for it, or use another --home."
            ) from None
        try:
            # This saves a first record. A format without one would mean an earlier release.
            visible = [self.history, self.inputs, self.private, self.remedies, self.report]
            visible += [self.scores, self.slices, self.root / "demo"]
            self.written.tidy([*visible, self.cache, self.sources])
            if self._format != FORMAT_VERSION:
                write_bytes(self._format_file, json.dumps({"format": FORMAT_VERSION}).encode())
            yield
        finally:
            lock.release()

    def save(self, path: Path, content: bytes | None) -> None:
        """Changes what an audit is made from, in a way that `undo` takes back. None deletes. Equal
        content leaves the file alone, so that a rerun can tell that nothing has changed."""
        if (before := _content(path)) != content:
            self._saved.append((path, before, content))
            _put(path, content)

    def undo(self) -> None:
        """Takes back each `save`, unless someone has edited that file since."""
        while self._saved:
            path, before, after = self._saved.pop()
            if _content(path) == after:
                _put(path, before)
        self.written.tidy([self.inputs])

    def _read_format(self) -> int | None:
        if self.root.is_file():
            raise InputError(f"{self.root} is a file. Give --home a folder.")
        if not os.path.lexists(self._format_file):
            return None
        try:
            stated = json.loads(self._format_file.read_bytes())
            version = int(stated["format"])
        except (ValueError, KeyError, TypeError, FileNotFoundError, IsADirectoryError):
            stated, version = None, FORMAT_VERSION
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.root} has format {version}, from a newer gaplens; this one reads up to "
                f"format {FORMAT_VERSION}. Upgrade gaplens, or use another --home."
            )
        if stated != {"format": version} or version < 1:
            raise InputError(
                f"{self._format_file} is damaged, or is not gaplens's. Restore it or move it away, "
                "or use another --home."
            )
        return version


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _put(path: Path, content: bytes | None) -> None:
    from gaplens.base.files import write_bytes

    if content is None:
        path.unlink()
    else:
        write_bytes(path.resolve(), content)  # audit.toml may be the user's link
