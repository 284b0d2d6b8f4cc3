"""Each image's multiple-choice question. It is the same for every model."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from gaplens.config import Analysis
from gaplens.models.scope import Scope

_SCHEMA = pa.schema({"image_id": pa.string(), "options": pa.list_(pa.string())})


@dataclass(eq=False)
class Questions:
    scope: Scope
    analysis: Analysis
    has_answering_model: bool

    @property
    def are_asked(self) -> bool:
        """Questions exist only if a model must answer them, or the settings ask for them."""
        is_set = "choices" in self.analysis.model_fields_set or self.analysis.metric == "choice"
        return is_set or self.has_answering_model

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

    def table(self) -> pa.Table:
        return pa.table([[*self.options], [*self.options.values()]], schema=_SCHEMA)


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
