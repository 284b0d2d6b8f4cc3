"""A run in which nothing changed stops at once, and `prune` frees only what is of no use."""

import os
import shutil

import pytest

from benchmarks.random_models import save_clip
from benchmarks.seeded import write_catalog
from gaplens.cli import main
from gaplens.steps.dependencies import named_paths
from gaplens.steps.settings import Settings
from tests.audits import audited, configure, gaplens
from tests.data.test_layouts import put
from tests.datasets import households, picture, saved, without, write_photos

ROWS = [row | {"site": row["region"]} for row in households(10)]
ROWS = without(ROWS, "country", "region", "income")


@pytest.fixture(scope="module")
def home(tmp_path_factory, tiny_clip):
    folder = tmp_path_factory.mktemp("reruns")
    write_catalog(folder / "data" / "part-1.csv", ROWS)
    write_photos(folder / "data", ROWS[1:])
    shutil.copytree(tiny_clip.removeprefix("hf:"), folder / "model")
    models, dataset = {"tiny": {"source": "hf:../model"}}, {"catalog": "../data/part-*.csv"}
    return audited(configure(folder / "home", models, dataset=dataset), "--by", "site", report=True)


def test_an_unchanged_audit_gives_its_headline_and_imports_nothing_heavy(home):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    for flags in ([], ["--by", "site"]):
        result = gaplens("run", *flags, "--home", home, env=environment)
        assert "Nothing has changed" in result.stderr
        assert "Evaluated: 39 images" in result.stdout
        imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
        assert "filelock" in imported
        assert not imported & {"dagster", "dbt", "duckdb", "pandas", "pydantic", "torch"}


def touch(path):
    path.write_bytes(path.read_bytes())


CHANGES = {
    "a photo": lambda home: touch(home.parent / "data" / ROWS[3]["path"]),
    "a missing photo": lambda home: (home.parent / "data" / ROWS[0]["path"]).write_bytes(
        saved(picture(0))
    ),
    "the catalog": lambda home: touch(home.parent / "data" / "part-1.csv"),
    "a new part": lambda home: write_catalog(home.parent / "data" / "part-2.csv", ROWS[:1]),
    "the weights": lambda home: touch(home.parent / "model" / "model.safetensors"),
    "the settings": lambda home: touch(home / "audit.toml"),
    "the warehouse": lambda home: touch(home / "warehouse.duckdb"),
    "a card": lambda home: (home / "report" / "cards" / "tiny.md").unlink(),
    "a private file": lambda home: (home / "private" / "data" / "exclusions.csv").unlink(),
    "the history": lambda home: (home / "history" / "000001.parquet").unlink(),
    "a model in SQL": lambda home: put(home / "models" / "mine.sql", "select 1"),
    "--force": ["--force"],
    "--sample": ["--sample", "30"],
    "--by": ["--by", "household"],
}


@pytest.mark.parametrize("name", CHANGES)
def test_any_change_is_noticed(home, monkeypatch, name):
    """Each case starts from a run that leaves the results as they are."""
    command, change = ["run", "--home", str(home)], CHANGES[name]
    runs = []
    monkeypatch.setattr("gaplens.running.materialize.materialize", runs.append)
    monkeypatch.setattr("gaplens.running.materialize.may_differ_next_time", lambda _: False)
    assert (main([*command, "--force"]), main(command), len(runs)) == (0, 0, 1)
    if callable(change):
        change(home)
    assert (main(command + ([] if callable(change) else change)), len(runs)) == (0, 2)


def test_prune_frees_a_dropped_models_vectors_and_keeps_the_rest(built_copy, capsys):
    home, command = built_copy, ["prune", "--home", str(built_copy)]

    def cached():
        return {path for path in home.glob(".gaplens/cache/*/*/*") if "figures" not in path.parts}

    kept, settings = cached(), (home / "audit.toml").read_text()
    audited(home, "--model", save_clip(home.parent / "other", seed=1), command="embed")
    assert main(command) == 0
    assert "use all of the cache" in capsys.readouterr().out
    (home / "audit.toml").write_text(settings)
    assert main([*command, "--dry-run"]) == 0
    assert "cache/images/" in capsys.readouterr().out
    assert kept < cached()
    assert main(command) == 0
    assert kept <= cached()
    assert len(list(home.glob(".gaplens/cache/images/*"))) == 1
    audited(home, command="embed")
    assert " 0 photos read" in capsys.readouterr().err


def test_a_catalog_on_the_hub_is_not_taken_for_a_local_file(tmp_path):
    given = {
        "dataset": {"catalog": "hf://datasets/a/b/c.csv"},
        "models": {"m": {"scores": "s.csv"}},
    }
    given["analysis"] = {"topic_model": False}
    assert named_paths(Settings.model_validate(given), tmp_path) == {
        tmp_path / "s.csv",
        tmp_path / "models",
    }
