"""A classifier with a fixed head, from timm or transformers, which gaplens runs."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np

from embeddings.models.architectures import kind_of
from embeddings.models.classifier_checkpoints import ClassifierCheckpoint, resolve_classifier
from embeddings.vectors.blocks import Block, read_blocks, write_blocks
from gaplens.base.errors import InputError, section_of
from gaplens.models import kind_classes
from gaplens.models.model import Model, Thresholded, WithRows
from gaplens.models.shared.class_scores import (
    Activation,
    ClassScores,
    activation_of,
    class_results,
    from_logits,
    topic_scores,
)
from gaplens.models.shared.encoded import Encoded
from gaplens.models.shared.mapped import Mapped, scored_classes
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import CLASS_RANKS, PROBABILITIES, Results


class Classifier(Encoded, Mapped, Thresholded, WithRows):
    activation: Activation | None = None

    yields = PROBABILITIES
    also_yields = (CLASS_RANKS,)

    @classmethod
    def takes(cls, values: Mapping[str, Any]) -> bool:
        """Any other `hf:` is taken for an encoder until its architecture is known."""
        source = str(values["source"])
        has_own = any(values.get(name) for name in ("label_map", "classes", "activation"))
        return source.startswith("timm:") or (source.startswith("hf:") and has_own)

    def settled(self, base: Path) -> Model:
        """A detector has a `label_map` or `classes` too."""
        library, _, name = self.source.partition(":")
        kind = kind_of(name, base) if library == "hf" else None
        if kind in (None, self.kind) or self.activation:
            return self
        return kind_classes()[str(kind)].model_validate(self.model_dump(exclude_unset=True))

    def find(self, base: Path) -> ClassifierCheckpoint:
        return resolve_classifier(
            self.source,
            base,
            allow_pickle=self.allow_pickle,
            trust_remote_code=self.trust_remote_code,
        )

    def class_names(self, audit: AuditPlan, name: str) -> Sequence[str]:
        own = _checkpoint(audit, name).classes
        names = super().class_names(audit, name) or own
        if len(names) != len(own):
            raise InputError(
                f"{section_of(name)} classes: there are {len(names):,}, but {self.source} has "
                f"{len(own):,} outputs. Name each, in their order."
            )
        return names

    def write_files(
        self,
        audit: AuditPlan,
        name: str,
        blocks: Callable[[], Iterable[Block]],
        made_by: dict[str, str],
    ) -> None:
        cut, path = -len(self.class_names(audit, name)), audit.home.model_file(name, "logits")
        audit.home.written.claim(path)
        write_blocks(path, "image_id", ((ids, each[:, cut:]) for ids, each in blocks()))
        features = ((ids, each[:, :cut]) for ids, each in blocks())
        super().write_files(audit, name, lambda: features, made_by)

    def read_all(self, audit: AuditPlan, name: str) -> Results:
        mapped = scored_classes(audit, name, self.class_names(audit, name), is_ordered=True)
        return class_results(audit, self._scores(audit, name), mapped)

    def topic_scores(
        self, audit: AuditPlan, name: str, topics: list[str]
    ) -> Iterator[Block] | None:
        mapped = scored_classes(audit, name, self.class_names(audit, name), is_ordered=True)
        scores = self._scores(audit, name)
        if not (scores.is_probability and mapped.by_topic.keys() >= set(topics)):
            return None
        blocks = topic_scores(scores, {topic: mapped.by_topic[topic] for topic in topics})
        return ((list(ids), np.log(each + 1e-30).astype(np.float32)) for ids, each in blocks)

    def named_topics(self, audit: AuditPlan, name: str) -> Collection[str] | None:
        self._activation(audit, name)  # it may have to ask, and should before any photo is encoded
        return super().named_topics(audit, name)

    def _activation(self, audit: AuditPlan, name: str) -> Activation:
        stated = self.activation or cast(Activation | None, _checkpoint(audit, name).activation)
        return activation_of(audit, name, self.class_names(audit, name), stated)

    def _scores(self, audit: AuditPlan, name: str) -> ClassScores:
        logits: Any = partial(read_blocks, audit.home.model_file(name, "logits"))
        classes = len(self.class_names(audit, name))
        return from_logits(logits, classes, self._activation(audit, name))


def _checkpoint(audit: AuditPlan, name: str) -> ClassifierCheckpoint:
    return cast(ClassifierCheckpoint, audit.loadable[name])
