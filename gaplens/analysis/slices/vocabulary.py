"""The phrases by which a slice is described."""

from importlib.resources import files

from embeddings.vectors.blocks import Matrix
from gaplens.base.errors import InputError
from gaplens.config import Analysis
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.data.names import tidy
from gaplens.data.user_files import UserFiles
from gaplens.models.job import Job

SMALLEST_SLICE = 20  # images in the average cell
MAX_PHRASES, MAX_PHRASE_LENGTH = 1_000, 100
_COLUMNS = {"phrase": ["phrase", "phrases", "text"]}


def vocabulary(analysis: Analysis, user_files: UserFiles) -> list[str]:
    """The user's phrases, or else the built-in ones."""
    if not analysis.slices or analysis.vocabulary is False:
        return []
    if analysis.vocabulary is None:
        table = Table(str(files("gaplens.analysis.slices") / "vocabulary.csv"), "utf-8", _COLUMNS)
    else:
        table = user_files.table(analysis.vocabulary, _COLUMNS)
    table.require(_COLUMNS, "Write `phrase` above the phrases, in the first row.")
    sheet, phrases = table.sheet, set()
    for row, cell in zip(table.row_numbers, table.column("phrase"), strict=True):
        phrase = tidy(as_text(cell))
        if not 0 < len(phrase) <= MAX_PHRASE_LENGTH or row in sheet.overlong_rows:
            raise InputError(
                f"{sheet.location}, row {row}: give one phrase of at most {MAX_PHRASE_LENGTH} "
                "characters, in quotation marks if it holds a comma."
            )
        phrases.add(phrase)
    if len(phrases) > MAX_PHRASES:
        raise InputError(
            f"{sheet.location} has {len(phrases):,} phrases, and the limit is {MAX_PHRASES:,}. "
            "Remove some."
        )
    return sorted(phrases)


def phrase_vectors(job: Job, phrases: list[str]) -> dict[str, Matrix] | None:
    """None if the model cannot embed text, or the catalog is too small to have slices."""
    if not phrases or len(job.catalog.usable_units) < 4 * SMALLEST_SLICE:
        return None
    vectors: dict[str, Matrix] | None = job.model.phrase_vectors(job, phrases)
    return vectors
