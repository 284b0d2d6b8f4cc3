"""A model that answers questions about photos, here or on a server."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, PositiveFloat, PositiveInt

from embeddings.cache.answers import AnswerCache
from embeddings.engines.answers import Answers, Asking, ServerChangedError, ask_photos
from embeddings.models.answerer import is_generative, resolve_answerer
from embeddings.models.free_text import CUT_OFF
from embeddings.models.generative import UNKNOWN, Answerer
from embeddings.options import Options
from gaplens.base.errors import and_cached
from gaplens.models import outputs
from gaplens.models.generative import answer_sets, conditions
from gaplens.models.generative.posing import MultipleChoice, OpenQuestions
from gaplens.models.job import Job
from gaplens.models.model import Runnable
from gaplens.models.shared.texts import Texts


class Generative(Runnable):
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

    gives = (outputs.Answers, Texts)

    @classmethod
    def accepts(cls, entry: Mapping[str, Any]) -> bool:
        return is_generative(str(entry["source"]))

    @property
    def recorded_settings(self) -> dict[str, Any]:
        """The settings that affect its answers, if the user gave any."""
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

    def revision_in(self, job: Job) -> str:
        if self.may_change_unseen:
            return answer_sets.chosen_set(job).name
        return super().revision_in(job)

    def caches(self, name: str, found: Answerer, root: Path, options: Options) -> list[Path]:
        return [AnswerCache(root, found, options).folder]

    def made_by(self, job: Job) -> tuple[None, str | None]:
        precision = AnswerCache(job.home.cache, job.find(), job.embedding.options).latest_precision
        return None, None if precision == UNKNOWN else precision

    def check_cache(self, job: Job) -> None:
        answer_sets.refuse_old_answers(job.peers)

    def read(self, job: Job) -> outputs.Output:
        self.check_cache(job)
        posed = OpenQuestions(job) if Texts in job.wanted else MultipleChoice(job)
        job.run.announce(f"Answers: {job.name}")
        if job.run.is_forced and self.base_url and self.revision is not None and not job.entry:
            job.run.announce("  --force keeps the answers of a `revision`. Change it to ask again.")
        absent = job.photos.absent
        job.require_few_faults(absent)
        questions = {i: posed.asking(i) for i in posed.ids if i not in absent}
        if job.condition.change:
            result = conditions.answers_under(job, questions, self._ask)
        else:
            conditions.announce_requests(job, questions)
            result = self._ask(job, questions, False)
            conditions.remember_clean(job, result)
        rows = [
            {"image_id": image_id, "answer": answer.words, **posed.reading(image_id, answer)}
            for image_id, answer in result.answers.items()
        ]
        for image_id, reason in (absent | result.faults).items():
            rows.append({"image_id": image_id, "category": "photo", "reason": reason})
        for image_id, cause in result.failures.items():
            reason = f"the request failed: {cause}"
            rows.append({"image_id": image_id, "category": "model", "reason": reason})
        return posed.output(rows, notes=_notes(job, result))

    def _ask(self, job: Job, questions: Mapping[str, Asking], checks_clean: bool) -> Answers:
        photos, is_resumed = job.photos, self.may_change_unseen and answer_sets.open_set(job)
        try:
            where = job.home.cache, job.find(), questions, photos.stamps, photos.options
            result = ask_photos(*where, is_resumed, checks_clean)
        except ServerChangedError as sign:
            raise answer_sets.refusal_to_mix(job, sign) from None
        cached = and_cached(result.asked, len(result.answers))
        job.run.announce(f"  {result.asked:,} questions asked{cached}")
        return result


def _notes(job: Job, result: Answers) -> list[str]:
    notes = []
    if len(result.precisions) > 1:
        notes.append(
            f"The answers of {job.name} may not all have one precision "
            f"({', '.join(result.precisions)}). To ask them all alike, set `dtype` for the model "
            "and run again."
        )
    if cut_off := sum(answer.words.startswith(CUT_OFF) for answer in result.answers.values()):
        notes.append(
            f"{job.name} was cut off at {job.find().settings.max_tokens:,} tokens in "
            f"{cut_off:,} of its {len(result.answers):,} answers, which count as wrong and as no "
            f"answer. Raise `max_tokens` under {job.section}, which asks every question again."
        )
    lacking = sum(not answer.probabilities for answer in result.answers.values())
    if lacking and job.find().settings.constrained:
        notes.append(
            f"{lacking:,} of the {len(result.answers):,} answers of {job.name} came without "
            "probabilities, so it has no metric that needs them."
        )
    return notes
