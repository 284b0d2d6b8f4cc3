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
from unittest.mock import Mock, patch

import duckdb
from filelock import FileLock
from platformdirs import user_cache_path

from dagster_project.assets import metrics
from dagster_project.assets.dbt_translator import asset_key
from dagster_project.graph import build_assets, shape_of
from dagster_project.runs import execute
from gaplens.home import Home
from gaplens.warehouse import CONFIG, identifier, literal, open_build
from gaplens.warehouse.dbt_runs import Failure, raise_on_failure, run_dbt
from gaplens.warehouse.functions import add_functions
from gaplens.warehouse.own.files import own_files
from gaplens.warehouse.parsed import copy_project, parsed_project, read_manifest

CACHE = user_cache_path("gaplens-tests")
_execute_in_dagster = execute.execute
_build_in_dbt = metrics.dbt_build
_defined = {}  # the steps of each shape of graph, since defining them takes a second


@contextmanager
def quick_pipeline():
    """Within the block, this module runs the steps, models, seeds and data tests of any audit."""
    with (
        patch.object(execute, "execute", _execute),
        patch.object(metrics, "dbt_build", _dbt_build),
        patch("os.fsync", lambda _: None),
    ):
        yield


def _execute(audit, only_image_vectors=False):
    """Calls each step's function in the order that Dagster would."""
    if only_image_vectors:
        return _execute_in_dagster(audit, only_image_vectors)
    shape = shape_of(audit)
    known_as = repr(shape._replace(manifest=shape.manifest["metadata"]))
    if known_as not in _defined:
        _defined[known_as] = build_assets(shape, is_watched=False)
    steps = _defined[known_as]
    step_of = {key: step for step in steps for key in step.keys}
    reads = {s: {*s.dependency_keys, *(check.asset_key for check in s.check_keys)} for s in steps}
    order = TopologicalSorter({s: {step_of[key] for key in reads[s]} - {s} for s in steps})
    order.prepare()
    ready = []
    while ready := [*ready, *order.get_ready()]:
        step = max(ready, key=lambda step: int(step.op.tags.get("dagster/priority", 0)))
        _call(step, audit)
        ready.remove(step)
        order.done(step)


def _call(step, audit):
    context = Mock(
        assets_def=step,
        selected_asset_keys=step.keys,
        selected_asset_check_keys=step.check_keys,
        run=Mock(run_id="quick"),
    )
    function = step.op.compute_fn.decorated_fn
    takes_context = "context" in inspect.signature(function).parameters
    results = function(context, audit) if takes_context else function(audit)
    if inspect.isgenerator(results):
        list(results)


def _dbt_build(context, home, excluded, is_watched):
    """Selects the models and tests that `dbt build` would. It reports no events."""
    if not isinstance(context, Mock):  # Dagster itself runs this step
        return _build_in_dbt(context, home, excluded, is_watched)
    nodes = read_manifest(home)["nodes"]
    built = {key for key, node in nodes.items() if asset_key(node) in context.selected_asset_keys}
    needless = {key for key in built if ".".join(nodes[key]["fqn"]) in excluded}
    if own_files(home):
        names = [".".join(nodes[key]["fqn"]) for key in built]
        options = ["--indirect-selection", "buildable", "--exclude", *excluded]
        return [], run_dbt(home, "build", "--select", *names, *options)
    checks = {check.name for check in context.selected_asset_check_keys}
    tests = {
        key
        for key, node in nodes.items()
        if node["name"] in checks and needless.isdisjoint(node["depends_on"]["nodes"])
    }
    return [], _run(home, built - needless | tests)


def _run(home, chosen):
    """Returns the tests that failed, as `run_dbt` does. An error in SQL is raised."""
    manifest = read_manifest(home)
    queries = compiled_queries(home)
    order = TopologicalSorter(manifest["parent_map"]).static_order()
    failures = []
    with chdir(home.dbt), duckdb.connect(home.build_database, config=CONFIG) as database:
        add_functions(database)
        database.begin()
        for key in (key for key in order if key in chosen):
            node, query = manifest["nodes"][key], queries[key]
            if node["resource_type"] == "test":
                [(rows,)] = database.execute(f"select count(*) from ({query}\n)").fetchall()
                if rows and node["config"]["severity"].lower() != "warn":
                    failures.append(Failure(node, f"Got {rows} results", rows))
            elif node["config"]["materialized"] != "ephemeral":
                _build(database, node, query)
        database.commit()
    return failures


def _build(database, node, query):
    config, name = node["config"], node["relation_name"]
    if config["materialized"] == "table_function":
        signature = f"{name}({config['parameters']})"
        database.execute(f"create or replace function {signature} as table ({query}\n)")
        return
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


def compiled_queries(home):
    """The query of each node, for a home without SQL of its own."""
    return json.loads((_compiled(parsed_project(home).name) / "queries.json").read_text())


@cache
def _compiled(version):
    """The folder with this version's query for each node. The first process to ask fills it."""
    folder = CACHE / version
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"), tempfile.TemporaryDirectory() as scratch:
        if not (folder / "queries.json").exists():
            home = Home(scratch)
            copy_project(home)
            raise_on_failure(run_dbt(home, "seed"))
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
