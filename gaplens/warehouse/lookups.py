"""Small queries on a warehouse that both the gate and the report need."""

import json
from collections import Counter
from typing import Any

from gaplens.base.errors import counted, some
from gaplens.base.formatting import percent
from gaplens.warehouse import Database, Record, records


def summary(database: Database) -> Record:
    """The one row of `dataset_summary`."""
    return records(database, "from dataset_summary")[0]


def setting(database: Database, name: str) -> Any:
    """The value that the run recorded for a setting such as `dataset.task`, or None."""
    rows = records(database, "from audit_settings where setting = ?", name)
    return json.loads(rows[0]["value"]) if rows else None


def dimensions_in_order(database: Database) -> list[Record]:
    """The rows of `dimensions`, starting with the one that ranks the models."""
    return records(database, "from dimensions order by not is_lead, position")


def recipes(database: Database) -> dict[str, str]:
    """Maps each training run to its recipe, which is the model that is the mean of such runs."""
    return {row["run"]: row["model"] for row in records(database, "from replicates")}


def weights_note(database: Database, counts_rows: bool = True) -> str | None:
    """Says that the figures are weighted, if they are, and what a weight of zero has left out: the
    groups, and with `counts_rows` the number of rows."""
    if not (column := summary(database)["weight_column"]):
        return None
    [overall] = records(database, "from levels where dimension = 'overall'")
    note = (
        f"Figures are weighted by the column {column!r}, which gives an effective sample size of "
        f"{overall['effective_size']:,.0f}."
    )
    query = "select count(*) as rows from excluded_images where category = 'weight'"
    if counts_rows and (rows := records(database, query)[0]["rows"]):
        note += f" A weight of zero leaves out {counted(rows, 'row')}."
    if groups := records(database, "from exclusions_by_level where catalog_rows = 0"):
        names = some(f"{row['dimension']} = {row['label']}" for row in groups)
        note += f" Not judged, because all of their weights are zero: {names}."
    return note


def model_notes(database: Database, model: str | None = None) -> list[str]:
    """Caveats on how one model's figures were obtained, or those of all models."""
    recipe_of = recipes(database)
    model_of_note = {}
    for recipe, runs in Counter(recipe_of.values()).items():
        note = (
            f"{recipe} is the mean of {counted(runs, 'run')}, and its intervals include the "
            "variance between runs."
        )
        model_of_note[note] = recipe
    wordings = {row["metric"]: row["wording"] for row in records(database, "from metrics")}
    for row in records(database, "from thresholds where target is not null"):
        name = str(recipe_of.get(row["model"], row["model"]))
        note = (
            f"{name}'s threshold was set for a {wordings[row['target_metric']]} of "
            f"{percent(row['target'])} on this whole dataset, so it may do less well on new data."
        )
        model_of_note[note] = name
    return [note for note, name in model_of_note.items() if model in (None, name)]
