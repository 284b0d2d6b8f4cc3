"""One look for all exported figures. They are laid out by hand, in inches: automatic layout
costs as much as drawing does. matplotlib is imported only once there is something to draw."""

from __future__ import annotations

import textwrap
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under each kind of colour blindness. Markers differ too.
BLUE, SKY, ORANGE, RED, INK, GREY = "#0072B2", "#56B4E9", "#E69F00", "#D55E00", "#222", "#666"
WIDTH = 8.0  # inches
_STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", "sans-serif"],  # it comes with matplotlib
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "text.parse_math": False,  # `$x^$` is a name
    "svg.fonttype": "none",  # text stays text, and whatever shows it supplies other scripts
    "svg.hashsalt": "gaplens",
    "image.composite_image": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save inside this. The caller's own settings neither apply nor change."""
    import matplotlib

    defaults: dict[Any, Any] = dict(matplotlib.rcParamsDefault)
    del defaults["backend"]
    with matplotlib.rc_context(defaults | _STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def new_figure(width: float, height: float, description: str) -> Figure:
    """The description stands in for the picture, for those who cannot see it."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height))
    figure.set_label(description)
    return figure


def place(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def inches(texts: Iterable[str], size: float = 9) -> float:
    """The width of the widest line."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font, lines = FontProperties(size=size), {line for text in texts for line in text.splitlines()}
    widths = (text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines)
    return max(widths, default=0) / 72


def fit(name: object, width: int = 38, lines: int = 2) -> str:
    """A name wrapped and cut to a label's room. The CSV beside each figure has it whole."""
    text = "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cn") else c for c in str(name))
    if any(unicodedata.east_asian_width(character) in "WF" for character in text):
        width = width * 5 // 9
    wrapped = textwrap.wrap(text, width)
    return "\n".join(wrapped[:lines]) + "…" * (len(wrapped) > lines)
