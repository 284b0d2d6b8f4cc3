"""Finds the results that a check is missing, so that a model cannot pass by leaving out the images
on which it fails."""

from typing import NamedTuple

from gaplens.gate.base import BaseCheck
from gaplens.gate.check import NO_ANSWER, OF_MODEL, OVERALL, Check, Homes, is_imported
from gaplens.gate.open_accuracy import stored_name
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.lookups import summary

Shares = dict[tuple[str, str], float]  # by dimension and level

# The units for which a model has a value. A null metric or topic stands for any.
_ANSWERED = f"""
    select unit_id from observations
    where {OF_MODEL} and prompt = $prompt and ($topic::varchar is null or topic = $topic)
        and coalesce(metric = $metric, metric != '{NO_ANSWER}')
"""
EXCLUDED_FOR_MODELS = "select count(*) from excluded_images where category = 'model'"
# For each level that had far more rows excluded than the others, the largest share that can be due
# to a model giving no result. Such rows are in `excluded_images` if all models exclude them.
_LOST_UNEVENLY = f"""
    select dimension, level, least(excluded, ({EXCLUDED_FOR_MODELS})) / catalog_rows as share
    from exclusions_by_level where dimension = $dimension and is_uneven and share > 0
"""


class Withheld(NamedTuple):
    shares: Shares  # the share of each level's images for which the judged model lacks a result
    lost: list[str]  # levels that are too small only because results are missing
    levels: list[str]  # levels that have images but no estimate, such as AUROC without positives
    blanks: int  # the number of images with a blank value, if the metric is imported

    def share(self, row: Record) -> float:
        return self.shares.get((row["dimension"], row["level"]), 0)


def withheld(homes: Homes, check: Check) -> Withheld:
    """What the candidate lacks in a check of `compare`: results that only the baseline has."""
    database, metric = homes[1], check.metric
    shares, expected = _shares(database, _LOST_UNEVENLY, dimension=check.dimension), set[str]()
    has_missing = bool(records(database, "from missing_results limit 1"))
    may_lack = metric["metric"] != NO_ANSWER and (
        homes[0] is not database or has_missing or not metric["is_built_in"]
    )
    if may_lack:
        shares |= _lacking_in_candidate(homes, check)
    if check.is_by_label:
        for home, row in zip(homes, (check.before, metric), strict=True):
            expected |= _levels_with_figures(home, check, row)
    elif may_lack:
        # A value may be blank for both models, so for an imported metric every image counts.
        expected = set().union(*(_large_levels(home, check, is_imported(metric)) for home in homes))
    lost = sorted(expected - {row["level"] for row in check.rows if not row["is_thin_evidence"]})
    blanks = summary(database)["images"] - metric["images"] if is_imported(metric) else 0
    absent = levels_without_rows(database, check)
    return Withheld(shares, lost, [row["label"] for row in absent], blanks)


def levels_without_rows(database: Database, check: BaseCheck) -> list[Record]:
    """The rows of `levels` in the check's dimension that have images, but no figure."""
    query = "from levels where dimension = ? and images > 0 order by position"
    present = {row["level"] for row in check.rows}
    return [row for row in records(database, query, check.dimension) if row["level"] not in present]


def _lacking_in_candidate(homes: Homes, check: Check) -> Shares:
    """For each level and the whole dataset, the share of the baseline's images that the candidate
    was given and has no value for. Each image counts by its sampling weight."""
    # A per-label metric may skip images that have a result: precision skips those predicted as
    # negative. So there, a value in any metric counts as a result.
    old, new = (
        {"model": row["model"], "prompt": row["prompt"]}
        | {"metric": None if check.is_by_label else stored_name(row)}
        | {"topic": None if check.is_by_label else check.topic}
        for row in (check.before, check.metric)
    )
    lacking = homes[1].sql(
        "select image_id from images "
        f"union select image_id from excluded_images where category = 'model' except {_ANSWERED}",
        params=new,
    )
    homes[0].register("lacking", lacking.to_arrow_table())
    query = f"""
        select
            dimension, level,
            weighted_avg((image_id in (from lacking))::int, sample_weight) as share
        from image_groups inner join images using (image_id)
        where dimension in $dimensions and image_id in ({_ANSWERED})
        group by dimension, level having share > 0
    """
    return _shares(homes[0], query, **old, dimensions=[check.dimension, OVERALL])


def _large_levels(database: Database, check: Check, counts_blanks: bool) -> set[str]:
    """The levels with enough clusters for an interval, counting the images of the check's topic
    that have a value. With `counts_blanks`, images without a value count too."""
    query = """
        with counted as (
            select unit_id as image_id, topic from observations where metric = $2
            union all
            select image_id, if(count(*) = 1, min(topic), null) from image_topics
            where $4 group by image_id
        )
        select level from image_groups inner join images using (image_id)
        where dimension = $1
            and image_id in (select image_id from counted where $3::varchar is null or topic = $3)
        group by level
        having count(distinct cluster) >= (select min_households from dataset_summary)
    """
    asked = check.dimension, check.metric["metric"], check.topic, counts_blanks
    return {row["level"] for row in records(database, query, *asked)}


def _levels_with_figures(database: Database, check: Check, metric: Record) -> set[str]:
    """The levels in which one model has an interval. A per-label metric needs this test, because
    its evidence is not a count of images."""
    query = """
        select level from (from estimates union all by name from topic_estimates)
        where (model, prompt, metric, dimension) = (?, ?, ?, ?) and topic is not distinct from ?
            and not is_thin_evidence
    """
    asked = metric["model"], metric["prompt"], metric["metric"], check.dimension, check.topic
    return {row["level"] for row in records(database, query, *asked)}


def _shares(database: Database, query: str, **parameters: object) -> Shares:
    rows = records(database, query, **parameters)
    return {(row["dimension"], row["level"]): row["share"] for row in rows}
