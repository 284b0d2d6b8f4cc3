"""The models and metrics that the report is about. A recipe's runs are not: the recipe is."""

from gaplens.base.errors import counted
from gaplens.base.formatting import percent
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.naming import named, optional_rows


def recipes(database: Database) -> dict[str, str]:
    """Each run's recipe."""
    return {row["run"]: row["model"] for row in optional_rows(database, "replicates")}


def models(database: Database) -> list[Record]:
    """Best first."""
    query = """
        select models.* from models
        left join (select model, min(rank) as rank from rankings group by all) using (model)
        order by rank, model
    """
    runs = recipes(database)
    return [row for row in records(database, query) if row["model"] not in runs]


def metrics(database: Database) -> list[Record]:
    """Named rows of `model_metrics`, by position. A metric of a model's scores for each label
    `has_curves`, unless the model has neither thresholds nor probabilities, as an encoder has not.
    Then it `is_aside`, and the headline leaves it out."""
    runs = recipes(database)
    rows = named(database, records(database, "from model_metrics order by position, model, prompt"))
    deciding = [
        *optional_rows(database, "thresholds"),
        *optional_rows(database, "curves", "where curve = 'calibration' and dimension = 'overall'"),
        *(row for row in rows if row["is_lead"] and row["unit"] == "label"),
    ]
    by_label = {runs.get(row["model"], row["model"]) for row in deciding}
    may_have_curves = task_of(database).has_threshold_curves
    for row in rows:
        is_of_scores = row["unit"] == "label" and may_have_curves
        row["has_curves"] = is_of_scores and row["model"] in by_label
        row["is_aside"] = is_of_scores and not row["has_curves"]
    return [row for row in rows if row["model"] not in runs]


def model_notes(database: Database, model: str | None = None) -> list[str]:
    """How a model's figures came about. None takes all models."""
    runs, notes = recipes(database), {}
    for recipe in dict.fromkeys(runs.values()):
        notes[
            f"{recipe} is the mean of {counted([*runs.values()].count(recipe), 'run')}, and its "
            "intervals include the variance between runs."
        ] = recipe
    wordings = {row["metric"]: row["wording"] for row in optional_rows(database, "metrics")}
    for row in optional_rows(database, "thresholds", "where target is not null"):
        name = str(runs.get(row["model"], row["model"]))
        notes[
            f"{name}'s threshold was set for a {wordings[row['target_metric']]} of "
            f"{percent(row['target'])} on this whole dataset, so it may do less well on new data."
        ] = name
    return [note for note, name in notes.items() if model in (None, name)]
