"""What the flags of `run` write into audit.toml."""

import tomllib
from unittest.mock import patch

import duckdb
import pytest

from gaplens.cli import main
from gaplens.home import Home
from gaplens.running import Request
from gaplens.running.settings_file import audit_text
from tests.audits import configure


def saved_by(home, *arguments):
    """Runs until the settings are saved and the catalog is read. Returns the status and them."""
    with (
        patch("gaplens.running.materialize.materialize"),
        patch("gaplens.steps.dependencies.watched_files", return_value=None),
        patch("gaplens.running.summary.summaries", return_value=("", "")),
    ):
        status = main(["run", *map(str, arguments), "--home", str(home)])
    return status, tomllib.loads((home / "audit.toml").read_text())


@pytest.fixture
def home(tmp_path):
    (tmp_path / "catalog.csv").write_text("id,label,site\na,cat,north\nb,dog,south\n")
    (tmp_path / "own.csv").write_text("id,seconds,slips\na,1,2\nb,3,4\n")
    (tmp_path / "said.csv").write_text("id,prediction\na,cat\nb,cat\n")
    models = {
        "own": {"outcomes": "own.csv", "lower_is_better": ["seconds"]},
        "said": {"predictions": "said.csv"},
    }
    return configure(tmp_path, models, groups={"site": "site"})


def test_a_direction_is_added_to_the_models_that_take_one(home):
    status, settings = saved_by(home, "--lower-is-better", "slips", "--lower-is-better", "seconds")
    assert status == 0
    assert settings["models"] == {
        "own": {"outcomes": "own.csv", "lower_is_better": ["seconds", "slips"]},
        "said": {"predictions": "said.csv"},
    }


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--lower-is-better", "slips", "--lower-is-better", "slipz"], "'slipz'"),
        (["--lower-is-better", "slips", "--nearest-zero", "slips"], "another direction"),
    ],
)
def test_a_mistaken_direction_is_not_saved(home, capsys, flags, words):
    status, settings = saved_by(home, *flags)
    assert (status, settings["models"]["own"]["lower_is_better"]) == (2, ["seconds"])
    assert words in capsys.readouterr().err


def test_a_direction_needs_a_model_with_metrics_of_its_own(home, capsys):
    configure(home, {"said": {"predictions": "said.csv"}})
    assert saved_by(home, "--nearest-zero", "slips")[0] == 2
    assert "--model outcomes:FILE" in capsys.readouterr().err


def test_where_and_no_cluster_replace_what_was_saved(home):
    saved_by(home, "--where", "SITE=north", "--where", "id=a", "--cluster", "site")
    flags = ["--where", "site=north", "--where", "id=a", "--where", "id=b", "--no-cluster"]
    status, settings = saved_by(home, *flags)
    assert status == 0
    assert settings["dataset"]["where"] == {"id": ["a", "b"], "site": "north"}
    assert settings["dataset"]["columns"] == {"cluster": False}
    assert saved_by(home, "--where", "site=nrth") == (2, settings)


@pytest.mark.parametrize("results", [None, "vectors", "warehouse"])
def test_the_default_model_stays_beside_a_new_one_only_if_it_has_run(tmp_path, results):
    home = Home(tmp_path)
    home.settings_file.write_text('[dataset]\ncatalog = "catalog.csv"\n')
    if results == "vectors":
        (vectors := home.model_file("siglip2", "image_vectors")).parent.mkdir(parents=True)
        vectors.touch()
    with duckdb.connect(home.warehouse) as database:
        name = "siglip2" if results == "warehouse" else "earlier"
        database.execute("create table models as select ? as model", [name])
    text = audit_text(home, Request(sources=["predictions:said.csv"]))
    assert list(tomllib.loads(text)["models"]) == (["siglip2", "said"] if results else ["said"])
