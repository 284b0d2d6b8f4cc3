"""Which of a model's classes a name or a number means."""

import re
from collections.abc import Sequence

from embeddings.models import imagenet
from gaplens.data.names import clean_topic


class ClassFinder:
    """A name may list synonyms, as in `studio couch, day bed`. With `is_ordered`, the names are in
    the order of the model's outputs, so a number may stand for one."""

    def __init__(self, names: Sequence[str], is_ordered: bool = False) -> None:
        self.names, self._is_ordered = names, is_ordered
        self._whole: dict[str, list[int]] = {}
        self._parts: dict[str, list[int]] = {}
        for at, name in enumerate(names):
            self._whole.setdefault(_plain(name), []).append(at)
            for part in _synonyms(name):
                self._parts.setdefault(part, []).append(at)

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
