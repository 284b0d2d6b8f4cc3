"""Asks a server some cached questions again, so that two checkpoints' answers are not mixed."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np

from embeddings.cache.answers import Question
from embeddings.models.generative import Answer

_PROBABILITY_NOISE = 0.05  # a server's batching moves probabilities a little


def chosen_questions(cached: Sequence[Question], most: int) -> list[Question]:
    """Picks at most a quarter of them. Sorting by the photos' hashes makes the sample random."""
    return sorted(cached)[: min(most, math.ceil(len(cached) / 4))]


def sign_of_change(
    cached: Mapping[Question, Answer],
    chosen: Sequence[Question],
    ask: Callable[[Sequence[Question]], Mapping[Question, Answer]],
    meaning: Callable[[Question, Answer], Hashable],
) -> str | None:
    """Describes the evidence that the server has changed, or returns None if there is none. `ask`
    leaves out the questions that fail. `meaning` is the option that an answer names, or its words
    if the question is open."""
    fresh = ask(chosen)
    before, now = ({each.served_by for each in side.values()} - {None} for side in (cached, fresh))
    if before and now and not before & now:
        return f"it called itself {min(map(str, before))!r}, and now {min(map(str, now))!r}"
    differing = [question for question in fresh if not _agree(cached[question], fresh[question])]
    if not differing:
        return None
    # Two more answers to each question show whether the server just answers at random.
    rounds = [fresh, ask(differing), ask(differing)]
    repeats = {q: [each[q] for each in rounds if q in each] for q in differing}
    if not all(_agree(fresh[q], answer) for q in differing for answer in repeats[q]):
        meanings = {q: {meaning(q, answer) for answer in repeats[q]} for q in differing}
        differing = [
            q for q, now in meanings.items() if len(now) == 1 and meaning(q, cached[q]) not in now
        ]
        # Chance gives a new meaning three times running for at most one question in eight.
        if len(differing) <= len(fresh) / 4:
            return None
    return f"it answers {len(differing)} of {len(fresh)} questions differently than before"


def _agree(one: Answer, other: Answer) -> bool:
    if one.probabilities and other.probabilities:
        return np.allclose(one.probabilities, other.probabilities, rtol=0, atol=_PROBABILITY_NOISE)
    return one.words.strip() == other.words.strip()
