"""`comparisons` for two models in different homes.

Their observations go through the statistics' entrance, with today's clusters and groups, for the
images that both homes have.
"""

import tempfile

import duckdb
import pyarrow as pa

from gaplens.home import Home
from gaplens.warehouse import Database, Record, records

_OBSERVATIONS = """
    select * replace ($side as model, 'default' as prompt) from observations
    where (model, prompt) = ($model, $prompt) and metric in $metrics
"""
# As in one home, a blank leaves its image out for both, unless the user's SQL chose the images.
_PAIRED = """
    select observations.* from observations inner join metrics using (metric)
    where unit_id in (from old_units) and unit_id in (select unit_id from units)
    qualify own_sql_digest is not null
        or count(distinct model) over (partition by metric, unit_id) = 2
"""
_UNEQUAL = """
    select 1 from int_outcomes group by metric, unit_id, topic, truth, score, value, weight
    having count(*) != 2 limit 1
"""
_UNITS = (
    "select image_id as unit_id, dense_rank() over (order by cluster) as cluster_id from images"
)
_GROUPS = "select image_id as unit_id, * from image_groups where dimension = $dimension"
_LEVELS = """
    select position as level_id, 1 as dimension_id, * from levels where dimension = $dimension
"""


def compare_across(
    homes: tuple[Database, Database], entrants: tuple[list[Record], list[Record]], dimension: str
) -> tuple[list[Record], bool]:
    """The rows of each metric that the two share, and whether all their outcomes are equal. Each
    of `entrants` is one model's rows of `model_metrics`. The baseline comes first."""
    from gaplens.warehouse.entrance import statistics

    today, metrics = homes[1], _shared_metrics(*entrants)
    given = {
        "observations": _paired_observations(homes, entrants, metrics),
        "int_metrics": metrics,
        "int_units": _table(today, _UNITS),
        "int_unit_groups": _table(today, _GROUPS, dimension=dimension),
        "int_levels": _table(today, _LEVELS, dimension=dimension),
        "stg_settings": _table(today, "select min_households as min_clusters from dataset_summary"),
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        statistics(Home(folder), given, ["comparisons"]) as database,
    ):
        rows = records(database, "from comparisons where model = 'candidate'")
        is_equal = not records(database, _UNEQUAL)
    old, new = (each[0] for each in entrants)
    names = {"baseline_model": old["model"], "baseline_prompt": old["prompt"]}
    return [row | names | {key: new[key] for key in ("model", "prompt")} for row in rows], is_equal


def _shared_metrics(old: list[Record], new: list[Record]) -> pa.Table:
    was_rate = {row["metric"]: row["is_rate"] for row in old}
    shared = (row for row in new if row["metric"] in was_rate)
    return pa.Table.from_pylist(
        [row | {"is_rate": row["is_rate"] and was_rate[row["metric"]]} for row in shared]
    )


def _paired_observations(
    homes: tuple[Database, Database], entrants: tuple[list[Record], list[Record]], metrics: pa.Table
) -> pa.Table:
    names = metrics["metric"].to_pylist()
    sides = [
        _table(home, _OBSERVATIONS, side=side, model=r["model"], prompt=r["prompt"], metrics=names)
        for side, home, (r, *_) in zip(("baseline", "candidate"), homes, entrants, strict=True)
    ]
    with duckdb.connect() as both:
        both.register("observations", pa.concat_tables(sides, promote_options="permissive"))
        both.register("metrics", metrics.drop_columns(["model", "prompt"]))
        for name, home in zip(("old_units", "units"), homes, strict=True):
            both.register(name, _table(home, "select image_id as unit_id from images"))
        return _table(both, _PAIRED)


def _table(database: Database, query: str, **parameters: object) -> pa.Table:
    return database.sql(query, params=parameters or None).to_arrow_table()
