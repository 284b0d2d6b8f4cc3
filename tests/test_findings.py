"""Each kind of sentence, from planted rows. No dbt runs."""

import duckdb
import pandas as pd
import pytest

from gaplens.paper.report import study
from gaplens.report.contest import standing
from gaplens.report.findings import model_finding
from gaplens.report.phrases import percent

SERIES = {"model": "m", "prompt": "default", "metric": "top1"}
SLICE = SERIES | {"topic": None, "dimension": "skin"}
FIGURES = {"A": 0.8, "B": 0.9, "C": 0.91, "D": 0.92, "E": 0.93}
METRIC = SERIES | {"wording": "accuracy", "direction": "higher", "position": 1, "is_lead": True}
METRIC |= {"is_rate": True, "is_comparable": True}
FALSE_ALARMS = METRIC | {"metric": "fpr", "wording": "false positive rate", "direction": "lower"}
DISPARITY = SERIES | {"dimension": "skin", "worst_level": "A", "best_level": "E", "thin_levels": 0}
DISPARITY |= {"worst": 0.8, "best": 0.93, "gap": 0.13, "ci_low": 0.0, "ci_high": 0.25}
DISPARITY |= {"verdict": "cannot tell", "surely_worse_level": "", "surely_better_level": ""}
DIFFERS = {"verdict": "differs", "ci_low": 0.01, "surely_worse_level": "A"}
DIFFERS |= {"surely_better_level": "D"}


def contrast(level, verdict, low=None, high=None, against="(rest)", **more):
    difference = 0.0 if low is None else (low + high) / 2
    return SLICE | {
        "level": level,
        "label": level,
        "against": against,
        "against_label": against.replace("(rest)", "the rest"),
        "estimate": 0.9 + difference,
        "other": 0.9,
        "difference": difference,
        "ci_low": low,
        "ci_high": high,
        "ratio": 1 - difference / 0.1,
        "verdict": verdict,
        "is_thin_evidence": low is None,
        **more,
    }


def trend(verdict, low, high, levels=5):
    figures = {"slope": (low + high) / 2, "ci_low": low, "ci_high": high}
    return SLICE | figures | {"verdict": verdict, "levels": levels, "is_thin_evidence": False}


def warehouse(**tables):
    levels = [
        {"dimension": "skin", "level": name, "label": name, "position": at, "step": at}
        | {"is_missing": False}
        for at, name in enumerate(FIGURES)
    ]
    defaults = {
        "dataset_summary": [{"cluster_noun": "patient"}],
        "audit_settings": [{"setting": "analysis.tolerance", "value": "0.02"}],
        "dimensions": [
            {"dimension": "skin", "position": 1, "is_lead": True, "is_built_in": False},
        ],
        "levels": levels,
        "model_metrics": [METRIC],
        "disparities": [DISPARITY],
        "estimates": [
            SLICE | {"metric": metric, "level": name, "estimate": value, "is_thin_evidence": False}
            for metric in ("top1", "fpr")
            for name, value in FIGURES.items()
        ],
    }
    database = duckdb.connect()
    for name, rows in (defaults | tables).items():
        database.from_df(pd.DataFrame(rows)).create(name)
    return database


def finding(*contrasts, **tables):
    """The verdict, and the paragraph on the one dimension."""
    database = warehouse(**({"contrasts": contrasts} if contrasts else {}), **tables)
    verdict, [details] = model_finding(database, "m", study)
    return verdict, details


def test_a_level_that_is_worse_is_named_though_the_disparity_cannot_tell():
    assert finding(contrast("A", "worse", -0.29, -0.03), contrast("B", "better", 0.01, 0.05)) == (
        "By skin, m's accuracy is worse for A than for the rest.",
        "By skin, its accuracy is 74.0% for A against 90.0% for the rest: 16.0 points lower "
        "(95% interval 3.0 to 29.0), or 2.6 times the errors.",
    )


def test_the_largest_shortfalls_come_first_and_the_others_are_counted():
    rows = (contrast(name, "worse", -0.02 * at, -0.02) for at, name in enumerate("ABCDE", 1))
    verdict, details = finding(*rows)
    assert "worse for E, D, C and 2 more than for the rest" in verdict
    assert details.endswith(
        "for C against 90.0%: 4.0 points lower (2.0 to 6.0), or 1.4 times the errors."
    )


def test_a_rare_rate_that_should_be_low():
    figures = {"metric": "fpr", "estimate": 0.0009, "other": 0.0003, "ratio": 3.0}
    _, details = finding(
        contrast("A", "worse", 0.0002, 0.001, **figures),
        model_metrics=[FALSE_ALARMS],
        disparities=[DISPARITY | {"metric": "fpr"}],
    )
    assert details == (
        "By skin, its false positive rate is 0.090% for A against 0.030% for the rest: 0.06 points "
        "higher (95% interval 0.02 to 0.1), or 3.0 times as high."
    )


def test_the_reference_answers_and_hides_no_level_that_is_worse_than_the_rest():
    verdict, details = finding(
        contrast("A", "worse", -0.3, -0.1),
        contrast("B", "worse", -0.1, -0.02),
        contrast("A", "worse", -0.2, -0.04, against="E"),
        contrast("B", "cannot tell", -0.1, 0.02, against="E"),
    )
    assert (
        verdict == "By skin, m's accuracy is worse for A than for E, and for B than for the rest."
    )
    assert "78.0% for A against 90.0% for E: 12.0 points lower" in details
    assert "84.0% for B against 90.0% for the rest: 6.0 points lower" in details


@pytest.mark.parametrize(
    ("ends", "words"),
    [
        ((-0.07, 0.02), "up to 7.0 points against E is not ruled out for A."),
        (
            (),
            "the rest is not ruled out for A. There are too few patients to compare with E.",
        ),
    ],
)
def test_what_is_not_ruled_out_is_against_the_reference_unless_that_is_thin(ends, words):
    rest = contrast("A", "cannot tell", -0.3, 0.1)
    assert finding(rest, contrast("A", "cannot tell", *ends, against="E"))[1].endswith(words)


def test_nothing_found_says_how_large_a_shortfall_is_not_ruled_out():
    assert finding(
        contrast("A", "cannot tell", -0.08, 0.01),
        contrast("B", "cannot tell", -0.12, 0.14),
        contrast("C", "alike", -0.01, 0.01),
    ) == (
        "The data cannot tell whether m's accuracy differs by skin.",
        "By skin, a shortfall of up to 12.0 points against the rest is not ruled out for B. Its "
        "accuracy is as good for C as for the rest, within the tolerance of 2.0 points.",
    )


def test_alike_claims_nothing_of_a_thin_level():
    alike = [contrast(name, "alike", -0.01, 0.01) for name in "AB"]
    claim = "By skin, m's accuracy is within 2.0 points of the rest in every level"
    assert finding(*alike)[0] == f"{claim}."
    thin = [DISPARITY | {"thin_levels": 1}]
    verdict, details = finding(*alike, contrast("C", "cannot tell"), disparities=thin)
    assert verdict == f"{claim} with enough evidence."
    assert details.endswith("This leaves out 1 level with too few patients.")


def test_thin_evidence_alone():
    thin = DISPARITY | {"worst": None, "worst_level": None, "best_level": None, "thin_levels": 5}
    assert finding(contrast("A", "cannot tell"), disparities=[thin]) == (
        "The data cannot tell whether m's accuracy differs by skin.",
        "By skin, fewer than two levels have enough patients to compare.",
    )


def test_a_level_that_is_only_better_is_a_gap():
    verdict, details = finding(
        contrast("A", "cannot tell", -0.1, 0.02), contrast("E", "better", 0.01, 0.09)
    )
    assert verdict == "By skin, m's accuracy is better for E than for the rest."
    assert "5.0 points higher (95% interval 1.0 to 9.0). A shortfall of up to 10.0" in details


@pytest.mark.parametrize("contrasts", [[contrast("A", "cannot tell", -0.2, 0.01)], []])
def test_a_disparity_speaks_where_no_contrast_does_or_the_warehouse_has_none(contrasts):
    verdict, details = finding(*contrasts, disparities=[DISPARITY | DIFFERS])
    assert verdict == "By skin, m's accuracy is worse for A than for D."
    assert "80.0% for A to 93.0% for E, a gap of 13.0 points (95% interval 1.0 to 25.0)" in details


def test_a_trend_has_its_interval_and_is_a_finding_only_where_sure():
    row = contrast("A", "cannot tell", -0.1, 0.1)
    verdict, details = finding(row, trends=[trend("falls", -0.05, -0.01)])
    assert verdict == "By skin, m's accuracy tends to fall towards E."
    assert details.endswith("towards E is -3.0 points a level (95% interval -5.0 to -1.0).")
    verdict, details = finding(row, trends=[trend("cannot tell", -0.01, 0.05)])
    assert verdict.startswith("The data cannot tell")
    assert details.endswith("is unclear, at +2.0 points a level (95% interval -1.0 to +5.0).")
    assert finding(row, trends=[trend("falls", -0.05, -0.01, levels=2)]) == finding(row)


@pytest.mark.parametrize(("level", "is_said"), [("B", True), ("A", False)])
def test_another_metrics_gap_is_exploratory_and_said_if_it_is_news(level, is_said):
    verdict, _ = finding(
        contrast("A", "worse", -0.2, -0.1),
        contrast(level, "worse", 0.1, 0.2, metric="fpr"),
        model_metrics=[METRIC, FALSE_ALARMS | {"position": 2, "is_lead": False}],
        disparities=[DISPARITY, DISPARITY | {"metric": "fpr"}],
    )
    more = " Exploratory, since many metrics were looked at: "
    more += "by skin, false positive rate is worse for B."
    assert verdict == "By skin, m's accuracy is worse for A than for the rest." + more * is_said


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

    top = {"rank": 1} | SERIES | {"dimension": "skin", "label": "A"}
    top |= {"worst": 0.8, "ci_low": 0.7, "ci_high": 0.9}
    [words] = standing(
        warehouse(
            models=[{"model": "m"}, {"model": "n"}],
            rankings=[top, top | {"rank": 2, "model": "n", "worst": 0.76}],
            comparisons=[
                *both_ways("skin", "(worst)", *worst),
                *both_ways("overall", "all", *overall),
            ],
        )
    )
    return words


UNSURE, AHEAD, BEHIND = (-0.02, 0.1), (0.03, 0.07), (-0.07, -0.03)
OVERALL = (
    "In accuracy over all images, {} by 5.0 points (95% interval 3.0 to 7.0). In the worst level "
    "of skin, the data {}. m's accuracy is 80.0%"
)


@pytest.mark.parametrize(
    ("worst", "overall", "opening"),
    [
        (UNSURE, AHEAD, OVERALL.format("m is better than n", "cannot tell m apart from n")),
        (UNSURE, BEHIND, OVERALL.format("n is better than m", "cannot tell m apart from n")),
        (AHEAD, BEHIND, OVERALL.format("n is better than m", "favours m over n")),
        (AHEAD, AHEAD, "m is better than n: its accuracy is 80.0%"),
        (UNSURE, UNSURE, "There is no clear winner: the data cannot tell m apart from n."),
    ],
)
def test_the_standing_says_what_is_sure_overall(worst, overall, opening):
    assert contest(worst, overall).startswith(opening)


def test_only_none_is_0_percent_and_only_all_is_100():
    shown = [percent(rate) for rate in (0, 1e-17, 0.0000042, 0.00031, 0.003, 0.9997, 1)]
    assert shown == ["0.0%", "0.0%", "0.00042%", "0.031%", "0.3%", "99.970%", "100.0%"]
