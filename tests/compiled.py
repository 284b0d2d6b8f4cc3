"""dbt's SQL is the same for every audit, and compiling it takes longer than running it on a small
one. So dbt builds once in each process, and later audits run what it compiled."""

from contextlib import chdir
from types import SimpleNamespace

import duckdb

from gaplens.warehouse import identifier
from gaplens.warehouse.dbt_runs import prepare_project, run_dbt
from gaplens.warehouse.distributions import Plugin

_builds = {}


def run_compiled(home, *arguments):
    """As `run_dbt`, with its contracts and data tests. On any failure, dbt itself has the word."""
    key = prepare_project(home)["metadata"]["version"], arguments
    if key in _builds and (results := _repeat(home, _builds[key])):
        return results
    results = run_dbt(home, *arguments)
    if not any(result.status in ("error", "fail") for result in results):
        nodes = [result.node for result in results if result.node.resource_type != "exposure"]
        with chdir(home.dbt), duckdb.connect(home.build_database) as database:
            _builds[key] = [_step(database, node) for node in nodes]
    return results


def _step(database, node):
    step = SimpleNamespace(node=node, kind=node.config.materialized, columns=None)
    if step.kind == "seed":
        step.rows = database.table(node.name).to_arrow_table()
    else:
        step.sql = node.compiled_code
    if step.kind == "table" and node.config.contract.enforced:
        step.columns = _columns(database, node.name)
        names = ", ".join(identifier(name) for name, _ in step.columns)
        step.sql = f"select {names} from ({step.sql}\n)"
    return step


def _columns(database, name):
    table = database.table(identifier(name))
    return list(zip(table.columns, map(str, table.types), strict=True))


def _repeat(home, steps):
    results = []
    with chdir(home.dbt), duckdb.connect(home.build_database) as database:
        Plugin("distributions", {}).configure_connection(database)
        for step in steps:
            try:
                status, failures = _run(database, step)
            except duckdb.Error:
                return None
            if status == "fail":
                return None
            results.append(SimpleNamespace(node=step.node, status=status, failures=failures))
    return results


def _run(database, step):
    name = identifier(step.node.name)
    if step.kind == "test":
        [(failures,)] = database.sql(f"select count(*) from ({step.sql}\n)").fetchall()
        is_warning = step.node.config.severity.lower() == "warn"
        return "pass" if not failures else "warn" if is_warning else "fail", failures
    if step.kind == "seed":
        database.execute(f"drop table if exists {name}")
        database.from_arrow(step.rows).create(name)
    else:
        database.execute(f"create or replace {step.kind} {name} as {step.sql}")
    is_broken = step.columns and step.columns != _columns(database, step.node.name)
    return "fail" if is_broken else "success", None
