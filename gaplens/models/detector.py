"""An object detector from transformers, which gaplens runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from embeddings.cache.outputs import OutputCache
from embeddings.engines.function import BOXES
from embeddings.models.detector import detector_classes, load_detector
from gaplens.models.job import Job
from gaplens.models.outputs import FoundBoxes
from gaplens.models.shared.locating import Locating
from gaplens.models.shared.thresholds import Thresholded


class Detector(Locating, Thresholded):
    gives = (FoundBoxes,)

    def class_names(self, job: Job) -> Sequence[str] | None:
        return super().class_names(job) or detector_classes(job.find())

    def cache(self, root: Path, key: list[Any]) -> OutputCache:
        return OutputCache(root, key)

    def read(self, job: Job) -> FoundBoxes:
        return FoundBoxes(self.outputs(job, BOXES, load_detector), self.class_names(job))
