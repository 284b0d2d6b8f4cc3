"""Who is failed, how surely, and which model: each kind of sentence, from planted rows."""

import pytest

from gaplens.base.formatting import percent
from gaplens.paper.report import study
from gaplens.report.findings import main_findings
from tests import planted
from tests.planted import (
    DISPARITY,
    FALSE_ALARMS,
    GAP,
    METRIC,
    POSSIBLE,
    SERIES,
    UNSURE,
    WORSE,
    contrast,
    findings,
    said,
)

DIFFERS = {"verdict": "differs", "ci_low": 0.01, "surely_worse_level": "A"}
DIFFERS |= {"surely_better_level": "D"}
CANNOT_TELL = "The data cannot tell whether m's accuracy differs by skin."


def trend(verdict, low, high, levels=5):
    figures = {"slope": (low + high) / 2, "ci_low": low, "ci_high": high, "topic": None}
    return GAP | figures | {"verdict": verdict, "levels": levels, "is_thin_evidence": False}


def test_a_group_that_is_worse_is_named_though_the_disparity_cannot_tell():
    rows = WORSE, contrast("B", "better", 0.01, 0.05)
    claim = (
        "By skin, m's accuracy is worse for A than for the rest: 74.0% against 90.0%, or 2.6 times "
        "the errors."
    )
    overall = "Over all images, m's accuracy is 89.2% (95% interval 85.0% to 93.0%)."
    assert said("answer", *rows) == [claim]
    assert said("who", *rows) == [overall, claim]
    assert said("surely", *rows) == [
        "The gap for A is too large to be chance: 16.0 points below the rest (95% interval 3.0 to "
        "29.0)."
    ]


def test_the_largest_shortfalls_come_first_and_the_others_are_counted():
    rows = [contrast(name, "worse", -0.02 * at, -0.02) for at, name in enumerate("ABCDE", 1)]
    [claim] = said("answer", *rows)
    assert "worse for E, D, C and 2 more than for the rest, most of all for E: 84.0%" in claim
    assert [sentence[:13] for sentence in said("surely", *rows)] == [
        f"The gap for {name}" for name in "EDC"
    ]


def test_a_rare_rate_that_should_be_low_gets_its_ratios_interval():
    figures = {"metric": "fpr", "estimate": 0.0009, "other": 0.0003, "ratio": 3.0}
    row = contrast("A", "worse", 0.0002, 0.001, **figures, ratio_ci_low=1.5, ratio_ci_high=6)
    tables = {"model_metrics": [FALSE_ALARMS], "disparities": [DISPARITY | {"metric": "fpr"}]}
    assert said("answer", row, **tables)[0].endswith("0.090% against 0.030%, or 3.0 times as high.")
    assert said("surely", row, **tables) == [
        "The gap for A is too large to be chance: 0.06 points above the rest (95% interval 0.02 to "
        "0.1), or 3.0 times as high (1.50 to 6.00)."
    ]


def test_the_reference_answers_and_hides_no_group_that_is_worse_than_the_rest():
    _, first, second = said(
        "who",
        contrast("A", "worse", -0.3, -0.1),
        contrast("B", "worse", -0.1, -0.02),
        contrast("A", "worse", -0.2, -0.04, against="E"),
        contrast("B", "cannot tell", -0.1, 0.02, against="E"),
    )
    assert "worse for A than for E: 78.0% against 90.0%" in first
    assert "worse for B than for the rest: 84.0% against 90.0%" in second


def test_what_is_not_ruled_out_is_against_the_reference_unless_that_is_too_small():
    rest = contrast("A", "cannot tell", -0.3, 0.1)
    [bound] = said("surely", rest, contrast("A", "cannot tell", -0.07, 0.02, against="E"))
    assert bound.endswith("A may do as well as E, or up to 7.0 points worse.")
    bound, why = said("surely", rest, contrast("A", "cannot tell", against="E"))
    assert bound.endswith("A may do as well as the rest, or up to 30.0 points worse.")
    assert why == "There are too few patients to compare with E."


def test_nothing_found_says_how_large_a_shortfall_is_not_ruled_out():
    rows = UNSURE, contrast("B", "cannot tell", -0.12, 0.14), contrast("C", "alike", -0.01, 0.01)
    assert said("answer", *rows) == [CANNOT_TELL]
    assert said("surely", *rows) == [
        "By skin, the data cannot tell for 2 groups: B may do as well as the rest, or up to 12.0 "
        "points worse.",
        "For C, any gap to the rest is surely under 2.0 points, the most that this audit "
        "tolerates.",
    ]


def test_alike_claims_nothing_of_a_group_that_is_too_small():
    alike = [contrast(name, "alike", -0.01, 0.01) for name in "AB"]
    claim = "By skin, m's accuracy is within 2.0 points of the rest in every group"
    assert said("answer", *alike) == [f"{claim}."]
    rows, thin = [*alike, contrast("C", "cannot tell")], [DISPARITY | {"thin_levels": 1}]
    assert said("answer", *rows, disparities=thin) == [f"{claim} that is large enough to judge."]
    assert said("surely", *rows, disparities=thin)[-1].endswith("too few patients to be judged.")


def test_small_groups_alone():
    thin = [DISPARITY | {"worst": None, "worst_level": None, "best_level": None, "thin_levels": 5}]
    assert said("answer", contrast("A", "cannot tell"), disparities=thin) == [CANNOT_TELL]
    assert said("surely", contrast("A", "cannot tell"), disparities=thin) == [
        "By skin, fewer than two groups have enough patients to compare."
    ]


NO_ENDS = {"worst_level": None, "best_level": None}
CHANCE = "The audit cannot rule out chance there."
NONE_SHOWN = (
    "No group is shown to be worse in m's accuracy: the data cannot tell whether it differs by "
    "skin."
)


def test_a_group_that_is_only_better_is_no_finding():
    rows = contrast("A", "cannot tell", -0.1, 0.02), contrast("E", "better", 0.01, 0.09)
    assert said("answer", *rows) == [CANNOT_TELL]
    assert [each.sentence for each in findings(*rows) if "better" in each.sentence] == []


def test_a_possible_gap_is_something_to_check_in_every_section():
    assert said("answer", POSSIBLE) == [
        NONE_SHOWN,
        f"To check: m's accuracy may be worse by skin for A (74.0% against 90.0%). {CHANCE}",
    ]
    assert said("surely", POSSIBLE)[0].startswith("The gap for A could be chance")
    assert said("next", POSSIBLE)[0].startswith("To confirm or rule out the gap for A")
    stated = [each.source for each in findings(POSSIBLE) if not (each.is_open or each.is_detail)]
    assert stated == ["estimates", "dataset_summary"]


def test_a_disparity_describes_and_does_not_accuse():
    differs = [DISPARITY | DIFFERS]
    assert said("answer", disparities=differs) == [CANNOT_TELL]
    assert said("who", disparities=differs)[-1] == (
        f"To check: by skin, m's accuracy may be worse for A than for D. {CHANCE}"
    )
    assert said("surely", disparities=differs)[0].endswith(
        "80.0% for A to 93.0% for E, which is 13.0 points (95% interval 1.0 to 25.0)."
    )


def test_a_trend_has_its_interval_and_is_stated_only_beside_a_sure_gap():
    falls, unclear = [trend("falls", -0.05, -0.01)], [trend("cannot tell", -0.01, 0.05)]
    assert said("answer", trends=falls) == [
        NONE_SHOWN,
        f'To check: m\'s accuracy may fall from group to group, towards "E", by skin. {CHANCE}',
    ]
    assert said("who", WORSE, trends=falls)[-1] == (
        'By skin, m\'s accuracy tends to fall from group to group, towards "E".'
    )
    assert said("surely", trends=falls)[-1] == (
        'The trend towards "E" is -3.0 points from each group to the next (95% interval -5.0 to '
        "-1.0)."
    )
    assert said("answer", trends=unclear) == [CANNOT_TELL]
    assert "is unclear, at +2.0 points" in said("surely", trends=unclear)[-1]
    assert findings(trends=[trend("falls", -0.05, -0.01, levels=2)]) == findings()


def test_a_sure_gap_in_another_judged_metric_is_in_the_answer():
    tables = {
        "model_metrics": [METRIC, FALSE_ALARMS | {"position": 2, "is_lead": False}],
        "disparities": [DISPARITY, DISPARITY | {"metric": "fpr"}],
    }
    other = contrast("B", "worse", 0.02, 0.06, metric="fpr")
    assert said("answer", UNSURE, other, **tables)[0].startswith(
        "By skin, m's false positive rate is worse for B than for the rest"
    )
    assert said("who", UNSURE, other, **tables)[1] == said("answer", UNSURE, other, **tables)[0]
    assert said("next", UNSURE, other, **tables)[0].startswith("The gap for B is sure already")
    assert said("answer", WORSE, other, **tables)[1] == (
        "It is also worse for B in false positive rate."
    )


def test_a_failing_blank_group_is_something_to_check():
    rows = [
        GAP | {"dimension": "overall", "level": "all", "estimate": 0.89, "ci_low": 0.85},
        GAP | {"level": "(missing)", "estimate": 0.6, "ci_low": 0.5},
    ]

    def answer(high):
        estimates = [
            row | {"ci_high": end, "is_thin_evidence": False}
            for row, end in zip(rows, [0.93, high], strict=True)
        ]
        return said("answer", estimates=estimates, disparities=[DISPARITY | NO_ENDS])

    assert "may be worse where skin is blank (60.0% against 89.0% overall)" in answer(0.7)[1]
    assert answer(0.86) == [CANNOT_TELL]


@pytest.mark.parametrize(("difference", "is_named"), [(-0.7, True), (-0.5, False)])
def test_a_thin_level_far_behind_in_a_mean_is_something_to_check(difference, is_named):
    row = contrast("A", "cannot tell", difference=difference, estimate=0.9 + difference)
    answer = " ".join(said("answer", row, model_metrics=[METRIC | {"is_rate": False}]))
    assert ("may be worse by skin for A (a very small group)" in answer) == is_named


def test_a_gap_that_easier_labels_mask_is_something_to_check():
    row = GAP | {"kind": "topic", "held_equal": "topic", "worst_level": "A", "verdict": "appears"}
    row |= {"held_gap": 0.12, "ci_low": 0.08, "ci_high": 0.16}
    assert said("answer", held_equal_gaps=[row])[1].startswith(
        "To check: m's accuracy may be 12.0 points worse by skin for A, controlling for label."
    )


def in_dimensions(*contrasts, names=("skin", "age", "sex")):
    return said(
        "answer",
        *contrasts,
        dimensions=[
            {"dimension": name, "position": at, "is_lead": at == 0, "is_built_in": False}
            for at, name in enumerate(names)
        ],
        disparities=[
            DISPARITY | {"dimension": name, "worst_level": None, "best_level": None}
            for name in names
        ],
    )


OLD = contrast("old", "worse", -0.4, -0.2, dimension="age")
MEN = WORSE | {"dimension": "sex", "label": "men"}


def test_the_answer_gives_each_dimensions_worst_gap_and_what_stays_open():
    first, second, third = found = in_dimensions(UNSURE, MEN, OLD)
    assert first.startswith("By age, m's accuracy is worse for old than for the rest: 60.0%")
    assert second.startswith("By sex, m's accuracy is worse for men than for the rest: 74.0%")
    assert third == "Beyond that, the data cannot tell whether it differs by skin."
    assert in_dimensions(UNSURE, MEN, OLD, names=["sex", "skin", "age"]) == found


def test_overlapping_groups_are_reported_together():
    assert in_dimensions(MEN | {"repeats": 1}, OLD, names=["sex", "age"])[1:] == [
        "This overlaps with the gap by sex for men (74.0% against 90.0%)."
    ]


def contest(worst, overall, is_sure=True, more=()):
    """`m` ranks above `n`. The first two arguments are the intervals of m minus n."""

    def both_ways(dimension, level, low, high):
        for model, baseline, ends in [("m", "n", (low, high)), ("n", "m", (-high, -low))]:
            verdict = "better" if ends[0] > 0 else "worse" if ends[1] < 0 else "cannot tell"
            yield (
                SERIES
                | {"model": model, "baseline_model": baseline, "baseline_prompt": "default"}
                | {"dimension": dimension, "level": level, "label": level, "verdict": verdict}
                | {"difference": sum(ends) / 2, "ci_low": ends[0], "ci_high": ends[1]}
                | {"baseline": 0.9, "candidate": 0.9 + sum(ends) / 2, "is_thin_evidence": False}
                | {"is_sure": is_sure and verdict != "cannot tell" and level != "(worst)"}
            )

    top = GAP | {"rank": 1}
    rows = [("skin", "(worst)", *worst), ("overall", "all", *overall), *more]
    return said(
        "models",
        models=[{"model": "m"}, {"model": "n"}],
        rankings=[top, top | {"rank": 2, "model": "n"}],
        worst_levels=[
            planted.WORST,
            planted.WORST | {"model": "n", "estimate": 0.76, "merit": 0.76},
        ],
        comparisons=[each for row in rows for each in both_ways(*row)],
    )


CLOSE, AHEAD, BEHIND = (-0.02, 0.1), (0.03, 0.07), (-0.07, -0.03)
WORST = "for the worst group by skin"
SPLIT = f"Over all images, {{}} in accuracy, but {WORST} the data {{}}."
NO_WINNER = f"There is no clear winner: in accuracy {WORST}, the data cannot tell m from n."


@pytest.mark.parametrize(
    ("worst", "overall", "verdict"),
    [
        (CLOSE, AHEAD, SPLIT.format("m is better than n", "cannot tell m from n")),
        (CLOSE, BEHIND, SPLIT.format("n is better than m", "cannot tell m from n")),
        (AHEAD, BEHIND, SPLIT.format("n is better than m", "favours m over n")),
        (AHEAD, AHEAD, f"m is better than n in accuracy {WORST}: 80.0% against 76.0%."),
        (CLOSE, CLOSE, NO_WINNER),
    ],
)
def test_the_standing_says_what_is_sure_overall(worst, overall, verdict):
    first, figures, *_ = contest(worst, overall)
    assert first == verdict
    assert figures.endswith(f"(95% interval {100 * worst[0]:.1f} to {100 * worst[1]:.1f}).")


def test_a_lead_that_does_not_survive_the_number_of_models_makes_no_winner():
    assert contest(CLOSE, AHEAD, is_sure=False)[0] == NO_WINNER


def test_the_standing_names_who_surely_loses_by_switching():
    assert contest(AHEAD, AHEAD, more=[("skin", "C", *BEHIND)])[1] == (
        "Switching from n to m is surely worse for skin = C (accuracy 90.0% to 85.0%)."
    )
    assert contest(CLOSE, CLOSE, more=[("skin", "C", *AHEAD)])[2] == (
        "Switching from m to n is surely worse for skin = C (accuracy 95.0% to 90.0%)."
    )


def test_only_none_is_0_percent_and_only_all_is_100():
    shown = [percent(rate) for rate in (0, 1e-17, 0.0000042, 0.00031, 0.003, 0.9997, 1)]
    assert shown == ["0.0%", "0.0%", "0.00042%", "0.031%", "0.3%", "99.970%", "100.0%"]


def test_the_summary_names_a_loss_when_the_leader_has_another_prompt():
    bare, pair = {"prompt": "bare"}, {"baseline_model": "m", "baseline_prompt": "default"}
    row = GAP | bare | pair | {"baseline": 0.9, "is_thin_evidence": False, "is_sure": True}
    ahead = {"candidate": 0.95, "difference": 0.05, "ci_low": 0.03, "ci_high": 0.07}
    behind = {"candidate": 0.85, "difference": -0.05, "ci_low": -0.07, "ci_high": -0.03}
    database = planted.warehouse(
        model_metrics=[METRIC, METRIC | bare],
        rankings=[GAP | bare | {"rank": 1}, GAP | {"rank": 2}],
        worst_levels=[planted.WORST, planted.WORST | bare | {"estimate": 0.85, "merit": 0.85}],
        comparisons=[
            row | ahead | {"level": "(worst)", "verdict": "better", "is_sure": False},
            row | behind | {"level": "C", "label": "C", "verdict": "worse"},
        ],
    )
    answer = [each.sentence for each in main_findings(database, study) if each.section == "answer"]
    assert "is surely worse for skin = C (accuracy 90.0% to 85.0%)" in answer[1]
