"""The types of output that a model can give. The audit's task matches them to the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from embeddings.models.outputs import Boxes
from embeddings.photos.frames import Box
from gaplens.models.shared.class_scores import ClassScores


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


class Detection(NamedTuple):
    image_id: str
    topic: str
    score: float
    box: Box | None
    mask: Any = None  # polygons or run lengths


@dataclass
class ListedDetections(Output):
    """The detections of a results file. Each `topic` is still the file's category id."""

    detections: list[Detection]
    location: str
    topics: Mapping[str, str] | None  # by category id, if the model has a label map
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
