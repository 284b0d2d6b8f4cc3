"""Recognizes a classification audit whose labels are really numbers on a scale, such as ages.

As classes, 34 for 35 is as wrong as 70 for 35, so the audit would say little and could hide a gap.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from gaplens.base.errors import InputError
from gaplens.data.numerals import is_fraction, number_of
from gaplens.models.job import Job

_FEWEST_PAIRS = 15


def refuse_measurements(job: Job, predictions: Mapping[str, str]) -> None:
    """Refuses predictions that are seldom equal to the truth, but either lie near it or are
    fractions. Numbered classes that are all off by the same amount are another mistake."""
    if not job.scope.may_be_on_a_scale:
        return
    pairs = [
        (float(labels[0]), float(number))
        for image_id, labels in job.scope.labels.items()
        if len(labels) == 1 and (number := number_of(predictions.get(image_id, ""))) is not None
    ]
    if len(pairs) < _FEWEST_PAIRS:
        return
    truth, predicted = np.array(pairs).T
    [(_, commonest_error)] = Counter(predicted - truth).most_common(1)
    if commonest_error > 0.3 * len(pairs) or not (truth.std() and predicted.std()):
        return
    # Chance alone gives a correlation of about 1 / sqrt(n).
    is_near = np.corrcoef(truth, predicted)[0, 1] > max(0.3, 3 / np.sqrt(len(pairs)))
    if is_near or any(map(is_fraction, set(predictions.values()))):
        raise InputError(
            f"The labels and the predictions of {job.name} look like numbers on a scale, and only "
            f"{np.mean(truth == predicted):.0%} are equal. A classification audit would count "
            "every near miss as wrong. If they are classes all the same, say so with --task "
            "classification."
        )
