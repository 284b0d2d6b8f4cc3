"""The answer in a server's reply, in each of the ways that vendors word one."""

import json
import re
from typing import Any

from embeddings.errors import RequestError
from embeddings.models.constrained import letter_probabilities
from embeddings.models.free_text import REFUSED
from embeddings.models.generative import Answer, BlankError, unfinished

_FINISHED = {"", "stop", "eos", "eos_token", "end_turn", "stop_sequence"}
# As a `finish_reason` or an error's code. Gemini's are "content_filter: PROHIBITED_CONTENT" and,
# through some gateways, its own bare names. DashScope's is "data_inspection_failed".
_FILTERED = re.compile(
    r"content_filter|content_policy_violation|data_?inspection_?failed|refusal"
    r"|(?:image_)?(?:safety|prohibited_content|recitation)|blocklist|spii",
    re.IGNORECASE,
)


def is_filtered(body: str) -> bool:
    """Whether an error says that a filter stopped this photo or its answer."""
    try:
        error = json.loads(body)["error"]
        details = error.get("metadata") or {}  # OpenRouter's, whose own code is the HTTP status
        codes = [error.get("code"), error.get("type"), details.get("error_type")]
    except (ValueError, LookupError, TypeError, AttributeError):
        return False
    return "flagged_input" in details or any(_FILTERED.match(str(code)) for code in codes)


def answer_in(body: str, letters: str) -> Answer:
    """`letters` are those that the answer was constrained to, if any."""
    if is_filtered(body):  # OpenRouter's status is 200 once the model has started
        return Answer(REFUSED)
    try:
        reply = json.loads(body)
        choice = reply["choices"][0]
        ending, message = str(choice.get("finish_reason") or ""), choice.get("message") or {}
        words = _text(message.get("content"), "text")
        refusal = message.get("refusal") or _text(message.get("content"), "refusal")
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        shown = " ".join(body.split())
        raise RequestError(f"the reply is not a whole chat completion: {shown}") from error
    if refusal or _FILTERED.match(ending):
        return Answer(f"{REFUSED} {refusal or words}".strip())
    if ending == "length":
        return unfinished(words)
    if ending.lower() not in _FINISHED or not words.strip():
        kind = BlankError if ending and ending.lower() in _FINISHED else RequestError
        raise kind(f"the reply holds no finished answer (finish_reason: {ending or None})")
    probabilities = letter_probabilities(words, choice.get("logprobs"), letters)
    described = [str(reply[key]) for key in ("model", "system_fingerprint") if reply.get(key)]
    return Answer(words, probabilities, " ".join(described) or None)


def _text(content: Any, kind: str) -> str:
    """Content is a string or, as from Mistral, a list of parts of which some are reasoning."""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content or []
    return "".join(part[kind] for part in parts if part["type"] == kind)
