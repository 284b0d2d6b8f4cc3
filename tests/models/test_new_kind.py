"""Kinds of model: the recipe in docs/extending.md, and how an entry of [models] finds its kind."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.steps.settings import parse_settings
from gaplens.warehouse import open_warehouse
from tests import manual

CHECKOUT = Path(__file__).parents[2]
AUDIT = """
import pandas as pd, gaplens
from gaplens.cli import main

models = {"jury": {"votes": pd.read_csv("jury.csv"), "quorum": 2}, "sure": "votes:sure.csv"}
gaplens.run("catalog.csv", models, by="side", home="home")
print([main(["compare", *pair, "--home", "home"]) for pair in (["sure", "jury"], ["jury", "sure"])])
main(["run", "--help"])
"""


def with_the_recipe(folder):
    """A copy of the code, with the recipe's file and line."""
    shutil.copytree(CHECKOUT / "gaplens", folder / "gaplens")
    for name in ("dagster_project", "embeddings", "dbt"):
        (folder / name).symlink_to(CHECKOUT / name)
    file, line = manual.examples("extending.md", "python")
    (folder / "gaplens/models/votes.py").write_text(file)
    table = folder / "gaplens/models/__init__.py"
    table.write_text(table.read_text().replace("\n}\n", f"\n{line}}}\n", 1))
    return os.environ | {"PYTHONPATH": str(folder)}


def test_a_new_kind_gets_intervals_a_gate_and_a_place_in_the_report(tmp_path):
    rows = pd.DataFrame({"id": range(400), "label": ["cat", "dog"] * 200})
    rows["side"] = ["north"] * 200 + ["south"] * 200
    rows.to_csv(tmp_path / "catalog.csv", index=False)
    right = rows.label + ";" + rows.label
    # Only by the quorum does the jury fail, on half of the south.
    jury = ("fox;" + right).where(rows.id < 300, rows.label + ";fox")
    for name, votes in {"jury": jury, "sure": right}.items():
        rows[["id"]].assign(votes=votes).to_csv(tmp_path / f"{name}.csv", index=False)

    environment = with_the_recipe(tmp_path / "code")
    done = subprocess.run(
        [sys.executable, "-c", AUDIT], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "[1, 0]" in done.stdout  # worse, and no worse
    assert "votes:FILE" in done.stdout
    assert "appearance" not in done.stderr  # there are no incomes or countries

    home = Home(tmp_path / "home")
    with open_warehouse(home) as database:
        query = "from estimates where model = 'jury' and metric = 'top1' and dimension = 'side'"
        found = database.sql(query).df().set_index("level")
    assert found.estimate.to_dict() == pytest.approx({"north": 1, "south": 0.5})
    half_width = 1.96 * (0.25 / 200) ** 0.5
    south = found.loc["south", ["ci_low", "ci_high"]].tolist()
    assert south == pytest.approx([0.5 - half_width, 0.5 + half_width], abs=0.005)
    card = json.loads((home.report / "cards/jury.json").read_text())
    assert card["kind"] == "votes"
    assert "south" in card["finding"]
    assert "jury" in (home.report / "index.html").read_text()


def model_from(entry):
    text = f'dataset.catalog = "c.csv"\nmodels.m = {{ {entry} }}'
    return parse_settings(text, Path("audit.toml")).models["m"]


@pytest.mark.parametrize(
    ("entry", "kind"),
    [
        ('source = "siglip2"', "encoder"),
        ('source = "vlm:a/b", max_tokens = 4', "generative"),
        ('image_vectors = "a", text_vectors = "b"', "vectors"),
        ('source = "siglip2", loose_ids = false, columns = {}', "encoder"),
    ],
)
def test_an_entry_finds_its_kind(entry, kind):
    assert model_from(entry).kind == kind


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("", "m: give exactly one of these: source; image_vectors and text_vectors; scores; "),
        ('image_vectors = "a"', "m: give exactly one of these"),
        ('scores = "a", outcomes = "b"', "m: give exactly one of these"),
        ('prediction = "a"', "m: unknown setting 'prediction'. Did you mean 'predictions'"),
        ('source = "siglip2", retries = 1', "`retries` does not apply to a model of the kind enc"),
        (
            'source = "vlm:a", max_tokens = 0',
            "models.m.max_tokens: 0 is too small. Give more than 0",
        ),
        ("source = 3", "models.m.source: give text in quotes"),
    ],
)
def test_a_bad_entry_is_explained(entry, message):
    with pytest.raises(InputError, match=re.escape(message)):
        model_from(entry)
