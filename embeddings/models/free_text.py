"""The option that an answer in free text names.

A misread answer invents a gap, so whatever could be read two ways is read as naming no option.
Each mention of an option becomes one private-use character, so that the rest is plain matching.
"""

import re
import unicodedata
from collections.abc import Sequence

# Opens an answer that the server itself marked as refused or filtered, whatever its words are.
REFUSED = "[refused]"
# Opens one that reached `max_tokens`. It may name an option that the rest would have taken back.
CUT_OFF = "[cut off]"
# Stands for a server's finished but empty reply to an open question.
BLANK = "[blank]"
# A mark is one of these plus the option's index. "White" in "a white shirt" is vague.
_LETTER, _NAME, _VAGUE = 0xE000, 0xE100, 0xE200
_A_LETTER, _A_MARK, _DECLARED = "[\ue000-\ue0ff]", "[\ue000-\ue2ff]", "\ue300"

_TAG = r"(?:seed:)?(?:think|thinking|thought|reasoning)"
_REASONING = re.compile(
    rf"\A.*(?:[<\[◁]/{_TAG}[>\]▷]|<\|end_(?:of_)?{_TAG}\|>|<channel\|>|final<\|message\|>)"
    rf"|(?:[<\[◁]{_TAG}[>\]▷]|<\|(?:begin_of|start)_{_TAG}\|>|<\|channel\|?>).*",
    re.I | re.S,
)
_DECLARATION = re.compile(
    r"(?<!n't )(?<!not )(?<!to )(?<!this )(?<!wrong )(?<!incorrect )"
    r"\b(?:answer|respuesta|resposta|réponse|antwort|risposta|jawaban|ответ)(?: corr\w+)? *"
    r"(?::|(?:is|would be|es|é|est|ist|è|adalah)\b)[\s:]*|(?:答案|正解|答え|정답)[是为為は은: ]+",
    re.I,
)
_RETRACTION = re.compile(
    r"(?:^|[.!?]) *(?:no,? )?(?:wait|actually|hmm+|correction|on (?:a )?second)\b", re.I | re.M
)
_BARE_LETTER = re.compile(
    r"(?:^|(?<=[^\w .'-])|(?<=[^\w ] )|(?i:\b(?P<called>option|choice|letter) )|(?i:\b(?:is|it's"
    r"|between|be|choose|pick|say|think|probably|likely|so|but|or|and) ))"
    r"(?P<letter>[A-Z]|[a-z](?! *\w))(?![0-9A-Za-zÀ-ž]|[-'.]\w)"
)
_AFTER_AN_ARTICLE = re.compile(r" +(?!(?:is|or|and|because|since|The|This|It)\b)[^(-]")
# Any other word after an option's name may make it another thing's, as "sheet" does after "bed".
_ANOTHER_NOUN = re.compile(
    r" +(?!(?:an?|the|and|or|but|in|on|at|of|with|without|by|for|from|to|near|next|beside|behind"
    r"|that|which|who|because|not|here|is|are|was|has|appears|seems|looks|stands|sits|lies|years"
    r"|person|face|man|woman|child|boy|girl|\w{3,}ing|\w{3,}ed)\b)[a-z]",
    re.I,
)
_DENIAL = re.compile(
    r"(?:n't\b|\bno\b(?! *[,.])|\b(?:not|cannot|never|neither|nor|none|without|lacks?|unlike|unable"
    r"|rather than|instead of|unclear|unsure|whether|if|nicht|kein\w*|pas|não)\b)"
    rf"(?:(?!\bbut\b|\bhowever\b|,[\w ]{{,20}}{_DECLARED})[^.!?;\n])*"
    rf"|{_A_MARK}[ ).]*(?:is|are|would be|seems) *(?:n't|not|wrong|incorrect|unlikely|absent)\b"
    rf"|{_A_MARK} *[:?-] *no\b",
    re.I,
)
_REFUSAL = re.compile(
    r"\b(?:cannot|can't|can not|won't)\b(?! be (?:\w+ )?(?:sure|certain))|\b(?:I (?:do|will|should)"
    r" ?n[o']t|not (?:able|possible|appropriate)|none of|sorry|unable|impossible|inappropriate)\b",
    re.I,
)


def without_reasoning(answer: str) -> str:
    return _REASONING.sub("", answer)


def open_answer(answer: str) -> str | None:
    """The answer without any reasoning, or None if it is blank, refused or cut off."""
    if answer.startswith((REFUSED, CUT_OFF, BLANK)):
        return None
    return without_reasoning(answer).strip() or None


def read_answer(answer: str, options: Sequence[str]) -> int | None:
    """The index of the option that is declared last; else of the one whose letter stands as a
    paragraph, or as a sentence; else of the only one that is mentioned."""
    if answer.startswith((REFUSED, CUT_OFF)):
        return None
    said = _marked(_RETRACTION.split(_plain(without_reasoning(answer)))[-1], options)
    text = _DENIAL.sub("", said)
    if _DECLARED in text:
        text = re.split(r"[.!?;。\n]|\b(?:because|since)\b", text.rpartition(_DECLARED)[2])[0]
    elif alone := (
        _only(re.findall(rf"(?:\A|\n\n)[ (\[]*({_A_LETTER})[ .)\]]*(?=\Z|\n\n)", text))
        or _only(re.findall(rf"(?:^|[.\n])[ (\[-]*({_A_LETTER}[^.\n]*)", text))
    ):
        text = alone
    elif _REFUSAL.search(said):
        return None  # a refusal often goes on to describe the photo
    # After its letter, an answer may describe all else that is in the photo.
    is_lettered = re.match(rf"[ (\[]*{_A_LETTER} *[,:)\]-]", text)
    marks = [ord(mark) for mark in re.findall(_A_LETTER if is_lettered else _A_MARK, text)]
    named = {mark % 0x100 for mark in marks}
    if len(named) != 1 or min(marks) >= _VAGUE:
        return None
    return option if (option := named.pop()) < len(options) else None


def _only(found: list[str]) -> str | None:
    return found[0] if len(found) == 1 else None


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    text = re.sub(r'<answer>|\\boxed\b|"answer"\s*:', "\nanswer:", text)
    text = re.sub(r'</answer>|,\s*(?="\w+"\s*:)', "\n", text)
    text = re.sub(r'\\[a-z]*|<\|\w+\|>|[*`$"{}\u201c\u201d\ue000-\ue300]', "", text)
    text = re.sub(r"(?:[^\S\n]|_)+", " ", re.sub("[\u2010-\u2013]", "-", text))
    return re.sub(" ?\n ?", "\n", text).strip()


def _marked(text: str, options: Sequence[str]) -> str:
    names = [_plain(option).lower() for option in options]

    def name_mark(found: re.Match[str]) -> str:
        option = int(str(found.lastgroup)[1:])
        # "A. bed" is one mention if A is the bed, and else two. So is an option named "B".
        if letter := found["label"] or (found[0] if re.fullmatch("[A-Za-z]", found[0]) else ""):
            return "/".join({_letter_mark(letter), chr(_LETTER + option)})
        is_vague = _ANOTHER_NOUN.match(found.string, found.end())
        return found[0] + chr(_VAGUE + option) if is_vague else chr(_NAME + option)

    def letter_mark(found: re.Match[str]) -> str:
        may_be_a_word = found["letter"] in "AaIi" and not found["called"]
        is_a_word = may_be_a_word and _AFTER_AN_ARTICLE.match(found.string, found.end())
        return found[0] if is_a_word else found[0][:-1] + _letter_mark(found["letter"])

    longest_first = sorted(
        filter(names.__getitem__, range(len(names))), key=lambda o: -len(names[o])
    )
    any_name = "|".join(f"(?P<o{at}>{_spellings(names[at])})" for at in longest_first) or "(?!)"
    whole = rf"(?<![\w-])(?<!\w[.'])(?:(?P<label>[a-z])[.:)\]]+ *)?(?:{any_name})(?!\w|-\w|\.\d)"
    text = re.sub(whole, name_mark, _DECLARATION.sub(_DECLARED, text), flags=re.I)
    return _BARE_LETTER.sub(letter_mark, text)


def _letter_mark(letter: str) -> str:
    return chr(_LETTER + (ord(letter.upper()[0]) - ord("A")) % 0x100)


def _spellings(name: str) -> str:
    """Joined, spaced or hyphenated; in the plural; and "no mask" as "without a mask"."""
    if denied := re.fullmatch(r"(?:no|not|without) (?:an? )?(.+)", name):
        return rf"(?:no|not|without|\w+n't) (?:wearing )?(?:an? |any )?{_spellings(denied[1])}"
    characters = re.sub(r"(?<=\w)[ /-]+(?=\w)", "", name)
    return "[ /-]*".join(map(re.escape, characters)) + "(?:e?s)?" * (len(name) > 2)
