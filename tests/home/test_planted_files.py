"""No command removes or alters a file planted in or around a home."""

import os
import random
import shutil
import tarfile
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
from gaplens.warehouse.dbt_project import copy_project
from gaplens.warehouse.documentation import generate_docs
from tests.audits import audited, column, configure, quickly, seeded_audit, up_to_dbt
from tests.data.test_layouts import put
from tests.datasets import faces, households

ROWS = [
    {"id": row["id"], "topics": row["topics"], "site": row["region"], "household": row["household"]}
    for row in households(12)
]
UNUSED = "cache/images/0123456789abcdef"
FOLDERS = f""". .. report report/figures report/figures/m report/data report/data/m report/cards
parquet parquet/tables parquet/scores parquet/models/m/prompts parquet/models/gone remedies/m
remedies/gone history inputs demo demo/history build build/dbt build/dbt/models build/dbt/macros
build/dbt/models/own build/dbt/seeds build/dbt/tests build/dbt/parsed dagster dagster/shapes cache
private private/data private/figures/m
cache/images/train {UNUSED} cache/figures cache/figures/gone"""
NAMES = """notes.txt mine.parquet mine.csv mine.sql mine.yml mine.md mine.json mine.png 7.json
.draft.partial .notes.partial.txt ._000001.parquet build.duckdb.bak deep/er/photo.jpg"""
SHARD = "1700000000000000000-0123abcd.parquet"


def state(path):
    status = path.lstat()
    content = os.readlink(path) if path.is_symlink() else path.read_bytes()
    return content, status.st_ino, status.st_mtime_ns


class Planted(dict):
    """Files that are no valid SQL, YAML or Parquet, so that whatever read one would fail."""

    def __init__(self, home, seed):
        self.home, self.chance = home, random.Random(seed)
        self.outside = home.parent / "photos"
        for name in ("a.jpg", SHARD, "precision.txt", "image_vectors.parquet", "index.html"):
            self.file(self.outside / name)

    def file(self, path):
        if not os.path.lexists(path):
            self[path] = state(put(path, b"{{ mine: [" + self.chance.randbytes(8).hex().encode()))

    def link(self, path, target):
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(target)
            self[path] = state(path)

    def everywhere(self):
        """In the usual folders and all that there are, and beside files with a name like theirs."""
        home, chance = self.home, self.chance
        found = [Path(top, n) for top, _, names in sorted(os.walk(home)) for n in sorted(names)]
        found = [path for path in found if not path.is_relative_to(home / "models")]
        # A checkpoint's files are all its own, and so is the SQL in models/.
        found = [path for path in found if path.parent != home / "tiny" and path not in self]
        folders = sorted({*(home / name for name in FOLDERS.split()), *(p.parent for p in found)})
        paths = [folder / name for folder in folders for name in chance.sample(NAMES.split(), 5)]
        paths += [p.with_stem(f"{p.stem} copy") for p in chance.sample(found, len(found) // 3)]
        for path in paths:
            if not path.match("parquet/scores/*.parquet"):  # these are refused
                self.file(path)
        for folder in chance.sample(folders, len(folders) // 2):
            target = chance.choice([self.outside, self.outside / "a.jpg", home / "nowhere"])
            self.link(folder / "link", target)
        for name in ("cache/images/fedcba9876543210", "cache/figures/x", "parquet/models/linked"):
            self.link(home / name, self.outside)
        return self

    def check(self):
        assert [p for p in self if not os.path.lexists(p) or state(p) != self[p]] == []


def released(folder, version, name="home"):
    with tarfile.open(
        Path(__file__).parents[1] / "fixtures" / f"format-{version}.tar.xz"
    ) as archive:
        archive.extractall(folder, filter="data")
    return folder / name


def prune(home, planted):
    planted.file(home / UNUSED / "mine.parquet")
    unused = put(home / UNUSED / SHARD, "of a model that is gone")
    assert main(["prune", "--home", str(home)]) == 0
    assert not unused.exists()


def dying_once_published(scratch, path):
    os.replace(scratch, path)
    if path.name == "warehouse.duckdb":
        raise SystemExit


@pytest.mark.audit
def test_a_project_folder_through_every_command(tmp_path, monkeypatch, capsys):
    home = tmp_path / "project"
    seeded.write_catalog(home / "catalog.csv", ROWS)
    models = {name: seeded.write_vectors(home, name, ROWS, 16) for name in ("m", "old")}
    sections = {"groups": {"site": "site"}, "analysis": {"remedies": True, "slices": True}}
    configure(home, models, **sections)
    put(home / "models" / "counted.sql", "select count(*) as n from {{ ref('images') }}")
    planted = Planted(home, 0).everywhere()
    planted.file(home / ".lock")
    monkeypatch.chdir(home)
    audited(".", report=True)
    planted.check()
    of_old = [p for p in home.glob("[pr]*/**/*") if "old" in p.with_suffix("").parts]
    assert {path.relative_to(home).parts[0] for path in of_old} == {"parquet", "remedies", "report"}

    planted.everywhere().file(home / "history" / "mine.parquet")
    for _ in range(2):  # a change to history/ starts a run, so the first may have work to do
        with patch("gaplens.running.materialize.materialize"):
            assert main(["run", "--home", "."]) == 0
    assert "Nothing has changed" in capsys.readouterr().err
    configure(home, {"m": models["m"]}, **sections)
    put(home / "models" / "counted.sql", "select count(*) + 1 as n from {{ ref('images') }}")
    with patch.object(Path, "replace", dying_once_published), suppress(SystemExit):
        quickly(".", report=True)
    assert column(home, "from counted") == [len(ROWS) + 1]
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
    home = released(tmp_path, version)
    shutil.rmtree(home / "models", ignore_errors=True)  # they would cost a parse
    for name, text in {
        "dbt_project.yml": "name: gaplens\nprofile: gaplens\n",
        "target/a": "",
    }.items():
        put(home / "build" / "dbt" / name, text)
    planted = Planted(home, version).everywhere()
    up_to_dbt(home)
    prune(home, planted)
    planted.check()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("version", "name"), [(1, "home"), (2, "home"), (2, "faces")])
def test_all_that_a_release_wrote_is_known_and_nothing_else(tmp_path, version, name, seed):
    home = Home(released(tmp_path, version, name))
    folders = [home.report, home.parquet, home.inputs, home.remedies]
    wrote = {path for folder in folders for path in folder.rglob("*") if path.is_file()}
    Planted(home.root, seed).everywhere()
    for copied in ("models/m/prompts/default", "scores/mine+default", "../inputs/models.m.scores"):
        pd.DataFrame({"topic": ["a"]}).to_parquet(home.source(copied))
    with home.locked():
        assert set(home.written.under(*folders)) == wrote
    assert home.written.owns(home.warehouse)


def test_a_release_that_failed_at_once_wrote_no_report(tmp_path):
    put(tmp_path / "format.json", '{"format": 2}')
    mine = [put(tmp_path / name, "mine") for name in ("report/index.html", "warehouse.duckdb")]
    assert not any(map(Home(tmp_path).written.owns, mine))


NEEDED = """report/index.html report/cards/m.md report/data/leaderboard.csv report warehouse.duckdb
report/figures/m/dimension-2.png parquet/catalog.parquet parquet/scores/mine.parquet history
parquet/models/m/image_vectors.parquet remedies/m/label_bias.parquet build/build.duckdb
build/last_run.json build/dbt/packages.yml cache/images format.json gaplens-files.json"""


@pytest.mark.parametrize("is_link", [False, True])
@pytest.mark.parametrize(
    "name", [*NEEDED.split(), pytest.param("build/dbt/dbt_project.yml", marks=pytest.mark.audit)]
)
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
    new = {path.name for path in home.rglob("*") if path.is_file() and path not in before}
    assert new <= {".lock", ".gaplens-files.lock", "gaplens-files.json", "format.json"}


@pytest.mark.audit
@pytest.mark.parametrize("steps", [0, 1, 40])
def test_a_home_that_was_killed_while_writing_refuses_none_of_its_own(tmp_path, steps):
    left, write = iter(range(steps)), Path.write_bytes

    def dying(path, content):
        write(path, content[:9] if next(left, None) is None else content)
        if len(path.read_bytes()) < len(content):
            raise SystemExit

    with patch.object(Path, "write_bytes", dying), pytest.raises(SystemExit):
        copy_project(Home(tmp_path))
    copy_project(Home(tmp_path))
    assert "profile: gaplens" in (tmp_path / "build" / "dbt" / "dbt_project.yml").read_text()


@pytest.fixture
def no_graph(monkeypatch):
    monkeypatch.setattr("dagster_project.runs.execute.execute", lambda *_: None)


def test_the_demo_makes_way_for_an_audit_once_its_inputs_are_found(tmp_path, no_graph):
    home = tmp_path / "demo"
    shutil.copytree(released(tmp_path, 2) / "history", home / "history")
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
    home = released(tmp_path, 2, "faces")

    def given():
        return {path: path.read_bytes() for path in [home / "audit.toml", *home.glob("inputs/*")]}

    before = given()
    with pytest.raises(gaplens.InputError):
        gaplens.run(**bad, home=home)
    assert given() == before


def test_the_history_is_the_files_that_hold_the_run_of_their_name(tmp_path):
    home = Home(released(tmp_path, 2))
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
    mine = put(home.dagster / "dagster.yaml", "telemetry: {enabled: false}\n")
    home.settings_file.symlink_to(put(tmp_path / "shared.toml", "old"))
    dagster_home(home)
    home.save(home.settings_file, b"new")
    assert mine.read_text() == "telemetry: {enabled: false}\n"
    assert (home.settings_file.is_symlink(), home.settings_file.read_text()) == (True, "new")
