"""What the kinds with classes of their own share: their names, and the topics that they cover."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from embeddings.models import imagenet
from embeddings.photos.storage import open_binary
from gaplens.base.errors import InputError, some
from gaplens.models.job import Job
from gaplens.models.model import LabelMap, Model
from gaplens.models.shared.class_scores import lone_label
from gaplens.models.shared.label_maps import ClassMap, map_classes, read_label_map


class Mapped(Model):
    """A model with classes of its own. They count as topics by `label_map`, or else by name."""

    label_map: Annotated[str, Field(min_length=1)] | None = None
    # The names in the order of its outputs: a list, a file of lines, or a name like "imagenet-1k".
    classes: Annotated[list[str] | str, Field(min_length=1)] | None = None
    # The output that class number 0 stands for. It is 1 where a background class comes first.
    first_class: Literal[0, 1] | None = None

    @property
    def side_files(self) -> list[str]:
        given = [self.label_map, None if self.classes in imagenet.SUBSETS else self.classes]
        return [*super().side_files, *(each for each in given if isinstance(each, str))]

    @property
    def recorded_settings(self) -> dict[str, Any]:
        names = {"label_map", "classes", "first_class", "activation", "other_classes", "image_size"}
        return super().recorded_settings | self.model_dump(include=names, exclude_none=True)

    def class_names(self, job: Job) -> Sequence[str] | None:
        if not isinstance(self.classes, str):
            return self.classes
        if self.classes in imagenet.SUBSETS:
            return imagenet.names(self.classes)
        location = job.files.locate(self.classes)
        return job.once("classes", lambda: _lines(location, job.files.encoding))

    def read_label_map(self, job: Job) -> LabelMap | None:
        file = self.label_map
        return job.once("label map", lambda: read_label_map(job, file)) if file else None

    def named_topics(self, job: Job) -> Collection[str] | None:
        if classes := self.class_names(job):
            return covered_topics(job, classes, is_ordered=True)
        label_map = self.read_label_map(job)
        return {row.topic for row in label_map.rows} if label_map else None


def covered_topics(job: Job, classes: Sequence[str], is_ordered: bool) -> Collection[str] | None:
    """The topics that these classes cover, or None if a single output decides all topics."""
    if _has_one_output(job, classes):
        return None
    if not (found := map_classes(job, classes, is_ordered).by_topic):
        raise _no_class(job, classes)
    return found


def scored_classes(
    job: Job, classes: Sequence[str], is_ordered: bool, is_whole: bool = True
) -> ClassMap:
    """Like `map_classes`, but with an entry for every topic that needs a probability."""
    topics = job.scope.topics
    if is_whole and _has_one_output(job, classes):
        is_nameless = list(classes) == ["0"] and not job.model.read_label_map(job)
        found = map_classes(job, classes, is_ordered=False)
        if is_nameless or len(found.by_topic) != 1:
            return ClassMap({lone_label(job.scope, job.name): [0]}, [])
        return found
    found = map_classes(job, classes, is_ordered, is_whole)
    if not any(found.by_topic.values()):
        raise _no_class(job, classes)
    never = [topic for topic in topics if not found.by_topic.get(topic)]
    notes = [*found.notes]
    if never:
        notes.append(
            f"{job.name} never gives {some(map(repr, never))}, whose probability is therefore 0. "
            "To leave out a topic that it has no class for, list its `classes` under "
            f"{job.section}."
        )
    return ClassMap({topic: [] for topic in never} | found.by_topic, notes)


def _has_one_output(job: Job, classes: Sequence[str]) -> bool:
    return len(classes) == 1 and len(job.scope.objective_topics) <= job.scope.topics_per_score


def _no_class(job: Job, classes: Sequence[str]) -> InputError:
    return InputError(
        f"{job.name} has no class for any of the catalog's labels.\n"
        f"  Its classes: {some(map(repr, classes))}\n"
        f"  The labels:  {some(map(repr, job.catalog.topics))}\n"
        f"Under {job.section}, give a `label_map`: a file with the columns topic and class. "
        "If its classes lack their names, list those as `classes`."
    )


def _lines(location: str, encoding: str) -> list[str]:
    with open_binary(location) as file:
        content = file.read()
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else encoding)
    except UnicodeError:
        raise InputError(f"{location} is not {encoding} text. Save it as UTF-8.") from None
    names = [line.strip() for line in text.lstrip("\ufeff").rstrip().splitlines()] or [""]
    if "" in names:
        raise InputError(
            f"{location}, row {names.index('') + 1} is blank. Name one class on each line, in the "
            "order of the model's outputs."
        )
    return names
