"""Labels that are each a yes-or-no question: a list for each image, or a 0/1 column for each."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, counted
from gaplens.config import Dataset
from gaplens.data import layout
from gaplens.data.arrays import TEXTS, distinct, has_items, with_columns
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.columns import Table, all_values, label_columns
from gaplens.data.files import as_text
from gaplens.data.names import clean_topic, list_parts, run_together_note
from gaplens.data.read import CatalogReader
from gaplens.tasks.multi_label.answers import Answers, add_answers, is_answer, unknown_answers_note


def read_catalog(request: CatalogRequest) -> Catalog:
    reader = _MultiLabelReader(request)
    catalog = reader.read()
    if not reader.answers:
        return catalog
    return replace(catalog, classes=list(reader.answers), asked_topics=list(reader.answers))


class _MultiLabelReader(CatalogReader):
    answers: Answers | None = None  # stays None if the catalog lists each image's labels by name

    def check_named_columns(self) -> None:
        layout.refuse_cluster_columns(self.dataset)

    def assign_roles(self, table: Table) -> None:
        if roles := label_columns(self.dataset.columns):
            table.require(roles, "Correct its name among the `topics`.")
            layout.assign_roles(table, self.request, needs_labels=False)
            table.positions.pop("topics", None)
        else:
            super().assign_roles(table)

    def add_labels(self, rows: pa.Table) -> pa.Table:
        self.dataset = with_separator(self.dataset, self.tables)
        self.answers = find_answers(self.dataset, self.tables)
        if self.answers:
            return add_answers(rows, self.tables, self.answers, self.dataset)
        return settle_listed_labels(super().add_labels(rows), self.tables, self.dataset)

    def check_labels(self, usable: pa.Table) -> Iterator[str]:
        yield from super().check_labels(usable)
        has_labels = pc.or_(has_items(usable["topics"]), has_items(usable["unknown_topics"]))
        if count := len(usable) - len(usable.filter(has_labels)):
            yield f"Counted as a no for every label: {counted(count, 'image')} with no label."
        yield from unknown_answers_note(usable)


def with_separator(dataset: Dataset, tables: Sequence[Table]) -> Dataset:
    """The settings with `|`, `;` or a space as the separator, if the labels show that it is one and
    the user set none."""
    texts = {cell for table in tables for cell in table.column("topics") if isinstance(cell, str)}
    marks = "|; " if _are_split_by_spaces(texts) else "|;"
    for mark in "" if dataset.topic_separator else marks:
        if any(mark in text and not text.startswith("[") for text in texts):
            tables[0].sheet.notes.append(
                f"The labels were split at {mark!r}. To change that, set `topic_separator`."
            )
            return dataset.model_copy(update={"topic_separator": mark})
    return dataset


def _are_split_by_spaces(texts: Collection[str]) -> bool:
    """Whether spaces separate the labels, as in `rust scab`, and are not part of names such as
    `No Finding`. They do if nothing else separates labels, and the cells of several words
    hold only numbers, only words that also stand alone, or many mixtures of few words."""
    if any("," in text or text.startswith(("[", "(", "{")) for text in texts):
        return False
    cells = {frozenset(text.casefold().split()) for text in texts}
    mixed = [cell for cell in cells if len(cell) > 1]
    words = frozenset().union(*mixed)
    stand_alone = all(word.isdecimal() or frozenset([word]) in cells for word in words)
    are_mixtures = len(mixed) > 2 * len(words) and len(set(map(len, mixed))) > 1
    return len(mixed) > 1 and (stand_alone or are_mixtures)


def find_answers(dataset: Dataset, tables: Sequence[Table]) -> Answers | None:
    """Each label's column of cells, over all tables. None where labels are listed by name."""
    if roles := label_columns(dataset.columns):
        return {clean_topic(column): all_values(tables, role) for role, [column] in roles.items()}
    cells = all_values(tables, "topics")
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


def settle_listed_labels(rows: pa.Table, tables: Sequence[Table], dataset: Dataset) -> pa.Table:
    """For labels that are listed by name: refuses those that seem to run together, and applies
    `blank_label` to the rows that list none."""
    location, topics = tables[0].sheet.location, set(distinct(pc.list_flatten(rows["topics"])))
    if not dataset.topic_separator and (notes := run_together_note(topics)):
        raise InputError(f'{location}: {notes[0]} To keep them whole, set it to "|".')
    is_blank = [not as_text(cell) for cell in all_values(tables, "topics")]
    if dataset.blank_label == "yes" and any(is_blank):
        raise InputError(
            f"{location} lists its labels by name, so a blank cannot mean yes. Set `blank_label` "
            'to "no" or "unknown" under [dataset].'
        )
    if dataset.blank_label != "unknown":
        return rows
    is_unknown = pc.and_not(pa.array(is_blank), has_items(rows["topics"]))
    unknown = pc.if_else(is_unknown, pa.scalar(sorted(topics), TEXTS), rows["unknown_topics"])
    return with_columns(rows, {"unknown_topics": unknown})
