"""Which of a model's classes count as each topic: by its `label_map`, or else by name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from embeddings.models import imagenet
from gaplens.base.errors import InputError, counted, some, suggest
from gaplens.base.iterables import grouped
from gaplens.data.names import clean_topic, label_finder
from gaplens.models.job import Job
from gaplens.models.model import LabelMap, MapRow
from gaplens.models.shared.background import Numbered, first_class

_NAMES = {
    "topic": ["topic", "topics", "label", "object"],
    "class": ["class", "class_index", "class_id", "index", "imagenet_index", "synset", "wnid"],
    "name": ["class_name", "name", "imagenet_name", "imagenet_synonym"],
}


class ClassFinder:
    """A name may list synonyms, as in `studio couch, day bed`. With `is_ordered`, the names are in
    the order of the model's outputs, so a number may stand for one."""

    def __init__(self, names: Sequence[str], is_ordered: bool = False) -> None:
        self.names, self._is_ordered = names, is_ordered
        self._whole = grouped((_plain(name), at) for at, name in enumerate(names))
        self._parts = grouped((p, at) for at, name in enumerate(names) for p in _synonyms(name))

    def find(self, text: str) -> list[int]:
        """By the whole name, else by a number or a WordNet id, else by any synonym."""
        if found := self._whole.get(_plain(text)):
            return found
        if (number := self.number(text)) is not None:
            return [number]
        return self.by_synonym(text)

    def by_synonym(self, text: str) -> list[int]:
        return sorted({at for part in _synonyms(text) for at in self._parts.get(part, [])})

    def number(self, text: str) -> int | None:
        if not self._is_ordered or _plain(text) in self._whole:
            return None
        if re.fullmatch("[0-9]{1,9}", text):
            return int(text) if int(text) < len(self.names) else None
        if imagenet.is_synset(text):
            at = imagenet.synsets_by_count(len(self.names)).get(text)
            known = imagenet.names_by_count(len(self.names)) or []
            return at if at is not None and at in self.by_synonym(known[at]) else None
        return None


def _plain(name: str) -> str:
    """`Hand_soap` and `hand-soap` are `hand soap`, but `-1` is not `1`."""
    return " ".join(re.sub(r"_|(?<=[^\W\d])-(?=[^\W\d])", " ", clean_topic(name)).split())


def _synonyms(name: str) -> set[str]:
    return {plain for part in re.split(r",(?!\d)", name) if (plain := _plain(part))}


class ClassMap(NamedTuple):
    by_topic: dict[str, list[int]]  # only the topics that the model can name
    notes: list[str]


def read_label_map(job: Job, file: str) -> LabelMap:
    """Reads the rows of the file that give a class to one of the catalog's topics."""
    table = job.files.table(file, _NAMES)
    remedy = "A label map has the columns topic and class, which is a number or a name."
    table.require(["topic", "name" if "name" in table.positions else "class"], remedy)
    topics, location = job.catalog.topics, table.sheet.location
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
        # A row for `couch` also maps the topic `couch, sofa`, unless that has rows of its own.
        near = [topics[at] for at in finder.find(text) if topics[at] not in listed]
        meant = [text] if text in known else near
        rows += [MapRow(f"{location}, row {row}", topic, spellings) for topic in meant]
        others.update([] if meant else [text])
    notes = [*table.sheet.notes]
    if others:
        notes.append(
            f"{job.name} has {counted(len(others), 'topic')} in its label map that no image has: "
            f"{some(map(repr, sorted(others)))}."
        )
    return LabelMap(rows, notes, "imagenet" in (table.heading("class") or "").lower())


def map_classes(
    job: Job, classes: Sequence[str], is_ordered: bool, is_whole: bool = True
) -> ClassMap:
    """Finds the classes that count as each topic.

    `is_ordered` says that `classes` are in the order of the model's outputs. `is_whole` is false
    if they are only the classes that the model happened to give.
    """
    finder = ClassFinder(classes, is_ordered)
    label_map = job.model.read_label_map(job)
    first = _first_class(job, finder, label_map)
    if label_map is None:
        return _by_name(job, finder, first)
    found: dict[str, set[int]] = {}
    for row in label_map.rows:
        meant = _classes_of(job, row, finder, first)
        if is_whole and not meant:
            raise InputError(
                f"{row.place}: {job.name} has no class {row.spellings[-1]!r}. "
                + (
                    f"Its classes are numbered from 0 to {len(classes) - 1}."
                    if is_ordered and row.spellings[-1].isdecimal()
                    else suggest(row.spellings[-1], classes)
                )
            )
        found.setdefault(row.topic, set()).update(meant)
    return ClassMap({topic: sorted(each) for topic, each in found.items()}, label_map.notes)


def _first_class(job: Job, finder: ClassFinder, label_map: LabelMap | None) -> int:
    def numbered() -> list[Numbered]:
        rows = label_map.rows if label_map else [MapRow("", t, [t]) for t in job.catalog.topics]
        return [
            Numbered(int(number), [] if word.isdecimal() else finder.by_synonym(word))
            for _, topic, (number, *names) in rows
            for word in [names[0] if names else topic]
            if number.isdecimal()
        ]

    if (stated := getattr(job.model, "first_class", None)) is not None:
        return int(stated)
    is_imagenets = bool(label_map and label_map.has_imagenet_numbers)
    return first_class(job.section, finder.names, numbered, is_imagenets)


def _as_output(text: str, first: int) -> str:
    """Turns a class number into the number of the model's output. Other text stays as it is."""
    return str(int(text) + first) if first and text.isdecimal() else text


def _classes_of(job: Job, row: MapRow, finder: ClassFinder, first_output: int) -> list[int]:
    first, *rest = _as_output(row.spellings[0], first_output), *row.spellings[1:]
    if (number := finder.number(first)) is None:
        return finder.find(first) or [at for text in rest for at in finder.find(text)]
    for text in rest:
        if (named := finder.by_synonym(text)) and number not in named:
            raise InputError(
                f"{row.place}: class {first} of {job.name} is {finder.names[number]!r}, and "
                f"{text!r} is its class {named[0]}. Correct the row, or use a map made for this "
                "model."
            )
    return [number]


def _by_name(job: Job, finder: ClassFinder, first: int) -> ClassMap:
    catalog, names = job.catalog, finder.names
    label_of = label_finder(catalog.topics, names)
    exact = grouped((label_of(name), at) for at, name in enumerate(names))
    texts = {topic: _as_output(topic, first) for topic in catalog.topics}
    by_topic = {t: at for t, text in texts.items() if (at := exact.get(text) or finder.find(text))}
    numbered = [topic for topic in by_topic if finder.number(topic) is not None]
    notes = [
        f"{job.name} takes the catalog's labels for the numbers of its classes: {topic} is "
        f"{names[by_topic[topic][0]]!r}, and so on."
        for topic in numbered[:1]
    ]
    if not by_topic and sorted(names) == sorted(map(str, range(len(catalog.classes)))) != []:
        by_topic = {catalog.classes[int(number)]: [at] for at, number in enumerate(names)}
        notes.append(
            f"{job.name} has classes without names, which were taken for the catalog's: 0 is "
            f"{catalog.classes[0]!r}, and so on."
        )
    return ClassMap(by_topic, notes)
