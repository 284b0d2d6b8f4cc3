"""Each row's question, which is multiple-choice or open. It is the same for every model."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from embeddings.models.questions import DEFAULT_OPEN_QUESTION
from gaplens.base.errors import InputError
from gaplens.config import Analysis
from gaplens.data.arrays import distinct, first_row
from gaplens.data.rows import position_of
from gaplens.models.scope import Scope

_SCHEMA = pa.schema({"image_id": pa.string(), "options": pa.list_(pa.string())})


@dataclass(eq=False)
class Questions:
    scope: Scope
    analysis: Analysis
    has_answering_model: bool
    are_open: bool = False  # they come from the catalog, and offer no options

    @property
    def are_asked(self) -> bool:
        """Options exist only if a model must choose among them, or the settings ask for them."""
        is_set = "choices" in self.analysis.model_fields_set or self.analysis.metric == "choice"
        return (is_set or self.has_answering_model) and not self.are_open

    @cached_property
    def options(self) -> dict[str, list[str]]:
        """The topics that each image's question offers, by image id."""
        if not self.are_asked:
            return {}
        topics, found = self.scope.topics, {}
        keys = np.array([_hash(topic) for topic in topics], np.uint64)
        positions = {topic: at for at, topic in enumerate(topics)}
        for image_id, own in self.scope.labels.items():
            if labels := [positions[topic] for topic in own if topic in positions]:
                seed = _hash(f"{self.analysis.seed} {image_id}")
                drawn = draw_options(seed, keys, labels, self.analysis.choices)
                found[image_id] = [topics[at] for at in drawn]
        return found

    @cached_property
    def open_texts(self) -> dict[str, str]:
        """The whole text of each open question, by its id."""
        template, rows = self.analysis.question, self.scope.catalog.usable_units
        own = rows["question"]
        if "{question}" not in template and distinct(own)[1:]:
            raise InputError(
                "[analysis] question lacks {question}, so the catalog's own questions would not be "
                'asked. Write it as "{question} Answer briefly.", for example.'
            )
        if "{question}" in template and own.null_count:
            first = position_of(first_row(rows.filter(own.is_null())))
            raise InputError(
                f"{first} has no question to ask. Give each row one in the column `question`, or "
                'name yours under [dataset.columns]: question = "your column". To ask the same '
                "about every photo, set `question` under [analysis]."
            )
        texts = (template.replace("{question}", text or "") for text in own.to_pylist())
        return dict(zip(rows["image_id"].to_pylist(), texts, strict=True))

    def table(self) -> pa.Table:
        return pa.table([[*self.options], [*self.options.values()]], schema=_SCHEMA)


def with_question(analysis: Analysis, are_open: bool) -> Analysis:
    """The settings with a `question` that suits the kind of question that the audit asks."""
    if are_open and "question" not in analysis.model_fields_set:
        return analysis.model_copy(update={"question": DEFAULT_OPEN_QUESTION})
    if are_open and "{options}" in analysis.question:
        raise InputError("[analysis] question has {options}, but an open one has none. Remove it.")
    if not are_open and "{options}" not in analysis.question:
        raise InputError(
            f"[analysis] question: {analysis.question!r} must contain {{options}}. To ask it "
            'without any, set `task = "open-answer"` under [dataset].'
        )
    return analysis


def draw_options(seed: int, keys: np.ndarray, labels: list[int], choices: int) -> list[int]:
    """Draws one of the image's labels and some other topics, and shuffles them.

    Each topic gets its own random number for this image, from its hash in `keys`. So adding a
    topic changes few questions, and the cached answers to the others stay valid.
    """
    lots = _scrambled(keys ^ np.uint64(seed))
    first = np.argsort(lots)[: choices + len(labels)].tolist()
    options = [min(labels, key=lots.__getitem__), *[at for at in first if at not in labels]]
    return sorted(options[:choices], key=_scrambled(lots).__getitem__)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def _scrambled(values: np.ndarray) -> np.ndarray:
    """The last step of SplitMix64. NumPy's generators may change between its versions."""
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
        values = (values ^ (values >> shift)) * np.uint64(factor)
    return values ^ (values >> 31)
