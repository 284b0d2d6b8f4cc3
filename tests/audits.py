"""Ways to run gaplens: as a user does, or in this process, where it takes far less time."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cache
from io import StringIO
from types import SimpleNamespace
from unittest.mock import patch

import dagster as dg
import pandas as pd
import pytest
import tomlkit

from benchmarks import seeded
from benchmarks.timing import GAPLENS
from dagster_project.runs.served import served_definitions
from gaplens.cli import main
from gaplens.home import Home
from gaplens.warehouse import open_build, open_warehouse, records, table_names
from gaplens.warehouse.functions import add_functions
from gaplens.warehouse.parsed import read_manifest
from tests.quick_pipeline import compiled_queries


def gaplens(*arguments, **options):
    """The installed command, in a process of its own."""
    command = [GAPLENS, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=900, **options)


@contextmanager
def started(*arguments, command=GAPLENS, **options):
    """The command under way, with its output in one pipe. Nothing of it outlives the block."""
    process = subprocess.Popen(
        [command, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        **options,
    )
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def read_until(process, words):
    lines = []
    for line in process.stdout:
        if words in line:
            return
        lines.append(line)
    raise AssertionError(f"it ended before {words!r}:\n{''.join(lines)}")


def configure(home, models, **sections):
    """Writes audit.toml. By default: catalog.csv, no topic model and no search for slices."""
    defaults = {
        "dataset": {"catalog": "catalog.csv"},
        "analysis": {"topic_model": False, "slices": False, "resamples": 400},
    }
    for name, values in defaults.items():
        sections[name] = values | sections.get(name, {})
    home.mkdir(parents=True, exist_ok=True)
    (home / "audit.toml").write_text(tomlkit.dumps(sections | {"models": models}), "utf-8")
    return home


def seeded_audit(home, rows, strength=lambda row: 3.0, **sections):
    """A home, not yet run, with a catalog and the imported vectors of a model `m`."""
    seeded.write_catalog(home / "catalog.csv", rows)
    return configure(home, {"m": seeded.write_vectors(home, "m", rows, 32, strength)}, **sections)


@contextmanager
def only_svg():
    """Converting a figure takes three times as long as drawing it."""
    with patch.multiple("vl_convert", svg_to_png=lambda *_, **__: b"", svg_to_pdf=lambda _: b""):
        yield


def quickly(home, *arguments, command="run", report=False, png_and_pdf=False):
    """Runs the command in this process, and returns its exit status. Only a test with the marker
    `real_pipeline` gets Dagster and dbt, and nothing is kept for the UI. A report's figures are
    drawn as SVG, and their other files are empty unless `png_and_pdf`."""
    stand_ins = {
        "dagster_project.runs.execute.open_instance": lambda _: dg.DagsterInstance.ephemeral(),
        "dagster.DagsterInstance.handle_new_event": lambda *_, **__: None,
        "dagster.DagsterInstance.get_asset_records": lambda *_: [],
        "dagster.DagsterInstance.fetch_observations": lambda *_, **__: SimpleNamespace(records=[]),
    }
    if not report:
        stand_ins["gaplens.report.build.write_report"] = lambda *_: (home, "")
        stand_ins["gaplens.paper.report.heatmaps.heatmap_png"] = lambda *_: None
    with ExitStack() as stack:
        if not png_and_pdf:
            stack.enter_context(only_svg())
        for target, stand_in in stand_ins.items():
            stack.enter_context(patch(target, stand_in))
        status = main([command, *map(str, arguments), "--home", str(home)])
    if status == 0 and command != "embed":
        assert_data_tests_pass(home)
    return status


def assert_data_tests_pass(home):
    """Runs the data tests that an audit leaves to the suite, without dbt's cost for each."""
    with tempfile.TemporaryDirectory() as plain:  # a home without SQL of its own
        nodes, queries = read_manifest(Home(plain))["nodes"], compiled_queries(Home(plain))
    with open_build(Home(home)) as database, chdir(Home(home).dbt):
        add_functions(database)
        built = table_names(database)

        def can_be_read(key):
            if key not in nodes:  # a source
                return True
            if nodes[key]["config"]["materialized"] in ("ephemeral", "test"):
                return all(map(can_be_read, nodes[key]["depends_on"]["nodes"]))
            return nodes[key]["name"] in built

        for key, test in nodes.items():
            if is_left_to_the_suite(test) and can_be_read(key):
                assert database.execute(queries[key]).fetchmany(3) == [], test["name"]


def is_left_to_the_suite(node):
    return node["config"]["meta"].get("is_left_to_the_suite")


def definitions(home):
    """The graph of the settings as they are now. Each run reads them anew, as in the UI."""
    return served_definitions(Home(home))


def audited(home, *arguments, **options):
    assert quickly(home, *arguments, **options) == 0
    return home


def said_by_audit(home, *arguments, **options):
    """Audits, and returns all that it printed, as one line."""
    with redirect_stdout(StringIO()) as said, redirect_stderr(said):
        status = quickly(home, *arguments, "--verbose", **options)
    assert status == 0, said.getvalue()
    return " ".join(said.getvalue().split())


class DbtIsNext(Exception):
    pass


def up_to_dbt(home, *arguments):
    """Runs an audit until dbt would build. Returns the folder of sources."""
    stop = patch("dagster_project.assets.metrics.dbt_build", side_effect=DbtIsNext)
    with stop, pytest.raises(DbtIsNext):
        quickly(home, *arguments)
    return Home(home).sources


def query(home, sql, *parameters):
    with open_warehouse(Home(home)) as database:
        return records(database, sql, *parameters)


def column(home, sql):
    return [next(iter(row.values())) for row in query(home, sql)]


def all_tables(home, but=()):
    """Without the history, which has the time of day in it."""
    but = [*but, "runs", "estimate_history", "disparity_history", "table_status"]
    with open_warehouse(Home(home)) as database:
        names = [name for (name,) in database.sql("show tables").fetchall() if name not in but]
        return {name: database.sql(f"from {name} order by all").df() for name in names}


def assert_same_tables(actual, expected, tolerance=1e-9):
    assert actual.keys() == expected.keys()
    for name in expected:
        pd.testing.assert_frame_equal(actual[name], expected[name], atol=tolerance, obj=name)


def assert_skips_change_nothing(home, scratch, but=()):
    """Audits a copy of the home again, building every model, and compares the warehouses."""
    copy = shutil.copytree(home, scratch / "unskipped", symlinks=True)
    with patch("dagster_project.assets.metrics.needless_models", return_value=set()) as skips:
        audited(copy, "--force")
    assert skips.called
    # A standard error of zero comes out as the root of rounding noise, which differs between runs.
    assert_same_tables(all_tables(copy, but), all_tables(home, but), tolerance=1e-7)


@cache
def manifest():
    with tempfile.TemporaryDirectory() as folder:
        return read_manifest(Home(folder))
