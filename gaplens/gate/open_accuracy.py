"""`top1` chooses among the audit's topics, so it does not see a model that predicts a class which
no image has. `open_top1` does. Both gates use this so that such a model cannot pass on `top1`."""

from gaplens.warehouse import Database, Record
from gaplens.warehouse.lookups import recipes, setting

TOP1, OPEN_TOP1 = "top1", "open_top1"


def hides_errors(database: Database, metrics: list[Record]) -> bool:
    """Whether a model's `top1` leaves out plain errors. `metrics` are its rows of `model_metrics`.

    With a label map it does not. A class outside the map may be a fair name for the photo, so such
    a model's open accuracy is not on the scale of `top1`.
    """
    model = metrics[0]["model"]
    names = [model, *(run for run, recipe in recipes(database).items() if recipe == model)]
    is_mapped = any(setting(database, f"models.{name}.label_map") for name in names)
    return {TOP1, OPEN_TOP1} <= {row["metric"] for row in metrics} and not is_mapped


def stand_in(database: Database, old: list[Record], new: list[Record]) -> list[Record]:
    """A row of `open_top1` for a baseline that has only `top1`, if the candidate needs one. For a
    model with no other classes, the two are the same. `database` is the candidate's."""
    of_old = {row["metric"]: row for row in old}
    if TOP1 not in of_old or OPEN_TOP1 in of_old or not hides_errors(database, new):
        return []
    return [of_old[TOP1] | {"metric": OPEN_TOP1, "stored_as": TOP1}]


def stored_name(metric: Record) -> str:
    """The name under which the warehouse has the observations of a row of `model_metrics`."""
    return metric.get("stored_as") or metric["metric"]
