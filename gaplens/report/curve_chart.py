"""Curves as an exported figure: a panel for each label, and in it a line for each level."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gaplens.report.charts import legend_key
from gaplens.report.style import BLUE, GREY, INK, ORANGE, RED, SKY, WIDTH, fit, new_figure, place
from gaplens.warehouse import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS, _MARKERS = [BLUE, RED, "#009E73", "#CC79A7", ORANGE, INK, SKY, "#7A4B2A"], "osD^vPX<"
MOST_LEVELS = len(_COLOURS)
_ACROSS, _KEYS_ACROSS = 3, 4


def curve_panels(lines: Sequence[Record], x_label: str, y_label: str) -> Figure:
    """A line has a `topic`, a `label`, its `x` and `y`, and the places of its `marked` points."""
    topics, names = ([*dict.fromkeys(line[key] for line in lines)] for key in ("topic", "label"))
    across = min(_ACROSS, len(topics))
    down, step = -(-len(topics) // across), min(4.4, (WIDTH - 0.2) / across)
    side, pitch = step - 0.75, step + 0.25
    figure = new_figure(
        WIDTH,
        down * pitch + 0.15 + 0.35 * -(-len(names) // _KEYS_ACROSS),
        f"Curves of {y_label} against {x_label}, of {', '.join(topics)}, for {', '.join(names)}.",
    )
    styles = {name: {"color": _COLOURS[i], "marker": _MARKERS[i]} for i, name in enumerate(names)}
    for at, topic in enumerate(topics):
        left = (WIDTH - across * step) / 2 + 0.65 + at % across * step
        axes = place(figure, left, 0.55 + (down - 1 - at // across) * pitch, side, side)
        axes.plot([0, 1], [0, 1], color=GREY, ls=":", lw=1)
        for line in (line for line in lines if line["topic"] == topic):
            [drawn] = axes.plot(line["x"], line["y"], lw=1.2, ms=5, clip_on=False)
            drawn.set(markevery=line["marked"], **styles[line["label"]])
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=x_label, ylabel=y_label)
        axes.set_title(fit(f'"{topic}"', 22), size=9)
        axes.grid()
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks([0, 0.5, 1], ["0%", "50%", "100%"])
    keys = [legend_key(axes, label=fit(name, 18), **style) for name, style in styles.items()]
    figure.legend(handles=keys, loc="upper center", ncols=min(_KEYS_ACROSS, len(keys)))
    return figure
