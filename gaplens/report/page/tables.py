"""The warehouse's rows as the page carries them: by column, and within a budget."""

from typing import NamedTuple

from gaplens.report.curves import CURVES
from gaplens.report.results import PREVALENCES
from gaplens.warehouse import Database, Record, records


class Carried(NamedTuple):
    query: str
    budget: int = 0  # in rows, for a table that grows with the levels; 0 takes all
    digits: int = 6


# A dimension or a thin level that only earlier runs had may hold clusters' names.
_IS_CURRENT = "list_contains((select list(distinct dimension) from levels), dimension)"
_LEVEL_HISTORY = f"""
    from estimate_history where {_IS_CURRENT} and (
        not is_thin_evidence
        or list_contains((select list((dimension, level)) from levels), (dimension, level))
    )
"""
TABLES = {
    "dimensions": Carried("from dimensions order by not is_lead, position"),
    "levels": Carried(
        "select dimension, level, label, position, images, is_missing, step from levels"
    ),
    # Sentences quote these, and rounding twice could make a table differ in the last digit.
    "estimates": Carried("from estimates", 100_000, digits=17),
    "contrasts": Carried("from contrasts where topic is null", 60_000, digits=17),
    "trends": Carried("from trends where topic is null", digits=17),
    "topic_contrasts": Carried(
        """
        select * exclude (clusters, other_clusters, tests, label, against_label) from contrasts
        where topic is not null and not is_thin_evidence
        """,
        40_000,
    ),
    "comparisons": Carried(
        "from comparisons where level = '(worst)' or dimension = 'overall'", digits=17
    ),
    "topic_estimates": Carried("select * exclude (label) from topic_estimates", 200_000),
    "curves": Carried(CURVES, 2_000),
    "prevalences": Carried(PREVALENCES),
    "with_outcomes": Carried("select distinct metric from outcomes order by all"),
    "confusions": Carried(
        """
        select * exclude (label), count(*) over by_level as confusions from confusions
        window by_level as (partition by model, prompt, dimension, level)
        qualify row_number() over (by_level order by images desc, hash(topic, predicted)) <= 10
        order by model, prompt, dimension, level, images desc, share desc, topic, predicted
        """,
        30_000,
    ),
    "predictors": Carried("select distinct model, prompt from predictions order by all"),
    "particular_confusions": Carried("from particular_confusions"),
    "held_equal_gaps": Carried("from held_equal_gaps"),
    "gaps_within": Carried("from gaps_within", 30_000),
    "slices": Carried("from slices", digits=17),
    "slice_traits": Carried("from slice_traits where position <= 5"),
    "intersections": Carried("from intersections", digits=17),
    "data_needed": Carried(
        "from data_needed where question != 'comparison' or level = '(worst)'", 30_000
    ),
    "flag_rates": Carried("from flag_rates", 20_000),
    "disparities_without_flagged": Carried("from disparities_without_flagged", digits=17),
    "remedies": Carried("from remedies", 30_000),
    "runs": Carried(
        """
        select * replace (
            strftime(run_at, '%Y-%m-%d %H:%M') as run_at,
            array_to_string(
                [each.key || ' ' || left(replace(each.value, 'sha256:', ''), 7)
                for each in map_entries(model_revisions)], ', '
            ) as model_revisions
        )
        from runs order by run
        """
    ),
    "estimate_history": Carried(_LEVEL_HISTORY, 30_000),
    "disparity_history": Carried(f"from disparity_history where {_IS_CURRENT}", 30_000),
}


def carried_tables(database: Database) -> dict[str, Record]:
    return {name: _carry(database, table) for name, table in TABLES.items()}


def by_column(rows: list[Record]) -> Record:
    columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
    return {"columns": columns, "left_out": []}


def _carry(database: Database, table: Carried) -> Record:
    whole = database.sql(table.query)
    if "prompt" in whole.columns:
        # Not a join, which would lose the rows' order.
        of_runs = "list_contains((select coalesce(list(run), []) from replicates), model)"
        table = table._replace(query=f"from ({table.query}) where not {of_runs}")
    left_out = _over_budget(database, table, whole.columns) if table.budget else []
    shown = ", ".join(
        f"""if(isfinite("{name}"), printf('%.{table.digits}g', "{name}")::double, null)"""
        if kind == "DOUBLE"
        else f'"{name}"'
        for name, kind in zip(whole.columns, whole.types, strict=True)
    )
    kept = f"where not list_contains($1, [{', '.join(left_out[0])}])" if left_out else ""
    parameters = [[list(each.values()) for each in left_out]] if left_out else []
    rows = database.execute(f"select {shown} from ({table.query}) {kept}", parameters).fetchall()
    columns = zip(whole.columns, zip(*rows, strict=True), strict=False)
    return {"columns": dict(columns), "left_out": left_out}


def _over_budget(database: Database, table: Carried, columns: list[str]) -> list[Record]:
    """The slices to leave out, each a dimension's metric. A slice has all models or none.

    Small ones are kept first, and a metric that a headline gives counts as a fifth of its size.
    """
    keys = ", ".join(key for key in ("dimension", "metric") if key in columns)
    leads = {row["metric"] for row in records(database, "from model_metrics where is_lead")}
    query = f"select {keys}, count(*) as size from ({table.query}) group by all order by all"
    slices = records(database, query)
    slices.sort(key=lambda each: each["size"] / (5 if each.get("metric") in leads else 1))
    room, left_out = table.budget, []
    for each in slices:
        if (size := each.pop("size")) > room:
            left_out.append(each)
        else:
            room -= size
    return left_out
