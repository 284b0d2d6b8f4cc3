"""The currency beside a number, told from any other word by the Unicode CLDR."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from gaplens.base.errors import InputError, some

_SIGN = r"(?:[^\d\s.,+\-]{1,5}\.?)?"
_AMOUNT = re.compile(rf"([-+]?)\s*({_SIGN})\s*([-+]?[.,]?\d(?:.*\d)?)\s*({_SIGN})")


def split_currency(text: str) -> tuple[str, str]:
    """The number and its currency's sign, or the whole text and no sign."""
    if match := _AMOUNT.fullmatch(text):
        minus, before, number, after = match.groups()
        signs = [sign.rstrip(".") for sign in (before, after) if sign]
        if signs and all(map(_is_sign, signs)):
            return minus + number, max(signs, key=len)  # the code, in `$5 CAD`
    return text, ""


def require_one_currency(first_places: Mapping[str, str], column: str | None) -> None:
    """Raises unless all the signs can mean one currency. Takes where each first occurs."""
    signs = {sign.casefold() for sign in first_places}
    if len(signs) > 1 and not set.intersection(*(_meanings().get(s, set()) for s in signs)):
        raise InputError(
            f"The {column} is in several currencies, which cannot be ranked: "
            f"{some((f'{sign} ({place})' for sign, place in first_places.items()), 10)}. "
            "Convert them to one."
        )


@cache
def _is_sign(sign: str) -> bool:
    if len(sign) == 1:  # a lone letter is more often something else: 5K, Q1
        return unicodedata.category(sign) == "Sc"
    return sign.casefold() in _meanings()


@cache
def _meanings() -> dict[str, set[str]]:
    """Each sign, with the currencies in use that it stands for somewhere."""
    found: dict[str, set[str]] = {}
    for territory, history in get_global("territory_currencies").items():
        locales = [Locale("en"), Locale("en", "CA")]
        with suppress(UnknownLocaleError, ValueError):
            locales.append(Locale.parse(f"und_{territory}"))
        for code, _, ended, is_tender in history:
            if is_tender and not ended:
                for sign in [code, *(each.currency_symbols.get(code, code) for each in locales)]:
                    plain = unicodedata.normalize("NFKC", sign).rstrip(".").casefold()
                    found.setdefault(plain, set()).add(code)
    return found
