"""What the kinds with classes of their own share: their names, and the topics that they cover."""

from collections.abc import Collection, Sequence

from embeddings.models import imagenet
from embeddings.photos.storage import open_binary
from gaplens.base.errors import InputError, section_of, some
from gaplens.models.model import WithClasses
from gaplens.models.shared.label_maps import ClassMap, map_classes, read_label_map
from gaplens.models.shared.topic_scores import lone_label
from gaplens.steps.plan import AuditPlan
from gaplens.steps.sources import evaluated_topics, objective_topics


class Mapped(WithClasses):
    def class_names(self, audit: AuditPlan, name: str) -> Sequence[str] | None:
        if not isinstance(self.classes, str):
            return self.classes
        if self.classes in imagenet.SUBSETS:
            return imagenet.names(self.classes)
        location = audit.locate(self.classes)
        return audit.once(
            ("classes", name), lambda: _lines(location, audit.settings.dataset.encoding)
        )

    def named_topics(self, audit: AuditPlan, name: str) -> Collection[str] | None:
        if classes := self.class_names(audit, name):
            return covered_topics(audit, name, classes, is_ordered=True)
        label_map = read_label_map(audit, name)
        return {row.topic for row in label_map.rows} if label_map else None

    def class_facts(self, audit: AuditPlan, name: str) -> object:
        listed = self.classes not in imagenet.SUBSETS and Mapped.class_names(self, audit, name)
        return read_label_map(audit, name), listed


def covered_topics(
    audit: AuditPlan, name: str, classes: Sequence[str], is_ordered: bool
) -> Collection[str] | None:
    """None for one output and two topics, where the second is the first's opposite."""
    if _is_lone(audit, classes):
        return None
    if not (found := map_classes(audit, name, classes, is_ordered).by_topic):
        raise _no_class(audit, name, classes)
    return found


def scored_classes(
    audit: AuditPlan, name: str, classes: Sequence[str], is_ordered: bool, is_whole: bool = True
) -> ClassMap:
    """With an entry for each topic that needs a probability."""
    topics = evaluated_topics(audit)
    if is_whole and _is_lone(audit, classes):
        is_nameless = list(classes) == ["0"] and not read_label_map(audit, name)
        found = map_classes(audit, name, classes, is_ordered=False)
        if is_nameless or len(found.by_topic) != 1:
            return ClassMap({lone_label(audit, name): [0]}, [])
        return found
    found = map_classes(audit, name, classes, is_ordered, is_whole)
    if not any(found.by_topic.values()):
        raise _no_class(audit, name, classes)
    never = [topic for topic in topics if not found.by_topic.get(topic)]
    note = (
        f"{name} never gives {some(map(repr, never))}, whose probability is therefore 0. To leave "
        f"out a topic that it has no class for, list its `classes` under {section_of(name)}."
    )
    return ClassMap(
        {topic: [] for topic in never} | found.by_topic, found.notes + [note] * bool(never)
    )


def _is_lone(audit: AuditPlan, classes: Sequence[str]) -> bool:
    return len(classes) == 1 and len(objective_topics(audit)) <= (1 if audit.is_multi_label else 2)


def _no_class(audit: AuditPlan, name: str, classes: Sequence[str]) -> InputError:
    return InputError(
        f"{name} has no class for any of the catalog's labels.\n"
        f"  Its classes: {some(map(repr, classes))}\n"
        f"  The labels:  {some(map(repr, audit.catalog.topics))}\n"
        f"Under {section_of(name)}, give a `label_map`: a file with the columns topic and class. "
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
