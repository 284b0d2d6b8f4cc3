"""Labels that are each a yes-or-no question: a list for each image, or a 0/1 column for each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from gaplens.base.errors import InputError, counted, some
from gaplens.config import Dataset
from gaplens.data.columns import Table, label_columns
from gaplens.data.entry import Entry
from gaplens.data.files import as_text
from gaplens.data.names import clean_topic, list_parts, run_together_note
from gaplens.tasks.multi_label.answers import Answers, is_answer, read_answers


def with_separator(dataset: Dataset, tables: Sequence[Table]) -> Dataset:
    """Where several labels are expected, a bar or a semicolon is no part of a name."""
    texts = {cell for table in tables for cell in table.column("topics") if isinstance(cell, str)}
    for mark in [] if dataset.topic_separator else "|;":
        if any(mark in text and not text.startswith("[") for text in texts):
            tables[0].sheet.notes.append(
                f"The labels were split at {mark!r}. To change that, set `topic_separator`."
            )
            return dataset.model_copy(update={"topic_separator": mark})
    return dataset


def find_answers(dataset: Dataset, tables: Sequence[Table]) -> Answers | None:
    """Each label's column of cells, over all tables. None where labels are listed by name."""
    if roles := label_columns(dataset.columns):
        return {
            clean_topic(column): [cell for table in tables for cell in table.values(role)]
            for role, [column] in roles.items()
        }
    cells = [cell for table in tables for cell in table.values("topics")]
    texts = {as_text(cell): cell for cell in cells}
    if not any(texts):
        return None
    if all(map(is_answer, texts)):
        return {clean_topic(tables[0].heading("topics") or ""): cells}
    parts = {
        text: list_parts(cell, dataset.topic_separator) or []
        for text, cell in texts.items()
        if text
    }
    [width, *others] = set(map(len, parts.values()))
    if others or width < 2 or not all(map(is_answer, chain(*parts.values()))):
        return None
    tables[0].sheet.notes.append(
        "Each label is a list of zeros and ones of one length, so it was read as multi-hot: the "
        "labels are its places, counted from 0."
    )
    vectors = (parts.get(as_text(cell), [None] * width) for cell in cells)
    return {str(at): column for at, column in enumerate(zip(*vectors, strict=True))}


def settle_labels(
    entries: Sequence[Entry], tables: Sequence[Table], answers: Answers | None, dataset: Dataset
) -> None:
    if answers:
        read_answers(entries, tables, answers, dataset)
        return
    location, topics = tables[0].sheet.location, {t for entry in entries for t in entry.topics}
    if not dataset.topic_separator and (notes := run_together_note(topics)):
        raise InputError(f'{location}: {notes[0]} To keep them whole, set it to "|".')
    cells = (cell for table in tables for cell in table.values("topics"))
    blank = [entry for entry, cell in zip(entries, cells, strict=True) if not as_text(cell)]
    if blank and dataset.blank_label == "yes":
        raise InputError(
            f"{location} lists its labels by name, so a blank cannot mean yes. Set `blank_label` "
            'to "no" or "unknown" under [dataset].'
        )
    if dataset.blank_label == "unknown":
        every = tuple(sorted(topics))
        for entry in blank:
            entry.unknown_topics = () if entry.topics else every


def multi_label_notes(entries: Iterable[Entry]) -> Iterator[str]:
    usable = [entry for entry in entries if entry.is_usable]
    if none := sum(not (entry.topics or entry.unknown_topics) for entry in usable):
        yield f"Counted as a no for every label: {counted(none, 'image')} with no label."
    if unknown := Counter(topic for entry in usable for topic in entry.unknown_topics):
        counts = (f"{topic!r} ({n:,})" for topic, n in sorted(unknown.items()))
        yield f"Unknown, which leaves an image out of that label alone: {some(counts, 20)}."
