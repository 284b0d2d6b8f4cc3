"""Turns a drawing into SVG, PNG and PDF. That is slow, so each figure is cached in the home."""

import hashlib
import re
import textwrap
import unicodedata
from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution, version
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import vl_convert

from gaplens.base.files import columns_of, read_table, write_table

FONT = "DejaVu Sans"  # matplotlib ships it, so it is there even on a machine without fonts
_PNG_DPI = 130


class Rendered(NamedTuple):
    """A drawn figure. Only those that the page shows as pictures need a size and a description."""

    svg: str
    width: float = 0  # in inches
    height: float = 0  # without the footer
    description: str = ""  # for screen readers
    png: bytes = b""  # `render` adds this and the PDF
    pdf: bytes = b""


# A `functools.partial` that takes the text of the footer and draws the figure. Its repr is part of
# the cache's key, so its arguments must be all the data that the figure shows.
Drawing = Callable[[str], Rendered]


def render(drawing: Drawing, footer: str, cache_file: Path) -> Rendered:
    """The figure's files. They come from the cache if its data, footer and code are unchanged."""
    # The addresses of functions in the repr differ from run to run, so they are removed.
    call = re.sub(r"(<function \S+) at 0x\w+>", r"\1>", repr(drawing))
    key = hashlib.sha256("\n".join([call, footer, _code_digest()]).encode()).hexdigest()
    if columns_of(cache_file):  # it exists and is not damaged
        [cached] = read_table(cache_file).to_pylist()
        if cached.pop("key") == key:
            return Rendered(**cached)
    _register_font()
    figure = drawing(footer)
    # Converting the SVG is four times as fast as having matplotlib write a PDF with real fonts.
    png = vl_convert.svg_to_png(figure.svg, ppi=_PNG_DPI * 72 / 96)
    figure = figure._replace(png=png, pdf=vl_convert.svg_to_pdf(figure.svg))
    write_table(cache_file, pa.Table.from_pylist([{"key": key, **figure._asdict()}]))
    return figure


@cache
def _code_digest() -> str:
    """A digest of all that decides how a figure looks: the two libraries' versions, and the code,
    charts and colours in gaplens/report and in any study's `report` folder."""
    digest = hashlib.sha256(f"{version('matplotlib')} {version('vl-convert-python')}".encode())
    for path in sorted(Path(__file__).parents[1].glob("**/report/**/*.*")):
        if path.suffix in (".py", ".json", ".css"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def _register_font() -> None:
    """Tells vl-convert where `FONT` is, without the cost of importing matplotlib."""
    fonts = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
    vl_convert.register_font_directory(str(fonts))


def footer_lines(footer: str) -> list[str]:
    """A footer's paragraphs, wrapped to the width of a figure."""
    return [
        line for paragraph in footer.splitlines() for line in fit(paragraph, 135, 20).split("\n")
    ]


def fit(name: object, width: int = 38, lines: int = 2) -> str:
    """A name wrapped to at most `lines` lines of `width` letters, and cut with an ellipsis if it is
    longer. The CSV beside each figure has the whole name."""
    text = printable(str(name))
    if any(unicodedata.east_asian_width(character) in "WF" for character in text):
        width = width * 5 // 9
    wrapped = textwrap.wrap(text, width)
    return "\n".join(wrapped[:lines]) + ("…" if len(wrapped) > lines else "")


def printable(text: str) -> str:
    """The text with a placeholder for each control character, which an SVG file cannot hold."""
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cn") else c for c in text)
