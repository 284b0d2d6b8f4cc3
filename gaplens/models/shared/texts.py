"""Predictions that are answers in free text, and not labels."""

from collections.abc import Mapping, Sequence
from typing import cast

import pyarrow as pa

from embeddings.models.free_text import without_reasoning
from gaplens.base.errors import InputError, some
from gaplens.data.columns import ID_NAMES, Table, plain_name
from gaplens.data.files import as_text, map_cells
from gaplens.data.questions import QUESTION_ID_NAMES, QuestionCatalog, ids_with_questions, set_ids
from gaplens.models.job import Job
from gaplens.models.outputs import Rows
from gaplens.models.shared.imported import by_image, open_table

# `answer` comes last, because a file that has both gives that name to the reference.
_MORE_NAMES = ["response", "model_answer", "output", "generated_text", "text", "answer"]


class Texts(Rows):
    """The answer to each open question, as rows of the table `answers`. `predicted` is the part
    that is judged, or None if the model gave no answer."""


def read_texts(job: Job, names: Sequence[str]) -> Texts:
    """Reads the model's file. `names` are the usual headings of its column of predictions. A cell
    such as `NA` or `-` is an answer like any other."""
    roles = {
        "image_id": [cast(QuestionCatalog, job.catalog).id_column, *QUESTION_ID_NAMES, *ID_NAMES],
        "prediction": [*names, *_MORE_NAMES],
        "question": ["question"],
    }
    table = open_table(job, roles, ["question"], lambda each: _find_columns(job, each))
    found = by_image(job, table, map_cells(as_text, table.column("prediction")))
    _refuse_references(job, table, found)
    answers = pa.array(found.values(), pa.string())
    columns = {
        "image_id": pa.array(found.keys(), pa.string()),
        "answer": answers,
        "predicted": pa.array(map_cells(_final_answer, found.values()), pa.string()),
    }
    others = dict.fromkeys(["category", "reason", "probabilities"], pa.nulls(len(answers)))
    return Texts(pa.table(columns | others), notes=table.sheet.notes)


def _final_answer(answer: object) -> str | None:
    return without_reasoning(str(answer)).strip() or None


def _find_columns(job: Job, table: Table) -> None:
    """A file with only one other column needs no particular heading for it. If the catalog names
    each row by its photo and its question, so must the file."""
    is_open = "prediction" not in table.positions and "prediction" not in job.model.columns
    if is_open and len(others := _other_columns(table)) == 1:
        table.add_roles({"prediction": others})
    if "image_id" not in table.positions:
        return
    given, known = set(table.ids()), job.catalog.units["image_id"].to_pylist()
    if given.isdisjoint(known) and not given.isdisjoint(each.split(": ")[0] for each in known):
        if "question" not in table.positions:
            raise InputError(
                f"The catalog has several questions under one id, and {table.sheet.location} does "
                "not say which one each row answers. Add the column `question` to it, or give "
                "both files a column `question_id`."
            )
        set_ids(table, ids_with_questions(table))


def _other_columns(table: Table) -> list[str]:
    """The columns that have no role, and that do not name the photo."""
    ids = set(map(plain_name, ID_NAMES))
    return [name for name in table.unused_columns if plain_name(name) not in ids]


def _refuse_references(job: Job, table: Table, found: Mapping[str, str]) -> None:
    """A file of results often repeats the reference as `answer`. To take that column for the
    model's would make it perfect for every group."""
    heading = table.heading("prediction") or ""
    is_catalog = job.model.files[0] in job.scope.dataset.catalog
    if plain_name(heading) != "answer" or ("prediction" in job.model.columns and not is_catalog):
        return
    rows = job.catalog.usable_units.select(["image_id", "reference_answers"]).to_pydict().values()
    copies = (
        found[image_id] in references or found[image_id].startswith("[")
        for image_id, references in zip(*rows, strict=True)
        if image_id in found
    )
    if _other_columns(table) and all(copies):
        raise InputError(
            f"{table.sheet.location}: the column {heading!r} repeats the references in every row. "
            f"Name the one with the model's answers under {job.section}: columns = {{ prediction "
            f'= "yours" }}. Or name the references with --label. The file has '
            f"{some(map(repr, table.sheet.header), 20)}."
        )
