"""A generative model's questions under the conditions, all asked in one pass over the photos."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from embeddings.cache.answers import AnswerCache
from embeddings.engines.answers import Answers, Asking
from gaplens.base.errors import counted
from gaplens.models.generative import answer_sets
from gaplens.models.job import Job

Value = TypeVar("Value")
Ask = Callable[[Job, Mapping[str, Asking], bool], Answers]


def announce_requests(job: Job, questions: Mapping[str, Asking]) -> None:
    """Says what the conditions will cost, before a server gets its first request."""
    if not (job.conditions and job.model.base_url):
        return
    hashes = job.photos.contents.hashes
    wanted = {
        asking._replace(condition=condition).question(hashes[image_id])
        for image_id, asking in questions.items()
        if image_id in hashes
        for condition in job.conditions
    }
    if not (job.model.may_change_unseen and answer_sets.chosen_set(job).earlier_state is None):
        wanted -= AnswerCache(job.home.cache, job.find(), job.embedding.options).known.keys()
    job.run.announce(
        f"  {counted(len(job.conditions), 'condition')} will take "
        f"{counted(len(wanted), 'more request')}, after those for the clean photos."
    )


def remember_clean(job: Job, result: Answers) -> None:
    job.run.once(("clean answers asked", job.name), lambda: result.asked)


def answers_under(job: Job, questions: Mapping[str, Asking], ask: Ask) -> Answers:
    """The answers under the job's condition. The first call asks for those under all."""

    def ask_all() -> Answers:
        changed = {
            f"{condition.name} {image_id}": asking._replace(condition=condition)
            for image_id, asking in questions.items()
            for condition in job.conditions
        }
        # If the server has changed since the clean answers, that would look like an effect.
        are_clean_old = not job.run.once(("clean answers asked", job.name), lambda: 0)
        return ask(job, changed, are_clean_old)

    def own(found: Mapping[str, Value]) -> dict[str, Value]:
        keys = {image_id: f"{job.condition.name} {image_id}" for image_id in questions}
        return {image_id: found[key] for image_id, key in keys.items() if key in found}

    every = job.run.once(("answers under conditions", job.name), ask_all)
    return every._replace(
        answers=own(every.answers), faults=own(every.faults), failures=own(every.failures)
    )
