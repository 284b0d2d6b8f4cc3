"""The types of output that a model can give. The audit's task matches them to the truth."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import special

from embeddings.cache.masks import Predicted
from embeddings.models.outputs import Boxes
from embeddings.photos.frames import Box

Block = tuple[Sequence[str], NDArray[np.float64]]  # image ids, and a row of scores for each
Activation = Literal["softmax", "sigmoid", "none"]
_CELLS_AT_ONCE = 1_000_000


@dataclass(kw_only=True)
class Output:
    notes: list[str] = field(default_factory=list)  # warnings for the user, from reading it


class Cosines(Output):
    """The cosines of image and topic vectors. No model reads these: a step computes them."""


@dataclass
class Labels(Output):
    """One predicted class for each image. A blank counts as a wrong answer."""

    by_image: Mapping[str, str]  # cleaned as the catalog's labels are
    source: str = ""  # completes "No prediction ... is one of the labels", as in "in FILE"
    other_remedy: str = ""  # for that message, beside `label_map` and `classes`
    has_other_classes: bool | None = None  # than the audit's topics, if the settings say


@dataclass
class Numbers(Output):
    """One predicted number for each image. None means that the model gave no answer."""

    by_image: Mapping[str, float | None]


class ClassScores(NamedTuple):
    """Scores that are read a block of images at a time, since there may be many classes."""

    blocks: Callable[[], Iterable[Block]]  # called once for each pass
    classes: int
    activation: Activation = "none"
    is_probability: bool = True  # once activated
    are_exclusive: bool = True  # so the probabilities of several classes add up

    def activated(self) -> Iterator[Block]:
        """Yields the blocks with the activation applied."""
        step = max(1, _CELLS_AT_ONCE // self.classes)
        for ids, block in self.blocks():
            for start in range(0, len(ids), step):
                scores = block[start : start + step].astype(np.float64)
                if self.activation == "softmax":
                    scores = special.softmax(scores, axis=1)
                elif self.activation == "sigmoid":
                    scores = special.expit(scores)
                yield ids[start : start + step], scores


@dataclass
class ScoredClasses(Output):
    """A score for each of the model's own classes."""

    scores: ClassScores
    by_topic: Mapping[str, list[int]]  # the classes that count as each topic


@dataclass
class PairScores(Output):
    """A similarity for each pair of photos. Distances are negated."""

    by_pair: Mapping[str, float]


@dataclass
class FoundBoxes(Output):
    """The boxes that a model returned for each photo that gaplens showed it."""

    by_photo: Mapping[str, Boxes]
    classes: Sequence[str] | None  # the model's classes in order, if they are known


@dataclass
class PredictedMasks(Output):
    """Where each image's mask is stored. None is read until it is scored."""

    by_image: Mapping[str, Predicted]


class Detection(NamedTuple):
    image_id: str
    topic: str
    score: float
    box: Box | None
    mask: Any = None  # polygons or run lengths


class Reference(NamedTuple):
    """How a results file refers to a photo or a category. Either part may be blank."""

    id: str
    name: str


@dataclass
class ListedDetections(Output):
    """The detections of a results file, with the file's own image ids and category ids."""

    detections: list[Detection]
    photos: list[Reference]  # one for each detection
    categories: list[Reference]  # likewise
    location: str
    iou_type: str | None


@dataclass
class Rows(Output):
    """Rows that need no matching, with the columns of a table in `gaplens.tasks.tables`."""

    rows: list[dict[str, Any]] | pa.Table


class TopicScores(Rows):
    """A score or probability for each image and topic."""


class ImageScores(Rows):
    """One score for each image, against its own label."""


class Answers(Rows):
    """The answer to each image's multiple-choice question."""


class MetricValues(Rows):
    """The values of the user's own metrics, which have been judged already."""


def as_box(given: Any) -> Box | None:
    """None unless it is a list of four finite numbers."""
    try:
        x, y, width, height = map(float, given if isinstance(given, list) else [])
    except (TypeError, ValueError):
        return None
    return (x, y, width, height) if isfinite(x + y + width + height) else None
