"""No command removes or alters a file planted in or around a home."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

import gaplens
from benchmarks import seeded
from gaplens.cli import main
from gaplens.home import Home
from gaplens.running import demo
from gaplens.steps.history import kept_runs
from gaplens.warehouse.dbt_project import project_files
from gaplens.warehouse.documentation import generate_docs
from gaplens.warehouse.parsed import copy_project
from tests.audits import audited, column, configure, quickly, seeded_audit, up_to_dbt
from tests.data.test_layouts import put
from tests.datasets import faces, households
from tests.home.planted import SHARD, UNUSED, Planted
from tests.quick_pipeline import quick_pipeline
from tests.releases import released_home

ROWS = [
    {"id": row["id"], "topics": row["topics"], "site": row["region"], "household": row["household"]}
    for row in households(12)
]


def prune(home, planted):
    """The cache may be a link to a folder that has the user's files too."""
    planted.file(home / ".gaplens" / UNUSED / "mine.parquet")
    unused = put(home / ".gaplens" / UNUSED / SHARD, "of a model that is gone")
    assert main(["prune", "--home", str(home)]) == 0
    assert not unused.exists()


def dying_once_published(scratch, path):
    os.replace(scratch, path)
    if path.name == "warehouse.duckdb":
        raise SystemExit


@pytest.mark.audit
@pytest.mark.real_pipeline
def test_a_project_folder_through_every_command(tmp_path, monkeypatch, capsys):
    home = tmp_path / "project"
    seeded.write_catalog(home / "catalog.csv", ROWS)
    models = {name: seeded.write_vectors(home, name, ROWS, 16) for name in ("m", "old")}
    sections = {"groups": {"site": "site"}, "analysis": {"remedies": True, "slices": True}}
    configure(home, models, **sections)
    planted = Planted(home, 0).everywhere()
    planted.file(home / ".lock")
    monkeypatch.chdir(home)
    audited(".", report=True)
    planted.check()
    of_old = [p for p in home.glob("*/**/*") if "old" in p.with_suffix("").parts]
    of_old = [path for path in of_old if not path.is_relative_to(Home(home).cache)]
    assert {p.relative_to(home).parts[0] for p in of_old} >= {".gaplens", "remedies", "report"}

    planted.everywhere().file(home / "history" / "mine.parquet")
    for _ in range(2):  # a change to history/ starts a run, so the first may have work to do
        with patch("gaplens.running.materialize.materialize"):
            assert main(["run", "--home", "."]) == 0
    assert "Nothing has changed" in capsys.readouterr().err
    configure(home, {"m": models["m"]}, **sections)
    dying = patch.object(Path, "replace", dying_once_published)
    with quick_pipeline(), dying, suppress(SystemExit):
        quickly(".", report=True)
    assert column(home, "select model from models") == ["m"]
    assert [path.stem for path in kept_runs(Home(home))] == ["000001", "000002"]
    assert "the history leaves out" in capsys.readouterr().err
    assert [path for path in of_old if path.is_file() and path not in planted] == []
    audited(".", command="embed")
    prune(home, planted)
    assert (generate_docs(Home(".")) / "index.html").exists()
    planted.check()

    up_to_dbt(shutil.copytree(home, tmp_path / "copy", symlinks=True))
    planted.check()


@pytest.mark.audit
@pytest.mark.parametrize("version", [1, 2])
def test_a_released_home_is_run_and_pruned(tmp_path, version):
    home = released_home(f"format-{version}", tmp_path)
    shutil.rmtree(home / "models", ignore_errors=True)  # they would cost a parse
    planted = Planted(home, version).everywhere()
    up_to_dbt(home)
    prune(home, planted)
    planted.check()


NEEDED = """report/index.html report/cards/m.md report warehouse.duckdb history private format.json
parquet parquet/scores/mine.parquet remedies/m/label_bias.parquet"""


@pytest.mark.parametrize("is_link", [False, True])
@pytest.mark.parametrize("name", NEEDED.split())
def test_a_file_with_a_name_that_a_run_needs_is_refused_first(tmp_path, capsys, name, is_link):
    home = seeded_audit(tmp_path / "home", ROWS, analysis={"remedies": True})
    planted = Planted(home, 0)
    if is_link:
        planted.link(home / name, planted.outside / "a.jpg")
    planted.file(home / name)
    before = {path for path in home.rglob("*") if path.is_file()}
    for _ in range(2):
        assert main(["run", "--home", str(home)]) == 2
        said = capsys.readouterr().err
        assert str(home / name) in said
        assert "another --home" in said
    planted.check()
    new = {path for path in home.rglob("*") if path.is_file() and path not in before}
    assert {path.relative_to(home).parts[0] for path in new} <= {".gaplens", "format.json"}


@pytest.mark.audit
@pytest.mark.parametrize("steps", [0, 3, 40])
def test_a_kill_while_the_dbt_project_is_copied_is_made_good(tmp_path, steps):
    left, copy = iter(range(steps)), shutil.copyfile

    def dying(source, target, **options):
        if next(left, None) is None:
            Path(target).write_bytes(Path(source).read_bytes()[:9])
            raise SystemExit
        return copy(source, target, **options)

    with patch("shutil.copyfile", dying), pytest.raises(SystemExit):
        copy_project(Home(tmp_path))
    copy_project(Home(tmp_path))
    for name, content in project_files().items():
        assert (Home(tmp_path).dbt / name).read_bytes() == content


@pytest.fixture
def no_graph(monkeypatch):
    monkeypatch.setattr("dagster_project.runs.execute.execute", lambda *_: None)


def test_the_demo_makes_way_for_an_audit_once_its_inputs_are_found(tmp_path, no_graph):
    home = tmp_path / "demo"
    shutil.copytree(released_home("format-2", tmp_path) / "history", home / "history")
    planted = Planted(home, 0).everywhere()
    demo.generate(home)
    configure(home, {"m": {"source": "x"}}, dataset={"catalog": demo.CATALOG, "synthetic": True})
    faces().to_csv(table := tmp_path / "faces.csv", index=False)
    faces().rename(columns={"gender": "prediction"}).to_csv(said := tmp_path / "m.csv", index=False)
    flags = ["--label", "gender", "--by", "race", "--model", f"predictions:{said}"]
    assert quickly(home, tmp_path / "mistyped.csv", *flags, command="embed") == 2
    assert len(kept_runs(Home(home))) == 2
    audited(home, table, *flags, command="embed")
    assert (len(kept_runs(Home(home))), len(kept_runs(Home(home / "demo")))) == (0, 2)
    planted.check()


def test_a_frame_does_not_take_the_place_of_the_users_file(tmp_path):
    mine = put(tmp_path / "inputs" / "catalog.parquet", "mine")
    with pytest.raises(gaplens.InputError, match=r"catalog\.parquet, which it did not write"):
        gaplens.run(faces(), home=tmp_path)
    assert mine.read_text() == "mine"


BAD = pd.DataFrame({"neither": range(5), "nor": range(5)})


@pytest.mark.parametrize(
    "bad",
    [
        {"catalog": BAD},
        {"catalog": faces(), "models": {"m": 7}},
        {"catalog": faces(), "settings": {"analysis": {"tolerance": "much"}}},
        {"settings": {"analysis": {"dimension": "absent"}}},
        pytest.param(
            {"models": {"old": {"predictions": BAD}, "more": {"predictions": BAD}}},
            marks=pytest.mark.audit,
        ),
    ],
)
def test_a_bad_call_leaves_the_inputs_and_the_settings_as_they_were(tmp_path, bad):
    home = released_home("format-2", tmp_path, "faces")

    def given():
        return {path: path.read_bytes() for path in [home / "audit.toml", *home.glob("inputs/*")]}

    before = given()
    with pytest.raises(gaplens.InputError):
        gaplens.run(**bad, home=home)
    assert given() == before


def test_the_history_is_the_files_that_hold_the_run_of_their_name(tmp_path):
    home = Home(released_home("format-2", tmp_path))
    first = (home.history / "000001.parquet").read_bytes()
    for name in ("000001 copy", "000009", "._000001"):
        put(home.history / f"{name}.parquet", first)
    put(home.history / "000003.parquet", first[:200])
    pd.DataFrame({"run": [4], "estimates": [1]}).to_parquet(home.history / "000004.parquet")
    (home.history / "000005.parquet").mkdir()
    (home.history / "000006.parquet").symlink_to("nowhere")
    assert [path.stem for path in kept_runs(home)] == ["000001", "000002"]


def test_the_users_dagster_settings_and_a_link_to_audit_toml_stay(tmp_path):
    from dagster_project.runs.instance import dagster_home

    home = Home(tmp_path / "home")
    mine = put(dagster_home(home) / "dagster.yaml", "telemetry: {enabled: false}\n")
    home.settings_file.symlink_to(put(tmp_path / "shared.toml", "old"))
    dagster_home(home)
    home.save(home.settings_file, b"new")
    assert mine.read_text() == "telemetry: {enabled: false}\n"
    assert (home.settings_file.is_symlink(), home.settings_file.read_text()) == (True, "new")
