"""One name for each country, and its region in the United Nations' M49 scheme."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import countryinfo

from gaplens.base.errors import some
from gaplens.data.entry import Entry
from gaplens.data.names import bare


class Country(NamedTuple):
    code: str
    region: str


def merge_countries(entries: Sequence[Entry]) -> list[str]:
    """Gives USA and United States one of the catalog's own spellings. Returns notes."""
    counts = Counter(entry.country for entry in entries if entry.country)
    spellings: dict[Country, list[str]] = {}

    def preference(name: str) -> tuple[object, ...]:
        is_code = len(bare(name)) <= 3
        return is_code, name.isupper(), -counts[name], name.isascii(), name

    for name in sorted(counts, key=preference):
        if country := _find(name):
            spellings.setdefault(country, []).append(name)
    merged = {other: best for best, *others in spellings.values() for other in others}
    for entry in entries:
        entry.country = merged.get(entry.country or "", entry.country)
    pairs = [f"{other!r} as {best!r}" for other, best in merged.items()]
    return [f"Countries with several names were merged: {some(pairs, 20)}."] if pairs else []


def fill_regions(entries: Sequence[Entry], codes: Sequence[str]) -> list[str]:
    """From each country's name, else from its ISO code in any of its rows. Returns notes."""
    found = {entry.country: _find(entry.country) for entry in entries if entry.country}
    for entry, code in zip(entries, codes, strict=True):
        if entry.country and code:
            found[entry.country] = found[entry.country] or _find(code)
    for entry in entries:
        country = found.get(entry.country or "")
        entry.region = country.region if country else None
    unknown = sorted(name for name, country in found.items() if not country)
    if not unknown or len(unknown) == len(found):
        return []
    return [
        f"Regions were filled in from the countries, but none is known for "
        f"{some(map(repr, unknown))}. Add a `region` column, or a `country_code` with ISO codes."
    ]


def _find(name: str) -> Country | None:
    """By a whole name or code alone: a near match would take Niger for Nigeria."""
    return _index().get(bare(name))


@cache
def _index() -> dict[str, Country]:
    meanings: dict[str, set[Country]] = {}
    for each in countryinfo.all_countries():
        info = each.info()
        if info.get("region"):
            codes = [info["ISO"]["alpha2"], info["ISO"]["alpha3"]]
            country = Country(codes[0] or info["name"], info["region"])  # Scotland has no code
            for name in [info["name"], *codes, *info.get("altSpellings", [])]:
                meanings.setdefault(bare(name), set()).add(country)
    return {name: found.pop() for name, found in meanings.items() if name and len(found) == 1}
