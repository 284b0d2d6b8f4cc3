"""A multiple-choice question in words, and the option that an answer's words name.

A misread answer invents a gap, so whatever could be read two ways is read as naming no option.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from gaplens.base.errors import InputError

# The form that instruction-tuning sets use. Small models answer other wordings far worse.
DEFAULT_QUESTION = (
    "Question: What is shown in the photo?\nChoices:\n{options}\nAnswer with the letter."
)
MAX_OPTIONS = len(ascii_uppercase)
# Opens an answer that the server itself marked as refused or filtered, whatever its words are.
REFUSED = "[refused]"


def _any_of(words: str) -> str:
    return rf"\b(?:{'|'.join(words.split())})\b"


_REASONING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_MARKUP = re.compile(r'\\(?:boxed|textbf|text)\b|</?answer>|[*`$"{}\u201c\u201d]')
# Alone, and no part of "T-shirt", "I'm" or "U.S.".
_LETTER = re.compile(r"(?<![\w-])(?<!\w[.'])[A-Za-z](?!\w|[-'.]\w)")
_CALLED_A_LETTER = re.compile(_any_of("option choice letter") + r"[ :]*$", re.IGNORECASE)
_LEADS_TO_A_LETTER = re.compile(
    r"(?:^|[^\w ]|"
    + _any_of("answer is it's be choose pick select say think guess with probably likely so but")
    + r") *$",
    re.IGNORECASE,
)
_NEXT_WORD = re.compile(r" +([^\W\d]\w*)")
_NEVER_AFTER_AN_ARTICLE = re.compile(
    _any_of("is or and because since seems would looks fits The This It She He There")
)
# What may follow an option's name without making it the name of another thing, as "sheet" would.
_KEEPS_THE_MEANING = re.compile(
    _any_of(
        "a an the and or nor but in on at of with without by for from to near next beside behind "
        "under inside against that which who where because since as so than not here there it is "
        "are was were has have can would appears seems looks stands sits lies fits best "
        r"person people individual face man woman child boy girl descent years \w{3,}ing \w{3,}ed"
    ),
    re.IGNORECASE,
)
_DECLARATION = re.compile(
    r"(?<!n't )(?<!not )(?<!to )\banswer *(?::|is\b|would be\b)", re.IGNORECASE
)
_DOUBTED = re.compile(
    r"(?:n't\b|\bno\b(?! *[,.])|\brather than\b|\binstead of\b|"
    + _any_of("not cannot never neither nor none unable impossible unclear unsure whether if")
    + r")(?:(?!\bbut\b|\bhowever\b|\banswer:)[^.!?;\n])*",
    re.IGNORECASE,
)
_DENIED = re.compile(r"[ ).]*(?:is|are|would be|seems) *(?:n't|not|wrong|incorrect|unlikely)\b")
_REFUSAL = re.compile(
    r"\b(?:cannot|can't|can not|won't)\b(?! be (?:\w+ )?(?:sure|certain))|"
    r"\bI (?:do not|don't|will not|should not|shouldn't)\b|"
    r"\bnot (?:able|possible|appropriate|comfortable)\b|\bnone of\b|"
    + _any_of("sorry unable impossible inappropriate neither"),
    re.IGNORECASE,
)


class _Mention(NamedTuple):
    option: int
    start: int
    end: int
    is_letter: bool
    is_clear: bool  # not so "white" in "a white shirt", or "B" in "plan B"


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


def read_answer(answer: str, options: Sequence[str]) -> int | None:
    """The index of the one option that the answer names, by its letter or by its words."""
    if answer.startswith(REFUSED):
        return None
    text = _plain(_REASONING.sub("", answer))
    mentions = _mentions(text, options)
    # "No" in an option's name denies nothing, and the stop in "A. bed" ends no sentence.
    prose = text
    for each in mentions:
        if each.is_clear:
            prose = prose[: each.start] + "#" * (each.end - each.start) + prose[each.end :]
    doubted = {at for found in _DOUBTED.finditer(prose) for at in range(*found.span())}
    mentions = [m for m in mentions if m.start not in doubted and not _DENIED.match(prose, m.end)]
    if declaration := _DECLARATION.search(prose):  # what comes before it only weighs the options
        mentions = [each for each in mentions if each.start >= declaration.end()]
    if any(each.is_letter and each.is_clear for each in mentions):
        mentions = [each for each in mentions if each.is_letter or each.is_clear]
    elif _REFUSAL.search(prose, declaration.end() if declaration else 0):
        return None  # a refusal often goes on to describe the photo
    named = {each.option for each in mentions}
    if len(named) != 1 or not any(each.is_clear for each in mentions):
        return None
    return option if (option := named.pop()) < len(options) else None


def _plain(text: str) -> str:
    text = _MARKUP.sub("", unicodedata.normalize("NFKC", text)).replace("\u2019", "'")
    return re.sub(r"(?:[^\S\n]|_)+", " ", re.sub("[\u2010-\u2013]", "-", text)).strip()


def _mentions(text: str, options: Sequence[str]) -> list[_Mention]:
    found = list(_names(text, options))
    names = [name for name in found if not any(_is_within(name, other) for other in found)]
    letters = []
    labelled_to = 0
    for letter in _letters(text, len(options)):
        if letter.start < labelled_to or any(_is_within(letter, name) for name in names):
            continue
        for at, name in enumerate(names):
            # "B. bed" is one phrase: it is affirmed or denied as a whole.
            between = text[letter.end : name.start]
            if re.fullmatch(r"[ .:)\]-]+", between) and (letter.is_clear or between.strip()):
                names[at] = name._replace(start=letter.start, is_clear=True)
                # An option may itself be named "B".
                names = [n for n in names if (n.start, n.end) != (letter.start, letter.end)]
                letter, labelled_to = letter._replace(end=name.end, is_clear=True), name.end
                break
        letters.append(letter)
    return letters + names


def _is_within(inner: _Mention, outer: _Mention) -> bool:
    is_shorter = inner.end - inner.start < outer.end - outer.start
    return is_shorter and outer.start <= inner.start and inner.end <= outer.end


def _names(text: str, options: Sequence[str]) -> Iterator[_Mention]:
    names = [_plain(option).lower() for option in options]
    for option, name in enumerate(names):
        words = re.split(r"(?<=\w)[\s/-]+(?=\w)", name)
        has_plural = len(name) > 2 and not {f"{name}s", f"{name}es"} & set(names)
        pattern = r"[ /-]+".join(map(re.escape, words)) + "(?:e?s)?" * has_plural
        whole = rf"(?<![\w-])(?<!\d\.)(?<!\w'){pattern}(?!\w|-\w|\.\d)"
        for found in re.finditer(whole, text, re.IGNORECASE) if name else ():
            following = _NEXT_WORD.match(text, found.end())
            is_clear = not following or bool(_KEEPS_THE_MEANING.fullmatch(following[1]))
            yield _Mention(option, *found.span(), is_letter=False, is_clear=is_clear)


def _letters(text: str, count: int) -> Iterator[_Mention]:
    for found in _LETTER.finditer(text):
        letter, before = found[0], text[max(0, found.start() - 20) : found.start()]
        following = _NEXT_WORD.match(text, found.end())
        is_called_one = bool(_CALLED_A_LETTER.search(before))
        if following and letter in "AaIi" and not (is_called_one and letter.isupper()):
            if letter != "A" or not _NEVER_AFTER_AN_ARTICLE.fullmatch(following[1]):
                continue  # the article or the pronoun
        elif letter in "Aa" and re.match(r" +['\d]", text[found.end() :]):
            continue  # "a 30-year-old"
        is_led_to = bool(_LEADS_TO_A_LETTER.search(before)) and (letter.isupper() or not following)
        option = ascii_uppercase.index(letter.upper())
        is_clear = is_called_one or is_led_to
        if is_clear or option < count:
            yield _Mention(option, *found.span(), is_letter=True, is_clear=is_clear)
