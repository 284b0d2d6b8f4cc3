"""The rule by which `recorded_runs` adds a run to the history."""

import math
import shutil
from contextlib import chdir

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gaplens.home import Home
from gaplens.steps.history import runs_and_header
from gaplens.warehouse import open_build
from tests.quick_pipeline import compiled_queries

EDITS = {
    "nothing": (lambda rows: None, False),
    "noise": (lambda rows: rows[0].update(ci_low=rows[0]["ci_low"] * (1 + 1e-11)), False),
    "a figure": (lambda rows: rows[0].update(ci_low=rows[0]["ci_low"] + 1e-6), True),
    "a missing figure": (lambda rows: rows[0].update(ci_low=None), True),
    "not a number": (lambda rows: rows[0].update(ci_low=math.nan), True),
    "a name": (lambda rows: rows[0].update(dimension="other"), True),
    "a row fewer": (lambda rows: rows.pop(), True),
    "a row more": (lambda rows: rows.append(rows[-1]), True),
}


@pytest.mark.parametrize("results", ["estimates", "disparities"])
def test_a_run_is_added_only_if_a_result_differs_from_the_run_before(faulty, tmp_path, results):
    home = Home(shutil.copytree(faulty, tmp_path / "home", symlinks=True))
    query = compiled_queries(home)["model.gaplens.recorded_runs"]
    first = pq.read_table(path := home.history / "000001.parquet")
    for name, (edit, is_added) in EDITS.items():
        [run] = first.to_pylist()
        edit(run[results])
        pq.write_table(pa.Table.from_pylist([run], first.schema), path)
        pq.write_table(runs_and_header(home, {}, None, pytest.fail), home.table("run_files"))
        with open_build(home) as database, chdir(home.dbt):
            runs = database.sql(query).select("run").order("run").fetchall()
        assert runs == [(1,), (2,)][: 1 + is_added], name
