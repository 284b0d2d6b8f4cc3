"""`gaplens plan`, against statsmodels' sample sizes and against simulated audits."""

import json

import numpy as np
import pytest
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import proportion_effectsize

from benchmarks import plans
from gaplens import by_group, plan
from gaplens.cli import main
from tests import manual

pytestmark = pytest.mark.audit


@pytest.mark.parametrize(("rate", "other", "groups"), [(0.9, 0.85, 7), (0.05, 0.08, 3)])
def test_the_size_for_a_gap_is_that_of_statsmodels(rate, other, groups):
    expected = NormalIndPower().solve_power(
        proportion_effectsize(rate, other), alpha=0.05 / groups, power=0.8, ratio=groups - 1
    )
    found = plan(rate=rate, gap=abs(rate - other), groups=groups)
    assert expected < found.per_group < expected + 5  # it allows for Student's t
    assert found.photos == groups * found.per_group == found.people


@pytest.mark.parametrize(
    ("succeeds", "question"),
    [
        (plans.gap_found, {"rate": 0.8, "gap": 0.2, "groups": 3, "per_cluster": 4}),
        (plans.comparison_passed, {"rate": 0.9, "tolerance": 0.05, "disagreement": 0.04}),
        (plans.requirement_met, {"rate": 0.9, "required": 0.8, "groups": 3}),
    ],
)
def test_an_audit_of_the_planned_size_has_the_promised_power(succeeds, question):
    assert plans.power(succeeds, plan(**question), 600) == pytest.approx(0.8, abs=0.05)


def test_photos_of_one_person_count_for_less(capsys):
    flags = "plan --rate 0.9 --gap 0.05 --groups 7 --format json --per-cluster 5 --correlation"
    sizes = []
    for correlation in ("0", "1"):
        assert main([*flags.split(), correlation]) == 0
        sizes.append(json.loads(capsys.readouterr().out))
    alone = plan(rate=0.9, gap=0.05, groups=7).per_group
    assert sizes[0]["per_group"] == pytest.approx(alone, rel=0.04)
    assert (sizes[1]["people_per_group"], sizes[1]["per_group"]) == (alone, 5 * alone)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--rate 90 --gap 0.05", "rate: "),
        ("--rate 0.9 --gap 5", "gap: "),
        ("--rate nan --gap 0.05", "rate: "),
        ("--rate 0.9 --gap 1e-12", "gap: "),
        ("--rate 0.9", "exactly one of"),
        ("--rate 0.9 --gap 0.05 --tolerance 0.02", "exactly one of"),
        ("--rate 0.9 --gap 0.05 --groups 1", "2 or more"),
        ("--rate 0.9 --gap 0.05 --power 80", "power: "),
        ("--rate 0.9 --required 0.9", "no amount of data"),
        ("--rate 0.9 --gap 0.05 --correlation 0.3", "give `per_cluster`"),
        ("--rate 0.9 --tolerance 0.02 --disagreement 0.3", "at most 0.2"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(flags, message, capsys):
    assert main(["plan", *flags.split()]) == 2
    assert message in capsys.readouterr().err


def test_the_guides_commands_print_what_is_shown(capsys):
    printed = {}
    for command in manual.commands_in("planning.md"):
        assert main(manual.words_of(command)[1:]) == 0
        printed[command] = capsys.readouterr().out
    manual.assert_commands_print_what_is_shown("planning.md", printed)


def test_what_a_pilot_of_models_that_mostly_agree_asks_for_has_the_promised_power():
    _, found, passed = plans.after_pilot(300, 1, 0.005, 60)
    assert min(found, passed) >= 0.8


@pytest.mark.parametrize(("levels_of_each", "people"), [(1, 120), (2, 60), (3, 40)])
def test_a_person_in_several_groups_is_one_cluster(levels_of_each, people):
    photo, generator = np.arange(120), np.random.default_rng(0)
    right = {name: generator.random(120) < 0.8 for name in ("old", "new")}
    found = by_group(
        photo % 2,
        {n: (photo + ~r) % 2 for n, r in right.items()},
        photo % 3,
        cluster=photo // levels_of_each,
    )
    rows = found.table("data_needed").query("dimension == 'group' and levels == 3")
    assert set(rows.question) == {"disparity", "comparison"}
    assert set(rows.clusters) == {people}
    gap = rows.query("question == 'disparity'")
    lacking = 3 * (gap.clusters_per_level - 40)
    assert gap.more_clusters.tolist() == pytest.approx((lacking / levels_of_each).tolist(), abs=0.5)
