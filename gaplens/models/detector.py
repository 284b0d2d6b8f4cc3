"""An object detector from transformers, which gaplens runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from embeddings.cache.outputs import OutputCache
from embeddings.engines.function import BOXES, Caller
from embeddings.models.checkpoints import Checkpoint
from embeddings.models.detector import detector_classes, load_detector, resolve_detector
from embeddings.options import Options
from gaplens.models.job import Job
from gaplens.models.model import Runnable
from gaplens.models.outputs import FoundBoxes
from gaplens.models.shared.calls import Calls
from gaplens.models.shared.mapped import Mapped
from gaplens.models.shared.thresholds import Thresholded

_BATCH_SIZE = 4


class Detector(Runnable, Mapped, Thresholded):
    gives = (FoundBoxes,)

    @classmethod
    def accepts(cls, entry: Mapping[str, Any]) -> bool:
        """No setting marks a detector. An `hf:` entry becomes one by its architecture."""
        return False

    def find(self, base: Path) -> Checkpoint:
        return resolve_detector(self.source, base, **self.permissions)

    def class_names(self, job: Job) -> Sequence[str] | None:
        return super().class_names(job) or detector_classes(job.find())

    def caches(self, name: str, found: Checkpoint, root: Path, options: Options) -> list[Path]:
        return [_cache(found, root, options).folder]

    def photo_faults(self, job: Job) -> Mapping[str, str]:
        return job.photos.contents.faults

    def read(self, job: Job) -> FoundBoxes:
        checkpoint, options = job.find(), job.embedding.options
        cache, title = _cache(checkpoint, job.home.cache, options), f"{job.name} ({self.source})"
        caller = Caller(title, cache, options, _BATCH_SIZE, None, None, BOXES)
        calls = Calls(caller, lambda _: load_detector(checkpoint, options.device))
        outputs = calls.outputs(job)
        return FoundBoxes(outputs, self.class_names(job))


def _cache(checkpoint: Checkpoint, root: Path, options: Options) -> OutputCache:
    return OutputCache(root, [*checkpoint.identity, options.exif_orientation])
