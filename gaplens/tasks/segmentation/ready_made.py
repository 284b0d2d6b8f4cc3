"""Scores that the user has computed. Those with the names of this task's metrics become them."""

from collections.abc import Mapping
from typing import Any

from gaplens.base.errors import InputError, suggest
from gaplens.models.job import Job
from gaplens.models.outputs import MetricValues
from gaplens.tasks.scoring import Results
from gaplens.tasks.segmentation.catalog import MaskCatalog
from gaplens.tasks.segmentation.classes import BACKGROUND, Classes
from gaplens.tasks.segmentation.metrics import Scores
from gaplens.tasks.segmentation.tables import MASK_SCORES
from gaplens.tasks.tables import OUTCOMES

_DISTANCE = "hd95"  # the other metrics are shares, and better when higher
_ROUNDING = 1e-6
Row = Mapping[str, Any]


def match_scores(job: Job, output: MetricValues) -> Results:
    """One score for a whole image stays the user's own metric, unless the audit has one class."""
    assert isinstance(job.catalog, MaskCatalog)
    classes, scores, others = job.catalog.mask_classes, [], []
    evaluated, has_background = set(job.scope.topics), False
    for row in output.rows:
        if (metric := row["metric"].casefold()) not in Scores._fields:
            others.append(row)
            continue
        _check(job, row, metric)
        topic = _class_of(job, row, classes) if classes else row["topic"]
        if topic is None:
            others.append(row)
        elif topic == BACKGROUND:
            has_background = True
        elif row["topic"] is not None or row["value"] is not None:  # else the result is missing
            value = row["value"] if not classes or topic in evaluated else None
            scores.append({**row, "topic": topic, "metric": metric, "value": value})
    notes = [*output.notes]
    if has_background:
        notes.append(f"{job.name} has scores for the {BACKGROUND}, which are left out.")
    return {MASK_SCORES: (scores, notes), OUTCOMES: (others, [])}


def _check(job: Job, row: Row, metric: str) -> None:
    value, direction = row["value"], "lower" if metric == _DISTANCE else "higher"
    if row["direction"] != direction:
        raise InputError(
            f"{job.model.files[0]}: {direction} is better in {row['metric']!r}, but the settings "
            "give it another direction. Remove that, or rename the metric if it is something else, "
            "such as a loss."
        )
    if value is None or (value >= 0 and (metric == _DISTANCE or value <= 1 + _ROUNDING)):
        return
    remedy = "Leave it blank if the class is in neither mask."
    if value > 0:
        remedy = "If the scores are percentages, divide them by 100."
    of_class = f" for {row['topic']!r}" if row["topic"] else ""
    limits = "cannot be negative" if metric == _DISTANCE else "must be from 0 to 1"
    raise InputError(
        f"{job.model.files[0]}: the {row['metric']} of {row['image_id']!r}{of_class} is {value:g}, "
        f"but it {limits}. {remedy}"
    )


def _class_of(job: Job, row: Row, classes: Classes) -> str:
    """The file may call a class by its name, or by its value in the masks."""
    topic, names = row["topic"], [BACKGROUND, *classes.names]
    if topic is None:
        if len(classes.names) > 1:
            raise InputError(
                f"{job.model.files[0]} has one {row['metric']} for each image, but the audit "
                "scores each class. Give it a score for each class, or rename the metric."
            )
        return classes.names[0]
    if topic in names:
        return str(topic)
    by_value = {"0": 0} | {str(value): number for value, number in classes.by_value.items()}
    if topic not in by_value:
        raise InputError(
            f"{job.model.files[0]} has scores for {topic!r}, which `classes` under [dataset] does "
            f"not name. {suggest(topic, classes.names)}"
        )
    return names[by_value[topic]]
