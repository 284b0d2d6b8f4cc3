"""The audit's results as plain sentences, grouped by the question that they answer.

The summary, the cards, the page and the Dagster UI all show these sentences, so no result is worded
anywhere else. Each question has one to three main sentences, and may have details after them.
The requirements have a main sentence each.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gaplens.report.findings import (
    answer,
    causes,
    conditions,
    history,
    inputs,
    labels,
    models,
    next_steps,
    requirements,
    review,
    surely,
    thresholds,
    unnamed,
    who,
)
from gaplens.report.findings.facts import SERIES, SLICE, VARIANT, Facts, Finding
from gaplens.report.readings import Reading
from gaplens.report.study import Study
from gaplens.warehouse import Database, Record

QUESTIONS = {
    "answer": "The answer",
    "requirements": "Are the requirements met?",
    "models": "Which model?",
    "who": "Who is failed?",
    "surely": "How surely?",
    "curves": "At what threshold?",
    "slices": "Who else?",
    "what": "On what?",
    "why": "Why?",
    "conditions": "Under changed photos?",
    "data": "Is the data to blame?",
    "next": "What next?",
    "trend": "Over time",
    "inputs": "Inputs",
}


_VARIANT_BY_DIMENSION = (*VARIANT, "dimension")
# For each writer: its section, the columns that its sentences are about, and its function. It is
# called with a Reading if the columns include `dimension`, and otherwise with a row from
# `subjects.metrics`. If they do not include `metric`, it is called for the lead metric only.
_WRITERS: list[tuple[str, tuple[str, ...], Callable[[Facts, Any], list[Finding]]]] = [
    ("who", SERIES, who.overall),
    ("who", SLICE, who.gaps),
    ("surely", SERIES, surely.without_groups),
    ("surely", SLICE, surely.intervals),
    ("curves", VARIANT, thresholds.in_use),
    ("curves", _VARIANT_BY_DIMENSION, thresholds.errors),
    ("slices", VARIANT, unnamed.groups),
    ("what", SERIES, labels.hardest),
    ("what", SLICE, labels.gaps),
    ("why", VARIANT, causes.without_groups),
    ("why", _VARIANT_BY_DIMENSION, causes.of_gap),
    ("conditions", VARIANT, conditions.of_variant),
    ("data", VARIANT, review.flagged),
    ("data", _VARIANT_BY_DIMENSION, review.gap_without_flagged),
    ("next", SERIES, next_steps.without_groups),
    ("next", SLICE, next_steps.more_data),
    ("next", SLICE, next_steps.remedies),
    ("trend", SERIES, history.overall),
    ("trend", SLICE, history.of_gap),
]


def all_findings(facts: Facts) -> list[Finding]:
    """The findings for every model, prompt, metric and dimension, including details."""
    return _numbered(_written(facts, facts.metrics, is_main=False))


def main_findings(database: Database, study: Study, is_brief: bool = False) -> list[Finding]:
    """The rows of the table `findings`. They cover each model's default prompt and lead metric, in
    the dimension with its worst gap, or in the one that ranks the models if it has no gap.

    `is_brief` leaves out the sections about single metrics, whose tables need then not be built.
    """
    facts = Facts(database, study, "default")
    leads = [] if is_brief else [metric for metric in facts.metrics if metric["is_lead"]]
    found = _written(facts, leads, is_main=True)
    return _numbered(each for each in found if not each.is_detail)


def _written(facts: Facts, described: list[Record], is_main: bool) -> Iterator[Finding]:
    """`described` has the metrics that get sections of their own."""
    names, contest = models.ranking(facts)
    verdict, figures = models.standing(facts, contest) if contest else ([], [])
    if verdict:
        on_metrics = [*answer.directions(facts.metrics), *answer.lead_reason(facts)]
        yield from _placed([*verdict, *on_metrics], "answer")
    yield from _placed([*verdict, *figures], "models")
    for name in names:
        variant = {"model": name, "prompt": "default"}
        own = conditions.added_to(answer.of_model(facts, variant), facts, variant)
        if not verdict:
            own += answer.directions(facts.metrics_of(variant)) + answer.lead_reason(facts)
        yield from _placed(own, "answer", **variant)
        metrics = [metric for metric in facts.metrics if metric["model"] == name]
        for prompt in dict.fromkeys(["default", *(metric["prompt"] for metric in metrics)]):
            judged = variant | {"prompt": prompt}
            yield from _placed(requirements.of_variant(facts, judged), "requirements", **judged)
        for metric in described:
            if metric["model"] == name:
                yield from _of_metric(facts, metric, is_main)
    yield from _placed(inputs.of_dataset(facts), "inputs")


def _of_metric(facts: Facts, metric: Record, is_main: bool) -> Iterator[Finding]:
    readings = facts.readings_of(metric)[: 1 if is_main else None]
    for section, keys, write in _WRITERS:
        if "metric" not in keys and not metric["is_lead"]:
            continue
        cases: list[Reading | Record] = [*readings] if "dimension" in keys else [metric]
        for case in cases:
            row = case.disparity if isinstance(case, Reading) else metric
            yield from _placed(write(facts, case), section, **{key: row[key] for key in keys})


def _placed(found: list[Finding], section: str, **about: Any) -> list[Finding]:
    return [each._replace(section=section, **about) for each in found]


def _numbered(found: Iterable[Finding]) -> list[Finding]:
    """Sorts the sentences into the order of `QUESTIONS`, and numbers them."""
    ordered = sorted(found, key=lambda each: list(QUESTIONS).index(each.section))
    return [each._replace(position=position) for position, each in enumerate(ordered, 1)]
