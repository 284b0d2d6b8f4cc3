"""A model that answers a multiple-choice question about each photo, here or on a server."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import Field, PositiveFloat, PositiveInt

from embeddings.cache.answers import AnswerCache
from embeddings.engines.answers import ask_photos
from embeddings.models.answerer import is_generative, resolve_answerer
from embeddings.models.generative import Answerer
from embeddings.models.questions import question_text, read_answer
from gaplens.model import Rows, Runnable, WithRows
from gaplens.plan import AuditPlan
from gaplens.steps.prompts import option_names
from gaplens.steps.questions import read_questions
from gaplens.steps.rejections import require_few_faults
from gaplens.steps.results import ANSWERS


class Generative(Runnable, WithRows):
    processor: dict[str, Any] | None = None
    max_tokens: PositiveInt | None = None
    image_size: Annotated[int, Field(ge=16)] | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    concurrency: Annotated[int, Field(ge=1, le=256)] | None = None
    timeout: PositiveFloat | None = None
    retries: Annotated[int, Field(ge=0)] | None = None

    yields = ANSWERS
    gives_one_label = True

    @classmethod
    def takes(cls, values: Mapping[str, Any]) -> bool:
        return is_generative(str(values["source"]))

    @property
    def recorded_settings(self) -> dict[str, Any]:
        """Those that shape its answers, where the user gave any."""
        return self.model_dump(include={"processor", "max_tokens", "image_size"}, exclude_none=True)

    def find(self, base: Path) -> Answerer:
        return resolve_answerer(base=base, **self.model_dump(exclude_none=True))

    def caches(self, audit: AuditPlan, name: str) -> list[Path]:
        options = audit.settings.embedding.options
        return [AnswerCache(audit.home.cache, _answerer(audit, name), options).folder]

    def read(self, audit: AuditPlan, name: str) -> Rows:
        audit.announce(f"Answers: {name}")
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
        questions = {
            i: (photos[i], question_text(template, [*each])) for i, each in offered.items()
        }
        result = ask_photos(
            audit.home.cache,
            _answerer(audit, name),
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
            reason = f"{name} gave no answer, and the next run asks again: {cause}"
            rows.append({"image_id": image_id, "category": "model", "reason": reason})
        audit.announce(f"  {result.asked:,} questions asked; the cache had the rest")
        return rows, []


def by_name(topics: list[str], names: dict[str, str]) -> dict[str, str]:
    """Topics of one name are one option, since an answer could not say which it meant. It stands
    for the first of them in the drawn order, so they share it as they share an encoder's tie."""
    options: dict[str, str] = {}
    for topic in topics:
        options.setdefault(names[topic], topic)
    return options


def _answerer(audit: AuditPlan, name: str) -> Answerer:
    return cast(Answerer, audit.loadable[name])
