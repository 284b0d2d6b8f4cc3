"""The warehouse's rows that the page includes. They are stored by column, which packs smaller."""

from typing import NamedTuple

from gaplens.report.curves import CURVES
from gaplens.report.results import PREVALENCES
from gaplens.warehouse import Database, Record, records


class PageTable(NamedTuple):
    query: str
    budget: int = 0  # the most rows to include, or 0 for all
    digits: int = 6  # significant digits of its floats


# History leaves out dimensions and thin levels that this run lacks. Their names were not
# anonymized, and may be those of households or people.
_IS_CURRENT = "list_contains((select list(distinct dimension) from levels), dimension)"
_LEVEL_HISTORY = f"""
    from estimate_history where {_IS_CURRENT} and (
        not is_thin_evidence
        or list_contains((select list((dimension, level)) from levels), (dimension, level))
    )
"""
TABLES = {
    "dimensions": PageTable("from dimensions order by not is_lead, position"),
    "levels": PageTable(
        """
        select dimension, level, label, position, images, effective_size, is_missing, step
        from levels
        """
    ),
    # Findings quote the tables that keep 17 digits. If those were rounded here and again in the
    # page, a cell could differ from the sentence in its last digit.
    "estimates": PageTable("from estimates", 100_000, digits=17),
    "contrasts": PageTable("from contrasts where topic is null", 60_000, digits=17),
    "trends": PageTable("from trends where topic is null", digits=17),
    "topic_contrasts": PageTable(
        """
        select * exclude (clusters, other_clusters, tests, label, against_label) from contrasts
        where topic is not null and not is_thin_evidence
        """,
        40_000,
    ),
    "comparisons": PageTable(
        "from comparisons where level = '(worst)' or dimension = 'overall'", digits=17
    ),
    "topic_estimates": PageTable("select * exclude (label) from topic_estimates", 200_000),
    "curves": PageTable(CURVES, 2_000),
    "prevalences": PageTable(PREVALENCES),
    "with_outcomes": PageTable("select distinct metric from outcomes order by all"),
    "confusions": PageTable(
        """
        select * exclude (label), count(*) over by_level as confusions from confusions
        window by_level as (partition by model, prompt, dimension, level)
        qualify row_number() over (by_level order by images desc, hash(topic, predicted)) <= 10
        order by model, prompt, dimension, level, images desc, share desc, topic, predicted
        """,
        30_000,
    ),
    "predictors": PageTable("select distinct model, prompt from predictions order by all"),
    "particular_confusions": PageTable("from particular_confusions"),
    "held_equal_gaps": PageTable("from held_equal_gaps"),
    "gaps_within": PageTable("from gaps_within", 30_000),
    "slices": PageTable("from slices", digits=17),
    "slice_traits": PageTable("from slice_traits where position <= 5"),
    "intersections": PageTable("from intersections", digits=17),
    "data_needed": PageTable(
        "from data_needed where question != 'comparison' or level = '(worst)'", 30_000
    ),
    "flag_rates": PageTable("from flag_rates", 20_000),
    "disparities_without_flagged": PageTable("from disparities_without_flagged", digits=17),
    "remedies": PageTable("from remedies", 30_000),
    "conditions": PageTable("select condition, sweep, strength, description from conditions"),
    "condition_estimates": PageTable("from condition_estimates", 60_000, digits=17),
    "condition_effects": PageTable("from condition_effects", 60_000, digits=17),
    "runs": PageTable(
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
    "estimate_history": PageTable(_LEVEL_HISTORY, 30_000),
    "disparity_history": PageTable(f"from disparity_history where {_IS_CURRENT}", 30_000),
}


def page_tables(database: Database) -> dict[str, Record]:
    has_recipes = bool(records(database, "from replicates limit 1"))
    return {name: _read(database, table, has_recipes) for name, table in TABLES.items()}


def by_column(rows: list[Record]) -> Record:
    """Rows in the form of a page's table: a list of values for each column."""
    columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
    return {"columns": columns, "left_out": []}


def _read(database: Database, table: PageTable, has_recipes: bool) -> Record:
    """A table by column, with its floats rounded. `left_out` names the parts that did not fit."""
    relation = database.sql(table.query)
    if has_recipes and "prompt" in relation.columns:
        # Leave out the single runs of each recipe. An anti join would lose the rows' order.
        of_runs = "list_contains((select coalesce(list(run), []) from replicates), model)"
        table = table._replace(query=f"from ({table.query}) where not {of_runs}")
    rounded = ", ".join(
        f"""if(isfinite("{name}"), printf('%.{table.digits}g', "{name}")::double, null)"""
        if kind == "DOUBLE"
        else f'"{name}"'
        for name, kind in zip(relation.columns, relation.types, strict=True)
    )
    query, left_out = f"select {rounded} from ({table.query})", []
    limit = table.budget + 1 if table.budget else "all"
    rows = database.execute(f"{query} limit {limit}").fetchall()
    if 0 < table.budget < len(rows):
        left_out = _over_budget(database, table, relation.columns)
        query += f" where not list_contains($1, [{', '.join(left_out[0])}])"
        rows = database.execute(query, [[list(part.values()) for part in left_out]]).fetchall()
    columns = zip(relation.columns, zip(*rows, strict=True), strict=False)
    return {"columns": dict(columns), "left_out": left_out}


def _over_budget(database: Database, table: PageTable, columns: list[str]) -> list[Record]:
    """The parts of a table to leave out, so that the rest fits its budget.

    A part is all models' rows for one dimension and metric. Small parts are kept first, and those
    of a headline metric count as a fifth of their size in that order.
    """
    keys = ", ".join(key for key in ("dimension", "metric") if key in columns)
    leads = {row["metric"] for row in records(database, "from model_metrics where is_lead")}
    query = f"select {keys}, count(*) as size from ({table.query}) group by all order by all"
    parts = records(database, query)
    parts.sort(key=lambda each: each["size"] / (5 if each.get("metric") in leads else 1))
    room, left_out = table.budget, []
    for each in parts:
        if (size := each.pop("size")) > room:
            left_out.append(each)
        else:
            room -= size
    return left_out
