"""A semantic segmentation model from transformers, which gaplens runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from embeddings.cache.masks import MaskCache
from embeddings.engines.function import MASKS, Caller
from embeddings.models.checkpoints import Checkpoint
from embeddings.models.detector import resolve_detector
from embeddings.models.segmenter import load_segmenter, segmenter_classes
from embeddings.options import Options
from gaplens.models.job import Job
from gaplens.models.model import Runnable
from gaplens.models.outputs import PredictedMasks
from gaplens.models.shared.calls import Calls
from gaplens.models.shared.mapped import Mapped

_BATCH_SIZE = 4


class Segmenter(Runnable, Mapped):
    gives = (PredictedMasks,)

    @classmethod
    def accepts(cls, entry: Mapping[str, Any]) -> bool:
        """No setting marks a segmenter. An `hf:` entry becomes one by its architecture."""
        return False

    def find(self, base: Path) -> Checkpoint:
        """Its files are the same as a detector's: a config, weights and an image processor."""
        return resolve_detector(self.source, base, **self.permissions)

    def class_names(self, job: Job) -> Sequence[str] | None:
        return super().class_names(job) or segmenter_classes(job.find())

    def caches(self, name: str, found: Checkpoint, root: Path, options: Options) -> list[Path]:
        return [_cache(found, root, options).folder]

    def photo_faults(self, job: Job) -> Mapping[str, str]:
        return job.photos.contents.faults

    def read(self, job: Job) -> PredictedMasks:
        checkpoint, options = job.find(), job.embedding.options
        cache, title = _cache(checkpoint, job.home.cache, options), f"{job.name} ({self.source})"
        caller = Caller(title, cache, options, _BATCH_SIZE, None, None, MASKS)
        calls = Calls(caller, lambda _: load_segmenter(checkpoint, options.device))
        outputs = calls.outputs(job)
        return PredictedMasks({image_id: each for image_id, each in outputs.items() if each})


def _cache(checkpoint: Checkpoint, root: Path, options: Options) -> MaskCache:
    return MaskCache(root, [*checkpoint.identity, options.exif_orientation], is_kept=True)
