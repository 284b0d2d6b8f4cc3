"""The phrases by which a slice is described."""

from importlib.resources import files

from embeddings.vectors.blocks import Matrix
from gaplens.base.errors import InputError
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.data.names import tidy
from gaplens.steps.plan import AuditPlan

SMALLEST_SLICE = 20  # images in the average cell
MAX_PHRASES, MAX_PHRASE_LENGTH = 1_000, 100
_COLUMNS = {"phrase": ["phrase", "phrases", "text"]}


def vocabulary(audit: AuditPlan) -> list[str]:
    """The user's phrases, or else the built-in ones."""
    analysis = audit.settings.analysis
    if not analysis.slices or analysis.vocabulary is False:
        return []
    if analysis.vocabulary is None:
        table = Table(str(files("gaplens.analysis.slices") / "vocabulary.csv"), "utf-8", _COLUMNS)
    else:
        table = Table(audit.locate(analysis.vocabulary), audit.settings.dataset.encoding, _COLUMNS)
    table.require(_COLUMNS, "Write `phrase` above the phrases, in the first row.")
    sheet, phrases = table.sheet, set()
    for (row, cells), cell in zip(sheet.rows, table.column("phrase"), strict=True):
        phrase = tidy(as_text(cell))
        if not 0 < len(phrase) <= MAX_PHRASE_LENGTH or any(cells[len(sheet.header) :]):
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


def phrase_vectors(audit: AuditPlan, name: str) -> dict[str, Matrix] | None:
    """None where the model reads no text, or the audit has no use for them."""
    phrases = vocabulary(audit)
    if not phrases or len(audit.catalog.usable) < 4 * SMALLEST_SLICE:
        return None
    return audit.settings.models[name].phrase_vectors(audit, name, phrases)
