"""Draws the paper's figures with matplotlib, all in one style.

They are laid out by hand, in inches, because automatic layout takes as long as drawing does.
matplotlib is imported inside the functions, so a run that finds its figures cached never loads it.
"""

from __future__ import annotations

import base64
import io
import re
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from PIL import Image

from gaplens.report.rendering import FONT, Drawing, Rendered, footer_lines

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which can be told apart under each kind of colour blindness.
BLUE, SKY, ORANGE, RED, INK, GREY = "#0072B2", "#56B4E9", "#E69F00", "#D55E00", "#222", "#666"
SHADE = "#f5f5f5"
WIDTH = 8.0  # inches
_STYLE: dict[Any, Any] = {
    "font.family": [FONT, "sans-serif"],
    "font.sans-serif": [FONT],
    "font.size": 9,
    "text.parse_math": False,  # a name with dollar signs is not a formula
    "svg.fonttype": "none",  # write text as text, so the viewer can find fonts for any script
    "svg.hashsalt": "gaplens",
    "image.composite_image": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
}


def drawing_of(chart: Callable[..., Figure], *arguments: Any, **options: Any) -> Drawing:
    """A `Drawing` that calls `chart` with these arguments, unless its figure is cached."""
    return partial(_as_svg, partial(chart, *arguments, **options))


def _as_svg(draw: Callable[[], Figure], footer: str) -> Rendered:
    """Draws the figure above its footer. It neither uses nor changes the user's rcParams."""
    import matplotlib
    from matplotlib.transforms import Bbox

    defaults: dict[Any, Any] = dict(matplotlib.rcParamsDefault)
    del defaults["backend"]
    lines, file = footer_lines(footer), io.StringIO()
    with matplotlib.rc_context(defaults | _STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = draw()
        figure.text(0.01, 0, "\n".join(lines), va="top", size=7, color=GREY, linespacing=1.4)
        width, height = map(float, figure.get_size_inches())
        frame = Bbox([[0, -0.14 * len(lines) - 0.08], [width, height]])
        no_metadata = {"Date": None, "Creator": None}
        figure.savefig(file, format="svg", bbox_inches=frame, metadata=no_metadata)
    text = re.sub(r'image/png;base64,\s*([^"]+)(" id="photo)', _as_jpeg, file.getvalue())
    return Rendered(text, width, height, str(figure.get_label()))


def _as_jpeg(match: re.Match[str]) -> str:
    """Encodes a photo again as JPEG. matplotlib embeds it as PNG, which is ten times as large."""
    jpeg = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(match[1]))).convert("RGB").save(jpeg, "JPEG", quality=80)
    return f"image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}{match[2]}"


def new_figure(width: float, height: float, description: str) -> Figure:
    """An empty figure of this size in inches. The description is for screen readers."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height))
    figure.set_label(description)
    return figure


def add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Adds axes to the figure at this position, in inches."""
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def text_width(texts: Iterable[str], size: float = 9) -> float:
    """The width in inches of the longest line in these texts, at a font size in points."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font, lines = FontProperties(size=size), {line for text in texts for line in text.splitlines()}
    widths = (text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines)
    return max(widths, default=0) / 72
