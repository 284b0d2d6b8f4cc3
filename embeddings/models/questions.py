"""Questions in words."""

from collections.abc import Sequence
from string import ascii_uppercase

# The form that instruction-tuning sets use. Small models answer other wordings far worse.
DEFAULT_QUESTION = (
    "Question: What is shown in the photo?\nChoices:\n{options}\nAnswer with the letter."
)
# `{question}` stands for each row's own. Instruction-tuning sets ask for short answers like this.
DEFAULT_OPEN_QUESTION = "{question}\nAnswer the question using a single word or phrase."
MAX_OPTIONS = len(ascii_uppercase)


def question_text(template: str, options: Sequence[str]) -> str:
    """The template must have `{options}`, and the letters must suffice."""
    lines = (f"{ascii_uppercase[at]}. {' '.join(name.split())}" for at, name in enumerate(options))
    return template.replace("{options}", "\n".join(lines))
