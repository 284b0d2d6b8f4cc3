"""Cells that say whether an image has a label: 1, 0, a blank, or CheXpert's -1."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from gaplens.base.errors import InputError
from gaplens.config import Dataset
from gaplens.data.columns import Table
from gaplens.data.entry import Entry
from gaplens.data.files import as_text
from gaplens.data.numerals import name_finder

Answers = Mapping[str, Sequence[Any]]  # for each label, a cell for each entry

# An answer, or the setting that gives it.
_MEANINGS = {
    **dict.fromkeys(["1", "true", "yes"], "yes"),
    **dict.fromkeys(["0", "false", "no"], "no"),
    **dict.fromkeys(["", "na"], "blank_label"),
    "-1": "uncertain_label",
}
_spelt = name_finder(_MEANINGS)


def is_answer(cell: object) -> bool:
    return _meaning(as_text(cell)) is not None


def _meaning(text: str) -> str | None:
    return _MEANINGS.get(_spelt(text.casefold().replace("\N{MINUS SIGN}", "-")))


def read_answers(
    entries: Sequence[Entry], tables: Sequence[Table], answers: Answers, dataset: Dataset
) -> None:
    """Sets each entry's topics and unknown topics. A row with a fault cannot stop the run."""
    settled = dataset.model_dump(include={"blank_label", "uncertain_label"})

    @cache
    def answer_to(text: str) -> str | None:
        return settled.get(meaning := _meaning(text) or "", meaning)

    labels = sorted(answers)
    locations = (table.sheet.location for table in tables for _ in table.sheet.rows)
    rows = zip(*(answers[label] for label in labels), strict=True)
    for entry, location, cells in zip(entries, locations, rows, strict=True):
        entry.topics = []
        for label, cell in zip(labels, cells, strict=True):
            answer = answer_to(as_text(cell))
            if answer == "yes":
                entry.topics.append(label)
            elif answer == "unknown":
                entry.unknown_topics += (label,)
            elif not (answer or entry.fault):
                raise _unclear(f"{location}, row {entry.file_row}", label, as_text(cell))


def _unclear(place: str, label: str, text: str) -> InputError:
    if (setting := _meaning(text)) is None:
        return InputError(
            f"{place}: the label {label!r} is {text[:40]!r}. Write 1 for yes and 0 for no, or -1 "
            "or a blank where it is not known."
        )
    return InputError(
        f"{place}: the label {label!r} is {'blank' if setting == 'blank_label' else text}. Say "
        f'what that means under [dataset]: `{setting} = "no"`, "yes", or "unknown", which leaves '
        "the image out of that label alone."
    )
