"""An object detector from transformers, which gaplens runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from embeddings.cache.outputs import OutputCache
from embeddings.engines.function import Caller
from embeddings.models.checkpoints import Checkpoint
from embeddings.models.detector import detector_classes, load_detector, resolve_detector
from embeddings.models.outputs import Boxes
from gaplens.base.errors import and_cached
from gaplens.models.model import Runnable, Thresholded, WithRows
from gaplens.models.shared.calls import Calls, usable_photos
from gaplens.models.shared.mapped import Mapped
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import DETECTIONS, MATCHES, Results
from gaplens.tasks.detection.from_boxes import boxed_results


class Detector(Runnable, Mapped, Thresholded, WithRows):
    yields = MATCHES
    also_yields = (DETECTIONS,)

    @classmethod
    def takes(cls, values: Mapping[str, Any]) -> bool:
        """Only its architecture tells, and `settled` looks at that."""
        return False

    def find(self, base: Path) -> Checkpoint:
        return resolve_detector(
            self.source,
            base,
            allow_pickle=self.allow_pickle,
            trust_remote_code=self.trust_remote_code,
        )

    def class_names(self, audit: AuditPlan, name: str) -> Sequence[str] | None:
        checkpoint = cast(Checkpoint, audit.loadable[name])
        return super().class_names(audit, name) or detector_classes(checkpoint)

    def caches(self, audit: AuditPlan, name: str) -> list[Path]:
        return [self._calls(audit, name).caller.cache.folder]

    def photo_faults(self, audit: AuditPlan) -> Mapping[str, str]:
        return usable_photos(audit).faults

    def read_all(self, audit: AuditPlan, name: str) -> Results:
        audit.announce(f"Detector: {name}")
        calls = self._calls(audit, name)
        outputs = cast(dict[str, Boxes], calls.outputs())
        audit.announce(f"  run on {calls.called:,} photos{and_cached(calls.called, len(outputs))}")
        return boxed_results(audit, name, outputs, self.class_names(audit, name))

    def _calls(self, audit: AuditPlan, name: str) -> Calls:
        checkpoint = cast(Checkpoint, audit.loadable[name])
        options = audit.settings.embedding.options
        cache = OutputCache(audit.home.cache, [*checkpoint.identity, options.exif_orientation])
        caller = Caller(f"{name} ({self.source})", cache, options, 4, None, None, finds_boxes=True)
        return Calls(audit, name, lambda _: load_detector(checkpoint, options.device), caller)
