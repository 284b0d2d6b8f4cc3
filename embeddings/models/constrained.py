"""Answers that can only be an option's letter, and each letter's probability."""

import math
import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from embeddings.models.free_text import read_answer

_CHOICE = re.compile(r'\s*(?:\{\s*"answer"\s*:\s*")?([A-Z])(?:"\s*\})?\s*')
_MOST_UNLISTED = 0.01


def read_choice(answer: str, options: Sequence[str]) -> int | None:
    """A server may still refuse, or ignore the schema and answer in words."""
    if (choice := _CHOICE.fullmatch(answer)) and choice[1] in ascii_uppercase[: len(options)]:
        return ascii_uppercase.index(choice[1])
    return read_answer(answer, options)


def request_fields(letters: str) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": list(letters)}},
        "required": ["answer"],
        "additionalProperties": False,
    }
    named = {"name": "choice", "strict": True, "schema": schema}
    return {
        "response_format": {"type": "json_schema", "json_schema": named},
        "logprobs": True,
        "top_logprobs": 20,  # the most that OpenAI gives
    }


def letter_probabilities(answer: str, logprobs: Any, letters: str) -> list[float] | None:
    """Reads each letter's probability from the alternatives to the answer's token. A server lists
    only the likeliest, so this returns None if the letters that it left out could matter."""
    if not (choice := _CHOICE.fullmatch(answer)):
        return None
    try:
        *_, token = (each for each in logprobs["content"] if _letter_in(each) == choice[1])
        listed = [(_letter_in(each), math.exp(each["logprob"])) for each in token["top_logprobs"]]
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return None  # servers without log probabilities leave them out in many ways
    chances = [sum(chance for said, chance in listed if said == letter) for letter in letters]
    if not sum(chances) > 0:
        return None
    every = [chance for _, chance in listed]
    unlisted = min(1 - sum(every), min(every) * len(set(letters) - dict(listed).keys()))
    if unlisted > _MOST_UNLISTED * sum(chances):
        return None
    return [chance / sum(chances) for chance in chances]


def _letter_in(token: Any) -> str:
    return str(token["token"].strip(' \n":}'))
