"""The evaluated images for which a model has no result.

They stay in the audit. That model's figures leave them out, and its `no_answer` counts them.
"""

from collections.abc import Iterable, Mapping, Set

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, counted, for_example
from gaplens.base.files import read_table
from gaplens.models.job import Job
from gaplens.models.model import Model
from gaplens.steps.results import result_ids
from gaplens.tasks import Task
from gaplens.tasks.tables import ANSWERS

_SCHEMA = pa.schema(dict.fromkeys(["model", "image_id", "reason"], pa.string()))
_MAX_MISSING_SHARE = 0.5


def absent_results(task: Task, jobs: Iterable[Job], evaluated: set[str]) -> pa.Table:
    """The absences of all models, going by the results that are written in the home."""
    tables = (
        absences(task, job, evaluated, result_ids(task, job), _failed_answers(job))
        for job in jobs
        if not job.model.runs
    )
    return pa.concat_tables(tables)


def absences(
    task: Task, job: Job, evaluated: Set[str], present: Set[str], failed: Mapping[str, str]
) -> pa.Table:
    """One row for each evaluated image that is not `present` in the model's results, or for which
    it has `failed` with that reason. Stops the run if those are most of the images."""
    [where, *_] = job.model.files or ["its results"]
    reasons = dict.fromkeys(evaluated - present, f"the id is missing from {where}")
    reasons |= {image_id: why for image_id, why in failed.items() if image_id in evaluated}
    _require_enough_results(job, reasons, len(evaluated), task.unit_noun)
    rows = [{"model": job.name, "image_id": i, "reason": r} for i, r in sorted(reasons.items())]
    return pa.Table.from_pylist(rows, _SCHEMA)


def absence_notes(absent: pa.Table, models: Mapping[str, Model], unit: str) -> list[str]:
    notes = []
    for name in absent["model"].unique().to_pylist():
        own = absent.filter(pc.field("model") == name)
        [example] = own[:1].to_pylist()
        notes.append(
            f"{name} has no result for {counted(len(own), unit)}, which its rate of no answer "
            "counts and its other figures leave out. The table `missing_results` has each. "
            + _remedy(models[name])
            + for_example([f"{example['image_id']!r} ({example['reason']})"])
        )
    return notes


def _failed_answers(job: Job) -> dict[str, str]:
    """Why the model gave no answer, for each image about which it was asked in vain."""
    answers = read_table(job.home.source(ANSWERS.name), ["model", "image_id", "reason"])
    failed = answers.filter((pc.field("model") == job.name) & pc.field("reason").is_valid())
    return {row["image_id"]: row["reason"] for row in failed.to_pylist()}


def _require_enough_results(job: Job, reasons: dict[str, str], evaluated: int, unit: str) -> None:
    limit = max(_MAX_MISSING_SHARE, job.scope.dataset.max_excluded_share)
    if not reasons or (len(reasons) < evaluated and len(reasons) / evaluated <= limit):
        return
    rows = job.catalog.usable_units.select(["file", "file_row", "image_id"])
    examples = [
        f"  {row['file']}, row {row['file_row']} ({row['image_id']}): {reasons[row['image_id']]}"
        for row in rows.filter(pc.is_in(rows["image_id"], pa.array(reasons.keys())))[
            :10
        ].to_pylist()
    ]
    problem, remedy = f"{job.name} has no result for any {unit}.", _remedy(job.model)
    if len(reasons) < evaluated:
        problem = (
            f"{job.name} has no result for {len(reasons):,} of {counted(evaluated, unit)} "
            f"({len(reasons) / evaluated:.0%}), and the limit is {limit:.0%}."
        )
        remedy += (
            " To audit it as it is, raise `max_excluded_share` under [dataset] in "
            f"{job.home.settings_file}."
        )
    raise InputError("\n".join([problem, *examples, remedy]))


def _remedy(model: Model) -> str:
    if model.files:
        return f"Add the missing {model.result_noun}s to {model.files[0]}, or correct their ids."
    return "Fix the cause and run again. The results so far can be kept."
