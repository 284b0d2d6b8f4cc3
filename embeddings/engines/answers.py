"""Questions about photos to cached answers."""

import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from tqdm import tqdm

from embeddings.cache.answers import AnswerCache, Question
from embeddings.conditions.condition import CLEAN, Condition
from embeddings.conditions.shared_photos import SharedPhotos
from embeddings.engines.local import ImageEmbedder
from embeddings.engines.spot_check import chosen_questions, sign_of_change
from embeddings.errors import PhotoError, RejectedError, RequestError
from embeddings.models.constrained import read_choice
from embeddings.models.free_text import BLANK, open_answer, read_answer
from embeddings.models.generative import UNKNOWN, Answer, Answerer, BlankError
from embeddings.options import Options
from embeddings.photos.decode import downscaled
from embeddings.photos.files import Photo
from gaplens.base.errors import InputError, counted

# Answers are slow or paid for, so a killed run may lose no more than either of these.
SAVE_EVERY_ANSWERS = 8
SAVE_EVERY_SECONDS = 30
FAILURES_IN_A_ROW = 5

_Outcome = Answer | PhotoError | RequestError


class ServerChangedError(Exception):
    """A spot check failed. The message says what it found."""


class Asking(NamedTuple):
    photo: Photo
    text: str
    options: list[str]  # the names that the text offers; none for an open question
    condition: Condition = CLEAN

    def question(self, content_hash: str) -> Question:
        return Question(self.condition.key(content_hash), self.text)


def option_in(answerer: Answerer, answer: Answer, options: list[str]) -> int | None:
    """The position of the option that an answer names."""
    return (read_choice if answerer.settings.constrained else read_answer)(answer.words, options)


class Answers(NamedTuple):
    """Each question's id is in exactly one of `answers`, `faults` and `failures`."""

    answers: dict[str, Answer]
    faults: dict[str, str]  # the photo cannot be used
    failures: dict[str, str]  # no answer this time, and none is cached
    asked: int
    precisions: list[str]  # those in which the answers were made


def ask_photos(
    root: Path,
    answerer: Answerer,
    questions: Mapping[str, Asking],
    stamps: Mapping[Photo, str],
    options: Options,
    is_resumed: bool = False,
    checks_clean: bool = False,
) -> Answers:
    """A server gets a spot check before answers are added to its cached ones, and also where
    `is_resumed` says that those are from an interrupted run. With `checks_clean`, the check also
    draws on the answers for the clean photos, which those under a condition are compared with."""
    # Every photo is read first, so that the number of requests is known before one is sent.
    stamps = {asking.photo: stamps[asking.photo] for asking in questions.values()}
    readings = ImageEmbedder(root, [], options).embed(stamps)
    cache = AnswerCache(root, answerer, options)
    faults, by_id, askings, clean = {}, {}, {}, {}
    for name, asking in sorted(questions.items(), key=lambda item: item[1]):
        content_hash, fault = readings[asking.photo]
        if fault:
            faults[name] = fault
        elif content_hash:
            by_id[name] = question = asking.question(content_hash)
            askings[question] = asking
            if checks_clean:
                clean[Question(content_hash, asking.text)] = asking._replace(condition=CLEAN)
    pending = {q: asking for q, asking in askings.items() if q not in cache.known}
    if answerer.address and (pending or is_resumed):
        _spot_check(cache, answerer, askings | clean, options)
    errors = _fill(cache, answerer, pending, options) if pending else {}

    answers, failures = {}, {}
    last_failure = next((e for e in reversed(errors.values()) if isinstance(e, RequestError)), None)
    for name, question in by_id.items():
        if question in cache.known:
            answers[name] = cache.known[question]
        elif question not in errors:
            failures[name] = (
                f"not asked, after {FAILURES_IN_A_ROW} failures in a row: {last_failure}"
            )
        else:
            error = errors[question]
            (faults if isinstance(error, PhotoError) else failures)[name] = str(error)
    asked = sum(q in cache.known or isinstance(errors.get(q), RequestError) for q in pending)
    precisions = {cache.precisions[by_id[name]] for name in answers}
    return Answers(answers, faults, failures, asked, sorted(precisions))


@contextmanager
def _opened(
    answerer: Answerer, askings: Mapping[Question, Asking], options: Options, precision: str
) -> Iterator[Callable[[Question], _Outcome]]:
    size, conditions = answerer.settings.image_size, {each.condition for each in askings.values()}
    photos = SharedPhotos(conditions, size, options, answerer.concurrency)

    def attempt(question: Question) -> _Outcome:
        photo, text, offered, condition = askings[question]
        letters = ascii_uppercase[: len(offered)] if answerer.settings.constrained else ""
        try:
            key, image = photos.under(photo, condition)
            if key != question.content_hash:
                raise RequestError("the photo changed during the run")
            return ask(downscaled(image, size), text, letters)
        except (PhotoError, RequestError) as error:
            # To leave out the open questions that a model passes over would flatter it.
            if isinstance(error, BlankError) and not offered:
                return Answer(BLANK)
            return error.with_traceback(None)  # its frames hold the photo

    with answerer.open(options, precision) as ask:
        yield attempt


def _spot_check(
    cache: AnswerCache, answerer: Answerer, askings: Mapping[Question, Asking], options: Options
) -> None:
    cached = {question: cache.known[question] for question in askings if question in cache.known}
    if not (chosen := chosen_questions([*cached], answerer.settings.spot_checks)):
        return

    def ask(questions: Sequence[Question]) -> dict[Question, Answer]:
        finished = _outcomes(attempt, deque(questions), answerer.concurrency)
        outcomes = {question: each for some in finished for question, each in some.items()}
        answers = {q: each for q, each in outcomes.items() if isinstance(each, Answer)}
        if len(answers) <= len(questions) / 2:
            error = next(each for each in outcomes.values() if not isinstance(each, Answer))
            raise InputError(
                f"The cached answers of {answerer.source} could not be checked against its server: "
                f"{error}\nThey are kept. Run again when the server is working, or set "
                "`spot_checks = 0` for the model to go on without the check."
            )
        return answers

    def meaning(question: Question, answer: Answer) -> Hashable:
        if offered := askings[question].options:
            return option_in(answerer, answer, offered)
        return (open_answer(answer.words) or "").casefold()

    with _opened(answerer, askings, options, UNKNOWN) as attempt:
        count = counted(len(chosen), "cached answer")
        print(f"  {answerer.source}: checking {count} against {answerer.address}", file=sys.stderr)
        sign = sign_of_change(cached, chosen, ask, meaning)
    if sign:
        raise ServerChangedError(sign)


def _fill(
    cache: AnswerCache, answerer: Answerer, pending: Mapping[Question, Asking], options: Options
) -> dict[Question, Exception]:
    """Asks the questions into the cache, and returns what went wrong."""
    errors: dict[Question, Exception] = {}
    unsaved: dict[Question, Answer] = {}
    precision = answerer.precision(options, cache.latest_precision)
    with _opened(answerer, pending, options, precision) as attempt:
        if answerer.address:
            count = counted(len(pending), "request")
            print(f"  {answerer.source}: sending {count} to {answerer.address}", file=sys.stderr)
        progress = tqdm(total=len(pending), desc="  answers", unit="answer", mininterval=1)
        saved_at = time.monotonic()
        try:
            with closing(_outcomes(attempt, deque(pending), answerer.concurrency)) as outcomes:
                for finished in outcomes:
                    for question, outcome in finished.items():
                        if isinstance(outcome, Answer):
                            unsaved[question] = outcome
                        elif isinstance(outcome, RejectedError) and not (cache.known or unsaved):
                            raise _turned_down(answerer, outcome)
                        else:
                            errors[question] = outcome
                    is_due = time.monotonic() - saved_at > SAVE_EVERY_SECONDS
                    if is_due or len(unsaved) >= SAVE_EVERY_ANSWERS:
                        cache.add(unsaved, precision)
                        unsaved, saved_at = {}, time.monotonic()
                    progress.update(len(finished))
        finally:  # Ctrl-C keeps what is finished
            cache.add(unsaved, precision)
            progress.close()
    return errors


def _turned_down(answerer: Answerer, error: RejectedError) -> InputError:
    fields = ' If it rejects a field, leave that out, as with `omit = ["temperature"]`.'
    return InputError(
        f"{answerer.source} turned down its first question: {error}\nCheck its name and settings, "
        f"and that it takes photos.{fields if answerer.address else ''}"
    )


def _outcomes(
    attempt: Callable[[Question], _Outcome], waiting: deque[Question], concurrency: int
) -> Generator[dict[Question, _Outcome], None, None]:
    """Yields the finished questions at least once a second, until all are done or too many fail in
    a row. Questions go one at a time at first and after a failure, so that a wrong key costs one
    request and a server that is down costs a few."""
    running: dict[Future[_Outcome], Question] = {}
    width, failures = 1, 0
    pool = ThreadPoolExecutor(concurrency)
    try:
        while running or (waiting and failures < FAILURES_IN_A_ROW):
            while waiting and len(running) < width:
                question = waiting.popleft()
                running[pool.submit(attempt, question)] = question
            done = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
            # Answers first: they are kept even if the next outcome stops the run.
            for future in sorted(done, key=lambda each: each.exception() is not None):
                question, outcome = running.pop(future), future.result()
                if isinstance(outcome, Answer):
                    width, failures = concurrency, 0
                elif isinstance(outcome, RequestError):
                    width = 1
                    failures += not running  # those that fail side by side count as one
                    waiting.reverse()  # or a few bad photos would end every run at the same place
                yield {question: outcome}
            yield {}
    finally:
        pool.shutdown(wait=False)
