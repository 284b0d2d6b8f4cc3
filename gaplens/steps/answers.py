"""What the generative models answer."""

import pyarrow as pa

from embeddings.engines.answers import ask_photos
from embeddings.models.questions import question_text, read_answer
from gaplens.base.files import write_table
from gaplens.plan import AuditPlan
from gaplens.steps.prompts import option_names
from gaplens.steps.questions import read_questions
from gaplens.steps.rejections import require_few_faults

_COLUMNS = ["model", "image_id", "answer", "predicted", "category", "reason"]
_SCHEMA = pa.schema(dict.fromkeys(_COLUMNS, pa.string()))


def write_answers(audit: AuditPlan) -> int:
    """A row has an answer, or the category and reason of its lack. Returns how many are new."""
    rows, asked = [], 0
    for model in audit.answerers:
        found, count = _ask(audit, model)
        rows += [row | {"model": model} for row in found]
        asked += count
    write_table(audit.home.source("answers"), pa.Table.from_pylist(rows, _SCHEMA))
    return asked


def by_name(topics: list[str], names: dict[str, str]) -> dict[str, str]:
    """Topics of one name are one option, since an answer could not say which it meant. It stands
    for the first of them in the drawn order, so they share it as they share an encoder's tie."""
    options: dict[str, str] = {}
    for topic in topics:
        options.setdefault(names[topic], topic)
    return options


def _ask(audit: AuditPlan, model: str) -> tuple[list[dict[str, str | None]], int]:
    photos, (stamps, absent) = audit.photos, audit.photo_stamps
    faults = {image_id: absent[photo] for image_id, photo in photos.items() if photo in absent}
    require_few_faults(audit, faults)
    names = option_names(audit)
    offered = {
        image_id: by_name(topics, names)
        for image_id, topics in read_questions(audit).items()
        if image_id not in faults
    }
    template = audit.settings.analysis.question
    questions = {i: (photos[i], question_text(template, [*each])) for i, each in offered.items()}
    result = ask_photos(
        audit.home.cache,
        audit.answerers[model],
        questions,
        stamps,
        audit.settings.embedding.options,
    )
    rows: list[dict[str, str | None]] = []
    for image_id, answer in result.answers.items():
        at = read_answer(answer, [*offered[image_id]])
        predicted = None if at is None else [*offered[image_id].values()][at]
        rows.append({"image_id": image_id, "answer": answer, "predicted": predicted})
    for image_id, reason in (faults | result.faults).items():
        rows.append({"image_id": image_id, "category": "photo", "reason": reason})
    for image_id, cause in result.failures.items():
        reason = f"{model} gave no answer, and the next run asks again: {cause}"
        rows.append({"image_id": image_id, "category": "model", "reason": reason})
    return rows, result.asked
