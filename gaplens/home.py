"""The folder that holds one audit. Light to import: `gaplens sql` needs nothing else."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gaplens.base.errors import InputError

FORMAT_VERSION = 2


class Home:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.root = Path(folder or os.environ.get("GAPLENS_HOME") or "audit").expanduser().resolve()
        self.settings_file = self.root / "audit.toml"
        self.warehouse = self.root / "warehouse.duckdb"
        self.report = self.root / "report"
        self.remedies = self.root / "remedies"
        self.history = self.root / "history"
        self.own_models = self.root / "models"
        self.inputs = self.root / "inputs"
        self.cache = self.root / "cache"
        self.parquet = self.root / "parquet"
        self.fingerprints = self.parquet / "fingerprints.json"
        self.last_run = self.root / "build" / "last_run.json"
        self.dagster = self.root / "dagster"
        self.dbt = self.root / "build" / "dbt"
        self.build_database = self.root / "build" / "build.duckdb"
        self._format_file = self.root / "format.json"
        self._format = self._read_format()

    def source(self, name: str) -> Path:
        """A file that dbt reads."""
        return self.parquet / f"{name}.parquet"

    def table(self, name: str) -> Path:
        """A table that Python computes, and dbt publishes."""
        return self.parquet / "tables" / f"{name}.parquet"

    def model_file(self, model: str, name: str) -> Path:
        return self.parquet / "models" / model / f"{name}.parquet"

    def figure_memo(self, name: str) -> Path:
        return self.cache / "figures" / f"{name}.parquet"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The right to write. The system releases it when a process dies, however it dies."""
        from filelock import FileLock, Timeout

        from gaplens.base.files import PARTIAL, write_bytes

        self.root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / ".lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another run is under way in {self.root}. Wait for it, or use another --home."
            ) from None
        try:
            if self._format != FORMAT_VERSION:
                write_bytes(self._format_file, json.dumps({"format": FORMAT_VERSION}).encode())
            left_by_a_crash = f".*{PARTIAL}*"
            for folder in (self.cache, self.parquet, self.report, self.history, self.inputs):
                for file in folder.rglob(left_by_a_crash):
                    file.unlink()
            for file in self.root.glob(left_by_a_crash):
                if file.is_file():
                    file.unlink()
            yield
        finally:
            lock.release()

    def _read_format(self) -> int | None:
        if self.root.is_file():
            raise InputError(f"{self.root} is a file. Give --home a folder.")
        if not self._format_file.exists():
            return None
        try:
            version = int(json.loads(self._format_file.read_bytes())["format"])
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{self._format_file} is damaged. Restore it, or use another --home."
            ) from None
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.root} has format {version}, from a newer gaplens; this one reads up to "
                f"format {FORMAT_VERSION}. Upgrade gaplens, or use another --home."
            )
        return version
