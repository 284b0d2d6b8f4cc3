"""When a served model's cached answers may be used. A server does not say which weights it has, so
answers that were reported once are reused only under a `revision` that the user sets."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from embeddings.cache.answers import FINISHED, FORCED, STARTED, AnswerSet, finish_sets
from embeddings.engines.answers import ServerChangedError
from embeddings.models.generative import Answerer
from gaplens.base.errors import InputError, counted, section_of
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import ANSWERS, models_yielding


class Choice(NamedTuple):
    """The set of answers that a run uses for a model with no `revision`."""

    name: str
    earlier_state: str | None  # None if this run starts the set


def chosen_set(audit: AuditPlan, model: str) -> Choice:
    """Models that differ only in their names share a set, and so the choice."""
    answers = _answer_set(audit, model)

    def choose() -> Choice:
        # `--force` resumes only a run that was forced too.
        if answers.state is None or (audit.is_forced and answers.state != FORCED):
            return Choice(answers.name_of_next(audit.started), None)
        return Choice(str(answers.name), answers.state)

    return audit.once(("answer set", answers.folder), choose)


def refuse_old_answers(audit: AuditPlan) -> None:
    """Checks every model, so that none is paid for in a run that another would stop."""
    refusals = [
        f"{model} has answers from an earlier run, and gaplens cannot tell whether its server "
        f"still has the same model. No request was sent.\n{_ways_on(audit, model)}"
        for model, settings in models_yielding(audit, ANSWERS).items()
        if settings.may_change_unseen and chosen_set(audit, model).earlier_state == FINISHED
    ]
    if refusals:
        raise InputError("\n".join(refusals))


def open_set(audit: AuditPlan, model: str) -> bool:
    """Starts a new set where one is due. Returns whether the set is one that an interrupted run
    left, and that this run has yet to check against the server."""
    answers, choice = _answer_set(audit, model), chosen_set(audit, model)
    opened: set[str] = audit.once("opened answer sets", set)
    if choice.name in opened:
        return False
    opened.add(choice.name)
    if choice.earlier_state is None:
        if answers.state:
            audit.announce(f'  The earlier answers are kept, as revision "{answers.name}".')
        answers.start(choice.name, FORCED if audit.is_forced else STARTED)
    audit.announce(f'  To reuse these answers in later runs, set `revision = "{choice.name}"`.')
    return choice.earlier_state is not None


def refusal_to_mix(audit: AuditPlan, model: str, sign: ServerChangedError) -> InputError:
    if audit.settings.models[model].may_change_unseen:
        finish_sets(audit.home.cache, [chosen_set(audit, model).name])
    return InputError(
        f"The server of {model} may have changed since it gave the cached answers: {sign}.\n"
        + _ways_on(audit, model, ["`spot_checks = 0`"])
    )


def _ways_on(audit: AuditPlan, model: str, also: Sequence[str] = ()) -> str:
    keeping, asking = [*also], "set a new `revision`"
    if audit.settings.models[model].may_change_unseen:
        keeping = [f'`revision = "{chosen_set(audit, model).name}"`', *keeping]
        asking = "run with --force, or set any other `revision`"
    requests = counted(len(audit.photos), "request")
    return (
        f"  If the model is the same, set {' and '.join(keeping)} under {section_of(model)} in "
        f"{audit.home.settings_file}. That keeps the answers, and asks for any that are missing.\n"
        f"  To ask every question again, in up to {requests}, {asking}."
    )


def _answer_set(audit: AuditPlan, model: str) -> AnswerSet:
    answerer = cast(Answerer, audit.loadable[model])
    return AnswerSet(audit.home.cache, answerer, audit.settings.embedding.options)
