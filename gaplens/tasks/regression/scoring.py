"""The outputs that a regression audit can judge."""

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, counted, for_example
from gaplens.models.job import Job
from gaplens.models.outputs import Numbers
from gaplens.tasks.regression.tables import PREDICTED_NUMBERS, TRUE_NUMBERS
from gaplens.tasks.scoring import FOR_ANY_TASK, Matcher, Results, Scoring
from gaplens.tasks.tables import PROBABILITIES


def match_numbers(job: Job, output: Numbers) -> Results:
    """With a cutoff, a predicted number is also the score of the yes-or-no question."""
    _check_settings(job)
    given = pa.table(
        {
            "image_id": pa.array(output.by_image.keys(), pa.string()),
            "predicted": pa.array(output.by_image.values(), pa.float64()),
        }
    )
    answered, notes = given.drop_null(), [*output.notes]
    if blanks := len(given) - len(answered):
        notes.append(f"{job.name} has {counted(blanks, 'blank prediction')}, taken as no answer.")
    notes += _wild_notes(job, answered)
    results: Results = {PREDICTED_NUMBERS: (answered, notes)}
    for topic in job.catalog.asked_topics:
        scores = answered.rename_columns({"predicted": "score"})
        scores = scores.append_column("topic", pa.repeat(topic, len(scores)))
        scores = scores.append_column("is_probability", pa.repeat(False, len(scores)))
        results[PROBABILITIES] = scores, []
    return results


def _wild_notes(job: Job, answered: pa.Table) -> list[str]:
    """A note if a few predictions are further from all true values than the span of those."""
    low, high = pc.min_max(job.catalog.usable_units["truth"]).as_py().values()
    beyond = pc.abs(pc.subtract(answered["predicted"], (low + high) / 2))
    wild = answered.filter(pc.greater(beyond, 1.5 * (high - low)))
    if not 0 < len(wild) < len(answered) / 10:
        return []
    examples = [f"{r['image_id']!r} ({r['predicted']:g})" for r in wild[:3].to_pylist()]
    return [
        f"{job.name} has {counted(len(wild), 'prediction')} far outside the true values, which run "
        f"from {low:g} to {high:g}. Such errors widen every group's interval, and so can hide a "
        "gap." + for_example(examples)
    ]


def _check_settings(job: Job) -> None:
    if job.model.threshold is not None and not job.catalog.asked_topics:
        raise InputError(
            f"{job.section} has a `threshold`, but nothing says which true values count as a yes. "
            "Set `cutoff` under [dataset], or pass --cutoff."
        )
    for name in job.model.model_fields_set & {"label_map", "classes", "activation"}:
        raise InputError(f"{job.section} has `{name}`, but numbers have no classes. Remove it.")


SCORING = Scoring(
    {**FOR_ANY_TASK, Numbers: Matcher(match_numbers, [PREDICTED_NUMBERS, PROBABILITIES])},
    catalog_tables=[TRUE_NUMBERS],
)
