"""A multiple-choice question in words."""

from collections.abc import Sequence
from string import ascii_uppercase

from gaplens.base.errors import InputError

# The form that instruction-tuning sets use. Small models answer other wordings far worse.
DEFAULT_QUESTION = (
    "Question: What is shown in the photo?\nChoices:\n{options}\nAnswer with the letter."
)
MAX_OPTIONS = len(ascii_uppercase)


def question_text(template: str, options: Sequence[str]) -> str:
    if "{options}" not in template:
        raise InputError(f"The question {template!r} lacks {{options}}. Add it where they belong.")
    if len(options) > MAX_OPTIONS:
        raise InputError(
            f"A question has a letter for at most {MAX_OPTIONS} options, not {len(options)}. "
            "Lower `choices`."
        )
    lines = (f"{ascii_uppercase[at]}. {' '.join(name.split())}" for at, name in enumerate(options))
    return template.replace("{options}", "\n".join(lines))
