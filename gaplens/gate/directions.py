"""Makes sure that the gate knows whether higher or lower is better in each metric. With the wrong
direction, it would pass the worse model."""

import shlex

from gaplens.base.directions import PHRASES, SETTINGS, flag, standard_direction
from gaplens.base.errors import InputError
from gaplens.gate.check import Homes
from gaplens.warehouse import Database, Record
from gaplens.warehouse.migration import Feature, lacks


def require_directions(homes: Homes, metrics: list[tuple[Record, Record]]) -> None:
    """Refuses a direction that the candidate's home only assumed, or that the baseline's home
    contradicts. Each pair in `metrics` is the baseline's and the candidate's row of
    `model_metrics`."""
    require_stated_directions(homes[1], [new for _, new in metrics])
    for old, new in metrics:
        if old["direction"] != new["direction"] and not is_assumed(homes[0], old):
            raise InputError(
                f"The homes disagree on {new['wording']}: {PHRASES[old['direction']]} in the "
                f"baseline's, and {PHRASES[new['direction']]} in the candidate's. Run one of them "
                "again with the other's direction."
            )


def require_stated_directions(database: Database, metrics: list[Record]) -> None:
    """Refuses any of these rows of `model_metrics` whose direction the home only assumed."""
    if assumed := [metric["metric"] for metric in metrics if is_assumed(database, metric)]:
        flags = ", ".join(f"{flag(way)} {shlex.quote(assumed[0])}" for way in SETTINGS)
        raise InputError(
            "An earlier gaplens made this warehouse, and took higher to be better by default in "
            f"{', '.join(map(repr, assumed))}. If that is wrong, the worse model would pass.\n"
            f"Run `gaplens run` in this home again. To state a direction, add one of {flags}; or, "
            "for a metric in SQL, set `direction` in its `meta`."
        )


def is_assumed(database: Database, metric: Record) -> bool:
    """Whether a user's metric may have the direction `higher` only because that was the default."""
    return (
        lacks(database, Feature.STATED_DIRECTIONS)
        and metric["direction"] == "higher"
        and not metric["is_built_in"]
        and standard_direction(metric["metric"]) != "higher"
    )
