"""The audit's results in plain sentences, whichever way they point."""

from typing import NamedTuple

from gaplens.base.errors import counted, some
from gaplens.report import subjects
from gaplens.report.contest import standing
from gaplens.report.details import paragraph
from gaplens.report.readings import readings
from gaplens.report.results import dimensions_in_order, model_metrics, setting, summary
from gaplens.report.study import Study
from gaplens.report.unnamed import unnamed_groups
from gaplens.report.verdicts import exploratory, verdicts
from gaplens.warehouse import SAMPLE, Database, Record, caveats, records, task_of


class Finding(NamedTuple):
    verdict: str
    details: list[str]  # a paragraph for each dimension

    def __str__(self) -> str:
        return " ".join([self.verdict, *self.details])


def dataset_sentence(database: Database) -> str:
    counts = summary(database)
    noun, countries = counts["cluster_noun"], counts["countries"]
    topics = "" if task_of(database).is_paired else f" of {counted(counts['topics'], 'topic')}"
    unit, photos = counts["unit_noun"], counts.get("photos")
    origins = [
        *([counted(photos, "photo")] if photos else []),
        *[counted(counts["clusters"], noun)] * (noun not in (unit, "photo")),
        *[counted(countries, "country", "countries")] * (countries > 0),
    ]
    return (
        f"Evaluated: {counted(counts['images'], unit)}{topics}"
        f"{', from ' * bool(origins)}{' in '.join(origins)}. "
        f"Excluded: {counts['excluded']:,} of {counted(counts['catalog_rows'], 'catalog row')}."
    )


def headline(database: Database, study: Study) -> list[str]:
    """Paragraphs: who leads, if that is a question, and then each model's finding."""
    runs = subjects.recipes(database)
    models = [row["model"] for row in records(database, "from models") if row["model"] not in runs]
    return [*standing(database), *(str(model_finding(database, m, study)) for m in models)]


def model_finding(database: Database, model: str, study: Study) -> Finding:
    """About the default prompt, on the model's first metric."""
    metrics = model_metrics(database, model)
    if not metrics:
        return Finding(f"{model} has no metric that it could fail.", [])
    noun, tolerance = summary(database)["cluster_noun"], setting(database, "analysis.tolerance")
    found = readings(database, model, "default")
    lead, *others = ([each for each in found if each.metric == metric] for metric in metrics)
    traded = task_of(database).traded_errors
    beside = [each for each in others if each and each[0].metric["metric"] in traded]
    others = [each for each in others if each not in beside]
    lead.sort(key=lambda each: (not each.shown("worse"), not each.has_gap))
    own = {
        each.dimension: finding
        for each in lead
        if (finding := study.finding(database, each.dimension, each.metric))
    }
    sentences = [
        *(finding.verdict for finding in own.values()),
        *verdicts(lead, tolerance, set(own)),
        *(sentence for each in beside for sentence in verdicts(each, tolerance, set())),
        *unnamed_groups(database, model),
        *exploratory(lead, [each for of_metric in others for each in of_metric]),
    ]
    details = [
        *(finding.details for finding in own.values()),
        *(paragraph(each, noun, tolerance) for of in [lead, *beside] for each in of),
    ]
    return Finding(" ".join(sentences), details)


def worded_disparities(database: Database, study: Study) -> list[Record]:
    """Every row of `disparities`, with its levels' labels and its dimension's `paragraphs`."""
    noun, tolerance = summary(database)["cluster_noun"], setting(database, "analysis.tolerance")
    rows = []
    for each in readings(database):
        paragraphs = [paragraph(each, noun, tolerance)]
        if each.metric["is_lead"] and (own := study.finding(database, each.dimension, each.metric)):
            paragraphs.append(own.details)
        rows.append(each.disparity | {"paragraphs": paragraphs})
    return rows


def caveats_for(database: Database, model: str | None = None) -> list[str]:
    """The audit's caveats, without a word on recall where the model, or every model, has none."""
    query = "from model_metrics where metric = 'recall' and model = coalesce(?, model)"
    sample = SAMPLE if records(database, query, model) else "This is a sample of the dataset."
    return [sample if caveat == SAMPLE else caveat for caveat in caveats(database)]


def warnings(database: Database, study: Study) -> list[str]:
    """What a reader must know about the input."""
    counts = summary(database)
    notes = subjects.model_notes(database)
    notes += [row["note"] for row in records(database, "from audit_notes")]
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
            f"Where no cluster is known, intervals treat {counts['unit_noun']}s as independent. "
            "They are too narrow "
            "if one person, home or photographer gave several: name that column with --cluster."
        )
    return notes
