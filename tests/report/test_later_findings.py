"""On what, why, the data, what next and over time: each kind of sentence, from planted rows."""

import pytest

from tests.planted import (
    DISPARITY,
    EXCLUDED,
    GAP,
    METRIC,
    POSSIBLE,
    SERIES,
    SUMMARY,
    UNEVEN,
    UNSURE,
    WORSE,
    contrast,
    findings,
    said,
)


def test_where_nothing_is_found_every_question_says_so_and_claims_nothing():
    found = [each for each in findings() if not each.is_detail]
    later = {"surely", "slices", "what", "why", "data", "next"}
    assert {each.section for each in found} == {"answer", "who", *later, "inputs"}
    assert [each.source for each in found if not each.is_open] == ["estimates", "dataset_summary"]


def test_without_groups_the_answer_is_the_overall_figure():
    [overall] = said("answer", disparities=[])
    assert overall.startswith("Over all images, m's accuracy is 89.2%")
    assert said("why", disparities=[]) == ["No groups are compared, so there is no gap to explain."]


def test_a_slice_is_named_only_where_it_is_worse():
    row = SERIES | {"slice": "slice 1", "images": 40, "description": "dim light", "tests": 90}
    row |= {"estimate": 0.6, "other": 0.9, "difference": -0.3, "ci_low": -0.5, "ci_high": -0.1}
    worse, possible, unsure = (
        [row | {"verdict": verdict, "is_sure": is_sure}]
        for verdict, is_sure in [("worse", True), ("worse", False), ("cannot tell", False)]
    )
    assert said("slices", slices=worse) == [
        "On 40 images that look alike (a hint: dim light), m's accuracy is worse than on the rest: "
        "60.0% against 90.0%, a difference of -30.0 points (95% interval -50.0 to -10.0)."
    ]
    assert said("answer", slices=worse)[1:] == said("slices", slices=worse)
    assert said("answer", slices=possible)[1:] == said("slices", slices=possible)
    assert said("slices", slices=possible)[0].startswith(
        "To check: m's accuracy may be worse on 40"
    )
    assert said("slices", slices=unsure)[0].endswith("in m's accuracy, of 90 tested.")
    assert said("answer", slices=unsure) == said("answer")


def test_an_intersection_is_set_against_what_its_parts_suggest():
    row = GAP | {"other_dimension": "age", "label": "A / old", "estimate": 0.5, "expected": 0.8}
    row |= {"difference": -0.3, "ci_low": -0.4, "ci_high": -0.2, "is_sure": True}
    assert said("slices", intersections=[row])[0].startswith(
        "For A / old, m's accuracy is worse than skin and age apart would suggest: 50.0% against 80"
    )


BY_LABEL = [
    SERIES | {"dimension": "overall", "topic": name, "estimate": value, "is_thin_evidence": is_thin}
    for name, value, is_thin in [("bed", 0.7, False), ("cup", 0.95, False), ("rare", 0.1, True)]
]


@pytest.mark.parametrize(
    ("verdict", "words"),
    [
        ("differs", 'It is worse for A than for the rest on "bed": 50.0% against 80.0%.'),
        ("cannot tell", "No one label shows a sure gap between A and the rest."),
    ],
)
def test_the_hardest_label_has_enough_evidence_and_a_gap_on_one_is_sure(verdict, words):
    within = GAP | {"kind": "topic", "label": "bed", "worst_level": "A", "best_level": "(rest)"}
    within |= {"worst": 0.5, "best": 0.8, "gap": 0.3, "verdict": verdict}
    assert said("what", WORSE, topic_estimates=BY_LABEL, gaps_within=[within]) == [
        'By label, m\'s accuracy runs from 70.0% on "bed" to 95.0% on "cup".',
        words,
    ]


def test_a_gap_on_one_of_many_labels_is_something_to_check():
    _, gap = said("what", UNSURE, WORSE | {"topic": "bed"}, topic_estimates=BY_LABEL)
    assert gap.startswith("To check: by skin there may be a gap on 1 label")
    assert 'widest for A on "bed", at 74.0% against 90.0% for the rest.' in gap


def held(verdict, gap=0.03, low=-0.01, high=0.07):
    row = GAP | {"kind": "quality", "held_equal": "brightness", "worst_level": "A", "gap": 0.16}
    return [row | {"held_gap": gap, "ci_low": low, "ci_high": high, "verdict": verdict}]


FALLS = (
    "of the gap for A goes with brightness: among images alike in that, it falls from 16.0 to 3.0 "
    "points (95% interval -1.0 to 7.0)."
)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (held("explained"), f"Most {FALLS}"),
        (held("partly explained"), f"Part {FALLS}"),
        (held("remains"), "The gap for A remains among images alike in brightness, so that is no"),
        (held("reversed", -0.05, -0.08, -0.02), "Among images alike in brightness, the gap for A"),
        (held("cannot tell"), "The data cannot tell whether brightness explains the gap for A."),
    ],
)
def test_a_cause_follows_its_verdict_and_reaches_the_answer_only_where_sure(rows, words):
    [why] = said("why", WORSE, held_equal_gaps=rows)
    assert why.startswith(words)
    assert (why in said("answer", WORSE, held_equal_gaps=rows)) == ("cannot tell" not in words)


def test_no_cause_is_given_for_a_gap_that_is_not_sure():
    none = "By skin, no group is surely worse, so there is no gap to explain."
    assert said("why", POSSIBLE, held_equal_gaps=held("explained")) == [none]
    assert said("why", held_equal_gaps=held("appears", 0.05, 0.02, 0.08)) == [
        none,
        "To check: controlling for brightness, A may be 5.0 points behind in accuracy (95% "
        "interval 2.0 to 8.0).",
    ]
    assert said("why", WORSE)[0].startswith("The cause of the gap for A is not known")


@pytest.mark.parametrize("is_particular", [True, False])
def test_a_confusion_is_named_only_where_it_is_particular_to_the_group(is_particular):
    row = GAP | {"level": "A", "label": "A", "topic": "man", "predicted": "woman", "kind": "topic"}
    row |= {"share": 0.3, "other_share": 0.1, "difference": 0.2, "is_particular": is_particular}
    words = (
        'For A, images of "man" are taken for "woman" 3.0 times as often as for the rest: 30.0% '
        "against 10.0%."
    )
    assert (words in said("why", WORSE, particular_confusions=[row])) == is_particular


def flags(suspects, copies):
    counts = {"suspect label": suspects, "near duplicate": copies}
    return [
        {"model": "m", "dimension": "overall", "images": 500, "flag": flag, "flagged": count}
        for flag, count in (counts | {"near duplicate across clusters": 0}).items()
    ]


def test_clean_data_and_data_that_nobody_reviewed_are_told_apart():
    assert said("data", flag_rates=flags(0, 0))[0].startswith("There is no sign of it: of 500")
    assert "is not known" in said("data")[0]


@pytest.mark.parametrize(
    ("before", "after", "opening"),
    [
        ("differs", "differs", "The flagged photos are not to blame"),
        ("differs", "cannot tell", "The data may be to blame"),
        ("cannot tell", "differs", "The data may hide a gap, which is worth checking"),
        ("cannot tell", "cannot tell", "Leaving out the flagged photos settles nothing"),
    ],
)
def test_the_data_is_blamed_only_where_the_verdict_changes_without_it(before, after, opening):
    row = GAP | {"flag": "suspect label", "gap_with": 0.13, "gap": 0.04}
    row |= {"verdict_with": before, "verdict": after}
    tables = {"flag_rates": flags(12, 2), "disparities_without_flagged": [row]}
    counts, gap = said("data", WORSE if before == "differs" else UNSURE, **tables)
    assert counts == "Of 500 images, m finds 12 with a suspect label and 2 with a near duplicate."
    assert gap.startswith(f"{opening}: the widest gap by skin is 13.0 points, and 4.0 without")


NEEDED = GAP | {"question": "disparity", "level": None, "clusters": 100, "more_clusters": 1234}
NEEDED |= {"is_settled": False}


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (UNSURE, "down to a gap of 2.0 points, would take about 1,200 more patients"),
        (WORSE, "The gap for A is sure already"),
        (contrast("A", "alike", -0.01, 0.01), "a shortfall above 2.0 points is ruled out"),
    ],
)
def test_more_data_is_asked_for_only_where_the_question_is_open(row, words):
    more, remedies = said("next", row, data_needed=[NEEDED])
    assert words in more
    assert remedies == "No remedy was tried."


def remedy(dimension, level, verdict, name="label_bias"):
    row = SERIES | {"remedy": name, "dimension": dimension, "level": level, "label": level}
    row |= {"before": 0.7, "after": 0.8, "difference": 0.1, "ci_low": 0.05, "ci_high": 0.15}
    return row | {"verdict": verdict}


def test_a_remedy_helps_only_where_that_is_sure_and_its_cost_is_said():
    unsure = [remedy("skin", "(worst)", "cannot tell", n) for n in ("label_bias", "best_prompt")]
    none = "None of the 2 remedies tried is shown to help the worst group by skin"
    assert said("next", WORSE, remedies=unsure)[1:] == [f"{none}, or the whole dataset."]
    [overall] = said("next", WORSE, remedies=[*unsure, remedy("overall", "all", "better")])[1:]
    assert overall.startswith(f"{none}, but correcting each label's bias raises accuracy overall")
    helps = [remedy("skin", "(worst)", "better"), remedy("skin", "E", "worse")]
    assert said("next", WORSE, remedies=helps)[1:] == [
        "The remedy of correcting each label's bias raises accuracy for the worst group by skin "
        "from 70.0% to 80.0%, or by +10.0 points (95% interval +5.0 to +15.0).",
        "It surely makes things worse for E.",
    ]


def test_a_threshold_is_named_with_whose_errors_it_makes():
    lead = METRIC | {"unit": "label"}
    rate = METRIC | {"metric": "fpr", "wording": "false positive rate", "direction": "lower"}
    tables = {
        "model_metrics": [lead, rate | {"position": 2, "is_lead": False, "unit": "image"}],
        "metrics": [{"metric": "fpr", "wording": "", "is_at_threshold": True}],
        "disparities": [DISPARITY, DISPARITY | {"metric": "fpr"}],
        "thresholds": [SERIES | {"threshold": 0.25, "target": None}],
    }
    in_use, gap = said("curves", UNSURE, contrast("B", "worse", 0.02, 0.06, metric="fpr"), **tables)
    assert in_use == "m has one threshold for all groups, 0.25."
    assert gap.startswith("By skin, m's false positive rate is worse for B than for the rest")
    assert "cannot tell whether the false positive rate differs" in said("curves", **tables)[1]


@pytest.mark.parametrize("data", ["same", "other"])
def test_a_step_between_runs_is_not_called_sure_and_a_change_of_data_is_said(data):
    runs = [(1, "same", 0.8, 0.2), (2, data, 0.9, 0.1)]
    step, *changed, gap = said(
        "trend",
        runs=[{"run": n, "data_fingerprint": d, "photos_fingerprint": ""} for n, d, *_ in runs],
        estimate_history=[
            SERIES | {"dimension": "overall", "run": n, "estimate": value}
            for n, _, value, _ in runs
        ],
        disparity_history=[GAP | {"run": n, "gap": size} for n, *_, size in runs],
    )
    assert step == "Since the run before, m's accuracy has gone from 80.0% to 90.0%."
    assert gap == "Its widest gap by skin has gone from 20.0 to 10.0 points, which may be chance."
    assert len(changed) == (data == "other")


def test_exclusions_are_counted_and_uneven_ones_come_first():
    assert said("inputs") == [
        "Evaluated: 500 images of 4 labels, from 100 patients. Excluded: none."
    ]
    counts, uneven, faults = said(
        "inputs", excluded_images=[EXCLUDED], exclusions_by_level=[UNEVEN]
    )
    assert counts.endswith("Excluded: 1 whose photo cannot be read.")
    assert uneven == "Exclusions are uneven by skin, which can make or hide a gap: A, 30% lost."
    assert faults.endswith("For example: c.csv, row 7: torn.")
    thin = [SUMMARY | {"min_households": 21}]
    _, uneven = said("inputs", exclusions_by_level=[UNEVEN], dataset_summary=thin)
    assert uneven.endswith("hide a gap: A.")
