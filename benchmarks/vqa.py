"""Made-up questions and answers, and the usual VQA normalisation as a plain Python loop."""

import re

import numpy as np
import pandas as pd

THINGS = {
    "What is on the table?": ["a teapot", "bread", "two cups", "a mobile phone"],
    "What colour is the door?": ["red", "dark blue", "green", "white"],
    "How many chairs are there?": ["2", "3", "4", "10"],
}
_OTHER_SPELLINGS = {"a mobile phone": "cellphone", "dark blue": "navy", "bread": "a loaf"}
_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_DIGITS = {word: str(at) for at, word in enumerate(_NUMBERS)} | {"none": "0"}
_MARKS = re.compile(r"""[;/\[\]"{}()=+\\_\-><@`,?!]""")
_STOP, _THOUSANDS = re.compile(r"\.(?!\d)"), re.compile(r"(?<=\d),(?=\d)")


def normalised(text):
    words = _MARKS.sub(" ", _STOP.sub("", _THOUSANDS.sub("", text))).lower().split()
    return " ".join(_DIGITS.get(word, word) for word in words if word not in ("a", "an", "the"))


def scored(references, answers):
    """A frame with each answer's `exact_match` and `contains`."""
    rows = []
    for accepted, answer in zip(references, answers, strict=True):
        said, right = normalised(answer), set(map(normalised, accepted))
        rows.append((said in right, any(f" {each} " in f" {said} " for each in right)))
    return pd.DataFrame(rows, columns=["exact_match", "contains"])


def questions(photos, seed=0):
    """Three questions about each photo. A third of the photos were taken in dim light."""
    generator = np.random.default_rng(seed)
    rows = pd.DataFrame({"image_id": np.arange(photos).repeat(3), "question": [*THINGS] * photos})
    rows["light"] = np.where(rows.image_id % 3, "bright", "dim")
    choices = generator.integers(0, 4, len(rows))
    right = [THINGS[question][at] for question, at in zip(rows.question, choices, strict=True)]
    rows["wrong"] = [THINGS[q][at - 1] for q, at in zip(rows.question, choices, strict=True)]
    rows["answers"] = [[each, *filter(None, [_OTHER_SPELLINGS.get(each)])] for each in right]
    return rows.assign(question_id=rows.index)


def answers(rows, is_right, is_long):
    """Each answer is the first reference or a wrong one, and stands alone or in a sentence."""
    words = np.where(is_right, rows.answers.str[0], rows.wrong)
    return [
        f"From this photo, I would say {word}." if in_sentence else f"{word.capitalize()}."
        for word, in_sentence in zip(words, np.broadcast_to(is_long, len(rows)), strict=True)
    ]
