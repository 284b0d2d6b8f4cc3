"""Planted differences between models, and planted causes of a gap."""

import pandas as pd
import pytest

from benchmarks.seeded import write_catalog, write_vectors
from gaplens.cli import main
from tests.audits import audited, column, configure, query, said_by_audit
from tests.datasets import households

# A street has two households, which is too few for an interval.
ROWS = [row | {"street": int(row["id"][:3]) // 2} for row in households(80, copies=3)]
FINDINGS = {
    "a": (lambda row: 1 + 4 * (row["income"] > 400), "a's retrieval recall is worse for poor"),
    "b": (lambda row: 1 + 4 * (row["income"] < 400), "b's retrieval recall is worse for rich"),
    "c": (lambda row: 9, "cannot tell whether c's retrieval recall differs by quartile"),
    "d": (
        lambda row: 9 * (not 110 < row["income"] < 400),
        "d's retrieval recall is worse for low-mid",
    ),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The home, and what the run printed."""
    home = tmp_path_factory.mktemp("comparison")
    write_catalog(home / "catalog.csv", ROWS)
    good = write_vectors(home, "good", ROWS, 32, lambda row: 2.5)
    models = {
        "good": good,
        "copy": good,
        "peer": write_vectors(home, "peer", ROWS, 32, lambda row: 2.5, seed=1),
        "unfair": write_vectors(
            home, "unfair", ROWS, 32, lambda r: 1.4 if r["income"] < 110 else 6
        ),
        "blind": write_vectors(home, "blind", ROWS, 32, lambda row: 0),
    }
    for name, (strength, _) in FINDINGS.items():
        models[name] = write_vectors(home, name, ROWS, 32, strength)
    configure(home, models, groups={"street": "street"}, analysis={"dimension": "quartile"})
    return home, said_by_audit(home)


@pytest.fixture(scope="module")
def home(run):
    return run[0]


def test_the_finding_follows_the_data(run):
    assert [finding for _, finding in FINDINGS.values() if finding not in run[1]] == []


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("good copy", 0),
        ("good copy --tolerance 0", 0),
        ("blind good", 0),
        ("good blind", 1),
        ("good unfair", 1),
        ("good unfair --tolerance 0.9", 0),
        ("good peer --tolerance 0", 3),
        ("good nobody", 2),
        ("good peer --tolerance nan", 2),
    ],
)
def test_the_gate(home, arguments, status):
    assert main(["compare", *arguments.split(), "--home", str(home)]) == status


def test_the_leaderboard_goes_by_the_worst_quartile_not_the_gap_or_the_mean(home):
    ranked = query(home, "from leaderboard order by rank")
    rows = {row["model"]: row for row in ranked if row["model"] not in FINDINGS}
    assert list(rows)[-2:] == ["unfair", "blind"]
    assert rows["unfair"]["overall_recall"] > rows["good"]["overall_recall"]
    assert abs(rows["blind"]["gap"]) < rows["unfair"]["gap"]


def test_verdicts(home):
    rows = query(home, "from model_comparisons where baseline_model = 'good'")
    verdicts = {(row["model"], row["metric"]): row["verdict"] for row in rows}
    assert verdicts["unfair", "gap"] == verdicts["unfair", "worst_recall"] == "worse"
    assert verdicts["peer", "gap"] == verdicts["copy", "worst_recall"] == "cannot tell"


def test_few_households_cannot_pass_the_gate(home, capsys):
    assert main(["compare", "blind", "good", "--by", "street", "--home", str(home)]) == 3
    assert "too little evidence" in " ".join(capsys.readouterr().out.split())


@pytest.mark.audit
def test_a_gap_made_by_topic_mix_vanishes_when_the_mix_is_held_equal(tmp_path):
    """Every household sees a topic equally well, but the rich photograph the easy one more."""
    rows = households(120, ["easy", "hard", "harder"], copies=8)
    rows = [
        row
        for row in rows
        if row["id"][-1] in "01" or (row["topics"] == ["easy"]) == (row["income"] > 400)
    ]
    write_catalog(tmp_path / "catalog.csv", rows)
    models = {
        f"m{seed}": write_vectors(
            tmp_path, f"m{seed}", rows, 32, lambda row: 6 * (row["topics"] == ["easy"]), seed
        )
        for seed in range(10)
    }
    home = audited(configure(tmp_path, models))
    gaps = "from gap_decomposition where metric = 'recall' and held_equal = ?"
    raw, held = (pd.DataFrame(query(home, gaps, what)) for what in ("nothing", "topic"))
    assert raw.ci_low.min() > 0.15
    assert abs(held.gap.mean()) < 0.02
    assert ((held.ci_low < 0) & (held.ci_high > 0)).sum() >= 8  # 95% intervals miss now and then
    [mix] = column(home, "select sum(mix_effect) from topic_contributions where metric = 'recall'")
    assert mix / len(models) == pytest.approx(raw.gap.mean(), abs=0.02)
