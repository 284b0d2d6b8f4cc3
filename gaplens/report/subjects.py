"""The models and metrics that the report covers. For a recipe, which is the mean of several
training runs, it covers the mean and leaves out the runs."""

from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.lookups import recipes
from gaplens.warehouse.naming import named

_DECIDING = """
    select model from thresholds
    union select model from curves where curve = 'calibration' and dimension = 'overall'
    union select model from model_metrics where is_lead and unit = 'label'
"""


def models(database: Database) -> list[Record]:
    """The rows of `models`, from the best ranked to the worst."""
    query = """
        select models.* from models
        left join (select model, min(rank) as rank from rankings group by all) using (model)
        order by rank, model
    """
    runs = recipes(database)
    return [row for row in records(database, query) if row["model"] not in runs]


def metrics(database: Database) -> list[Record]:
    """The rows of `model_metrics` as `naming.named` returns them, in order of position.

    A metric that is computed from per-label scores gets `has_curves` if its model has thresholds or
    probabilities. Otherwise, as for an encoder, it gets `is_aside`, and summaries leave it out.
    """
    runs, task = recipes(database), task_of(database)
    found = records(database, "from model_metrics order by position, model, prompt")
    rows = named(database, found, task.label_noun)
    # The models that decide yes or no for each label, rather than only scoring the labels.
    deciding = {runs.get(row["model"], row["model"]) for row in records(database, _DECIDING)}
    may_have_curves = task.has_threshold_curves
    for row in rows:
        is_of_scores = row["unit"] == "label" and not row["counts_each_topic"] and may_have_curves
        row["has_curves"] = is_of_scores and row["model"] in deciding
        row["is_aside"] = is_of_scores and not row["has_curves"]
    return [row for row in rows if row["model"] not in runs]
