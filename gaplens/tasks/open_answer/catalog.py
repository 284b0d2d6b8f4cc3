"""A catalog whose rows are questions about photos, each with its reference answers."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import counted
from gaplens.data import clusters, layout
from gaplens.data.arrays import TEXT, TEXTS, count_values, distinct_rows, has_items, with_columns
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.columns import (
    CATALOG_NAMES,
    CLUSTER,
    Table,
    all_names,
    first_heading,
    label_columns,
    plain_name,
)
from gaplens.data.files import as_text, map_cells
from gaplens.data.questions import QUESTION_ID_NAMES, QuestionCatalog, ids_with_questions, set_ids
from gaplens.data.read import NO_LABEL, CatalogReader
from gaplens.data.rows import add_fault, text_column
from gaplens.tasks.open_answer.references import references_of
from gaplens.tasks.open_answer.tables import GIVEN_QUESTIONS

_REFERENCE_NAMES = [
    *["references", "reference", "reference_answers", "answers", "answer"],
    *["ground_truth", "gt_answer", "multiple_choice_answer", "labels", "label"],
]
_PHOTO_ID, _PHOTO = "the photo's id", "the photo"  # roles; the second may be an id or a path
_PHOTO_ID_NAMES = ["image_id", "photo_id", "img_id"]
_NAME_THEM = (
    "Name the column of reference answers with --label, or in audit.toml under "
    '[dataset.columns]: topics = "your column".'
)


class _Catalog(QuestionCatalog):
    def sources(self) -> dict[str, pa.Table]:
        questions = self.usable_units.select(list(GIVEN_QUESTIONS.columns))
        return super().sources() | {GIVEN_QUESTIONS.name: questions}


def read_catalog(request: CatalogRequest) -> Catalog:
    reader = _QuestionReader(request)
    catalog = _Catalog(**vars(reader.read()), id_column=reader.id_column)
    catalog.listed_classes = None  # a column of classes is only text here
    if reader.are_photos_the_clusters:
        catalog.cluster_noun = "photo"
    return catalog


class _QuestionReader(CatalogReader):
    may_be_dollar_street = False
    are_photos_the_clusters = False
    id_column = ""

    def check_named_columns(self) -> None:
        layout.refuse_cluster_columns(self.dataset)

    def assign_roles(self, table: Table) -> None:
        named = layout.named_roles(self.dataset)
        table.add_roles({_PHOTO_ID: _PHOTO_ID_NAMES})
        if "image_id" not in named:
            own = [name for name in CATALOG_NAMES["image_id"] if name not in _PHOTO_ID_NAMES]
            table.add_roles({"image_id": [*QUESTION_ID_NAMES, *own, *_PHOTO_ID_NAMES]})
        layout.assign_roles(table, self.request, needs_labels=False)
        self.id_column = table.heading("image_id") or table.heading("path") or ""
        _name_by_question(table)
        if "topics" not in named and not label_columns(self.dataset.columns):
            if not table.listed_classes:  # a column such as `topic` is the kind of question
                table.positions.pop("topics", None)
            table.add_roles({"topics": _REFERENCE_NAMES})
        if self.request.needs_labels:
            table.require(self._reference_roles, _NAME_THEM)

    def find_cluster(self) -> str | None:
        """The questions about one photo are a cluster, unless the catalog has a wider one."""
        if clusters.has_no_clusters(self.dataset):
            return None
        found = clusters.find_cluster(self.tables, self.dataset, self.notes, self._photo_column)
        if self._photo_column and not first_heading(self.tables, CLUSTER):
            self.are_photos_the_clusters, self.may_have_households = True, False
            for table in self.tables:
                table.add_roles({CLUSTER: [self._photo_column]})
        return found

    def add_labels(self, rows: pa.Table) -> pa.Table:
        """The references are no topics: those are few, short and public, and each gets figures."""
        questions = chain.from_iterable(table.column("question") for table in self.tables)
        references = pa.array(chain.from_iterable(map(self._references, self.tables)), TEXTS)
        columns = {
            "topics": pa.repeat(pa.scalar([NO_LABEL]), len(rows)),
            "question": pa.array(map_cells(lambda cell: as_text(cell) or None, questions), TEXT),
            "reference_answers": pc.coalesce(references, pa.scalar([], TEXTS)),
        }
        rows = with_columns(rows, columns)
        if self.request.needs_labels:
            broken = "its references are not a whole list of texts, or of records with an `answer`"
            rows = add_fault(rows, references.is_null(), broken)
            is_blank = pc.invert(has_items(rows["reference_answers"]))
            rows = add_fault(rows, is_blank, "it has no reference answer")
        return rows

    def check_labels(self, usable: pa.Table) -> Iterator[str]:
        """Warns if the user's clusters put the questions about one photo apart."""
        if self.are_photos_the_clusters or not (column := self._photo_column):
            return
        photos = text_column(self.tables, _PHOTO).take(usable["catalog_row"])
        pairs = distinct_rows(pa.table({"photo": photos, "cluster": usable["cluster"]})).drop_null()
        if split := sum(count > 1 for count in count_values(pairs["photo"]).values()):
            yield (
                f"The questions about {counted(split, 'photo')} are in more than one cluster, so "
                f"the intervals may be too narrow. Pass --cluster {column} to keep them together."
            )

    @property
    def _reference_roles(self) -> list[str]:
        return list(label_columns(self.dataset.columns)) or ["topics"]

    def _references(self, table: Table) -> list[list[str] | None]:
        return references_of(map(table.column, self._reference_roles), self.dataset.topic_separator)

    @cached_property
    def _photo_column(self) -> str | None:
        """The column that says which photo a row is about, if some photo has several rows."""
        for role in (_PHOTO_ID, "path"):
            column = first_heading(self.tables, role)
            if column and column not in self.tables[0].sheet.photo_columns:
                for table in self.tables:
                    table.add_roles({_PHOTO: [column]})
                photos = list(filter(None, all_names(self.tables, _PHOTO)))
                if len(set(photos)) < len(photos):
                    return column
        return None


def _name_by_question(table: Table) -> None:
    """If rows with different questions share an id, that is the photo's. Each row is then named by
    both."""
    key = "image_id" if "image_id" in table.positions else "path"
    is_question_id = plain_name(table.heading(key) or "") in map(plain_name, QUESTION_ID_NAMES)
    if is_question_id or "question" not in table.positions:
        return
    photos = table.ids(key)
    if len(set(photos)) == len(photos):
        return
    ids = ids_with_questions(table)
    if len(set(ids)) > len(set(photos)):
        table.positions.setdefault(_PHOTO_ID, table.positions[key])
        set_ids(table, ids)
