"""`comparisons` for two models in different homes.

Their outcomes go through the same dbt models as those of one home do, in a scratch database.
"""

import tempfile

import duckdb
import pyarrow as pa

from gaplens.home import Home
from gaplens.warehouse import CONFIG, Database, Record, open_build, records

# What the statistics read, from today's home, for the images that both homes have.
_INPUTS = {
    "int_images": """
        select *, count(*) over (partition by cluster) = 1 as is_alone from (
            select
                image_id,
                cluster,
                row_number() over (order by image_id) as catalog_row,
                dense_rank() over (order by cluster)::integer as cluster_id
            from images where image_id in (select image_id from old_images)
        )
    """,
    "int_row_groups": """
        select catalog_row, dimension, level
        from image_groups inner join int_images using (image_id)
    """,
    "int_levels": "select position::integer as level_id, 1 as dimension_id, * from levels",
    "int_metrics": """
        select *, case direction when 'higher' then 1 else -1 end as sign from metrics
    """,
    # As in one home, a blank leaves its image out for both, unless the user's SQL chose the images.
    "int_metric_values": """
        select outcomes.* from outcomes
        inner join metrics using (metric)
        semi join int_images using (image_id)
        qualify own_sql_digest is not null
            or count(distinct model) over (partition by metric, image_id) = 2
    """,
    "stg_settings": "select min_households as min_clusters from dataset_summary",
}
_STATISTICS = ["--select", "int_metric_values+,+comparisons", "--exclude", *_INPUTS]
_OUTCOMES = """
    select $side as model, 'default' as prompt, metric, image_id, topic, value from outcomes
    where (model, prompt) = ($model, $prompt) and metric in $metrics
"""


def compare_across(
    homes: tuple[Database, Database], entrants: tuple[list[Record], list[Record]], dimension: str
) -> tuple[list[Record], bool]:
    """The rows of each metric that the two share, and whether all their outcomes are equal. Each
    of `entrants` is one model's rows of `model_metrics`. The baseline comes first."""
    from gaplens.warehouse.dbt_runs import prepare_project, raise_on_failure, run_dbt

    with tempfile.TemporaryDirectory() as folder:
        scratch = Home(folder)
        prepare_project(scratch)
        with duckdb.connect(scratch.build_database, config=CONFIG) as database:
            for name, table in _published(homes, entrants, dimension).items():
                database.register(name, table)
            for name, query in _INPUTS.items():
                database.execute(f"create table {name} as {query}")
            is_equal = not records(
                database,
                "select 1 from int_metric_values group by metric, image_id, topic "
                "having count(*) != 2 or min(value) != max(value) limit 1",
            )
        raise_on_failure(run_dbt(scratch, "run", "--no-write-json", *_STATISTICS))
        with open_build(scratch) as database:
            rows = records(database, "from comparisons where model = 'candidate'")
    old, new = (each[0] for each in entrants)
    names = {"baseline_model": old["model"], "baseline_prompt": old["prompt"]}
    return [row | names | {key: new[key] for key in ("model", "prompt")} for row in rows], is_equal


def _published(
    homes: tuple[Database, Database], entrants: tuple[list[Record], list[Record]], dimension: str
) -> dict[str, pa.Table]:
    old, new = homes
    before = {row["metric"]: row for row in entrants[0]}
    metrics = [
        row | {"is_rate": row["is_rate"] and before[row["metric"]]["is_rate"]}
        for row in entrants[1]
        if row["metric"] in before
    ]
    outcomes = [
        _table(
            database,
            _OUTCOMES,
            side=side,
            model=rows[0]["model"],
            prompt=rows[0]["prompt"],
            metrics=[row["metric"] for row in metrics],
        )
        for side, database, rows in zip(("baseline", "candidate"), homes, entrants, strict=True)
    ]
    of_dimension = "from {} where dimension = $dimension"
    return {
        "outcomes": pa.concat_tables(outcomes),
        "metrics": pa.Table.from_pylist(metrics).drop_columns(["model", "prompt"]),
        "old_images": _table(old, "select image_id from images"),
        **{name: _table(new, f"from {name}") for name in ("images", "dataset_summary")},
        **{
            name: _table(new, of_dimension.format(name), dimension=dimension)
            for name in ("image_groups", "levels")
        },
    }


def _table(database: Database, query: str, **parameters: object) -> pa.Table:
    return database.sql(query, params=parameters or None).to_arrow_table()
