"""The audit's results in plain sentences, whichever way they point.

Each question has one to three, and details after them. The terminal, the cards, the page, the
notebook and the Dagster UI all show these, so no result is put into words anywhere else.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from gaplens.report.findings import (
    answer,
    causes,
    directions,
    history,
    inputs,
    labels,
    models,
    next_steps,
    review,
    surely,
    thresholds,
    unnamed,
    who,
)
from gaplens.report.findings.facts import SERIES, SLICE, VARIANT, Facts, Said
from gaplens.report.findings.inputs import caveats_for
from gaplens.report.readings import Reading
from gaplens.report.study import Study
from gaplens.warehouse import Database, Record

__all__ = ["QUESTIONS", "Facts", "Finding", "all_findings", "caveats_for", "main_findings"]

QUESTIONS = {
    "answer": "The answer",
    "models": "Which model?",
    "who": "Who is failed?",
    "surely": "How surely?",
    "curves": "At what threshold?",
    "slices": "Who else?",
    "what": "On what?",
    "why": "Why?",
    "data": "Is the data to blame?",
    "next": "What next?",
    "trend": "Over time",
    "inputs": "Inputs",
}


class Finding(NamedTuple):
    """It holds for any model, prompt, metric or dimension where that is None."""

    section: str
    position: int
    sentence: str
    source: str
    model: str | None
    prompt: str | None
    metric: str | None
    dimension: str | None
    is_open: bool
    is_detail: bool


Writer = Callable[[Facts, Any], list[Said]]
_VARIANT_BY_DIMENSION = (*VARIANT, "dimension")
# Each writer with what its sentences are about. It is given a row of `subjects.metrics`, or a
# Reading where a dimension is named; the lead metric's where no metric is.
_WRITERS: list[tuple[str, tuple[str, ...], Writer]] = [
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
    ("data", VARIANT, review.flagged),
    ("data", _VARIANT_BY_DIMENSION, review.gap_without_flagged),
    ("next", SERIES, next_steps.without_groups),
    ("next", SLICE, next_steps.more_data),
    ("next", SLICE, next_steps.remedies),
    ("trend", SERIES, history.overall),
    ("trend", SLICE, history.of_gap),
]


def all_findings(facts: Facts) -> list[Finding]:
    """For every model, prompt, metric and dimension, with details."""
    return _numbered(_written(facts, is_main=False))


def main_findings(database: Database, study: Study) -> list[Finding]:
    """The table `findings`: of each model's default prompt and lead metric, in the dimension with
    its worst gap, or else in the one that ranks the models."""
    found = _written(Facts(database, study, "default"), is_main=True)
    return _numbered(each for each in found if not each[2].is_detail)


def _written(facts: Facts, is_main: bool) -> Iterator[tuple[str, Record, Said]]:
    verdict, figures = models.standing(facts)
    if verdict:
        yield from (("answer", {}, s) for s in [*verdict, *directions.of_metrics(facts.metrics)])
    yield from (("models", {}, said) for said in [*verdict, *figures])
    for name in models.best_first(facts):
        variant = {"model": name, "prompt": "default"}
        own = answer.of_model(facts, variant)
        if not verdict:
            own += directions.of_metrics(facts.metrics_of(variant))
        yield from (("answer", variant, said) for said in own)
        for metric in (m for m in facts.metrics if m["model"] == name):
            if metric["is_lead"] or not is_main:
                yield from _of_metric(facts, metric, is_main)
    yield from (("inputs", {}, said) for said in inputs.of_dataset(facts))


def _of_metric(facts: Facts, metric: Record, is_main: bool) -> Iterator[tuple[str, Record, Said]]:
    readings = facts.readings_of(metric)[: 1 if is_main else None]
    for section, keys, write in _WRITERS:
        if "metric" not in keys and not metric["is_lead"]:
            continue
        cases: list[Reading | Record] = [*readings] if "dimension" in keys else [metric]
        for case in cases:
            row = case.disparity if isinstance(case, Reading) else metric
            about = {key: row[key] for key in keys}
            yield from ((section, about, said) for said in write(facts, case))


def _numbered(found: Iterable[tuple[str, Record, Said]]) -> list[Finding]:
    order = list(QUESTIONS)
    return [
        Finding(
            section,
            position,
            said.sentence,
            said.source,
            is_open=said.is_open,
            is_detail=said.is_detail,
            **{key: about.get(key) for key in SLICE},
        )
        for position, (section, about, said) in enumerate(
            sorted(found, key=lambda each: order.index(each[0])), 1
        )
    ]
