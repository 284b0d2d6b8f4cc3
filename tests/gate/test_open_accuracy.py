"""A model that predicts, for one group, only a class that no image has. Its `top1` is perfect."""

import numpy as np
import pandas as pd
import pytest

import gaplens
from tests.audits import audited, configure, query

pytestmark = pytest.mark.audit
ROWS = pd.DataFrame({"id": range(600), "label": ["cat", "dog", "owl"] * 200})
ROWS["site"] = np.repeat(["east", "north", "south"], 200)
CLOSED = 0.1 + 0.7 * pd.get_dummies(ROWS.label)
FOX = pd.Series(np.where(ROWS.site == "east", 0.9, 0.05))
OPEN = CLOSED.mul(1 - FOX, axis=0).assign(fox=FOX)
FILES = {
    "closed": ROWS[["id"]].join(CLOSED),
    "wide": ROWS[["id"]].join(OPEN),
    "long": ROWS[["id"]].join(OPEN).melt("id", var_name="topic", value_name="probability"),
    "fair": ROWS[["id"]].join(0.95 * CLOSED).assign(fox=0.05),
}


def audit_of(home, models):
    ROWS.to_csv(home / "catalog.csv", index=False)
    for name, frame in FILES.items():
        frame.to_csv(home / f"{name}.csv", index=False)
    (home / "map.csv").write_text("topic,class\ncat,cat\ndog,dog\nowl,owl\n")
    configure(home, models, groups={"site": "site"})
    audited(home)
    return home


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    models = {name: {"probabilities": f"{name}.csv"} for name in FILES}
    models["mapped"] = models["wide"] | {"label_map": "map.csv"}
    return audit_of(tmp_path_factory.mktemp("open"), models)


@pytest.mark.parametrize("model", ["wide", "long", "mapped"])
def test_the_gap_is_in_the_answer_and_fails_a_ratio(home, model):
    sql = "from estimates where (model, metric, dimension) = (?, ?, 'site')"
    closed, found = (
        {row["level"]: row["estimate"] for row in query(home, sql, model, metric)}
        for metric in ("top1", "open_top1")
    )
    assert (closed["east"], found) == (1, {"east": 0, "north": 1, "south": 1})
    sql = "from findings where (section, model) = ('answer', ?) order by position"
    assert "open top-1 accuracy is worse for east" in query(home, sql, model)[0]["sentence"]
    assert gaplens.open(home).check(model, max_ratio=2).verdict.startswith("worse")


def test_by_group_accuses_the_same_group():
    found = gaplens.by_group(ROWS.label, OPEN, ROWS.site)
    assert "worse for east than for the rest: 0.0% against 100.0%" in found.answer


@pytest.mark.parametrize(
    ("model", "limits", "passes"),
    [
        ("wide", {"top1": 0.9}, False),
        ("long", {"top1": 0.9}, False),
        ("fair", {"top1": 0.9}, True),
        ("mapped", {"top1": 0.9}, True),
        ("wide", {"top1": 0.9, "open_top1": 0}, True),
    ],
)
def test_a_minimum_on_top1_covers_the_other_classes(home, model, limits, passes):
    verdict = gaplens.open(home).check(model, min=limits).verdict
    assert verdict.startswith("no worse" if passes else "worse")


@pytest.mark.parametrize(
    ("baseline", "candidate", "verdict"),
    [
        ("fair", "wide", "worse"),
        ("fair", "mapped", "worse"),
        ("closed", "wide", "worse"),
        ("closed", "fair", "no worse"),
        ("closed", "mapped", "no worse"),
    ],
)
def test_a_candidate_cannot_hide_a_loss_in_another_class(home, baseline, candidate, verdict):
    assert gaplens.open(home).compare(baseline, candidate, tolerance=0.05).verdict == verdict


def test_nor_against_a_baseline_in_another_home(home, tmp_path):
    old = audit_of(tmp_path, {"closed": {"probabilities": "closed.csv"}})
    found = gaplens.open(home).compare("closed", "wide", baseline_home=old)
    assert (found.verdict, found.metric) == ("worse", "open_top1")
    assert [row["difference"] for row in found.levels[:3]] == [-1, 0, 0]
