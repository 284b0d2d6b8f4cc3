"""The user's own function, from a file or from Python, which takes photos and gives any output."""

import hashlib
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from embeddings.cache.masks import MaskCache
from embeddings.cache.outputs import OutputCache
from embeddings.engines.function import BOXES, MASKS, Caller, Spatial
from embeddings.models.function import (
    PREFIX,
    FoundFunction,
    Predict,
    find_function,
    load_function,
    split_source,
)
from embeddings.models.generative import NO_REVISION
from embeddings.models.outputs import Scores
from embeddings.options import Options
from gaplens.base.errors import InputError
from gaplens.data.names import label_finder
from gaplens.models.function.scores import given_classes, read_scores
from gaplens.models.job import Job
from gaplens.models.model import Runnable
from gaplens.models.outputs import (
    Activation,
    FoundBoxes,
    Labels,
    Numbers,
    Output,
    PredictedMasks,
    ScoredClasses,
)
from gaplens.models.shared.calls import Calls
from gaplens.models.shared.class_scores import activation_of
from gaplens.models.shared.mapped import Mapped, covered_topics
from gaplens.models.shared.numbers import returned_numbers, with_numbers_as_text
from gaplens.models.shared.thresholds import Thresholded

_SPATIAL = {FoundBoxes: BOXES, PredictedMasks: MASKS}


class Function(Runnable, Mapped, Thresholded):
    other_classes: bool | None = None  # whether it chooses among more than the audit's topics
    revision: Annotated[str, Field(min_length=1)] | int | None = None
    activation: Activation | None = None
    batch_size: Annotated[int, Field(ge=1, le=4096)] = 8
    image_size: Annotated[int, Field(ge=16)] | None = None

    gives = (Labels, ScoredClasses, FoundBoxes, PredictedMasks, Numbers)

    @classmethod
    def accepts(cls, entry: Mapping[str, Any]) -> bool:
        return str(entry["source"]).startswith(PREFIX)

    @property
    def places(self) -> list[str]:
        return [*super().places, split_source(self.source)[0]]

    @property
    def may_change_unseen(self) -> bool:
        return self.revision is None

    def find(self, base: Path) -> FoundFunction:
        revision = NO_REVISION if self.revision is None else str(self.revision)
        return find_function(self.source, base, revision, self.trust_remote_code)

    def caches(self, name: str, found: FoundFunction, root: Path, options: Options) -> list[Path]:
        kinds = [None, *_SPATIAL.values()]
        return [self._cache(name, found, root, options, spatial).folder for spatial in kinds]

    def named_topics(self, job: Job) -> Collection[str] | None:
        """If the settings do not name its classes, its outputs for a few photos may."""
        if Numbers in job.wanted:
            return None
        if not (job.scope.are_labels_exclusive or self.activation):
            self._check_activation(job)
        if self.label_map or self.classes or _spatial(job):
            return super().named_topics(job)
        if len(scores := self._probed_scores(job)) < 2:
            return None
        classes, is_fixed = given_classes(scores)
        return covered_topics(job, classes, is_ordered=False) if is_fixed else None

    def photo_faults(self, job: Job) -> Mapping[str, str]:
        return job.photos.contents.faults

    def read(self, job: Job) -> Output:
        outputs = self._calls(job).outputs(job, "called")
        if FoundBoxes in job.wanted:
            return FoundBoxes(outputs, self.class_names(job))
        if PredictedMasks in job.wanted:
            return PredictedMasks({image_id: each for image_id, each in outputs.items() if each})
        if Numbers in job.wanted:
            return returned_numbers(job, outputs)
        if scores := {key: each for key, each in outputs.items() if isinstance(each, Scores)}:
            return read_scores(job, scores, self.activation)
        return self._labels(job, outputs)

    def notes(self, job: Job) -> list[str]:
        cache = self._calls(job).caller.cache
        if cache.codes <= {cache.code}:
            return []
        return [
            f"{job.name} has results in the cache from before its file was last edited. If the "
            "edit changes what it returns, give it a new `revision`."
        ]

    def _labels(self, job: Job, outputs: Mapping[str, str]) -> Labels:
        if Labels not in job.wanted:
            raise InputError(
                f"{job.name} gives one label for each photo, but a multi-label audit asks yes or "
                "no of every label. Return probabilities by label, or a list of all that apply."
            )
        find, classes = label_finder(job.catalog.topics), job.catalog.classes
        labels = {key: find(each) for key, each in outputs.items()}
        by_number = {str(at): label for at, label in enumerate(classes)} | {"": ""}
        are_numbers = {*labels.values()} <= by_number.keys() - {*classes}
        if are_numbers and not (self.label_map or self.classes):
            labels = {key: by_number[text] for key, text in labels.items()}
        return Labels(labels, f"of {job.name}", has_other_classes=self.other_classes)

    def _check_activation(self, job: Job) -> None:
        """If a few photos show that it gives logits, asks about them before the long pass."""
        scores = self._probed_scores(job)
        if any(each.values.min(initial=0) < 0 or each.values.max(initial=0) > 1 for each in scores):
            activation_of(job, self.class_names(job) or given_classes(scores)[0], None)

    def _probed_scores(self, job: Job) -> list[Scores]:
        return [each for each in self._calls(job).probes(job) if isinstance(each, Scores)]

    def _calls(self, job: Job) -> Calls:
        def make() -> Calls:
            options, spatial = job.embedding.options, _spatial(job)
            if spatial is MASKS and self.image_size:
                raise InputError(
                    f"{job.section} image_size: a mask must have its photo's full size. Remove "
                    "the setting, and resize inside the function."
                )
            cache = self._cache(job.name, job.find(), job.home.cache, options, spatial)
            title, width = f"{job.name} ({self.source})", len(self.class_names(job) or [])
            caller = Caller(title, cache, options, self.batch_size, self.image_size, width, spatial)
            load = partial(_load, job, cache.is_kept)
            if Numbers in job.wanted:
                return Calls(caller, lambda waiting: with_numbers_as_text(load(waiting)))
            return Calls(caller, load)

        return job.run.once(("calls", job.name), make)  # all conditions share it

    def _cache(
        self, name: str, found: FoundFunction, root: Path, options: Options, spatial: Spatial | None
    ) -> OutputCache | MaskCache:
        # The model's name is in the key, because two callables may be alike in all else.
        key = [name, found.name, found.revision, self.image_size]
        key += [self.image_size and options.decode, options.exif_orientation]
        if spatial is BOXES:
            key.append("boxes")
        code = hashlib.sha256(found.path.read_bytes()).hexdigest() if found.path else ""
        if spatial is MASKS:
            return MaskCache(root, key, self.revision is not None, code)
        return OutputCache(root, None if self.revision is None else key, code)


def _spatial(job: Job) -> Spatial | None:
    return next((each for output, each in _SPATIAL.items() if output in job.wanted), None)


def _load(job: Job, has_cache: bool, waiting_photos: int) -> Predict:
    found: FoundFunction = job.find()
    if job.function:
        return job.function
    if found.path:
        return load_function(found.source, found.path, found.name)
    why = (
        f"its cache lacks {waiting_photos:,} of the photos"
        if has_cache
        else "without a `revision` its results are not kept"
    )
    raise InputError(
        f"{job.name} is a callable that was given to `gaplens.run` in Python. The home "
        f"cannot hold it, and {why}.\nGive it to `gaplens.run` again. Or save it in a file "
        f'and set `source = "python:FILE:NAME"`, or remove {job.section}, in '
        f"{job.home.settings_file}."
    )
