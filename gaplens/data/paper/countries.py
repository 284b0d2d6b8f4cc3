"""One name for each country, and its region in the United Nations' M49 scheme."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import countryinfo
import pyarrow.compute as pc

from gaplens.base.errors import some
from gaplens.base.iterables import grouped
from gaplens.data.arrays import Column, count_values, distinct, look_up
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.data.names import bare

_CODE_ROLE = {"country code": ["country_id", "country_code", "iso3", "iso2"]}


class Country(NamedTuple):
    code: str
    region: str


def merge_countries(countries: Column, notes: list[str]) -> Column:
    """Gives all names of a country, such as USA and United States, the best of those spellings."""
    counts = count_values(countries)

    def preference(name: str) -> tuple[object, ...]:
        is_code = len(bare(name)) <= 3
        return is_code, name.isupper(), -counts[name], name.isascii(), name

    names = sorted(counts, key=preference)
    spellings = grouped((country, name) for name in names if (country := _find(name)))
    merged = {other: best for best, *others in spellings.values() for other in others}
    if pairs := [f"{other!r} as {best!r}" for other, best in merged.items()]:
        notes.append(f"Countries with several names were merged: {some(pairs, 20)}.")
    return pc.coalesce(look_up(countries, merged), countries)


def find_regions(countries: Column, tables: Sequence[Table], notes: list[str]) -> Column:
    """Each row's region, from its country's name, or else from an ISO code in any of its rows."""
    for table in tables:
        table.add_roles(_CODE_ROLE)
    found = {name: _find(name) for name in distinct(countries)}
    if not all(found.values()):
        codes = (as_text(cell) for table in tables for cell in table.column("country code"))
        for name, code in dict.fromkeys(zip(countries.to_pylist(), codes, strict=True)):
            if name and code:
                found[name] = found[name] or _find(code)
    regions = {name: country.region for name, country in found.items() if country}
    if regions and (unknown := sorted(found.keys() - regions)):
        notes.append(
            "Regions were filled in from the countries, but none is known for "
            f"{some(map(repr, unknown))}. Add a `region` column, or a `country_code` with ISO "
            "codes."
        )
    return look_up(countries, regions)


def _find(name: str) -> Country | None:
    """The country with exactly this name or code. A near match would take Niger for Nigeria."""
    return _index().get(bare(name))


@cache
def _index() -> dict[str, Country]:
    """The countries by each bare name or code that stands for only one of them."""
    meanings: dict[str, set[Country]] = {}
    for each in countryinfo.all_countries():
        info = each.info()
        if info.get("region"):
            codes = [info["ISO"]["alpha2"], info["ISO"]["alpha3"]]
            country = Country(codes[0] or info["name"], info["region"])  # Scotland has no code
            for name in [info["name"], *codes, *info.get("altSpellings", [])]:
                meanings.setdefault(bare(name), set()).add(country)
    return {name: found.pop() for name, found in meanings.items() if name and len(found) == 1}
