"""What detectors and segmenters from transformers share: their files, and a pass over photos."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from embeddings.cache.masks import MaskCache
from embeddings.cache.outputs import OutputCache
from embeddings.engines.function import Caller, Spatial
from embeddings.models.checkpoints import Checkpoint
from embeddings.models.detector import resolve_detector
from embeddings.models.function import Predict
from embeddings.options import Options
from gaplens.models.job import Job
from gaplens.models.model import Runnable
from gaplens.models.shared.calls import Calls
from gaplens.models.shared.mapped import Mapped

_BATCH_SIZE = 4


class Locating(Runnable, Mapped):
    @classmethod
    def accepts(cls, entry: Mapping[str, Any]) -> bool:
        """No setting marks these kinds. An `hf:` entry becomes one by its architecture."""
        return False

    def find(self, base: Path) -> Checkpoint:
        return resolve_detector(self.source, base, **self.permissions)

    def cache(self, root: Path, key: list[Any]) -> OutputCache | MaskCache:
        raise NotImplementedError

    def caches(self, name: str, found: Checkpoint, root: Path, options: Options) -> list[Path]:
        return [self.cache(root, _key(found, options)).folder]

    def photo_faults(self, job: Job) -> Mapping[str, str]:
        return job.photos.contents.faults

    def outputs(
        self, job: Job, spatial: Spatial, load: Callable[[Checkpoint, str], Predict]
    ) -> dict[str, Any]:
        """The output for each image. `load` takes the checkpoint and the name of a device."""
        checkpoint, options = job.find(), job.embedding.options
        cache = self.cache(job.home.cache, _key(checkpoint, options))
        title = f"{job.name} ({self.source})"
        caller = Caller(title, cache, options, _BATCH_SIZE, None, None, spatial)
        return Calls(caller, lambda _: load(checkpoint, options.device)).outputs(job)


def _key(checkpoint: Checkpoint, options: Options) -> list[Any]:
    return [*checkpoint.identity, options.exif_orientation]
