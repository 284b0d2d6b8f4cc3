"""`gaplens check`: does one model meet fixed requirements in every group?

`judge` takes these steps:

1. `choosing` makes a `Requirement` for each limit and dimension.
2. `figures` gives each its rows of `estimates`, and for a ratio those of `contrasts`.
3. `missing` counts the images that the model gave no result for.
4. `intervals` turns the rows' intervals into the gate's.
5. `gaplens.gate.verdict` decides each, as it does for `compare`.

`assessment` then turns the `Judgement` into output.
"""

from typing import TYPE_CHECKING

from gaplens.base.errors import InputError
from gaplens.gate.base import RUN_AGAIN
from gaplens.gate.choosing import metrics_of
from gaplens.gate.requirements.choosing import add_requirements, drop_inapplicable
from gaplens.gate.requirements.figures import add_figures, add_ratios
from gaplens.gate.requirements.intervals import set_gate_intervals
from gaplens.gate.requirements.missing import missing_notes, missing_results
from gaplens.gate.requirements.requirement import Judgement
from gaplens.gate.verdict import decide
from gaplens.warehouse import Database, records
from gaplens.warehouse.migration import Feature, lacks

if TYPE_CHECKING:
    from gaplens.config import Requirements


def judge(database: Database, model: str, policy: "Requirements") -> Judgement:
    """Judges a model, named as MODEL or MODEL/PROMPT. A requirement that cannot be applied to it
    is among the result's `problems`, and the others are still judged."""
    if lacks(database, Feature.ALL_GROUPS):
        raise InputError(f"A home of format 1 lacks the figures that `check` reads.\n{RUN_AGAIN}")
    metrics = metrics_of(database, model)
    [row] = records(database, "from models where model = ?", metrics[0]["model"])
    result = Judgement(row)
    add_requirements(database, metrics, policy, result)
    for check in result.checks:
        add_figures(database, check)
        check.absent = missing_results(database, check)
        if check.max_ratio:
            add_ratios(database, check)
    drop_inapplicable(result)
    set_gate_intervals(result.checks)
    for check in result.checks:
        decide(check, check.absent)
    result.notes += missing_notes(result)
    return result
