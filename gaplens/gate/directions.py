"""Whether the gate knows which way each metric is better. With the wrong direction, it would pass
the worse model."""

import shlex

from gaplens.base.directions import PHRASES, SETTINGS, flag, standard_direction
from gaplens.base.errors import InputError
from gaplens.warehouse import Database, Record
from gaplens.warehouse.earlier import is_earlier, is_users_metric


def require_directions(
    homes: tuple[Database, Database], metrics: list[tuple[Record, Record]]
) -> None:
    """Each pair has the baseline's and the candidate's row of `model_metrics`. The gate judges by
    the candidate's direction, which overrules one that the baseline's release only assumed."""
    if assumed := [new["metric"] for _, new in metrics if _is_assumed(homes[1], new)]:
        flags = ", ".join(f"{flag(way)} {shlex.quote(assumed[0])}" for way in SETTINGS)
        raise InputError(
            "An earlier gaplens made this warehouse, and took higher to be better by default in "
            f"{', '.join(map(repr, assumed))}. If that is wrong, the worse model would pass.\n"
            f"Run `gaplens run` in this home again. To state a direction, add one of {flags}; or, "
            "for a metric in SQL, set `direction` in its `meta`."
        )
    for old, new in metrics:
        if old["direction"] != new["direction"] and not _is_assumed(homes[0], old):
            raise InputError(
                f"The homes disagree on {new['wording']}: {PHRASES[old['direction']]} in the "
                f"baseline's, and {PHRASES[new['direction']]} in the candidate's. Run one of them "
                "again with the other's direction."
            )


def _is_assumed(database: Database, metric: Record) -> bool:
    """Earlier releases took higher to be better in a user's metric, unless they were told."""
    return (
        is_earlier(database)
        and metric["direction"] == "higher"
        and is_users_metric(database, metric)
        and standard_direction(metric["metric"]) != "higher"
    )
