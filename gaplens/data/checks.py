"""Checks of the catalog as a whole, and notes on values that may be mistakes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from embeddings.photos.signatures import SignedUrl
from gaplens.base.errors import InputError, some
from gaplens.config.groups import MAX_LEVELS
from gaplens.data.arrays import distinct, first_row
from gaplens.data.catalog import CatalogRequest
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.data.grouping import Grouping
from gaplens.data.identities import query_notes
from gaplens.data.levels import order_notes
from gaplens.data.names import clean_topic, lookalike_note, run_together_note
from gaplens.data.numerals import is_fraction, number_of, same_number_note
from gaplens.data.rows import position_of

MAX_TOPICS = 5_000
MAX_LABEL_LENGTH = 200
SCALE_HINT = (
    "If the labels are numbers on a scale, such as ages, pass --task regression, or set "
    '`task = "regression"`.'
)


def check_grouping(
    grouping: Grouping, rows: pa.Table, table: Table, request: CatalogRequest
) -> list[str]:
    """Raises if there is nothing to compare, or no photo to measure. Returns notes."""
    if grouping.measures and rows["photo"].null_count == len(rows):
        raise InputError(
            f"{table.sheet.location} has no column {grouping.measures[0]!r}, and no paths of "
            "photos in which to measure it. Add one of the two, or drop that group."
        )
    if grouping.dimensions:
        return []
    options = some(_possible_groups(table), 20)
    if not request.needs_groups:
        note = "No group is named, so only slices are searched for."
        return [
            f"{note} To compare groups too, name one with --by: {options}." if options else note
        ]
    raise InputError(
        f"{table.sheet.location} has no countries or numeric incomes, and no group is named, so "
        "there is nothing to compare. Name one with --by COLUMN, or under [groups] in audit.toml.\n"
        + (
            f"These columns could serve: {options}."
            if options
            else "None of its other columns could serve: add one that says whose photo each is."
        )
    )


def _possible_groups(table: Table) -> Iterator[str]:
    """Describes each unused column that could serve as a group."""
    for name in table.unused_columns:
        values = set(map(as_text, table.cells_at(table.sheet.header.index(name)))) - {""}
        if 1 < len(values) <= min(MAX_LEVELS, len(table.row_numbers) - 1):
            yield f"{name!r} ({len(values):,} values)"
        elif len(values) > 1 and all(
            v.lstrip("+-").replace(".", "", 1).isdecimal() for v in values
        ):
            yield f"{name!r} (numbers, which need bins)"


def check_label_limits(rows: pa.Table) -> None:
    """Raises at the first row whose label is too long, or is one label too many."""
    topics = pc.list_flatten(rows["topics"])
    for count, topic in enumerate(distinct(topics), 1):
        if len(topic) > MAX_LABEL_LENGTH:
            problem = f"a topic is longer than the limit of {MAX_LABEL_LENGTH} characters"
        elif count > MAX_TOPICS:
            problem = f"the catalog passes the limit of {MAX_TOPICS:,} topics"
        else:
            continue
        with_topic = pc.list_parent_indices(rows["topics"]).filter(pc.equal(topics, topic))
        raise InputError(
            f"{position_of(first_row(rows.take(with_topic)))}: {problem}. Check that the topics "
            "column holds labels, not captions, and that `topic_separator` is right. For "
            "answers to questions, which have no such limits, pass --task open-answer."
            + ("" if number_of(topic) is None else f"\n{SCALE_HINT}")
        )


def notes_on_values(
    rows: pa.Table,
    tables: Sequence[Table],
    grouping: Grouping,
    signed_urls: Mapping[int, SignedUrl],
) -> Iterator[str]:
    """Notes on labels, ids, clusters and levels that may not be what the user meant."""
    topics = set(distinct(pc.list_flatten(rows["topics"])))
    yield from run_together_note(topics)
    yield from query_notes(rows, signed_urls)
    yield from order_notes(rows, grouping)
    yield from lookalike_note("the topic", topics)
    yield from same_number_note("the topic", topics)
    yield from same_number_note("the cluster", distinct(rows["cluster"]))
    for name, axis in grouping.axes.items():
        if not axis.group.bins:
            levels = distinct(grouping.values(rows, name))
            yield from lookalike_note(name, levels)
            yield from same_number_note(name, levels)
    placeholders: Counter[str] = Counter()
    for table in tables:
        for column, counts in table.placeholders.items():
            placeholders.update({f"{text!r} in {column}": n for text, n in counts.items()})
    if placeholders:
        found = some((f"{text} ({n:,})" for text, n in placeholders.most_common()), 10)
        yield f"Read as blank cells: {found}."


def no_label_note(rows: pa.Table, subjective_topics: object) -> list[str]:
    """A note if one negative label, beside classes that count from 0, may mean "no label".

    Classes of -1 and 1 are usual, and so are scales from -2 to 2. Neither gets the note.
    """
    topics = distinct(pc.list_flatten(rows["topics"]))
    negative = [topic for topic in topics if re.fullmatch("-[0-9]+", topic)]
    if len(negative) != 1 or "0" not in topics or any(map(is_fraction, topics)):
        return []
    if isinstance(subjective_topics, list) and negative[0] in map(clean_topic, subjective_topics):
        return []
    return [
        f"The label {negative[0]} beside classes that count from 0 may mean 'no label', but is "
        "audited as a class. If it means none, leave those cells blank, or set "
        f'`subjective_topics = ["{negative[0]}"]` under [dataset].'
    ]
