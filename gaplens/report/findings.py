"""The audit's results in plain sentences, whichever way they point."""

from typing import NamedTuple

from gaplens.base.errors import counted, some
from gaplens.report.contest import standing
from gaplens.report.phrases import amount, formats, listed, sizes
from gaplens.report.results import (
    dimensions_in_order,
    disparities,
    model_metrics,
    of_metric,
    summary,
)
from gaplens.report.study import Study
from gaplens.warehouse import SAMPLE, Database, Record, caveats, records


class Finding(NamedTuple):
    verdict: str
    details: list[str]  # a paragraph for each dimension

    def __str__(self) -> str:
        return " ".join([self.verdict, *self.details])


def dataset_sentence(database: Database) -> str:
    counts = summary(database)
    noun, countries = counts["cluster_noun"], counts["countries"]
    origins = [
        *[counted(counts["clusters"], noun)] * (noun != "image"),
        *[counted(countries, "country", "countries")] * (countries > 0),
    ]
    return (
        f"Evaluated: {counted(counts['images'], 'image')} of {counted(counts['topics'], 'topic')}"
        f"{', from ' * bool(origins)}{' in '.join(origins)}. "
        f"Excluded: {counts['excluded']:,} of {counted(counts['catalog_rows'], 'catalog row')}."
    )


def headline(database: Database, study: Study) -> list[str]:
    """Paragraphs: who leads, if that is a question, and then each model's finding."""
    models = [row["model"] for row in records(database, "from models")]
    return [*standing(database), *(str(model_finding(database, m, study)) for m in models)]


def model_finding(database: Database, model: str, study: Study) -> Finding:
    """About the default prompt, on the model's first metric."""
    metrics = model_metrics(database, model)
    if not metrics:
        return Finding(f"{model} has no metric that it could fail.", [])
    metric, noun = metrics[0], summary(database)["cluster_noun"]
    gaps = disparities(database, model, "default")
    verdicts, details, judged = [], [], []
    for row in of_metric(gaps, metric):
        if own := study.finding(database, row, metric):
            verdicts.append(own.verdict)
            details.append(own.details)
            if own.is_enough:
                continue
        judged.append(row)
        details.append(disparity_sentence(row, metric, noun))
    verdicts += [*_verdicts(judged, metric), *_other_gaps(gaps, metrics)]
    return Finding(" ".join(verdicts), details)


def _other_gaps(rows: list[Record], metrics: list[Record]) -> list[str]:
    """A headline on one metric must not hide a gap that only another shows."""
    first, *others = (
        [row["dimension"] for row in of_metric(rows, m) if row["verdict"] == "differs"]
        for m in metrics
    )
    gaps = [
        f"{metric['wording']} by {listed(further)}"
        for metric, dimensions in zip(metrics[1:], others, strict=True)
        if metric["is_comparable"] and (further := [d for d in dimensions if d not in first])
    ]
    return [f"Other metrics show a gap: {'; '.join(gaps)}."] if gaps else []


def _verdicts(rows: list[Record], metric: Record) -> list[str]:
    subject = f"{metric['model']}'s {metric['wording']}"
    worst = "lowest" if metric["direction"] == "higher" else "highest"
    differing = [row for row in rows if row["verdict"] == "differs"]
    sentences = [
        f"{subject} differs by {row['dimension']}, and is {worst} for {row['worst_label']}."
        for row in differing[:1]
    ]
    if more := [
        f"by {row['dimension']}, {worst} for {row['worst_label']}" for row in differing[1:]
    ]:
        sentences.append(f"It also differs {'; and '.join(more)}.")
    if unclear := [row["dimension"] for row in rows if row not in differing]:
        whether = "it" if differing else subject
        groups = listed(unclear, "or")
        sentences.append(f"The data cannot tell whether {whether} differs by {groups}.")
    return sentences


def disparity_sentence(row: Record, metric: Record, noun: str) -> str:
    opening = f"By {row['dimension']}"
    if row["worst"] is None:
        return f"{opening}, fewer than two levels have enough {noun}s to compare."
    show, size = formats(metric)[0], sizes(metric)
    unit = " points" * metric["is_rate"]
    if row["worst_level"] is None:
        text = (
            f"{opening}, {metric['wording']} is {show(row['worst'])} in each level; a gap of "
            f"up to {size(row['ci_high'])}{unit} is not ruled out."
        )
    else:
        text = (
            f"{opening}, {metric['wording']} runs from {show(row['worst'])} for "
            f"{row['worst_label']} to {show(row['best'])} for {row['best_label']}, a gap of "
            f"{amount(metric, row, 'gap')}."
        )
    if row["surely_worse_level"] not in (None, row["worst_level"]):
        text += (
            f" The surest difference is that between {row['surely_worse_label']} and "
            f"{row['surely_better_label']}."
        )
    if row["thin_levels"]:
        text += f" This leaves out {counted(row['thin_levels'], 'level')} with too few {noun}s."
    return text


def worded_disparities(database: Database, study: Study) -> list[Record]:
    """Every row of `disparities`, with its levels' labels and its `paragraphs`."""
    noun = summary(database)["cluster_noun"]
    metrics = {
        (row["model"], row["prompt"], row["metric"]): row
        for row in records(database, "from model_metrics")
    }
    rows = disparities(database)
    for row in rows:
        metric = metrics[row["model"], row["prompt"], row["metric"]]
        row["paragraphs"] = [disparity_sentence(row, metric, noun)]
        if metric["is_lead"] and (own := study.finding(database, row, metric)):
            row["paragraphs"].append(own.details)
    return rows


def caveats_for(database: Database, model: str | None = None) -> list[str]:
    """The audit's caveats, without a word on recall where the model, or every model, has none."""
    query = "from model_metrics where metric = 'recall' and model = coalesce(?, model)"
    sample = SAMPLE if records(database, query, model) else "This is a sample of the dataset."
    return [sample if caveat == SAMPLE else caveat for caveat in caveats(database)]


def warnings(database: Database, study: Study) -> list[str]:
    """What a reader must know about the input."""
    counts = summary(database)
    notes = [row["note"] for row in records(database, "from audit_notes")]
    query = "select *, count(*) over () as faults from excluded_images where is_fault limit 1"
    for first in records(database, query):
        notes.append(
            f"Faults excluded {counted(first['faults'], 'row')} of {counts['catalog_rows']:,}, "
            f"such as {first['file']}, row {first['file_row']}: {first['reason']}. The table "
            "excluded_images has them all."
        )
    for dimension in (row["dimension"] for row in dimensions_in_order(database)):
        query = "from exclusions_by_level where is_uneven and dimension = ?"
        if uneven := records(database, query, dimension):
            groups = some(f"{row['label']}, {row['excluded_share']:.0%} lost" for row in uneven)
            notes.append(
                f"Exclusions are uneven by {dimension}, which can make or hide a gap: {groups}."
            )
    notes += study.warnings(database)
    if counts["household_basis"] == "image":
        notes.append(
            "Where no cluster is known, intervals treat images as independent. They are too narrow "
            "if one person, home or photographer gave several: name that column with --cluster."
        )
    return notes
