"""The dbt project with the user's models in it, parsed. Parsing takes longer than a small audit's
SQL, so each version is parsed once, and kept as a folder that a run copies into its home."""

import hashlib
import json
import os
import re
import shutil
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from gaplens.home import Home
from gaplens.warehouse.dbt_project import Manifest, project_files
from gaplens.warehouse.dbt_runs import DbtError, run_dbt
from gaplens.warehouse.own import metrics
from gaplens.warehouse.own.files import FOLDER, check_names, own_files, write_in_project, write_own
from gaplens.warehouse.own.mistakes import parsing_mistake, raise_on_own_failure

# dbt would only warn of YAML that describes a model which is not there.
_PARSE = ["parse", "--warn-error-options", '{"error": ["NoNodeForYamlKey"]}']
_STAMP = "version"


def parsed_project(home: Home) -> Path:
    """Returns the folder of the parsed project, which is named for its version. It does not need
    the home's lock, so the UI can call it during a run."""
    home.prepare()
    own = own_files(home)
    if not own:
        with suppress(OSError):  # the user may have no cache folder
            return _kept(shared_folder(), home, own)
    return _kept(home.work / "parsed" / _version(own), home, own)


def shared_folder() -> Path:
    """Where the user's cache keeps this version of the project, for homes with no models of their
    own."""
    return user_cache_path("gaplens") / "dbt" / _version({})


def read_manifest(home: Home) -> Manifest:
    return _manifest(parsed_project(home))


def copy_project(home: Home, into: Home | None = None) -> Manifest:
    """Puts the home's parsed project where dbt runs: in that home, or in a scratch one."""
    project, folder = parsed_project(home), (into or home).dbt
    stamp = folder / _STAMP
    if not (stamp.exists() and stamp.read_text() == project.name):
        stamp.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(project, folder)
        stamp.write_text(project.name)
        for earlier in {*home.work.glob("parsed/[!.]*")} - {project}:
            shutil.rmtree(earlier, ignore_errors=True)
    return _manifest(project)


@lru_cache(maxsize=4)
def _manifest(project: Path) -> Manifest:
    return json.loads((project / "target" / "manifest.json").read_bytes())


def _version(own: dict[str, str]) -> str:
    # dbt reads `env_var` in YAML as it parses, so a source's location may hold its value.
    words = sorted({*re.findall(r"\w+", " ".join(own.values()))})
    variables = {word: os.environ[word] for word in words if word in os.environ}
    parts = [project_files(), version("dbt-core"), version("dbt-duckdb"), own, variables]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _kept(folder: Path, home: Home, own: dict[str, str]) -> Path:
    """Parses the project into `folder`, unless it is there. The folder appears whole, by rename."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=folder.parent) as temporary:
            scratch = Home(temporary)
            if own:
                _parse_with_own_models(home, scratch, own)
            else:
                write_in_project(scratch, project_files())
                _parse(scratch)
            try:
                scratch.dbt.rename(folder)
            except OSError:
                if not folder.exists():  # otherwise another process has parsed it meanwhile
                    raise
    return folder


def _parse_with_own_models(home: Home, scratch: Home, own: dict[str, str]) -> None:
    """Runs the user's models on empty tables. That shows a mistake before any slow work starts, and
    which of them are metrics. The project is then parsed again, with those metrics in it."""
    nodes = [Path(name) for name in project_files() if name.startswith(("models", "seeds"))]
    built_in = [path.stem for path in nodes if path.suffix in (".sql", ".csv")]
    check_names(home, own, [*built_in, "table_status"])
    copy_project(scratch)
    (scratch.dbt / _STAMP).unlink()
    write_own(scratch, own, [])
    try:
        manifest = _parse(scratch)
    except DbtError as error:
        raise parsing_mistake(home, error) from None
    metrics.prepare_trial(home, manifest, scratch.build_database)
    raise_on_own_failure(home, run_dbt(scratch, "run", "--select", f"path:{FOLDER}"))
    found = metrics.find_metrics(home, manifest, scratch.build_database)
    write_own(scratch, metrics.without_cycles(home, manifest, own, found), found)
    # A partial parse can lose a singular test's description, or the tests beside a snapshot.
    shutil.rmtree(scratch.dbt / "target")
    _parse(scratch)


def _parse(scratch: Home) -> Manifest:
    run_dbt(scratch, *_PARSE)
    return json.loads((scratch.dbt / "target" / "manifest.json").read_bytes())
