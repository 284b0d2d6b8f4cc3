"""Runs an audit's own code and SQL without dbt and Dagster, which cost far more than either.

Settings reach the SQL as Parquet files with relative paths, so the compiled SQL is the same for
every home without SQL of its own. dbt compiles it once for each version of the project, and DuckDB
then runs it directly. tests/dbt/test_quick_pipeline.py compares the result with the real command's.
"""

import inspect
import json
import os
import tempfile
from contextlib import chdir, contextmanager
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from unittest.mock import Mock, patch

import dagster as dg
import duckdb
from filelock import FileLock
from platformdirs import user_cache_path

from dagster_project.assets import metrics
from dagster_project.graph import build_definitions, shape_of
from dagster_project.runs import execute
from gaplens.home import Home
from gaplens.warehouse import CONFIG, dbt_runs, identifier, invoking, literal, open_build
from gaplens.warehouse.dbt_messages import Outcome
from gaplens.warehouse.dbt_runs import prepare_project, raise_on_failure, run_dbt
from gaplens.warehouse.distributions import Plugin
from gaplens.warehouse.own.files import own_files

CACHE = user_cache_path("gaplens-tests")
_execute_in_dagster = execute.execute
_defined = {}  # the steps that run dbt, by the version of the project


@contextmanager
def quick_pipeline():
    """Within the block, this module runs the steps, models, seeds and data tests of any audit."""
    with (
        patch.object(execute, "execute", _execute),
        patch.multiple(dbt_runs, invoke=_invoke, warm_up=lambda *_: None),
        patch("os.fsync", lambda _: None),
    ):
        yield


def _execute(audit, only_image_vectors=False):
    """Calls each step's function in the order that Dagster would."""
    if only_image_vectors:
        return _execute_in_dagster(audit, only_image_vectors)
    with patch.object(metrics, "metric_assets", _metric_assets):
        steps = build_definitions(shape_of(audit), dg.ResourceDefinition.none_resource()).assets
    step_of = {key: step for step in steps for key in step.keys}
    order = TopologicalSorter({s: {step_of[key] for key in s.dependency_keys} - {s} for s in steps})
    order.prepare()
    ready = []
    while ready := [*ready, *order.get_ready()]:
        step = max(ready, key=lambda step: int(step.op.tags.get("dagster/priority", 0)))
        _call(step, audit)
        ready.remove(step)
        order.done(step)


def _metric_assets(manifest, define=metrics.metric_assets):
    version = manifest["metadata"]["version"]
    if version not in _defined:
        _defined[version] = define(manifest)
    return _defined[version]


def _call(step, audit):
    context = Mock(
        assets_def=step,
        selected_asset_keys=step.keys,
        selected_asset_check_keys=step.check_keys,
        is_subset=False,
    )
    function = step.op.compute_fn.decorated_fn
    takes_context = "context" in inspect.signature(function).parameters
    results = function(context, audit) if takes_context else function(audit)
    if inspect.isgenerator(results):
        list(results)


def _invoke(asked, project):
    """dbt still runs a home with SQL of its own, and its commands other than `build` and `run`."""
    home = _home_of(asked.folder)
    if asked.only is None or own_files(home):
        return invoking.invoke(asked, project)
    return _run(home, asked.only)


def _home_of(project_folder):
    homes = (Home(parent) for parent in Path(project_folder).parents)
    return next(home for home in homes if home.dbt == Path(project_folder))


def _run(home, chosen):
    """Yields an outcome for each chosen node, as `run_dbt` does. An error in SQL is raised."""
    manifest = prepare_project(home)
    folder = _compiled(manifest["metadata"]["version"])
    queries = json.loads((folder / "queries.json").read_text())
    order = TopologicalSorter(manifest["parent_map"]).static_order()
    nodes = [manifest["nodes"][key] for key in order if key in chosen]
    with chdir(home.dbt), duckdb.connect(home.build_database, config=CONFIG) as database:
        Plugin.configure_connection(None, database)
        database.begin()
        outcomes = [
            _test(database, node, queries[node["unique_id"]])
            if node["resource_type"] == "test"
            else _build(database, node, queries[node["unique_id"]])
            for node in nodes
            if node["config"]["materialized"] != "ephemeral"
        ]
        database.commit()
    yield from outcomes


def _build(database, node, query):
    config, name = node["config"], node["relation_name"]
    if config["materialized"] == "table_function":
        signature = f"{name}({config['parameters']})"
        database.execute(f"create or replace function {signature} as table ({query}\n)")
        return _outcome(node, "success")
    kind = "view" if config["materialized"] == "view" else "table"
    create = f"create or replace {kind} {name} as"
    database.execute(f"{create} {query}")
    if config["contract"]["enforced"]:
        built = database.sql(f"from {name}")
        declared = {key: database.dtype(each["data_type"]) for key, each in node["columns"].items()}
        assert dict(zip(built.columns, built.types, strict=True)) == declared, f"{name}'s contract"
        if built.columns != list(declared):  # dbt puts the columns in the contract's order
            rows = name if kind == "table" else f"({query}\n)"
            database.execute(f"{create} select {', '.join(map(identifier, declared))} from {rows}")
    return _outcome(node, "success")


def _test(database, node, query):
    [(failures,)] = database.execute(f"select count(*) from ({query}\n)").fetchall()
    if not failures:
        return _outcome(node, "pass", query=query)
    status = "warn" if node["config"]["severity"].lower() == "warn" else "fail"
    return _outcome(node, status, f"Got {failures} results", failures, query)


def _outcome(node, status, message="", failures=0, query=None):
    identity = node["unique_id"], node["name"], node["original_file_path"]
    return Outcome(*identity, status, message, failures, tested=None, query=query, built=None)


@cache
def _compiled(version):
    """The folder with this version's query for each node. The first process to ask fills it."""
    folder = CACHE / version
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"), tempfile.TemporaryDirectory() as scratch:
        if not (folder / "queries.json").exists():
            home = Home(scratch)
            raise_on_failure(run_dbt(home, "seed", "--no-write-json"))
            raise_on_failure(run_dbt(home, "compile", "--exclude", "resource_type:unit_test"))
            nodes = json.loads((home.dbt / "target" / "manifest.json").read_bytes())["nodes"]
            queries = {key: node.get("compiled_code") for key, node in nodes.items()}
            with open_build(home) as seeded:
                for key, node in nodes.items():
                    if node["resource_type"] == "seed":
                        file = str(folder / f"{node['name']}.parquet")
                        seeded.table(node["name"]).write_parquet(file)
                        queries[key] = f"from {literal(file)}"
            (folder / "unfinished").write_text(json.dumps(queries))
            os.replace(folder / "unfinished", folder / "queries.json")
    return folder
