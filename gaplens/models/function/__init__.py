"""The user's own function, from a file or from Python: photos in; labels, scores or boxes out."""

import hashlib
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import Field

from embeddings.cache.outputs import OutputCache
from embeddings.engines.function import Caller
from embeddings.models.function import PREFIX, FoundFunction, find_function, split_source
from embeddings.models.generative import NO_REVISION
from embeddings.models.outputs import Boxes, Scores
from gaplens.base.errors import InputError, and_cached, section_of
from gaplens.data.label_finder import label_finder
from gaplens.models.function.scores import as_blocks, given_classes
from gaplens.models.model import Runnable, Thresholded, WithOneLabel, WithRows
from gaplens.models.shared.calls import Calls, function_to_call, usable_photos
from gaplens.models.shared.class_scores import (
    Activation,
    activation_of,
    as_given,
    class_results,
    from_logits,
)
from gaplens.models.shared.mapped import Mapped, covered_topics, scored_classes
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import (
    CLASS_RANKS,
    DETECTIONS,
    MATCHES,
    PREDICTIONS,
    PROBABILITIES,
    Results,
)
from gaplens.tasks.classification.labels import prediction_rows
from gaplens.tasks.detection.from_boxes import boxed_results


class Function(Runnable, Mapped, WithOneLabel, Thresholded, WithRows):
    revision: Annotated[str, Field(min_length=1)] | int | None = None
    activation: Activation | None = None
    batch_size: Annotated[int, Field(ge=1, le=4096)] = 8
    image_size: Annotated[int, Field(ge=16)] | None = None

    yields = PREDICTIONS
    also_yields = (PROBABILITIES, CLASS_RANKS, MATCHES, DETECTIONS)

    @classmethod
    def takes(cls, values: Mapping[str, Any]) -> bool:
        return str(values["source"]).startswith(PREFIX)

    @property
    def places(self) -> list[str]:
        return [*super().places, split_source(self.source)[0]]

    @property
    def may_change_unseen(self) -> bool:
        return self.revision is None

    def find(self, base: Path) -> FoundFunction:
        revision = NO_REVISION if self.revision is None else str(self.revision)
        return find_function(self.source, base, revision, self.trust_remote_code)

    def caches(self, audit: AuditPlan, name: str) -> list[Path]:
        return [self._calls(audit, name).caller.cache.folder]

    def named_topics(self, audit: AuditPlan, name: str) -> Collection[str] | None:
        """Where the settings do not say, a few photos show whether it has a fixed head."""
        if audit.is_multi_label and not self.activation:
            self._check_activation(audit, name)
        if self.label_map or self.classes or audit.catalog.scenes:
            return super().named_topics(audit, name)
        probes = self._calls(audit, name).probes()
        if len(scores := [each for each in probes if isinstance(each, Scores)]) < 2:
            return None
        classes, is_fixed = given_classes(scores)
        return covered_topics(audit, name, classes, is_ordered=False) if is_fixed else None

    def photo_faults(self, audit: AuditPlan) -> Mapping[str, str]:
        return usable_photos(audit).faults

    def read_all(self, audit: AuditPlan, name: str) -> Results:
        audit.announce(f"Function: {name}")
        calls = self._calls(audit, name)
        outputs = calls.outputs()
        audit.announce(
            f"  called on {calls.called:,} photos{and_cached(calls.called, len(outputs))}"
        )
        if calls.caller.finds_boxes:
            boxes = cast(dict[str, Boxes], outputs)
            return boxed_results(audit, name, boxes, self.class_names(audit, name))
        scores = {key: each for key, each in outputs.items() if isinstance(each, Scores)}
        if scores:
            return self._from_scores(audit, name, scores)
        if audit.is_multi_label:
            raise InputError(
                f"{name} gives one label for each photo, but a multi-label audit asks yes or no of "
                "every label. Return probabilities by label, or a list of all that apply."
            )
        find, classes = label_finder(audit.catalog.topics), audit.catalog.classes
        said = {key: find(each) for key, each in outputs.items()}
        numbers = {str(at): label for at, label in enumerate(classes)} | {"": ""}
        if not (self.label_map or self.classes) and {*said.values()} <= numbers.keys() - {*classes}:
            said = {key: numbers[text] for key, text in said.items()}
        return {PREDICTIONS: prediction_rows(audit, name, said, f"of {name}")}

    def notes(self, audit: AuditPlan, name: str) -> list[str]:
        cache = self._calls(audit, name).caller.cache
        note = (
            f"{name} has results in the cache from before its file was last edited. If the edit "
            "changes what it returns, give it a new `revision`."
        )
        return [note] * bool(cache.codes - {cache.code})

    def _check_activation(self, audit: AuditPlan, name: str) -> None:
        """Where a few photos show that it gives logits, asks before it is called on all of them."""
        scores = [each for each in self._calls(audit, name).probes() if isinstance(each, Scores)]
        if any(each.values.min(initial=0) < 0 or each.values.max(initial=0) > 1 for each in scores):
            classes = self.class_names(audit, name) or given_classes(scores)[0]
            activation_of(audit, name, classes, None)

    def _from_scores(self, audit: AuditPlan, name: str, outputs: dict[str, Scores]) -> Results:
        stated, (own, is_fixed) = self.class_names(audit, name), given_classes([*outputs.values()])
        classes = stated or own
        mapped = scored_classes(audit, name, classes, bool(stated), bool(stated) or is_fixed)
        blocks = as_blocks(name, outputs, classes, bool(stated))
        scores = as_given(blocks, len(classes))
        if self.activation != "none" and (self.activation or not scores.is_probability):
            if not is_fixed:
                raise InputError(
                    f"{name} gives logits or other scores, but not for the same classes in every "
                    "photo. Return one for each class, or return probabilities."
                )
            activation = activation_of(audit, name, classes, self.activation)
            scores = from_logits(blocks, len(classes), activation)
            note = (
                f"{name} gives numbers outside 0 to 1. They were taken for logits, and put through "
                f'a {scores.activation}. `activation = "none"` under {section_of(name)} keeps them.'
            )
            mapped = mapped._replace(notes=mapped.notes + [note] * (not self.activation))
        return class_results(audit, scores, mapped)

    def _calls(self, audit: AuditPlan, name: str) -> Calls:
        def make() -> Calls:
            found, options = (
                cast(FoundFunction, audit.loadable[name]),
                audit.settings.embedding.options,
            )
            pixels = [self.image_size, self.image_size and options.decode, options.exif_orientation]
            finds_boxes = audit.settings.dataset.task == "detection"
            shaping = [*pixels, *["boxes"] * finds_boxes]
            # With its name: two callables may be alike in all else.
            recipe = None if self.revision is None else [name, found.name, found.revision, *shaping]
            code = hashlib.sha256(found.path.read_bytes()).hexdigest() if found.path else ""
            caller = Caller(
                f"{name} ({self.source})",
                OutputCache(audit.home.cache, recipe, code),
                options,
                self.batch_size,
                self.image_size,
                len(self.class_names(audit, name) or []),
                finds_boxes,
            )
            load = partial(function_to_call, audit, name, found, caller.cache.is_kept)
            return Calls(audit, name, load, caller)

        return audit.once(("calls", name), make)
