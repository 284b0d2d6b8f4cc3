"""The evaluated images for which a model has no result. They stay in the audit: that model's
figures leave them out, and its `no_answer` counts them."""

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, counted, for_example
from gaplens.base.files import read_table, write_table
from gaplens.steps.plan import AuditPlan
from gaplens.steps.rejections import admitted_ids
from gaplens.steps.results import ANSWERS, result_ids
from gaplens.steps.sources import evaluated_ids

_SCHEMA = pa.schema(dict.fromkeys(["model", "image_id", "reason"], pa.string()))
_MAX_MISSING_SHARE = 0.5


def write_absent_results(audit: AuditPlan) -> None:
    evaluated = admitted_ids(audit) & evaluated_ids(audit)
    rows = []
    for name, model in audit.settings.models.items():
        if not model.runs:
            reasons = _reasons(audit, name, evaluated)
            _require_enough_results(audit, name, reasons, len(evaluated))
            rows += [{"model": name, "image_id": i, "reason": why} for i, why in reasons.items()]
    write_table(audit.home.source("absent_results"), pa.Table.from_pylist(rows, _SCHEMA))


def absence_notes(audit: AuditPlan) -> list[str]:
    absent, notes = read_table(audit.home.source("absent_results")), []
    unit = audit.task.unit_noun
    for name in absent["model"].unique().to_pylist():
        own = absent.filter(pc.field("model") == name)
        [example] = own[:1].to_pylist()
        notes.append(
            f"{name} has no result for {counted(len(own), unit)}, which its rate of no answer "
            "counts and its other figures leave out. The table `missing_results` has each. "
            + _remedy(audit, name)
            + for_example([f"{example['image_id']!r} ({example['reason']})"])
        )
    return notes


def ids_of(audit: AuditPlan, model: str) -> set[str]:
    """The images for which a model has a vector or a row of results."""
    if audit.settings.models[model].yields:
        return set(result_ids(audit, model))
    table = read_table(audit.home.model_file(model, "image_vectors"), ["image_id"])
    return set(table["image_id"].to_pylist())


def _reasons(audit: AuditPlan, name: str, evaluated: set[str]) -> dict[str, str]:
    """Why the model has no result, for each evaluated image without one, in order of id."""
    [where, *_] = audit.settings.models[name].files or ["its results"]
    reasons = dict.fromkeys(evaluated - ids_of(audit, name), f"the id is missing from {where}")
    answers = read_table(audit.home.source(ANSWERS.name), ["model", "image_id", "reason"])
    failed = answers.filter((pc.field("model") == name) & pc.field("reason").is_valid())
    for row in failed.to_pylist():
        if row["image_id"] in evaluated:
            reasons[row["image_id"]] = row["reason"]
    return dict(sorted(reasons.items()))


def _require_enough_results(
    audit: AuditPlan, name: str, reasons: dict[str, str], evaluated: int
) -> None:
    dataset = audit.settings.dataset
    limit = max(_MAX_MISSING_SHARE, dataset.max_excluded_share)
    if not reasons or (len(reasons) < evaluated and len(reasons) / evaluated <= limit):
        return
    entries = [entry for entry in audit.catalog.usable if entry.image_id in reasons][:10]
    examples = [
        f"  {entry.file}, row {entry.file_row} ({entry.image_id}): {reasons[entry.image_id]}"
        for entry in entries
    ]
    problem = f"{name} has no result for any {audit.task.unit_noun}."
    remedy = _remedy(audit, name)
    if len(reasons) < evaluated:
        problem = (
            f"{name} has no result for {len(reasons):,} of "
            f"{counted(evaluated, audit.task.unit_noun)} ({len(reasons) / evaluated:.0%}), and "
            f"the limit is {limit:.0%}."
        )
        remedy += (
            " To audit it as it is, raise `max_excluded_share` under [dataset] in "
            f"{audit.home.settings_file}."
        )
    raise InputError("\n".join([problem, *examples, remedy]))


def _remedy(audit: AuditPlan, name: str) -> str:
    if files := audit.settings.models[name].files:
        return f"Add the missing rows to {files[0]}, or correct their ids."
    return "Fix the cause and run again. The results so far can be kept."
