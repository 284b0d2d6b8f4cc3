"""Where results are missing. A model must not pass by giving none for its failures."""

from typing import NamedTuple

from gaplens.gate.check import OVERALL, Check
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.earlier import is_format_1

Shares = dict[tuple[str, str], float]  # by dimension and level
# An audit in which no result is missing has no rows of this metric, which is then 0 throughout.
NO_ANSWER = "no_answer"

_OF_MODEL = "(model = $1 or model in (select run from replicates where model = $1))"
_HAVE = f"""
    select unit_id from observations
    where {_OF_MODEL} and prompt = $2 and ($4::varchar is null or topic = $4)
        and coalesce(metric = $3, metric != '{NO_ANSWER}')
"""


class Withheld(NamedTuple):
    shares: Shares  # of each level's images, that the baseline has and the candidate lacks
    lost: list[str]  # the levels that are large enough, but not on the results that both have
    levels: list[str]  # those that have images, and no figure
    blanks: int  # images without a value, in a metric that was imported

    def share(self, row: Record) -> float:
        return self.shares.get((row["dimension"], row["level"]), 0)


def withheld(homes: tuple[Database, Database], check: Check) -> Withheld:
    database, metric = homes[1], check.metric
    if is_format_1(database):
        return Withheld({}, [], [], 0)
    is_seeded = bool(records(database, "from metrics where metric = ?", metric["metric"]))
    is_built_in = metric.get("is_built_in", is_seeded)
    is_imported = not (is_built_in or metric["own_sql_digest"])
    shares, expected = _lost_unevenly(database, check.dimension), set[str]()
    has_missing = bool(records(database, "from missing_results limit 1"))
    may_lack = metric["metric"] != NO_ANSWER and (
        homes[0] is not database or has_missing or not is_built_in
    )
    if may_lack:
        shares |= _lacking_in_candidate(homes, check)
    if check.is_by_label:
        for home, row in zip(homes, (check.before, metric), strict=True):
            expected |= _levels_with_figures(home, check, row)
    elif may_lack:
        # A value may be blank for both models, so for an imported metric every image counts.
        expected = set().union(*(_solid_levels(home, check, is_imported) for home in homes))
    lost = sorted(expected - {row["level"] for row in check.rows if not row["is_thin_evidence"]})
    [dataset] = records(database, "from dataset_summary")
    blanks = dataset["images"] - metric["images"] if is_imported else 0
    return Withheld(shares, lost, _levels_without_rows(database, check), blanks)


def _lacking_in_candidate(homes: tuple[Database, Database], check: Check) -> Shares:
    """For each level and the whole dataset, the share of the baseline's images for which the
    candidate has no value, though its audit could have had one."""
    # A metric by label may skip an image that the model answered, as precision skips each no.
    asked = (None, None) if check.is_by_label else (check.metric["metric"], check.topic)
    old, new = ([row["model"], row["prompt"], *asked] for row in (check.before, check.metric))
    lacking = homes[1].sql(
        "select image_id from images "
        f"union select image_id from excluded_images where category = 'model' except {_HAVE}",
        params=new,
    )
    homes[0].register("lacking", lacking.to_arrow_table())
    query = f"""
        select dimension, level, avg((image_id in (from lacking))::int) as share from image_groups
        where dimension in ($5, $6) and image_id in ({_HAVE})
        group by dimension, level having share > 0
    """
    return _shares(homes[0], query, *old, check.dimension, OVERALL)


def _lost_unevenly(database: Database, dimension: str) -> Shares:
    """For each level that lost far more rows than the others, the share that may be through a model
    that gave no result. A home of format 2 excludes those rows for every model."""
    query = """
        select
            dimension,
            level,
            least(excluded, (select count(*) from excluded_images where category = 'model'))
            / catalog_rows as share
        from exclusions_by_level where dimension = ? and is_uneven and share > 0
    """
    return _shares(database, query, dimension)


def _solid_levels(database: Database, check: Check, counts_blanks: bool) -> set[str]:
    """Those with enough clusters, among the topic's images that have the metric, or all of them."""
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
        having count(distinct household) >= (select min_households from dataset_summary)
    """
    asked = check.dimension, check.metric["metric"], check.topic, counts_blanks
    return {row["level"] for row in records(database, query, *asked)}


def _levels_with_figures(database: Database, check: Check, metric: Record) -> set[str]:
    """For a metric by label, whose evidence is not in every image: the solid levels of a model."""
    query = """
        select level from (from estimates union all by name from topic_estimates)
        where (model, prompt, metric, dimension) = (?, ?, ?, ?) and topic is not distinct from ?
            and not is_thin_evidence
    """
    asked = metric["model"], metric["prompt"], metric["metric"], check.dimension, check.topic
    return {row["level"] for row in records(database, query, *asked)}


def _levels_without_rows(database: Database, check: Check) -> list[str]:
    """As where a level has no positive, and so no AUROC."""
    query = "from levels where dimension = ? and images > 0 order by position"
    have = {row["level"] for row in check.rows}
    return [r["label"] for r in records(database, query, check.dimension) if r["level"] not in have]


def _shares(database: Database, query: str, *parameters: object) -> Shares:
    return {(r["dimension"], r["level"]): r["share"] for r in records(database, query, *parameters)}
