"""The section "Inputs": what was evaluated, and warnings about it."""

from gaplens.base.errors import counted, for_example, some
from gaplens.base.formatting import listed
from gaplens.report.findings.facts import Facts, Finding
from gaplens.report.phrases import EXCLUSIONS
from gaplens.warehouse import SAMPLE, Database, Record, caveats, records, table_names
from gaplens.warehouse.lookups import dimensions_in_order, model_notes, setting, weights_note

EXCLUDED = "select category, count(*) as rows from excluded_images group by all order by all"
_UNEVEN = """
    select lost.*, levels.clusters < (select min_households from dataset_summary) as is_thin
    from exclusions_by_level as lost left join levels using (dimension, level)
    where is_uneven and dimension = ? order by levels.position, level
"""


def caveats_for(database: Database, model: str | None = None) -> list[str]:
    """The audit's caveats. That on samples mentions retrieval recall only if the model has that
    metric. With no model, any model counts."""
    query = "from model_metrics where metric = 'recall' and model = coalesce(?, model)"
    sample = SAMPLE if records(database, query, model) else "This is a sample of the dataset."
    return [sample if caveat == SAMPLE else caveat for caveat in caveats(database)]


def _counts(facts: Facts) -> str:
    counts, unit, noun = facts.counts, facts.unit, facts.noun
    countries, photos = counts["countries"], counts["photos"]
    has_labels = counts["topics"] and facts.task.has_own_labels
    labels = f" of {counted(counts['topics'], 'label')}" if has_labels else ""
    origins = [counted(photos, "photo")] if photos else []
    if noun != unit and not (photos and noun == "photo"):
        # The word "cluster" says nothing by itself, so the column's name is given with it.
        column = noun == "cluster" and setting(facts.database, "dataset.columns").get("cluster")
        origins.append(counted(counts["clusters"], noun) + (f" (by {column})" if column else ""))
    if countries:
        origins.append(counted(countries, "country", "countries"))
    source = f", from {' in '.join(origins)}" if origins else ""
    words = {**EXCLUSIONS, **facts.task.exclusions}
    weighting = f" {note}" if (note := weights_note(facts.database, counts_rows=False)) else ""
    reasons = [
        f"{row['rows']:,} {words.get(row['category'], row['category'])}"
        for row in records(facts.database, EXCLUDED)
    ]
    return (
        f"Evaluated: {counted(counts['images'], unit)}{labels}{source}. "
        f"Excluded: {listed(reasons) if reasons else 'none'}.{weighting}"
    )


def _loss(row: Record) -> str:
    """A level with the share of its rows that was excluded. Cards publish this, so a very small
    level gets no figure."""
    return row["label"] + ("" if row["is_thin"] else f", {row['excluded_share']:.0%} lost")


def of_dataset(facts: Facts) -> list[Finding]:
    """The counts, and then the warnings, starting with those that can create or hide a gap. Each
    warning states a fact first and gives advice later, so that a card can leave the advice out."""
    database, said = facts.database, [Finding(_counts(facts), "dataset_summary")]
    for dimension in (row["dimension"] for row in dimensions_in_order(database)):
        if rows := records(database, _UNEVEN, dimension):
            groups = some(map(_loss, rows))
            note = f"Exclusions are uneven by {dimension}, which can make or hide a gap: {groups}."
            said.append(Finding(note, "exclusions_by_level"))
    query = "select *, count(*) over () as faults from excluded_images where is_fault limit 1"
    for first in records(database, query):
        example = f"{first['file']}, row {first['file_row']}: {first['reason']}"
        note = (
            f"Faults excluded {counted(first['faults'], 'row')} of "
            f"{facts.counts['catalog_rows']:,}. The table excluded_images has them all."
            + for_example([example])
        )
        said.append(Finding(note, "excluded_images"))
    said += [Finding(row["note"], "audit_notes") for row in records(database, "from audit_notes")]
    said += [Finding(note, "models") for note in model_notes(database)]
    said += [Finding(note, "dataset_summary") for note in facts.study.warnings(database)]
    # `report.anonymous` makes this table only if it replaces some groups' names with numbers.
    if "anonymous_groups" in table_names(database) and (rows := facts.rows("anonymous_groups", {})):
        numbered = [*dict.fromkeys(row["dimension"] for row in rows)]
        note = f"The groups by {listed(numbered)} are numbered, because their names are private."
        said.append(Finding(note, "levels"))
    if facts.counts["household_basis"] == "image" and facts.noun == facts.unit:
        note = (
            f"Intervals treat {facts.unit}s as independent, and are too narrow if one person, home "
            "or photographer gave several. If so, name that column with --cluster, or `cluster` "
            "in Python."
        )
        said.append(Finding(note, "dataset_summary"))
    return said
