"""Cells that say whether an image has a label: 1, 0, a blank, or CheXpert's -1."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, some
from gaplens.config import Dataset
from gaplens.data.arrays import TEXT, count_values, with_columns
from gaplens.data.columns import Table
from gaplens.data.files import as_text, map_cells
from gaplens.data.numerals import name_finder

Answers = Mapping[str, Sequence[Any]]  # for each label, a cell for each row

# What a cell means: an answer, or the name of the setting that gives the answer.
_MEANINGS = {
    **dict.fromkeys(["1", "true", "yes"], "yes"),
    **dict.fromkeys(["0", "false", "no"], "no"),
    **dict.fromkeys(["", "na"], "blank_label"),
    "-1": "uncertain_label",
}
_find_spelling = name_finder(_MEANINGS)
_CODES, _UNCLEAR = {"no": 0, "yes": 1, "unknown": 2}, 3


def is_answer(cell: object) -> bool:
    return _meaning(as_text(cell)) is not None


def _meaning(text: str) -> str | None:
    return _MEANINGS.get(_find_spelling(text.casefold().replace("\N{MINUS SIGN}", "-")))


def add_answers(
    rows: pa.Table, tables: Sequence[Table], answers: Answers, dataset: Dataset
) -> pa.Table:
    """Sets the rows' topics and unknown topics. A cell with no clear answer stops the run, unless
    its row has a fault already."""
    settings = dataset.model_dump(include={"blank_label", "uncertain_label"})

    def code_of(cell: object) -> int:
        meaning = _meaning(as_text(cell)) or ""
        return _CODES.get(settings.get(meaning, meaning), _UNCLEAR)

    labels = sorted(answers)
    codes = np.array([map_cells(code_of, answers[label]) for label in labels], np.int8).T
    is_sound = rows["fault"].is_null().to_numpy()
    for row, column in np.argwhere((codes == _UNCLEAR) & is_sound[:, None])[:1]:
        places = [(table.sheet.location, n) for table in tables for n in table.row_numbers]
        (location, number), label = places[row], labels[column]
        raise _unclear(f"{location}, row {number}", label, as_text(answers[label][row]))
    columns = {
        "topics": _labels_where(codes == _CODES["yes"], labels),
        "unknown_topics": _labels_where(codes == _CODES["unknown"], labels),
    }
    return with_columns(rows, columns)


def _labels_where(is_chosen: np.ndarray, labels: list[str]) -> pa.Array:
    """For each row of a matrix with one column per label, the list of the chosen labels."""
    offsets = np.concatenate([[0], is_chosen.sum(axis=1).cumsum()])
    return pa.ListArray.from_arrays(offsets, pa.array(labels, TEXT).take(is_chosen.nonzero()[1]))


def unknown_answers_note(rows: pa.Table) -> list[str]:
    unknown = count_values(pc.list_flatten(rows["unknown_topics"]))
    if not unknown:
        return []
    counts = (f"{topic!r} ({n:,})" for topic, n in sorted(unknown.items()))
    return [f"Unknown, which leaves an image out of that label alone: {some(counts, 20)}."]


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
