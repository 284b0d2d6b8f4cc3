"""Normalizes the spelling of labels ("topics") and of the values of groups ("levels")."""

import ast
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from gaplens.base.errors import for_example, some
from gaplens.base.iterables import grouped
from gaplens.data.files import as_text
from gaplens.data.numerals import is_fraction, name_finder, plain_whole, same_numbers

# Invisible characters. ZWJ and ZWNJ are not among them, since Persian and Hindi need them.
_INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_NUMBER = r"-?\d+(?:\.\d*)?(?:e[-+]\d+)?"
_ITEM = re.compile(rf"(?:np\.\w+\()?({_QUOTED}|{_NUMBER}|True|False|None|null|nan)\)?")
# As Python, NumPy and JSON write a list, a tuple or a set.
_LIST = re.compile(r"(?:array\()?(?:\[(.*)\](?:,\s*dtype=.*)?\)?|[({](.*)[)}])", re.DOTALL)
# DuckDB, Spark and PostgreSQL quote an item only where they must, if at all.
_BARE_ITEM = rf"""\s*+({_QUOTED}|[^,\[\]{{}}'"][^,\[\]{{}}]*+)\s*"""
_BARE_LIST = re.compile(rf"[\[{{]{_BARE_ITEM}(?:,{_BARE_ITEM})*[\]}}]")


def tidy(text: str) -> str:
    """The text in Unicode's composed form, with single spaces and no invisible marks."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def bare(name: str) -> str:
    """The name without case, accents, spaces or punctuation. It keeps punctuation before a digit,
    as in `-1`, the signs of a comparison, and the vowel signs of Indic scripts and Thai."""
    kept = re.sub(r"(?:_|[^\w+<>=\u0900-\u0e7f])(?!\d)|\s", "", unicodedata.normalize("NFKD", name))
    return "".join(c for c in kept.casefold() if not unicodedata.combining(c))


def clean_topic(text: str) -> str:
    return plain_whole(tidy(text).lower())


def split_topics(cell: object, separator: str | None) -> list[str] | None:
    """A cell's distinct topics in order of name, or None if its list is broken."""
    items = list_items(cell, separator)
    return None if items is None else sorted(set(items))


def list_items(cell: object, separator: str | None) -> list[str] | None:
    """A cell's topics as they come, repeats included, or None if its list is broken."""
    parts = list_parts(cell, separator)
    return parts and [topic for part in parts if (topic := clean_topic(as_text(part)))]


def list_parts(cell: object, separator: str | None) -> list[Any] | None:
    """The items of a cell that holds a list, uncleaned. None if the list is cut short or broken.

    By default a comma separates items, unless a space follows it, as in `couch, day bed`.
    """
    text = as_text(cell)
    listed = _LIST.fullmatch(text) if isinstance(cell, str) else None
    inside = listed[1] or listed[2] or "" if listed else ""
    parts: Iterable[object]
    if isinstance(cell, list):
        parts = cell
    elif listed and not _ITEM.sub("", inside).replace(",", "").strip():
        parts = map(_item, _ITEM.findall(inside))
    elif listed and _BARE_LIST.fullmatch(text) and "..." not in inside.replace(",", " ").split():
        items = re.findall(rf"{_BARE_ITEM}(?:,|$)", inside)
        parts = [
            _item(part.strip())
            for item in items
            for part in (item.split(separator) if separator and item[0] not in "'\"" else [item])
        ]
    elif text.startswith(("['", '["')) or (text[:1] == "[" and ("]" not in text or " ..." in text)):
        return None
    else:
        parts = text.split(separator) if separator else re.split(r",(?!\s)", text)
    return list(parts)


def _item(text: str) -> object:
    """One item of a written list. A number stays text, or the version 1.10 would become 1.1."""
    if not text.startswith(("'", '"')):
        return None if text in ("None", "null", "NULL", "nan") else text
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(text)
    return text.strip("'\"")


def lookalike_note(kind: str, names: Iterable[str | None]) -> list[str]:
    """A note on names that look alike. They are not merged, since Müller and Muller may differ."""
    alike = grouped((bare(name), name) for name in sorted(filter(None, set(names))))
    suspects = [" and ".join(map(repr, each)) for key, each in alike.items() if key and each[1:]]
    if not suspects:
        return []
    return [
        f"Some values of {kind} differ only in accents, spaces or punctuation, and were kept "
        f"apart. If they mean the same, spell them alike.{for_example(suspects)}"
    ]


def run_together_note(topics: Collection[str]) -> list[str]:
    """A note on topics such as `bed, toilet`, whose parts are topics too."""
    suspects = [
        topic
        for topic in sorted(topics)
        if len(parts := re.split(r", |\s*[;|]\s*", topic)) > 1 and all(p in topics for p in parts)
    ]
    if not suspects:
        return []
    return [
        f"Read as one topic, though each part is a topic of its own: {some(map(repr, suspects))}. "
        'To split them, set `topic_separator` under [dataset], for example to ",".'
    ]


def one_spelling(names: Sequence[str]) -> list[str | None]:
    """Merges names that differ only in case, spacing or the kind of apostrophe. A spelling in
    mixed case is preferred, so "INDIA" and "india" become "India". A blank becomes None."""
    typed = Counter(names)
    tidied, counts = {name: tidy(name) for name in typed}, Counter[str]()
    for name, count in typed.items():
        counts[tidied[name]] += count
    best_last = sorted(counts, key=lambda n: (not n.islower(), not n.isupper(), counts[n], n))
    plain = {n: n.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'") for n in best_last}
    best = {key: name for name, key in plain.items()}
    spellings = {name: best[plain[tidied[name]]] or None for name in typed}
    return list(map(spellings.__getitem__, names))


def label_finder(topics: Iterable[str], beside: Iterable[object] = ()) -> Callable[[object], str]:
    """A function that gives a cell's label as the catalog spells it, or else its cleaned text.

    Numbers match by value, so `1.10` finds the label `1.1`. `beside` is all values in the cell's
    column. If it has both 1.1 and 1.10, those are version numbers, and must match as text.
    """
    by_number, clean = name_finder(topics), cache(clean_topic)
    twins = same_numbers(clean(as_text(cell)) for cell in beside)
    versions = {text for each in twins for text in each if is_fraction(text)}

    @cache
    def find(text: str) -> str:
        return text if text in versions else by_number(text)

    return lambda cell: find(clean(as_text(cell)))
