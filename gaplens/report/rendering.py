"""A figure to SVG, PNG and PDF. Drawing is the slowest part of a rerun, so the last is kept."""

from __future__ import annotations

import base64
import hashlib
import io
import os
import re
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
import vl_convert
from PIL import Image

from gaplens.base.files import read_table, write_table
from gaplens.report.style import GREY, fit, house_style
from gaplens.steps.unused import is_figure_memo

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PNG_DPI = 130


class Rendered(NamedTuple):
    svg: bytes
    png: bytes
    pdf: bytes
    width: float  # in inches
    height: float  # without the footer
    description: str


def render(draw: partial[Figure], footer: str, memo: Path) -> Rendered:
    """The footer travels with the file: what it shows, and every caveat."""
    # A partial's repr holds all its arguments; only the addresses of functions vary between runs.
    inputs = [re.sub(r"(<function \S+) at 0x\w+>", r"\1>", repr(draw)), footer, _drawing_code()]
    key = hashlib.sha256("\n".join(inputs).encode()).hexdigest()
    is_ours = is_figure_memo(memo)
    if is_ours and (kept := read_table(memo).to_pylist()[0]).pop("key") == key:
        return Rendered(**kept)
    with house_style():
        figure = draw()
        svg = _svg(figure, footer)
    # Drawn once and converted: matplotlib takes four times as long over a PDF with real fonts.
    _register_fonts()
    png, pdf = vl_convert.svg_to_png(svg, ppi=_PNG_DPI * 72 / 96), vl_convert.svg_to_pdf(svg)
    width, height = map(float, figure.get_size_inches())
    rendered = Rendered(svg.encode(), png, pdf, width, height, str(figure.get_label()))
    if is_ours or not os.path.lexists(memo):
        write_table(memo, pa.Table.from_pylist([{"key": key, **rendered._asdict()}]))
    return rendered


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
