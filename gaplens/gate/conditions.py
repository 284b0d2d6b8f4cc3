"""`--condition`: a gate judges the results under a condition, in place of the clean ones."""

from collections.abc import Sequence
from typing import NamedTuple

from gaplens.base.errors import InputError, some
from gaplens.gate.choosing import metrics_of
from gaplens.warehouse import Database, records
from gaplens.warehouse.conditions import read_under


class Under(NamedTuple):
    name: str | None  # as the candidate's home has it, or None for the clean photos
    notes: list[str]


def enter_condition(name: str | None, sides: Sequence[tuple[Database, str]]) -> Under:
    """Has each side's connection read the results under the condition. A side is a home and the
    model in it that is to be judged."""
    if name is None:
        return Under(None, [])
    clean = [metrics_of(database, model) for database, model in sides]
    rows = [read_under(database, name) for database in dict.fromkeys(side[0] for side in sides)]
    if rows[0]["identity"] != rows[-1]["identity"]:
        before, after = (row["description"] for row in rows)
        change = f"{before} in the baseline, and {after} now" if before != after else "edited"
        raise InputError(
            f"The condition {name!r} differs between the homes: it is {change}. Give both the same."
        )
    for (database, _), [first, *_] in zip(sides, clean, strict=True):
        if not records(database, "from model_metrics where model = ?", first["model"]):
            raise InputError(
                f"{first['model']} has no results under the condition {name!r}. Add a file of them "
                f'under [models], with `of = "{first["model"]}"` and '
                f'`condition = "{rows[-1]["condition"]}"`.'
            )
    found, description = rows[-1]["condition"], rows[-1]["description"]
    notes = [
        f"The photos are under the condition {found}: {description}. The tables of those results "
        f'are in the schema "under {found}".'
    ]
    if own := [row["metric"] for row in clean[-1] if row["own_sql_digest"]]:
        notes.append(f"Your own SQL runs only on the clean photos, so {some(own)} is not judged.")
    return Under(found, notes)
