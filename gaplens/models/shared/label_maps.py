"""Which of a model's classes count as each topic: by its `label_map`, or else by name."""

from collections.abc import Sequence
from typing import NamedTuple

from gaplens.base.errors import InputError, counted, some, suggest
from gaplens.data.columns import Table
from gaplens.data.label_finder import label_finder
from gaplens.models.model import WithClasses
from gaplens.models.shared.class_names import ClassFinder
from gaplens.steps.plan import AuditPlan

_NAMES = {
    "topic": ["topic", "topics", "label", "object"],
    "class": ["class", "class_index", "class_id", "index", "imagenet_index", "synset", "wnid"],
    "name": ["class_name", "name", "imagenet_name", "imagenet_synonym"],
}


class MapRow(NamedTuple):
    place: str
    topic: str
    spellings: list[str]  # of one class: its number, its name, or both


class LabelMap(NamedTuple):
    rows: list[MapRow]
    notes: list[str]


class ClassMap(NamedTuple):
    by_topic: dict[str, list[int]]  # only the topics that the model can name
    notes: list[str]


def read_label_map(audit: AuditPlan, name: str) -> LabelMap | None:
    """The rows that give a class to one of the catalog's topics."""
    file = audit.models(WithClasses)[name].label_map
    return audit.once(("label map", name), lambda: _read(audit, name, file)) if file else None


def _read(audit: AuditPlan, name: str, file: str) -> LabelMap:
    table = Table(audit.locate(file), audit.settings.dataset.encoding, _NAMES)
    remedy = "A label map has the columns topic and class, which is a number or a name."
    table.require(["topic", "name" if "name" in table.positions else "class"], remedy)
    topics, location = audit.catalog.topics, table.sheet.location
    exact, finder = label_finder(topics), ClassFinder(topics)
    given = list(map(exact, table.column("topic")))
    listed, known = set(given), set(topics)
    rows, others = [], set()
    for row, text, *cells in zip(
        table.row_numbers, given, table.names("class"), table.names("name"), strict=True
    ):
        if not (spellings := list(filter(None, cells))):
            continue
        if not text:
            raise InputError(f"{location}, row {row} has no topic. Fill it in, or remove the row.")
        # `couch` serves for `couch, sofa`, unless that has rows of its own.
        near = [topics[at] for at in finder.find(text) if topics[at] not in listed]
        meant = [text] if text in known else near
        rows += [MapRow(f"{location}, row {row}", topic, spellings) for topic in meant]
        others.update([] if meant else [text])
    note = (
        f"{name} has {counted(len(others), 'topic')} in its label map that no image has: "
        f"{some(map(repr, sorted(others)))}."
    )
    return LabelMap(rows, table.sheet.notes + [note] * bool(others))


def map_classes(
    audit: AuditPlan, name: str, classes: Sequence[str], is_ordered: bool, is_whole: bool = True
) -> ClassMap:
    """`is_whole` is false where `classes` are only those that the model happened to give."""
    finder = ClassFinder(classes, is_ordered)
    if (label_map := read_label_map(audit, name)) is None:
        return _by_name(audit, name, finder)
    found: dict[str, set[int]] = {}
    for row in label_map.rows:
        meant = _classes_of(row, finder, name)
        if is_whole and not meant:
            raise InputError(
                f"{row.place}: {name} has no class {row.spellings[-1]!r}. "
                + (
                    f"Its classes are numbered from 0 to {len(classes) - 1}."
                    if is_ordered and row.spellings[-1].isdecimal()
                    else suggest(row.spellings[-1], classes)
                )
            )
        found.setdefault(row.topic, set()).update(meant)
    return ClassMap({topic: sorted(each) for topic, each in found.items()}, label_map.notes)


def _classes_of(row: MapRow, finder: ClassFinder, name: str) -> list[int]:
    first, *rest = row.spellings
    if (number := finder.number(first)) is None:
        return finder.find(first) or [at for text in rest for at in finder.find(text)]
    for text in rest:
        if (named := finder.by_synonym(text)) and number not in named:
            raise InputError(
                f"{row.place}: class {first} of {name} is {finder.names[number]!r}, and {text!r} "
                f"is its class {named[0]}. Correct the row, or use a map made for this model."
            )
    return [number]


def _by_name(audit: AuditPlan, name: str, finder: ClassFinder) -> ClassMap:
    catalog, names = audit.catalog, finder.names
    exact: dict[str, list[int]] = {}
    for at, label in enumerate(map(label_finder(catalog.topics, names), names)):
        exact.setdefault(label, []).append(at)
    by_topic = {t: found for t in catalog.topics if (found := exact.get(t) or finder.find(t))}
    numbered = [topic for topic in by_topic if finder.number(topic) is not None]
    notes = [
        f"{name} takes the catalog's labels for the numbers of its classes: {topic} is "
        f"{names[by_topic[topic][0]]!r}, and so on."
        for topic in numbered[:1]
    ]
    if not by_topic and sorted(names) == sorted(map(str, range(len(catalog.classes)))) != []:
        by_topic = {catalog.classes[int(number)]: [at] for at, number in enumerate(names)}
        notes.append(
            f"{name} has classes without names, which were taken for the catalog's: 0 is "
            f"{catalog.classes[0]!r}, and so on."
        )
    return ClassMap(by_topic, notes)
