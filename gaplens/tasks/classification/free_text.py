"""Recognizes predictions that are sentences, which a classification audit would count as wrong."""

import re
from collections import Counter

# A sentence has a verb or an article, or a final stop, or many words. ImageNet's long class names
# are lists of synonyms, so words that a comma separates are not counted together.
_SENTENCE = re.compile(
    r"^(?:an?|the|it|it's|this|that|there|they|i) |\b(?:is|are|shows)\b |\w[.!。]$|(?:[^\s,]+ ){6}"
)
_LEAST_SHARE = 0.05


def free_text_notes(model: str, unknown: Counter[str], predictions: int) -> list[str]:
    """A note that suggests the task for open answers, if many predictions read as free text.
    `unknown` counts those that are no label, in lower case."""
    sentences = sum(count for text, count in unknown.items() if _SENTENCE.search(text))
    if sentences <= _LEAST_SHARE * predictions:
        return []
    return [
        f"{model} answers in free text in {sentences / predictions:.0%} of its predictions, which "
        "count as wrong even if they name the right label. That can hide a gap. To score such "
        'answers, pass --task open-answer, or set `task = "open-answer"` under [dataset].'
    ]
