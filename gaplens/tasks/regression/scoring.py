"""The outputs that a regression audit can judge."""

import pyarrow as pa

from gaplens.base.errors import InputError, counted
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
    results: Results = {PREDICTED_NUMBERS: (answered, notes)}
    for topic in job.catalog.asked_topics:
        scores = answered.rename_columns({"predicted": "score"})
        scores = scores.append_column("topic", pa.repeat(topic, len(scores)))
        scores = scores.append_column("is_probability", pa.repeat(False, len(scores)))
        results[PROBABILITIES] = scores, []
    return results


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
