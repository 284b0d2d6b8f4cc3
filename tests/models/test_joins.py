"""A model's file is joined to the catalog by id and by class name, never by position."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.audits import audited, configure, query

CLASSES = ["cat", "dog", "fox", "owl"]
IMAGES = 240
MODELS = {
    "labels": {"predictions": "labels.csv"},
    "wide": {"probabilities": "wide.csv"},
    "long": {"probabilities": "long.csv"},
    "outcomes": {"outcomes": "outcomes.csv"},
}


@pytest.fixture(scope="module")
def truth():
    generator = np.random.default_rng(0)
    labels = generator.integers(len(CLASSES), size=IMAGES)
    odds = np.exp(generator.normal(size=(IMAGES, len(CLASSES))) + np.eye(len(CLASSES))[labels])
    table = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=CLASSES)
    return table.assign(
        prediction=table.idxmax(axis=1),
        label=np.take(CLASSES, labels),
        site=generator.choice(["north", "south"], IMAGES),
        dice=generator.random(IMAGES),
    )


def write_rearranged(home, truth, seed):
    """Gives the images new ids and every file its own order of rows and columns. The files of
    probabilities also get a class that no image has."""
    generator = np.random.default_rng(seed)
    table = truth.assign(id=generator.permutation(IMAGES) + seed, unused=0.0)
    wide = table[["id", *CLASSES, "unused"]]
    files = {
        "catalog": table[["id", "label", "site"]],
        "labels": table[["id", "prediction"]],
        "wide": wide.set_index("id").add_prefix("prob_").reset_index(),
        "long": wide.melt("id", var_name="class", value_name="probability"),
        "outcomes": table[["id", "dice"]],
    }
    configure(home, MODELS, groups={"site": "site"})
    for name, rows in files.items():
        shuffled = rows.sample(frac=1, random_state=generator)[generator.permutation(rows.columns)]
        shuffled.to_csv(home / f"{name}.csv", index=False)
    return home


@pytest.mark.parametrize("seed", range(3))
def test_ids_order_and_an_unused_class_change_no_figure(tmp_path, truth, seed):
    home = audited(write_rearranged(tmp_path, truth, seed))
    rows = query(home, "select * from estimates where dimension = 'site'")
    found = {(row["model"], row["metric"], row["level"]): row["estimate"] for row in rows}
    for site, part in truth.groupby("site"):
        accuracy = (part.prediction == part.label).mean()
        auroc = np.mean([roc_auc_score(part.label == name, part[name]) for name in CLASSES])
        expected = {
            **{(model, "top1", site): accuracy for model in ("labels", "wide", "long")},
            **{(model, "auroc", site): auroc for model in ("wide", "long")},
            ("outcomes", "dice", site): part.dice.mean(),
        }
        assert {key: found[key] for key in expected} == pytest.approx(expected)
