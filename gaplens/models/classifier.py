"""A classifier with a fixed head, from timm or transformers, which gaplens runs."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from embeddings.models import imagenet
from embeddings.models.architectures import kind_of
from embeddings.models.classifier_checkpoints import ClassifierCheckpoint, resolve_classifier
from embeddings.vectors.blocks import Block, read_blocks, write_blocks
from gaplens.base.errors import InputError
from gaplens.models.job import Job
from gaplens.models.outputs import Activation, ScoredClasses
from gaplens.models.shared.class_scores import activation_of, from_logits, topic_scores
from gaplens.models.shared.encoded import Encoded
from gaplens.models.shared.mapped import Mapped, scored_classes
from gaplens.models.shared.thresholds import Thresholded


class Classifier(Encoded, Mapped, Thresholded):
    """Its cached vector for a photo is its features, followed by its logits."""

    activation: Activation | None = None

    gives = (ScoredClasses,)

    @classmethod
    def accepts(cls, entry: Mapping[str, Any]) -> bool:
        """Any other `hf:` source counts as an encoder until its architecture is known."""
        source = str(entry["source"])
        has_class_settings = any(entry.get(name) for name in ("label_map", "classes", "activation"))
        return source.startswith("timm:") or (source.startswith("hf:") and has_class_settings)

    def kind_by_architecture(self, base: Path) -> str | None:
        """Other kinds have `label_map` and `classes` too, but not `activation`."""
        library, _, name = self.source.partition(":")
        return kind_of(name, base) if library == "hf" and not self.activation else None

    def find(self, base: Path) -> ClassifierCheckpoint:
        return resolve_classifier(self.source, base, **self.permissions)

    def class_names(self, job: Job) -> Sequence[str]:
        own = job.find().classes
        names = super().class_names(job) or own
        if len(names) != len(own):
            raise InputError(
                f"{job.section} classes: there are {len(names):,}, but {self.source} has "
                f"{len(own):,} outputs. Name each, in their order."
                + imagenet.background_hint(len(own))
            )
        return names

    def named_topics(self, job: Job) -> Collection[str] | None:
        self._activation(job)  # if this must ask the user, it should before any photo is encoded
        return super().named_topics(job)

    def write_files(
        self, job: Job, blocks: Callable[[], Iterable[Block]], made_by: dict[str, str]
    ) -> None:
        cut = -len(self.class_names(job))
        logits = ((ids, each[:, cut:]) for ids, each in blocks())
        write_blocks(job.file("logits"), "image_id", logits)
        features = ((ids, each[:, :cut]) for ids, each in blocks())
        super().write_files(job, lambda: features, made_by)

    def read(self, job: Job) -> ScoredClasses:
        classes = self.class_names(job)
        mapped = scored_classes(job, classes, is_ordered=True)
        logits: Any = partial(read_blocks, job.file("logits"))
        scores = from_logits(logits, len(classes), self._activation(job))
        return ScoredClasses(scores, mapped.by_topic, notes=mapped.notes)

    def topic_scores(self, job: Job, topics: list[str]) -> Iterator[Block] | None:
        output = self.read(job)
        if not (output.scores.is_probability and output.by_topic.keys() >= set(topics)):
            return None
        blocks = topic_scores(output.scores, {topic: output.by_topic[topic] for topic in topics})
        return ((list(ids), np.log(each + 1e-30).astype(np.float32)) for ids, each in blocks)

    def _activation(self, job: Job) -> Activation:
        return activation_of(job, self.class_names(job), self.activation or job.find().activation)
