"""Each image's multiple-choice question. It is the same for every model."""

import hashlib

import numpy as np
import pyarrow as pa

from gaplens.base.files import read_table, write_table
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import ANSWERS, models_yielding
from gaplens.steps.sources import evaluated_topics

_SCHEMA = pa.schema({"image_id": pa.string(), "options": pa.list_(pa.string())})


def asks_questions(audit: AuditPlan) -> bool:
    """Only where a model must answer them, or the settings ask for them."""
    analysis = audit.settings.analysis
    is_asked_for = "choices" in analysis.model_fields_set or analysis.metric == "choice"
    return is_asked_for or bool(models_yielding(audit, ANSWERS))


def write_questions(audit: AuditPlan) -> None:
    analysis, rows = audit.settings.analysis, []
    if asks_questions(audit):
        topics = evaluated_topics(audit)
        keys = np.array([_hash(topic) for topic in topics], np.uint64)
        positions = {topic: at for at, topic in enumerate(topics)}
        for entry in audit.catalog.usable:
            if labels := [positions[topic] for topic in entry.topics if topic in positions]:
                seed = _hash(f"{analysis.seed} {entry.image_id}")
                options = draw_options(seed, keys, labels, analysis.choices)
                rows.append({"image_id": entry.image_id, "options": [topics[at] for at in options]})
    write_table(audit.home.source("questions"), pa.Table.from_pylist(rows, _SCHEMA))


def read_questions(audit: AuditPlan) -> dict[str, list[str]]:
    return dict(zip(*read_table(audit.home.source("questions")).to_pydict().values(), strict=True))


def draw_options(seed: int, keys: np.ndarray, labels: list[int], choices: int) -> list[int]:
    """One of the labels and some other topics, in a drawn order.

    Each topic draws its own lot for the image, so a new topic changes few questions, and the
    answers to the rest stay cached.
    """
    lots = _scrambled(keys ^ np.uint64(seed))
    first = np.argsort(lots)[: choices + len(labels)].tolist()
    options = [min(labels, key=lots.__getitem__), *[at for at in first if at not in labels]]
    return sorted(options[:choices], key=_scrambled(lots).__getitem__)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def _scrambled(values: np.ndarray) -> np.ndarray:
    """SplitMix64's last step. NumPy's own generators may change their streams between versions."""
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
        values = (values ^ (values >> shift)) * np.uint64(factor)
    return values ^ (values >> 31)
