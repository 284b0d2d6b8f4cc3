"""Who is failed, how surely, and which model: each kind of sentence, from planted rows."""

import pytest

from gaplens.report.phrases import percent
from tests.planted import (
    DISPARITY,
    FALSE_ALARMS,
    GAP,
    METRIC,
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


def test_a_group_that_is_only_better_is_a_gap():
    rows = contrast("A", "cannot tell", -0.1, 0.02), contrast("E", "better", 0.01, 0.09)
    assert said("answer", *rows) == [
        "By skin, m's accuracy is better for E than for the rest: 95.0% against 90.0%."
    ]
    sure, unsure = said("surely", *rows)
    assert "5.0 points above the rest (95% interval 1.0 to 9.0)" in sure
    assert "up to 10.0 points worse" in unsure


def test_a_disparity_speaks_where_no_contrast_does():
    differs = [DISPARITY | DIFFERS]
    assert said("answer", disparities=differs) == [
        "By skin, m's accuracy is worse for A than for D."
    ]
    assert said("surely", disparities=differs)[0].endswith(
        "80.0% for A to 93.0% for E, which is 13.0 points (95% interval 1.0 to 25.0)."
    )


def test_a_trend_has_its_interval_and_is_a_finding_only_where_sure():
    falls, unclear = [trend("falls", -0.05, -0.01)], [trend("cannot tell", -0.01, 0.05)]
    assert said("answer", trends=falls) == [
        'By skin, m\'s accuracy tends to fall from group to group, towards "E".'
    ]
    assert said("surely", trends=falls)[-1] == (
        'The trend towards "E" is -3.0 points from each group to the next (95% interval -5.0 to '
        "-1.0)."
    )
    assert said("answer", trends=unclear) == [CANNOT_TELL]
    assert "is unclear, at +2.0 points" in said("surely", trends=unclear)[-1]
    assert findings(trends=[trend("falls", -0.05, -0.01, levels=2)]) == findings()


@pytest.mark.parametrize(
    ("metric", "level", "is_said"),
    [("fpr", "B", True), ("fpr", "A", False), ("recall", "B", False)],
)
def test_another_metrics_gap_is_said_if_it_is_news_and_not_the_papers_recall(
    metric, level, is_said
):
    _, *more = said(
        "answer",
        WORSE,
        contrast(level, "worse", 0.1, 0.2, metric=metric),
        model_metrics=[METRIC, FALSE_ALARMS | {"metric": metric, "position": 2, "is_lead": False}],
        disparities=[DISPARITY, DISPARITY | {"metric": metric}],
    )
    news = "Less surely, since many metrics were looked at: by skin, false positive rate is worse"
    assert more == [f"{news} for B."] * is_said


def test_the_answer_names_a_gap_in_any_dimension_and_what_stays_open():
    names = ["skin", "age", "sex"]
    first, second = said(
        "answer",
        UNSURE,
        WORSE | {"dimension": "age", "label": "old"},
        WORSE | {"dimension": "sex", "label": "men"},
        dimensions=[
            {"dimension": name, "position": at, "is_lead": at == 0, "is_built_in": False}
            for at, name in enumerate(names)
        ],
        disparities=[
            DISPARITY | {"dimension": name, "worst_level": None, "best_level": None}
            for name in names
        ],
    )
    assert first.startswith("By age, m's accuracy is worse for old")
    assert second == (
        "Beyond that, there are gaps by sex (worse for men); the data cannot tell whether it "
        "differs by skin."
    )


def contest(worst, overall):
    """`m` ranks above `n`. Each argument is the interval of m minus n."""

    def both_ways(dimension, level, low, high):
        for model, baseline, ends in [("m", "n", (low, high)), ("n", "m", (-high, -low))]:
            verdict = "better" if ends[0] > 0 else "worse" if ends[1] < 0 else "cannot tell"
            yield (
                SERIES
                | {"model": model, "baseline_model": baseline, "baseline_prompt": "default"}
                | {"dimension": dimension, "level": level, "verdict": verdict}
                | {"difference": sum(ends) / 2, "ci_low": ends[0], "ci_high": ends[1]}
            )

    top = GAP | {"rank": 1, "label": "A", "worst": 0.8}
    return said(
        "models",
        models=[{"model": "m"}, {"model": "n"}],
        rankings=[top, top | {"rank": 2, "model": "n", "worst": 0.76}],
        comparisons=[*both_ways("skin", "(worst)", *worst), *both_ways("overall", "all", *overall)],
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


def test_only_none_is_0_percent_and_only_all_is_100():
    shown = [percent(rate) for rate in (0, 1e-17, 0.0000042, 0.00031, 0.003, 0.9997, 1)]
    assert shown == ["0.0%", "0.0%", "0.00042%", "0.031%", "0.3%", "99.970%", "100.0%"]
