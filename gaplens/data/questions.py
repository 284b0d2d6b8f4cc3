"""The ids of rows that are questions, of which a photo may have several."""

from dataclasses import dataclass

from gaplens.data.catalog import Catalog
from gaplens.data.columns import Table
from gaplens.data.files import as_text

QUESTION_ID_NAMES = ["question_id", "qid"]


@dataclass(kw_only=True)
class QuestionCatalog(Catalog):
    """Its table also has the columns `question` and `reference_answers`."""

    # A file of answers may have the ids of both questions and photos, and both may count from 0.
    # So it must be matched by the column that the catalog's ids came from.
    id_column: str


def ids_with_questions(table: Table) -> list[str]:
    """An id for each row of a file that has only its photos' ids, such as `17: What is it?`."""
    photos = table.ids("image_id" if "image_id" in table.positions else "path")
    questions = (" ".join(as_text(cell).split()) for cell in table.column("question"))
    return [
        photo and f"{photo}: {question}".replace("\\", "/")
        for photo, question in zip(photos, questions, strict=True)
    ]


def set_ids(table: Table, ids: list[str]) -> None:
    """Adds a column with these ids, and gives it the role of the id."""
    table.positions["image_id"] = len(table.sheet.header)
    table.sheet.header = [*table.sheet.header, QUESTION_ID_NAMES[0]]
    table.sheet.columns = [*table.sheet.columns, ids]
