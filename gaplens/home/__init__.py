"""The folder that holds one audit. This module is quick to import, since `gaplens sql` needs it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from urllib.parse import quote

from gaplens.base.errors import InputError
from gaplens.home.format import FORMAT_VERSION, read_format
from gaplens.home.work import PLAN, RECORD, WORK_FOLDER, make_work_folder, run_lock
from gaplens.home.written import Written


class Home:
    """The paths of a home. Making one changes nothing on disk: a writer calls `locked`."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.root = Path(folder or os.environ.get("GAPLENS_HOME") or "audit").expanduser().resolve()
        if self.root.is_file():
            raise InputError(f"{self.root} is a file. Give --home a folder.")
        read_format(self.root)

        # The user may keep files among these, so `written` records which ones are gaplens's.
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
        self.written = Written(self.root)

        # Working state. dbt's project names `sources` and `build_database` by relative paths.
        self.work = self.root / WORK_FOLDER
        self.cache = self.work / "cache"
        self.sources = self.work / "sources"
        self.models = self.sources / "models"
        self.conditions = self.work / "conditions"
        self.dbt = self.work / "dbt"
        self.build_database = self.work / "build.duckdb"
        self.dagster = self.work / "dagster"
        self.state = self.work / "state.json"
        self.report_digests = self.work / "report-digests.json"

        self._saved: list[tuple[Path, bytes | None, bytes | None]] = []  # content before and after

    def source(self, name: str) -> Path:
        """A file that dbt reads."""
        return self.sources / f"{name}.parquet"

    def table(self, name: str) -> Path:
        """A table that Python computes, and dbt publishes."""
        return self.sources / "tables" / f"{name}.parquet"

    def model_file(self, model: str, name: str) -> Path:
        return self.models / model / f"{name}.parquet"

    def under(self, condition: str) -> "Home":
        """This home with separate folders for the results under a condition, so that they cannot
        replace a clean one. The cache is shared."""
        home = copy(self)
        home.sources = self.conditions / quote(condition, safe="")
        home.models, home.scores = home.sources / "models", home.sources / "scores"
        return home

    def figure_memo(self, name: str) -> Path:
        return self.cache / "figures" / f"{name}.parquet"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the right to write. A home of an earlier release is migrated first."""
        make_work_folder(self.work)
        with run_lock(self.work / "run.lock", self.root):
            if not self._is_current():
                from gaplens.home.migration import migrate

                migrate(self.root)
            self._clean_up()
            yield

    def prepare(self) -> None:
        """Readies the work folder for the UI and dbt's docs, which write there during a run and so
        cannot hold the lock."""
        if not self._is_current():
            with self.locked():
                pass

    @property
    def needs_migration(self) -> bool:
        """Whether an earlier release wrote it. If so, its settings may have old names."""
        from gaplens.home.released import is_released_home

        return not self._is_current() and (
            (self.work / PLAN).exists() or is_released_home(self.root)
        )

    def save(self, path: Path, content: bytes | None) -> None:
        """Writes an input of the audit, in a way that `undo` takes back. None deletes the file.
        Equal content leaves it alone, so that a rerun can tell that nothing has changed."""
        if (before := _content(path)) != content:
            self._saved.append((path, before, content))
            _put(path, content)

    def undo(self) -> None:
        """Takes back each `save`, unless someone has edited that file since."""
        while self._saved:
            path, before, after = self._saved.pop()
            if _content(path) == after:
                _put(path, before)
        self.written.forget_missing()

    def _is_current(self) -> bool:
        is_finished = (self.work / RECORD).exists() and not (self.work / PLAN).exists()
        return (
            is_finished and not self.work.is_symlink() and read_format(self.root) == FORMAT_VERSION
        )

    def _clean_up(self) -> None:
        """Removes what a killed run left behind. The UI may be writing in dbt/ and dagster/."""
        from gaplens.base.files import delete_scratch_files

        for folder in (self.root, self.work):
            delete_scratch_files(folder, "*")
        visible = [self.history, self.inputs, self.private, self.remedies, self.report, self.scores]
        for folder in [*visible, self.slices, self.root / "demo", self.cache, self.sources]:
            delete_scratch_files(folder, "**/*")
        self.written.forget_missing()


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _put(path: Path, content: bytes | None) -> None:
    from gaplens.base.files import write_bytes

    if content is None:
        path.unlink()
    else:
        write_bytes(path.resolve(), content)  # audit.toml may be the user's link
