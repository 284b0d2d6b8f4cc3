"""dbt's parsed project. Parsing takes longer than a small audit's SQL, so the result is kept."""

import hashlib
import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from gaplens.base.files import write_bytes
from gaplens.home import Home
from gaplens.warehouse.dbt_messages import DbtError
from gaplens.warehouse.dbt_project import Manifest, copy_project, project_files, project_lock
from gaplens.warehouse.invoking import invocation, invoke, invoke_parse
from gaplens.warehouse.own import metrics
from gaplens.warehouse.own.files import FOLDER, check_names, own_files, write_own
from gaplens.warehouse.own.first_look import refuse_plain_mistakes
from gaplens.warehouse.own.mistakes import parsing_mistake, raise_on_own_failure


class Parsed(NamedTuple):
    for_dbt: bytes
    manifest: Manifest


_parsed: dict[str, Parsed] = {}
_KEPT = ["for_dbt", "manifest.json"]
_PARTIAL_PARSE = "target/partial_parse.msgpack"  # where dbt keeps its last parse
# dbt would only warn of YAML that describes a model which is not there.
_STRICT = ["--warn-error-options", '{"error": ["NoNodeForYamlKey"]}']


def parse(home: Home) -> Parsed:
    version, own = copy_project(home), own_files(home)
    kept = shared = user_cache_path("gaplens") / "dbt" / version
    if own:
        # dbt reads `env_var` in YAML as it parses, so a source's location may hold its value.
        words = sorted({*re.findall(r"\w+", " ".join(own.values()))})
        variables = {word: os.environ[word] for word in words if word in os.environ}
        version = hashlib.sha256(repr([version, own, variables]).encode()).hexdigest()[:16]
        kept = home.dbt / "parsed" / version
    if version not in _parsed:
        with project_lock(home):
            if not (parsed := _load(kept)):
                parsed = _with_own_models(home, own, shared) if own else _parse(home, {}, [])
                parsed.manifest["metadata"]["version"] = version
                shutil.rmtree(home.dbt / "parsed", ignore_errors=True)
                _save(kept, parsed)
        _parsed[version] = parsed
    return _parsed[version]


def _with_own_models(home: Home, own: dict[str, str], shared: Path) -> Parsed:
    """A first parse lets them be tried, and a second takes in those that are metrics."""
    nodes = [Path(name) for name in project_files() if name.startswith(("models", "seeds"))]
    check_names(home, own, [path.stem for path in nodes if path.suffix in (".sql", ".csv")])
    if without := _load(shared):
        refuse_plain_mistakes(home, without.manifest, own)
    try:
        parsed = _parse(home, own, [], earlier=without)
    except DbtError as error:
        raise parsing_mistake(home, error) from None
    metrics.prepare_trial(home, parsed.manifest)
    trial = ["run", "--no-write-json", "--target", "trial", "--select", f"path:{FOLDER}"]
    raise_on_own_failure(home, invoke(invocation(home, *trial, target="trial"), parsed.for_dbt))
    found = metrics.find_metrics(home, parsed.manifest)
    return _parse(home, metrics.without_cycles(home, parsed.manifest, own, found), found)


def _parse(
    home: Home,
    own: dict[str, str],
    own_metrics: list[dict[str, Any]],
    earlier: Parsed | None = None,
) -> Parsed:
    """Given an `earlier` parse, dbt reads only the files that differ. Such a result must not be
    kept: it can lack a singular test's description, or all the tests of a YAML file that has a
    snapshot."""
    write_own(home, own, own_metrics)
    for_dbt = home.dbt / _PARTIAL_PARSE
    for_dbt.unlink(missing_ok=True)
    if earlier:
        write_bytes(for_dbt, earlier.for_dbt)
    invoke_parse(invocation(home, "parse", *_STRICT))
    manifest = json.loads((home.dbt / "target" / "manifest.json").read_bytes())
    return Parsed(for_dbt.read_bytes(), manifest)


def _save(folder: Path, parsed: Parsed) -> None:
    with suppress(OSError):  # a user who has no cache folder only waits longer
        write_bytes(folder / "for_dbt", parsed.for_dbt)
        write_bytes(folder / "manifest.json", json.dumps(parsed.manifest).encode())


def _load(folder: Path) -> Parsed | None:
    try:
        for_dbt, manifest = ((folder / name).read_bytes() for name in _KEPT)
    except OSError:
        return None
    return Parsed(for_dbt, json.loads(manifest))
