"""The Python API: its page of the manual in a real Jupyter kernel, and what it makes of values."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from jupyter_client.manager import run_kernel

import gaplens
from tests import manual
from tests.datasets import faces

STATE = """
import logging, os, signal, warnings
import matplotlib, matplotlib.pyplot as plt

def state():
    loggers = logging.root, logging.getLogger("mine")
    found = {
        "logging": [(each.level, each.handlers, each.disabled) for each in loggers],
        "figures": plt.get_fignums(),
        "directory": os.getcwd(),
        "warnings": warnings.filters,
        "interrupt": signal.getsignal(signal.SIGINT),
    }
    return {name: repr(value) for name, value in (found | dict(matplotlib.rcParams)).items()}

logging.basicConfig(level=logging.INFO)
plt.style.use("ggplot")
before = state()
"""


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    """The folder, the labels and answers in it, and the messages of each cell."""
    folder, table = tmp_path_factory.mktemp("notebook"), faces(v1=0.6, v2=0.95)
    table[["image_id", "gender", "race", "age"]].to_csv(folder / "labels.csv", index=False)
    for name, heading in {"v1": "gender", "v2": "prediction"}.items():
        said = table[["image_id", name]].rename(columns={name: heading})
        said.to_csv(folder / f"vendor-{name}.csv", index=False)
    cells = [STATE, *manual.examples("python.md", "python")]
    cells += [
        cells[1],
        "result",
        "assert not (changed := state().items() ^ before.items()), changed",
    ]
    outputs = []
    with run_kernel(cwd=str(folder)) as kernel:
        for cell in cells:
            outputs.append([])
            reply = kernel.execute_interactive(cell, output_hook=outputs[-1].append, timeout=600)
            assert reply["content"]["status"] == "ok", "\n".join(reply["content"]["traceback"])
    return folder, table, [[message["content"] for message in cell] for cell in outputs]


def shown(cell, form):
    return "".join(content.get("data", {}).get(form, "") for content in cell)


def test_the_manuals_examples_run_and_display(notebook):
    _, table, cells = notebook
    black = table[table.race == "Black"]
    assert f"{(black.v1 == black.gender).mean():.1%}" in shown(cells[1], "text/html")
    assert "&lt;b&gt;Other" in shown(cells[1], "text/html")
    assert shown(cells[-2], "text/markdown").startswith("### Cannot tell")
    printed = ["".join(content.get("text", "") for content in cell) for cell in cells]
    assert re.findall(".*(?:INFO|Warning).*", "".join(printed)) == []
    assert "Nothing has changed" in printed[-3]


def test_tables_and_queries(notebook):
    audit, table = gaplens.open(notebook[0] / "v1"), notebook[1]
    found = audit.table("estimates").query("metric == 'top1' and dimension == 'race'")
    expected = (table.v1 == table.gender).groupby(table.race).mean()
    assert dict(zip(found.level, found.estimate, strict=True)) == pytest.approx(dict(expected))
    with pytest.warns(UserWarning, match="prompts is empty in this audit. It needs an encoder"):
        assert audit.table("prompts").empty
    with pytest.raises(gaplens.InputError, match="Did you mean 'estimates'"):
        audit.table("estimate")
    with pytest.raises(gaplens.InputError, match="read-only"):
        audit.sql("drop table estimates")
    with pytest.raises(gaplens.InputError, match="no warehouse"):
        gaplens.open(notebook[0] / "v3")


def test_every_empty_table_says_what_it_needs(notebook):
    audit = gaplens.open(notebook[0] / "v1")
    status = audit.table("table_status").set_index("table_name")
    assert set(status.index) == set(audit.sql("show tables").name)
    assert status.rows["images"] == len(notebook[1])
    assert (status.rows == 0).sum() > 30
    assert list(status.index[(status.rows == 0) & status.needs.isna()]) == []


def test_open_imports_nothing_heavy_and_shares_no_connection(notebook):
    code = """
import sys, duckdb, gaplens
mine = duckdb.connect("v1/warehouse.duckdb", read_only=True)
audit = gaplens.open("v1")
print(audit, audit.table("models"), audit.compare("vendor", "vendor"), *sys.modules)
"""
    words = subprocess.check_output(
        [sys.executable, "-c", code], cwd=notebook[0], text=True
    ).split()
    assert "gaplens.api" in words
    assert not {"dagster", "dbt", "matplotlib", "torch"} & set(words)


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """Calls `run` as far as the saved settings and the catalog that they give."""

    class Ready(Exception):
        pass

    def stop(audit):
        raise Ready(audit.catalog)

    def ask(*arguments, **options):
        with pytest.raises(Ready) as ready:
            gaplens.run(*arguments, home="home", **options)
        return tomllib.loads((tmp_path / "home" / "audit.toml").read_text()), ready.value.args[0]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gaplens.running.materialize.materialize", stop)
    return ask


def test_frames_as_people_hold_them(asked, tmp_path, tiny_clip):
    frame = pd.DataFrame(
        {
            "path": [Path("a.jpg"), Path("b.jpg")],
            "label": pd.Categorical(["cat", "dog"]),
            "age": pd.cut([5, 50], [0, 10, 100]),
            7: ["x", 1],
            "hash": [2**70, 1],
        },
        index=pd.Index([10, 11], name="image_id"),
    )
    _, catalog = asked(frame, {"tiny": tiny_clip}, by=[["age", "7"]], sample=np.int64(9))
    rows = catalog.table.to_pylist()
    assert [(r["image_id"], r["topics"], catalog.photos[r["image_id"]].location) for r in rows] == [
        ("10", ["cat"], str(tmp_path / "a.jpg")),
        ("11", ["dog"], str(tmp_path / "b.jpg")),
    ]


def test_later_calls_add_replace_and_remove(asked, tmp_path):
    table = faces(a=0.9)
    table.to_csv("a.csv", index=False)
    model = {"predictions": Path("a.csv"), "columns": {"prediction": "a"}}
    groups = {"years": {"column": "age", "bins": np.array([30, 50])}}
    first, _ = asked(
        "a.csv", {"a": model}, cluster="race", label="gender", settings={"groups": groups}
    )
    assert first["models"] == {"a": model | {"predictions": str(tmp_path / "a.csv")}}
    assert first["groups"] == {"years": {"column": "age", "bins": [30, 50]}}
    exclude = table[["image_id"]][:3]
    changes = {
        "dataset": {"exclude": exclude, "columns": {"topics": "a"}},
        "groups": {"years": None},
    }
    second, catalog = asked(models={"a": None, "b": model}, by="race", settings=changes)
    assert (list(second["models"]), second["groups"]) == (["b"], {"race": "race"})
    assert second["dataset"]["columns"] == {"topics": "a", "cluster": "race"}
    assert len(catalog.units) - len(catalog.usable_units) == 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"models": {"m": faces()}}, "Say what the DataFrame of m holds"),
        ({"models": {"m": {"prediction": "a.csv"}}}, "Did you mean 'predictions'"),
        ({"models": {"m": {"prediction": faces()}}}, "not a DataFrame"),
        ({"models": {"../m": {"predictions": faces()}}}, "may hold only letters"),
        ({"settings": {"remedies": True}}, "under its section"),
        ({"catalog": 7}, "must be text or a path"),
        ({"catalog": pd.concat([faces(), faces()], axis=1)}, "two columns of one name"),
        ({"by": 7}, "`by` takes a name"),
        ({"settings": {"report": {"topics": [None]}}}, "not a NoneType"),
        ({"sample": 0.5}, "positive whole number"),
    ],
)
def test_bad_values_raise(tmp_path, options, words):
    with pytest.raises(gaplens.InputError, match=words):
        gaplens.run(**{"catalog": faces(), "home": tmp_path} | options)
    assert not (tmp_path / "audit.toml").exists()
