"""A figure to SVG, PNG and PDF. Drawing is the slowest part of a rerun, so the last is kept."""

from __future__ import annotations

import base64
import hashlib
import io
import os
import re
from collections.abc import Sequence
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
import vl_convert
from PIL import Image

from embeddings.options import usable_cores
from gaplens.base.files import read_table, write_table
from gaplens.report.helpers import call_all
from gaplens.report.style import GREY, fit, house_style
from gaplens.steps.unused import is_figure_memo

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PNG_DPI = 130
_FIGURES_FOR_A_HELPER = 8  # fewer are drawn before it has started
_MOST_HELPERS = 7


class Rendered(NamedTuple):
    svg: bytes
    png: bytes
    pdf: bytes
    width: float  # in inches
    height: float  # without the footer
    description: str


class Drawing(NamedTuple):
    draw: partial[Figure]
    footer: str  # it travels with the file: what it shows, and every caveat
    memo: Path


def render(drawings: Sequence[Drawing]) -> list[Rendered]:
    keys = list(map(_key, drawings))
    kept = [_kept(drawing.memo, key) for drawing, key in zip(drawings, keys, strict=True)]
    new = [at for at, figure in enumerate(kept) if not figure]
    calls = [partial(_drawn, drawings[at].draw, drawings[at].footer) for at in new]
    helpers = min(len(new) // _FIGURES_FOR_A_HELPER, _MOST_HELPERS)
    drawn = call_all(calls, helpers and min(helpers, usable_cores() - 1))
    for at, figure in zip(new, drawn, strict=True):
        kept[at], memo = figure, drawings[at].memo
        if is_figure_memo(memo) or not os.path.lexists(memo):
            write_table(memo, pa.Table.from_pylist([{"key": keys[at], **figure._asdict()}]))
    return list(filter(None, kept))


def _key(drawing: Drawing) -> str:
    # A partial's repr holds all its arguments; only the addresses of functions vary between runs.
    call = re.sub(r"(<function \S+) at 0x\w+>", r"\1>", repr(drawing.draw))
    return hashlib.sha256("\n".join([call, drawing.footer, _drawing_code()]).encode()).hexdigest()


def _kept(memo: Path, key: str) -> Rendered | None:
    if is_figure_memo(memo) and (kept := read_table(memo).to_pylist()[0]).pop("key") == key:
        return Rendered(**kept)
    return None


def _drawn(draw: partial[Figure], footer: str) -> Rendered:
    with house_style():
        figure = draw()
        svg = _svg(figure, footer)
    # Drawn once and converted: matplotlib takes four times as long over a PDF with real fonts.
    _register_fonts()
    png, pdf = vl_convert.svg_to_png(svg, ppi=_PNG_DPI * 72 / 96), vl_convert.svg_to_pdf(svg)
    width, height = map(float, figure.get_size_inches())
    return Rendered(svg.encode(), png, pdf, width, height, str(figure.get_label()))


@cache
def _drawing_code() -> str:
    """Every folder of gaplens that is named report: this one, and each study's."""
    files = sorted(Path(__file__).parents[1].glob("**/report/**/*.py"))
    versions = [version("matplotlib"), version("vl-convert-python")]
    return "".join([*versions, *(file.read_text(encoding="utf-8") for file in files)])


@cache
def _register_fonts() -> None:
    import matplotlib

    vl_convert.register_font_directory(str(Path(matplotlib.get_data_path(), "fonts", "ttf")))


def _svg(figure: Figure, footer: str) -> str:
    from matplotlib.transforms import Bbox

    text = "\n".join(fit(line, 135, 20) for line in footer.splitlines())
    figure.text(0.01, 0, text, va="top", size=7, color=GREY, linespacing=1.4)
    width, height = figure.get_size_inches()
    frame = Bbox([[0, -0.14 * len(text.splitlines()) - 0.08], [width, height]])
    figure.patch.set_facecolor("white")
    svg = io.StringIO()
    figure.savefig(svg, format="svg", bbox_inches=frame, metadata={"Date": None, "Creator": None})
    return re.sub(r'image/png;base64,\s*([^"]+)(" id="photo)', _as_jpeg, svg.getvalue())


def _as_jpeg(match: re.Match[str]) -> str:
    """matplotlib embeds every image as PNG, which makes a photo ten times as large."""
    jpeg = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(match[1]))).convert("RGB").save(jpeg, "JPEG", quality=80)
    return f"image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}{match[2]}"
