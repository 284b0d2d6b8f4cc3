"""A card has no figure for a thin level, unless that level is surely worse."""

import json

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import ModelCard

from gaplens.report.cards.model_index import front_matter
from tests import planted
from tests.audits import audited, configure

# The rest of `male` is one person, and the site (missing) is another.
SITES = {"big": 300, "large": 300, "alone": 1, "pair": 2, "failed": 4, None: 1}
ROWS = pd.DataFrame({"site": [site for site, count in SITES.items() for _ in range(count)]})
ROWS["sex"] = np.where(ROWS.site == "alone", "other", "male")
GENERATOR = np.random.default_rng(0)
VALUES = pd.DataFrame(
    {
        "mae": GENERATOR.uniform(1, 2, len(ROWS)),
        "correct": (ROWS.site != "failed") & (ROWS.index % 100 != 50),
        "dice": GENERATOR.uniform(0.5, 0.6, len(ROWS)),
    }
)
SECRETS = {"alone": 77.125, "pair": 55.625, "failed": 33.375, None: 88.875}
VALUES["mae"] = (
    ROWS.site.fillna("").map({s or "": v for s, v in SECRETS.items()}).fillna(VALUES.mae)
)
# One person in a large group has this metric.
VALUES.loc[ROWS.site == "large", "dice"] = [0.9375, *[np.nan] * 299]


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    home = tmp_path_factory.mktemp("privacy")
    ROWS.rename_axis("id").to_csv(home / "catalog.csv")
    VALUES.rename_axis("id").to_csv(home / "m.csv")
    groups = {"site": "site", "sex": "sex", "both": ["site", "sex"]}
    configure(home, {"m": {"outcomes": "m.csv"}}, groups=groups)
    return audited(home, report=True) / "report/cards"


@pytest.mark.parametrize("name", ["m.md", "m.json"])
def test_no_figure_of_a_thin_level_is_anywhere_in_a_card(cards, name):
    text = (cards / name).read_text()
    figures = [*map(str, SECRETS.values()), "0.9375", "0.938"]
    assert [figure for figure in figures if figure in text] == []


def test_a_thin_level_has_a_figure_only_where_it_is_surely_worse(cards):
    card = ModelCard.load(cards / "m.md")
    found = {
        (result.dataset_config, result.metric_type): result.metric_value
        for result in card.data.eval_results
        if (result.dataset_config or "").startswith("site=")
    }
    assert found.pop(("site=failed", "correct")) == 0
    assert found == {}
    assert all(f"| {site} |" in card.text for site in ("big", "large"))
    assert "3 groups with results for fewer than 5 images are left out" in card.text
    results = json.loads((cards / "m.json").read_text())["results"]
    thin = {(r["level"], r["metric"]) for r in results["estimates"] if r["is_thin_evidence"]}
    assert thin == {("failed", "correct"), ("failed / male", "correct")}
    assert "sex" not in {row["dimension"] for row in results["contrasts"]}


def test_a_thin_level_that_may_be_worse_is_named_without_its_figure():
    thin = planted.contrast("A", "worse", -1, -0.2, is_sure=False, is_thin_evidence=True)
    text = " ".join(each.sentence for each in planted.findings(thin))
    assert "for A (a very small group)" in text
    assert "30.0%" not in text
    assert "60.0 points" not in text


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Données été 2", "Donnees-ete-2"), ("顔データ", "dataset"), ("лица v1.2/test", "v1.2-test")],
)
def test_the_datasets_type_is_one_that_the_hub_allows(name, expected):
    metric = {"metric": "top1", "wording": "top-1 accuracy", "is_built_in": True}
    metric |= {"label_wording": "top-1 accuracy", "direction": "higher"}
    lines = front_matter(
        {"dataset_name": name, "model": "m"}, {"type": "t"}, [(metric, {"estimate": 1})], []
    )
    [result] = ModelCard("\n".join(lines)).data.eval_results
    assert (result.dataset_type, result.dataset_name) == (expected, name)
