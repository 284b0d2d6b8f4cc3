"""Computes rows of `comparisons` that the warehouse does not have: for models in two homes, for one
topic, or for one run of a recipe.

The observations of the units that both homes have go through the same SQL as in an audit, with the
clusters and groups of the candidate's home.
"""

import duckdb
import pyarrow as pa

from gaplens.gate.check import NO_ANSWER, OF_MODEL, OVERALL, Check, Homes, ModelMetrics
from gaplens.gate.open_accuracy import stored_name
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.in_memory import statistics

# The two models are renamed `baseline` and `candidate`, since they may have the same name. The
# runs of a recipe become `baseline/RUN`.
_OBSERVATIONS = f"""
    select * replace (
        if(model = $model, $side, $side || '/' || model) as model, 'default' as prompt
    ), $side as side
    from observations
    where prompt = $prompt and metric in $metrics and {OF_MODEL}
"""
_MISSING = f"""
    select if(model = $model, $side, $side || '/' || model) as model, unit_id from missing_results
    where metric is null and {OF_MODEL}
"""
# The rate of missing results in a home that has none: a zero for each image and run.
_ALL_ANSWERED = f"""
    select
        coalesce($side || '/' || run, $side) as model, 'default' as prompt,
        '{NO_ANSWER}' as metric, image_id as unit_id, topic, 0.0::double as value,
        1.0::double as weight, sample_weight, $side as side
    from (
        select image_id, sample_weight, if(count(*) = 1, min(topic), null) as topic
        from images left join image_topics using (image_id) group by image_id, sample_weight
    ) left join (select run from replicates where model = $model) on true
"""
_RUNS = "select distinct side as model, model as run from paired where model != side"
# Keeps the units that both models have a value for, except in metrics that choose their own units.
# The observations of a topic that is checked are repeated under a metric name of their own.
_PAIRED = """
    with shared as (
        select observations.* from observations inner join metrics using (metric)
        where unit_id in (select unit_id from old_units) and unit_id in (select unit_id from units)
        qualify own_sql_digest is not null or metrics.unit = 'label'
            or count(distinct side) over (partition by metric, unit_id) = 2
    )
    select shared.* replace (series.name as metric) from shared
    inner join series on shared.metric = series.metric
    where series.topic is null or shared.topic = series.topic
"""
_UNITS = "select unit_id, dense_rank() over (order by cluster) as cluster_id from ({units})"
_PEOPLE = """
    select distinct cluster_id, dense_rank() over (order by person) as person_id
    from ({units}) inner join ({people}) using (unit_id)
    where person is not null
"""
_SETTINGS = "select min_households as min_clusters from dataset_summary"
_LEVELS = """
    select
        row_number() over (order by dimension, position) as level_id,
        dense_rank() over (order by dimension) as dimension_id,
        *
    from levels where dimension in $dimensions
"""


def recompute(homes: Homes, both_metrics: ModelMetrics, checks: list[Check]) -> list[Record]:
    """The rows that the checks need, each with a column `topic`."""
    database, metrics = homes[1], _shared_metrics(*both_metrics)
    dimensions = [OVERALL, *(check.dimension for check in checks)]
    # All shared metrics are included, since the SQL uses them to tell if two models are identical.
    wanted = [*((name, None) for name in metrics), *((c.metric["metric"], c.topic) for c in checks)]
    series = {repr(each): {"metric": each[0], "topic": each[1]} for each in wanted}
    described = [
        metrics[each["metric"]] | {"metric": name} | ({"positive": None} if each["topic"] else {})
        for name, each in series.items()
    ]
    given = {
        **_paired_observations(homes, both_metrics, metrics, series),
        "int_metrics": pa.Table.from_pylist(described),
        **_units_and_groups(database, dimensions),
    }
    with statistics(given, ["comparisons"]) as built:
        rows = records(built, "from comparisons where model = 'candidate'")
    old, new = (each[0] for each in both_metrics)
    names = {"baseline_model": old["model"], "baseline_prompt": old["prompt"]}
    names |= {key: new[key] for key in ("model", "prompt")}
    return [row | names | series[row["metric"]] for row in rows]


def _shared_metrics(old: list[Record], new: list[Record]) -> dict[str, Record]:
    """The candidate's rows for the metrics that both have. One is a rate only if it is for both."""
    was_rate = {row["metric"]: row["is_rate"] for row in old}
    return {
        row["metric"]: row | {"is_rate": row["is_rate"] and was_rate[row["metric"]]}
        for row in new
        if row["metric"] in was_rate
    }


def _units_and_groups(database: Database, dimensions: list[str]) -> dict[str, pa.Table]:
    """The tables of the entrance that describe the dataset: its units, clusters and levels."""
    task = task_of(database)
    units = _UNITS.format(units=task.units_sql)
    groups = f"from ({task.unit_groups_sql}) where dimension in $dimensions"
    tables = {
        "int_units": _table(database, units),
        "int_unit_groups": _table(database, groups, dimensions=dimensions),
        "int_levels": _table(database, _LEVELS, dimensions=dimensions),
        "stg_settings": _table(database, _SETTINGS),
    }
    if task.people_sql:
        people = _PEOPLE.format(units=units, people=task.people_sql)
        tables["int_cluster_people"] = _table(database, people)
    return tables


def _paired_observations(
    homes: Homes,
    both_metrics: ModelMetrics,
    metrics: dict[str, Record],
    series: dict[str, Record],
) -> dict[str, pa.Table]:
    """The tables `observations`, `replicates` and `missing_results` for the two models together."""
    sides, missing = [], []
    for side, home, rows in zip(("baseline", "candidate"), homes, both_metrics, strict=True):
        row = rows[0]
        who = {"side": side, "model": row["model"]}
        sides.append(_table(home, _OBSERVATIONS, **who, prompt=row["prompt"], metrics=[*metrics]))
        for each in rows:
            if (stored := stored_name(each)) != each["metric"]:
                query = f"select * replace ($name as metric) from ({_OBSERVATIONS})"
                asked = {"prompt": row["prompt"], "metrics": [stored], "name": each["metric"]}
                sides.append(_table(home, query, **who, **asked))
        missing.append(_table(home, _MISSING, **who))
        counted = records(
            home, "from model_metrics where metric = ? and model = ?", NO_ANSWER, row["model"]
        )
        if NO_ANSWER in metrics and not counted:
            sides.append(_table(home, _ALL_ANSWERED, **who))
    with duckdb.connect() as both:
        both.register("observations", pa.concat_tables(sides, promote_options="permissive"))
        described = pa.Table.from_pylist([*metrics.values()])
        both.register("metrics", described.drop_columns(["model", "prompt"]))
        named = [each | {"name": name} for name, each in series.items()]
        both.register("series", pa.Table.from_pylist(named))
        for name, home in zip(("old_units", "units"), homes, strict=True):
            both.register(name, _table(home, task_of(home).units_sql))
        both.register("paired", paired := _table(both, _PAIRED))
        return {
            "observations": paired,
            "replicates": _table(both, _RUNS),
            "missing_results": pa.concat_tables(missing),
        }


def _table(database: Database, query: str, **parameters: object) -> pa.Table:
    return database.sql(query, params=parameters or None).to_arrow_table()
