"""When a served model's cached answers may be used. A server does not say which weights it has, so
answers that were reported once are reused only under a `revision` that the user sets."""

from collections.abc import Sequence
from typing import NamedTuple

from embeddings.cache.answers import FINISHED, FORCED, STARTED, AnswerSet, finish_sets
from embeddings.engines.answers import ServerChangedError
from gaplens.base.errors import InputError, counted
from gaplens.models.job import Job


class Choice(NamedTuple):
    """The set of answers that a run uses for a model with no `revision`."""

    name: str
    earlier_state: str | None  # None if this run starts the set


def chosen_set(job: Job) -> Choice:
    """Models whose settings differ only in their names share one set, so they get one choice."""
    answers = _answer_set(job)

    def choose() -> Choice:
        # `--force` resumes only a run that was forced too.
        if answers.state is None or (job.run.is_forced and answers.state != FORCED):
            return Choice(answers.name_of_next(job.run.started), None)
        return Choice(str(answers.name), answers.state)

    return job.run.once(("answer set", answers.folder), choose)


def refuse_old_answers(jobs: Sequence[Job]) -> None:
    """Checks all served models together, so that no requests are paid for in a run that another
    model is going to stop."""
    refusals = [
        f"{job.name} has answers from an earlier run, and gaplens cannot tell whether its server "
        f"still has the same model. No request was sent.\n{_remedies(job)}"
        for job in jobs
        if job.model.may_change_unseen and chosen_set(job).earlier_state == FINISHED
    ]
    if refusals:
        raise InputError("\n".join(refusals))


def open_set(job: Job) -> bool:
    """Starts a new set where one is due. Returns whether the set is one that an interrupted run
    left, and that this run has yet to check against the server."""
    answers, choice = _answer_set(job), chosen_set(job)
    opened: set[str] = job.run.once("opened answer sets", set)
    if choice.name in opened:
        return False
    opened.add(choice.name)
    if choice.earlier_state is None:
        if answers.state:
            job.run.announce(f'  The earlier answers are kept, as revision "{answers.name}".')
        answers.start(choice.name, FORCED if job.run.is_forced else STARTED)
    job.run.announce(f'  To reuse these answers in later runs, set `revision = "{choice.name}"`.')
    return choice.earlier_state is not None


def refusal_to_mix(job: Job, sign: ServerChangedError) -> InputError:
    if job.model.may_change_unseen:
        finish_sets(job.home.cache, [chosen_set(job).name])
    return InputError(
        f"The server of {job.name} may have changed since it gave the cached answers: {sign}.\n"
        + _remedies(job, ["`spot_checks = 0`"])
    )


def _remedies(job: Job, also: Sequence[str] = ()) -> str:
    keeping, asking = [*also], "set a new `revision`"
    if job.model.may_change_unseen:
        keeping = [f'`revision = "{chosen_set(job).name}"`', *keeping]
        asking = "run with --force, or set any other `revision`"
    requests = counted(len(job.photos.by_id) * (1 + len(job.conditions)), "request")
    return (
        f"  If the model is the same, set {' and '.join(keeping)} under {job.section} in "
        f"{job.home.settings_file}. That keeps the answers, and asks for any that are missing.\n"
        f"  To ask every question again, in up to {requests}, {asking}."
    )


def _answer_set(job: Job) -> AnswerSet:
    return AnswerSet(job.home.cache, job.find(), job.embedding.options)
