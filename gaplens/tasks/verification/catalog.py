"""A catalog whose rows are pairs of photos: who is in each, and whether that is one person."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, counted
from gaplens.config import Dataset
from gaplens.data import layout
from gaplens.data.arrays import TEXT, distinct, first_row, has_items, with_columns
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.clusters import has_no_clusters, names_people
from gaplens.data.columns import (
    CLUSTER,
    PAIR_ID_NAMES,
    Table,
    all_names,
    cluster_columns,
    label_columns,
)
from gaplens.data.files import as_text, map_cells
from gaplens.data.labels import add_topics
from gaplens.data.layout import named_roles
from gaplens.data.names import one_spelling
from gaplens.data.pairs import add_pair_ids, two_columns
from gaplens.data.read import CatalogReader
from gaplens.data.rounded_ids import refuse_rounded
from gaplens.data.rows import PEOPLE, add_fault, position_of
from gaplens.tasks.multi_label.answers import Answers, add_answers, unknown_answers_note

SAME = "same"
_ROLES = ["the first person", "the second person"]
_LABEL_NAMES = ["same", "is_same", "same_person", "mated", "genuine", "label"]
_WORDS = {
    **dict.fromkeys(["same", "genuine", "mated", "match"], "1"),
    **dict.fromkeys(["different", "impostor", "imposter", "non-mated", "non-match"], "0"),
}
_LFW_LINE = re.compile(r"\S*[^\d\s]\S* \d+ (\S+ )?\d+")
_NAME_THEM = 'Name the two under [dataset.columns]: cluster = ["person_1", "person_2"].'


def read_catalog(request: CatalogRequest) -> Catalog:
    catalog = _PairReader(request).read()
    noun = "person" if distinct(catalog.usable_units["person_1"]) else catalog.cluster_noun
    return replace(catalog, classes=[SAME], asked_topics=[SAME], cluster_noun=noun)


class _PairReader(CatalogReader):
    may_have_households = False

    def check_named_columns(self) -> None:
        if label_columns(self.dataset.columns):
            raise InputError("A pair has one label: whether it shows one person. Name one column.")

    def assign_roles(self, table: Table) -> None:
        _refuse_headerless(table)
        add_pair_roles(table, self.dataset)
        if "image_id" not in named_roles(self.dataset):
            names = [part.sheet.name for part in table.parts]
            add_pair_ids(table, may_count_rows=names.count(table.sheet.name) == 1)
        layout.assign_roles(table, self.request, needs_labels=False)

    def find_cluster(self) -> str | None:
        return None if names_both_people(self.tables) else super().find_cluster()

    def add_labels(self, rows: pa.Table) -> pa.Table:
        # This is only for the fault of a broken list. The answers replace the topics.
        rows = add_topics(rows, self.tables, self.dataset.topic_separator)
        rows = add_people(rows, self.tables)
        rows = add_answers(rows, self.tables, answers(rows, self.tables), self.dataset)
        if has_no_clusters(self.dataset):
            nobody = pa.nulls(len(rows), TEXT)
            rows = with_columns(rows, dict.fromkeys([*PEOPLE, "cluster"], nobody))
        return rows

    def check_labels(self, usable: pa.Table) -> Iterator[str]:
        yield from check_pairs(usable, self.tables[0].sheet.location)
        yield from unknown_answers_note(usable)


def add_pair_roles(table: Table, dataset: Dataset) -> None:
    """Finds the columns of the pair's id, its label and its two people. It needs the label or the
    people, and has no people if the user names one column as the cluster."""
    mapped = named_roles(dataset)
    if "image_id" not in mapped:
        table.add_roles({"image_id": PAIR_ID_NAMES})
    if "topics" not in mapped:
        table.positions.pop("topics", None)
        table.add_roles({"topics": _LABEL_NAMES})
    named = cluster_columns(dataset.columns)
    two_people = named or two_columns(table.sheet.header, names_people) or PEOPLE
    for at, role in enumerate([] if CLUSTER in mapped else _ROLES):
        table.add_roles({role: [two_people[at]]})
    if named or "topics" not in table.positions or table.positions.keys() & _ROLES:
        table.require(["topics"] if CLUSTER in mapped else _ROLES, _NAME_THEM)


def _refuse_headerless(table: Table) -> None:
    """Refuses a list of pairs whose first lines are no header, as benchmarks publish them."""
    sheet = table.sheet
    line = " ".join(sheet.header)
    if re.fullmatch(r"[\d ]+", line):  # a count of the pairs
        line = as_text(sheet.columns[0][0])
    if not table.positions and _LFW_LINE.fullmatch(" ".join(line.split())):
        raise InputError(
            f"{sheet.location} is in the layout of LFW's pairs.txt, which has no header and no "
            "groups: `name 1 2` is one person, and `name 1 other 2` is two. Make a table with a "
            "row for each pair, and the columns id, person_1, person_2 and one for each group. "
            "The model's file needs the same ids."
        )


def names_both_people(tables: Sequence[Table]) -> bool:
    return any(_ROLES[0] in table.positions for table in tables)


def add_people(rows: pa.Table, tables: Sequence[Table]) -> pa.Table:
    """Adds each pair's two people. Their names together become its cluster."""
    if not names_both_people(tables):
        return with_columns(rows, dict.fromkeys(PEOPLE, pa.nulls(len(rows), TEXT)))
    for table, role in product(tables, _ROLES):
        refuse_rounded(table, role)
    names = one_spelling([name for role in _ROLES for name in all_names(tables, role)])
    firsts, seconds = names[: len(rows)], names[len(rows) :]
    both = list(map(cache(_cluster_name), firsts, seconds))
    is_blank = pa.array(both, TEXT).is_null()
    typed = all_names(tables, CLUSTER)
    clusters = one_spelling([name or other for name, other in zip(both, typed, strict=True)])
    columns = {
        column: pc.if_else(is_blank, None, pa.array(people, TEXT))
        for column, people in zip(PEOPLE, (firsts, seconds), strict=True)
    }
    rows = with_columns(rows, columns | {"cluster": pa.array(clusters, TEXT)})
    return add_fault(rows, is_blank, "one of the two people is blank")


def _cluster_name(one: str | None, other: str | None) -> str | None:
    return json.dumps(sorted({one, other}), ensure_ascii=False) if one and other else None


def answers(rows: pa.Table, tables: Sequence[Table]) -> Answers:
    """Whether each pair shows one person: by its label, or else by the names of its people."""
    by_names = pc.equal(rows["person_1"], rows["person_2"]).fill_null(True).to_pylist()
    cells: list[object] = []
    for table in tables:
        if "topics" in table.positions:
            cells += map_cells(_word_as_digit, table.values("topics"))
        else:
            cells += by_names[len(cells) : len(cells) + len(table.row_numbers)]
    return {SAME: cells}


def _word_as_digit(cell: object) -> object:
    return _WORDS.get(as_text(cell).casefold(), cell)


def check_pairs(usable: pa.Table, location: str) -> Iterator[str]:
    """Yields notes on the pairs' labels. Raises if many of them contradict the people's names."""
    known = usable.filter(pc.invert(has_items(usable["unknown_topics"])))
    is_same = has_items(known["topics"])
    if len(pc.unique(is_same)) == 1:
        kind = "one person" if is_same[0].as_py() else "two people"
        yield f"Every pair shows {kind}, so only one kind of error can be measured."
    odd = known.filter(pc.not_equal(pc.equal(known["person_1"], known["person_2"]), is_same))
    if not len(odd):
        return
    found = (
        f"the label and the two people disagree in {counted(len(odd), 'pair')}, such as "
        + position_of(first_row(odd))
    )
    if 4 * len(odd) > pc.count(known["person_1"]).as_py():
        raise InputError(
            f"{location}: {found}. The label must be 1 for one person and 0 for two, and the "
            "columns of `cluster` must name people, not photos."
        )
    yield f"The label was believed where {found}."
