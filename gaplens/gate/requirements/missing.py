"""Counts the results that a model lacks in each level, so that it cannot meet a requirement by
leaving out the images on which it fails."""

from collections import Counter

from gaplens.base.formatting import listed
from gaplens.gate.base import MISSING, full_name
from gaplens.gate.check import NO_ANSWER, OF_MODEL, OVERALL, is_imported
from gaplens.gate.requirements.requirement import Judgement, Requirement
from gaplens.gate.withheld import EXCLUDED_FOR_MODELS, Shares, Withheld, levels_without_rows
from gaplens.warehouse import Database, Record, records

Counts = Counter[tuple[str, str]]  # by dimension and level
_WHOLE = OVERALL, "all"

_LACKING = f"""
    select unit_id from missing_results where {OF_MODEL} and coalesce(metric = $metric, true)
"""
# An earlier release left no row in `missing_results` for a blank in a file of outcomes.
_OR_BLANK = f"""
    {_LACKING} union (
        select image_id from images
        except select unit_id from observations where {OF_MODEL} and metric = $metric
    )
"""
# A metric of one label may count only the images that have that label, or only the others.
_OF_THE_SAME_CLASS = f"""
    with classes as (
        select image_id as unit_id, coalesce(bool_or(topic = $positive), false) as is_positive
        from images left join image_topics using (image_id) group by all
    )
    select unit_id from ({_LACKING}) inner join classes using (unit_id)
    where is_positive in (
        select is_positive from observations inner join classes using (unit_id)
        where {OF_MODEL} and metric = $metric
    )
"""
_BY_LEVEL = """
    select dimension, level, count(*) as images, sum(sample_weight) as mass
    from image_groups inner join images using (image_id)
    where image_id in ({units}) group by all
"""
# In each level, the mean over labels of the share of a label's images that lack a result.
_BY_LABEL = f"""
    select dimension, level, avg(share) as share from (
        select
            dimension, level, topic,
            weighted_avg((image_id in ({_LACKING}))::int, sample_weight) as share
        from image_groups inner join images using (image_id)
        inner join image_topics using (image_id)
        where dimension in $dimensions and topic = coalesce($positive, topic) group by all
    ) group by all
"""


def missing_results(database: Database, check: Requirement) -> Withheld:
    """Also sets the check's `lacking`, each row's `missing_share`, and its `rest_missing_share`,
    which is that of the other levels."""
    dimension, rows = check.dimension, [*check.rows, *filter(None, [check.overall])]
    excluded, lacking_rows = _excluded(database, dimension), _lacking(database, check.metric)
    counts = excluded + Counter({_place(row): row["images"] for row in lacking_rows})
    # An excluded row has no sampling weight in the warehouse, so it gets its level's mean.
    means = {_place(row): row["mean_weight"] for row in rows}
    masses = {place: excluded[place] * means.get(place, 0) for place in counts}
    for row in lacking_rows:
        masses[_place(row)] += row["mass"]
    check.lacking = counts[_WHOLE]
    labels = _averaged_labels(database, check) if counts else 1
    by_label = _shares_by_label(database, check) if counts else {}
    # The rest of a level is the dimension's other levels, without `(missing)`.
    known = {
        place: n for place, n in masses.items() if place[0] == dimension and place[1] != MISSING
    }
    sizes = {_place(row): _size(check, row) * row["mean_weight"] / labels for row in rows}
    known_lacking = sum(known.values())
    known_size = sum(sizes[_place(row)] for row in check.rows if row["level"] != MISSING)
    for row in rows:
        lacking, size = masses.get(_place(row), 0), sizes[_place(row)]
        row["missing_share"] = max(_share(lacking, size), by_label.get(_place(row), 0))
        row["rest_missing_share"] = 0.0
        if check.max_ratio:
            rest_size = known_size - (0 if row["level"] == MISSING else size)
            rest_lacking = known_lacking - known.get(_place(row), 0)
            row["rest_missing_share"] = _share(rest_lacking, max(1e-9 * rest_lacking, rest_size))
    absent = levels_without_rows(database, check)
    untested = [*absent, *(row for row in rows if not check.is_tested(row))]
    lost = [row for row in untested if counts[_place(row)]]
    return Withheld(
        shares={_place(row): row["missing_share"] for row in rows},
        lost=list(dict.fromkeys(map(full_name, lost))),
        levels=[row["label"] for row in absent if row not in lost],
        blanks=0,
    )


def missing_notes(result: Judgement) -> list[str]:
    """Says how many results each metric lacks, whether or not they could hide a failure."""
    lacking = {c.metric["metric"]: c.lacking for c in result.checks if c.lacking}
    counts = [f"{count:,} in {metric}" for metric, count in lacking.items()]
    return [f"Missing results, which the figures leave out: {listed(counts)}."] if counts else []


def _lacking(database: Database, metric: Record) -> list[Record]:
    """For each level, the number and the weight of the evaluated images that would count in this
    metric, if the model had a result for them."""
    asked = {"model": metric["model"], "metric": metric["metric"]}
    units = _OR_BLANK if is_imported(metric) else _LACKING
    if metric["metric"] == NO_ANSWER or not records(database, f"from ({units}) limit 1", **asked):
        return []
    if metric["positive"] and metric["unit"] != "label":
        units, asked = _OF_THE_SAME_CLASS, asked | {"positive": metric["positive"]}
    return records(database, _BY_LEVEL.format(units=units), **asked)


def _excluded(database: Database, dimension: str) -> Counts:
    """The most rows of each level that can have been excluded because a model gave no result."""
    [(total,)] = database.sql(EXCLUDED_FOR_MODELS).fetchall()
    if not total:
        return Counter()
    rows = records(database, "from exclusions_by_level where dimension = ?", dimension)
    counts = Counter({(dimension, row["level"]): min(total, row["excluded"]) for row in rows})
    counts[dimension, MISSING] = max(0, total - counts.total())
    counts[_WHOLE] = total
    return counts


def _size(check: Requirement, row: Record) -> float:
    """The number of results that a missing one would be added to. In a plain mean, that is all the
    level's. In any other rate, a missing image may be of a rare class and weigh more."""
    metric, size = check.metric, row["observations"]
    if not metric["is_rate"] or (metric["aggregation"] == "mean" and not check.is_by_label):
        return size
    size = min(size, row["trials"])
    return min(size, row["clusters"]) if metric["counted_clusters"] else size


def _shares_by_label(database: Database, check: Requirement) -> Shares:
    """A mean over labels weighs a rare label like any other, so a few missing results can take a
    whole label out of it. For any other metric, this is empty."""
    metric = check.metric
    if metric["unit"] not in ("label", "topic"):
        return {}
    asked = {key: metric[key] for key in ("model", "metric", "positive")}
    rows = records(database, _BY_LABEL, **asked, dimensions=[check.dimension, OVERALL])
    return {_place(row): row["share"] for row in rows}


def _averaged_labels(database: Database, check: Requirement) -> int:
    """The number of labels that one image counts for, in a mean over labels."""
    if not check.is_by_label or check.metric["positive"]:
        return 1
    query = "from averaged_labels where (metric, dimension) = (?, ?)"
    return max(1, len(records(database, query, check.metric["metric"], check.dimension)))


def _share(lacking: float, size: float) -> float:
    return lacking / (lacking + size) if lacking else 0.0


def _place(row: Record) -> tuple[str, str]:
    return row["dimension"], row["level"]
