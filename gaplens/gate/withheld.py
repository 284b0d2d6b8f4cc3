"""Where results are missing. A model must not pass by giving none for its failures."""

from gaplens.warehouse import Database, Record, records

_HAVE = "select image_id from outcomes where (model, prompt, metric) = (?, ?, ?)"


def lacking_in_candidate(
    homes: tuple[Database, Database], entrants: tuple[Record, Record], dimension: str
) -> dict[str, float]:
    """For each level, the share of the baseline's images for which the candidate has no value,
    though its audit could have had one. `entrants` are their rows of `model_metrics`."""
    old, new = ([row[key] for key in ("model", "prompt", "metric")] for row in entrants)
    lacking = homes[1].sql(
        "select image_id from images "
        f"union select image_id from excluded_images where category = 'model' except {_HAVE}",
        params=new,
    )
    homes[0].register("lacking", lacking.to_arrow_table())
    query = f"""
        select level, avg((image_id in (from lacking))::int) as share from image_groups
        where dimension = ? and image_id in ({_HAVE}) group by level having share > 0
    """
    return {row["level"]: row["share"] for row in records(homes[0], query, dimension, *old)}


def lost_unevenly(database: Database, dimension: str) -> dict[str, float]:
    """For each level that lost far more rows than the others, the share that may be through a model
    that gave no result. In one home those are excluded for every model."""
    query = """
        select
            level,
            least(excluded, (select count(*) from excluded_images where category = 'model'))
            / catalog_rows as share
        from exclusions_by_level where dimension = ? and is_uneven and share > 0
    """
    return {row["level"]: row["share"] for row in records(database, query, dimension)}


def solid_levels(database: Database, dimension: str, metric: str | None) -> set[str]:
    """Those with enough clusters, among the images that have this metric, if one is named."""
    query = """
        select level from image_groups inner join images using (image_id)
        where dimension = $1 and level != '(missing)'
            and ($2 is null or image_id in (select image_id from outcomes where metric = $2))
        group by level
        having count(distinct household) >= (select min_households from dataset_summary)
    """
    return {row["level"] for row in records(database, query, dimension, metric)}
