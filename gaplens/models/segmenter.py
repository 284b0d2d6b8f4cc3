"""A semantic segmentation model from transformers, which gaplens runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from embeddings.cache.masks import MaskCache
from embeddings.engines.function import MASKS
from embeddings.models.segmenter import load_segmenter, segmenter_classes
from gaplens.models.job import Job
from gaplens.models.outputs import PredictedMasks
from gaplens.models.shared.locating import Locating


class Segmenter(Locating):
    gives = (PredictedMasks,)

    def class_names(self, job: Job) -> Sequence[str] | None:
        return super().class_names(job) or segmenter_classes(job.find())

    def cache(self, root: Path, key: list[Any]) -> MaskCache:
        return MaskCache(root, key, is_kept=True)

    def read(self, job: Job) -> PredictedMasks:
        outputs = self.outputs(job, MASKS, load_segmenter)
        return PredictedMasks({image_id: each for image_id, each in outputs.items() if each})
