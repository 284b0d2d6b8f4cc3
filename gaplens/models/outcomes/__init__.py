"""The user's own metrics: a value for each image, or for each image and label."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from gaplens.base.errors import InputError
from gaplens.base.values import has_names
from gaplens.models.job import Job
from gaplens.models.outcomes.directions import directions
from gaplens.models.outcomes.files import OutcomesFile, read_file
from gaplens.models.outputs import MetricValues
from gaplens.models.shared.imported import Imported

if TYPE_CHECKING:
    import pandas as pd


class Outcomes(Imported):
    outcomes: str
    # If this is set, the file has only this metric, and each of its columns is a label.
    metric: Annotated[str, Field(min_length=1)] | None = None
    lower_is_better: list[str] = []
    higher_is_better: list[str] = []
    nearest_zero: list[str] = []

    column = "outcome"
    gives = (MetricValues,)
    needs_labels = False  # the user has compared the outputs with the truth already

    @classmethod
    def as_file(cls, values: "pd.DataFrame", truth: "pd.DataFrame") -> "pd.DataFrame":
        """Each column keeps its name if it has one."""
        return values if has_names(values) else super().as_file(values, truth)

    def read(self, job: Job) -> MetricValues:
        files, ways = job.run.once(("outcomes", job.condition), lambda: _read_files(job.peers))
        metrics, found, notes = files[job.name]
        rows = [
            {
                "image_id": image_id,
                "topic": topic,
                "metric": metric,
                "value": value,
                "direction": ways[metric],
                "position": position,
            }
            for (image_id, topic), values in found.items()
            for position, (metric, value) in enumerate(zip(metrics, values, strict=True), 1)
        ]
        return MetricValues(rows, notes=notes)


def _read_files(jobs: Sequence[Job[Outcomes]]) -> tuple[dict[str, OutcomesFile], dict[str, str]]:
    """Every outcomes model's file, and each metric's direction, which depends on all of them."""
    models = {job.name: job.model for job in jobs}
    files = {job.name: read_file(job) for job in jobs}
    has_negatives: dict[str, bool] = {}
    first_with: dict[str, str] = {}
    for name, file in files.items():
        for at, metric in enumerate(file.metrics):
            is_signed = any((values[at] or 0) < 0 for values in file.values.values())
            has_negatives[metric] = has_negatives.get(metric, False) or is_signed
            if files[other := first_with.setdefault(metric, name)].has_labels != file.has_labels:
                raise InputError(
                    f"Only one of {other} and {name} has {metric!r} for each label, and the other "
                    "has one value for each image. Their averages cannot be compared, so give "
                    "both in the same way, or rename the metric in one."
                )
    return files, directions(models, has_negatives)
