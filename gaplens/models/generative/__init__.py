"""A model that answers a multiple-choice question about each photo, here or on a server."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from pydantic import Field, JsonValue, PositiveFloat, PositiveInt

from embeddings.cache.answers import AnswerCache
from embeddings.engines.answers import Answers, Asking, ServerChangedError, ask_photos, option_in
from embeddings.models.answerer import is_generative, resolve_answerer
from embeddings.models.free_text import CUT_OFF
from embeddings.models.generative import UNKNOWN, Answer, Answerer
from embeddings.models.questions import question_text
from gaplens.base.errors import and_cached, section_of
from gaplens.models.generative import answer_sets as served
from gaplens.models.model import Rows, Runnable, WithRows
from gaplens.models.shared.prompts import option_names
from gaplens.models.shared.questions import read_questions
from gaplens.steps.plan import AuditPlan
from gaplens.steps.rejections import require_few_faults
from gaplens.steps.results import ANSWERS


class Generative(Runnable, WithRows):
    constrained: bool | None = None
    processor: dict[str, Any] | None = None
    dtype: Literal["float32", "bfloat16", "float16"] | None = None
    device_map: Literal["auto", "balanced", "sequential"] | dict[str, int | str] | None = None
    max_tokens: PositiveInt | None = None
    image_size: Annotated[int, Field(ge=16)] | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    request: dict[str, JsonValue] | None = None
    omit: list[str] | None = None
    concurrency: Annotated[int, Field(ge=1, le=256)] | None = None
    timeout: PositiveFloat | None = None
    retries: Annotated[int, Field(ge=0)] | None = None
    revision: Annotated[str, Field(min_length=1)] | int | None = None
    spot_checks: Annotated[int, Field(ge=0)] | None = None

    yields = ANSWERS
    gives_one_label = True

    @classmethod
    def takes(cls, values: Mapping[str, Any]) -> bool:
        return is_generative(str(values["source"]))

    @property
    def recorded_settings(self) -> dict[str, Any]:
        """Those that shape its answers, where the user gave any."""
        names = {"constrained", "processor", "dtype", "max_tokens", "image_size", "request", "omit"}
        return self.model_dump(include=names, exclude_none=True)

    @property
    def may_change_unseen(self) -> bool:
        return self.base_url is not None and self.revision is None

    def find(self, base: Path) -> Answerer:
        settings = self.model_dump(exclude_none=True)
        if self.revision is not None:
            settings["revision"] = str(self.revision)
        return resolve_answerer(base=base, **settings)

    def revision_in(self, audit: AuditPlan, name: str) -> str:
        if self.may_change_unseen:
            return served.chosen_set(audit, name).name
        return super().revision_in(audit, name)

    def caches(self, audit: AuditPlan, name: str) -> list[Path]:
        return [_cache(audit, name).folder]

    def made_by(self, audit: AuditPlan, name: str) -> tuple[None, str | None]:
        precision = _cache(audit, name).latest_precision
        return None, None if precision == UNKNOWN else precision

    def read(self, audit: AuditPlan, name: str) -> Rows:
        served.refuse_old_answers(audit)
        audit.announce(f"Answers: {name}")
        if audit.is_forced and self.base_url and self.revision is not None:
            audit.announce("  --force keeps the answers of a `revision`. Change it to ask again.")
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
            i: Asking(photos[i], question_text(template, [*each]), [*each])
            for i, each in offered.items()
        }
        answerer, options = _answerer(audit, name), audit.settings.embedding.options
        is_resumed = self.may_change_unseen and served.open_set(audit, name)
        try:
            result = ask_photos(audit.home.cache, answerer, questions, stamps, options, is_resumed)
        except ServerChangedError as sign:
            raise served.refusal_to_mix(audit, name, sign) from None
        rows = [_row(answerer, i, answer, offered[i]) for i, answer in result.answers.items()]
        for image_id, reason in (faults | result.faults).items():
            rows.append({"image_id": image_id, "category": "photo", "reason": reason})
        for image_id, cause in result.failures.items():
            reason = f"the request failed: {cause}"
            rows.append({"image_id": image_id, "category": "model", "reason": reason})
        cached = and_cached(result.asked, len(result.answers))
        audit.announce(f"  {result.asked:,} questions asked{cached}")
        return rows, _notes(audit, name, result)


def _row(
    answerer: Answerer, image_id: str, answer: Answer, offered: dict[str, str]
) -> dict[str, Any]:
    topics, at = [*offered.values()], option_in(answerer, answer, [*offered])
    return {
        "image_id": image_id,
        "answer": answer.words,
        "predicted": None if at is None else topics[at],
        "probabilities": answer.probabilities and [*zip(topics, answer.probabilities, strict=True)],
    }


def _notes(audit: AuditPlan, name: str, result: Answers) -> list[str]:
    notes = []
    if len(result.precisions) > 1:
        notes.append(
            f"The answers of {name} may not all have one precision ({', '.join(result.precisions)}"
            "). To ask them all alike, set `dtype` for the model and run again."
        )
    if cut_off := sum(answer.words.startswith(CUT_OFF) for answer in result.answers.values()):
        notes.append(
            f"{name} was cut off at {_answerer(audit, name).settings.max_tokens:,} tokens in "
            f"{cut_off:,} of its {len(result.answers):,} answers, which count as wrong and as no "
            f"answer. Raise `max_tokens` under {section_of(name)}, which asks every question again."
        )
    lacking = sum(not answer.probabilities for answer in result.answers.values())
    if lacking and _answerer(audit, name).settings.constrained:
        notes.append(
            f"{lacking:,} of the {len(result.answers):,} answers of {name} came without "
            "probabilities, so it has no metric that needs them."
        )
    return notes


def by_name(topics: list[str], names: dict[str, str]) -> dict[str, str]:
    """Topics of one name are one option, since an answer could not say which it meant. It stands
    for the first of them in the drawn order, so they share it as they share an encoder's tie."""
    options: dict[str, str] = {}
    for topic in topics:
        options.setdefault(names[topic], topic)
    return options


def _cache(audit: AuditPlan, name: str) -> AnswerCache:
    return AnswerCache(audit.home.cache, _answerer(audit, name), audit.settings.embedding.options)


def _answerer(audit: AuditPlan, name: str) -> Answerer:
    return cast(Answerer, audit.loadable[name])
