"""The kinds of chart in the paper's figures. Each takes table rows and returns a figure."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gaplens.base.errors import counted
from gaplens.base.formatting import decimal, percent, points, with_interval
from gaplens.paper.report import drawing
from gaplens.paper.report.drawing import BLUE, GREY, INK, ORANGE, RED, SHADE, SKY, WIDTH
from gaplens.paper.report.phrases import QUARTILES
from gaplens.report.charts import RARE_RATE
from gaplens.report.rendering import fit
from gaplens.warehouse import Record

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_QUARTILE_MARKS = dict(
    zip(QUARTILES, [(RED, "o"), (ORANGE, "s"), (SKY, "D"), (BLUE, "^")], strict=True)
)


def dot_plot(
    rows: Sequence[Record],
    label: Callable[[Record], str],
    value: str,
    axis_label: str,
    *,
    scale: str = "rate",
    by_quartile: bool = False,
    aside: Callable[[Record], str] | None = None,
    divide_after: int | None = None,
) -> Figure:
    """Estimates with their intervals, a line for each label.

    `label` names a row's line, and `value` is the column to draw. `scale` is `rate`, `points` for a
    difference of rates, or `plain` for any other difference. With `by_quartile`, each line has a
    dot for each income quartile. `aside` gives a text for the right margin, and `divide_after`
    puts a dotted rule below that many lines.
    """
    lines = list(dict.fromkeys(map(label, rows)))
    show = {"rate": percent, "points": points}.get(scale, decimal)
    words = "; ".join(
        (f"{label(row)}, {row['quartile']}" if by_quartile else label(row))
        + f": {with_interval(row, value, show)}"
        for row in rows
    )
    asides = list(map(aside, rows)) if aside else []
    pitch = 0.5 if by_quartile else 0.32
    figure, axes = _lined_axes(lines, asides, pitch, f"Dot plot of {axis_label}. {words}.")
    factor = 100 if scale == "points" else 1
    marks = _QUARTILE_MARKS if by_quartile else {"95% interval": (BLUE, "o")}
    for at, (name, (colour, marker)) in enumerate(marks.items()):
        own = [row for row in rows if not by_quartile or row["quartile"] == name]
        x, low, high = (
            factor * np.array([row[key] for row in own], float)
            for key in (value, "ci_low", "ci_high")
        )
        y = np.array([lines.index(label(row)) for row in own]) + 0.19 * (at - (len(marks) - 1) / 2)
        thin = np.array([row["is_thin_evidence"] for row in own], bool)
        axes.hlines(y[~thin], low[~thin], high[~thin], colour)
        for part, fill in ((~thin, colour), (thin, "white")):
            axes.plot(x[part], y[part], marker, color=colour, mfc=fill, ms=5, clip_on=False)
    for odd in range(1, len(lines), 2):
        axes.axhspan(odd - 0.5, odd + 0.5, color=SHADE, zorder=0, lw=0)
    if divide_after:
        axes.axhline(divide_after - 0.5, color=GREY, ls=":")
    axes.set_xlabel(fit(axis_label, 80, 1))
    if scale == "rate":
        most = max(row["ci_high"] or row[value] or 0 for row in rows)
        end = most if 0 < most < RARE_RATE else 1
        axes.set_xlim(-0.02 * end, 1.02 * end)
        axes.xaxis.set_major_formatter(lambda x, _: f"{100 * x:zg}%")
    else:
        axes.axvline(0, color=GREY, lw=1)
    keys = [_legend_key(axes, color=c, marker=marker, label=n) for n, (c, marker) in marks.items()]
    _add_legend(axes, keys, rows)
    return figure


def score_boxes(rows: Sequence[Record]) -> Figure:
    """Figure 1: a box plot of the alignment scores in each income range, with their mean."""
    names = [f"income {row['range_above']:,.0f} to {row['range_up_to']:,.0f}" for row in rows]
    homes = [counted(row["households"], "household") for row in rows]
    means = (with_interval(row, "mean_score", decimal) for row in rows)
    words = "; ".join(map(": ".join, zip(names, means, strict=True)))
    figure, axes = _lined_axes(names, homes, 0.4, f"Box plots of scores, with means. {words}.")
    columns = {"whislo": "score_p05", "q1": "score_p25", "med": "median_score"}
    columns |= {"q3": "score_p75", "whishi": "score_p95"}
    boxes = axes.bxp(
        [{part: row[column] for part, column in columns.items()} for row in rows],
        positions=range(len(rows)),
        manage_ticks=False,
        orientation="horizontal",
        widths=0.6,
        showfliers=False,
        patch_artist=True,
        boxprops={"facecolor": SKY + "55", "edgecolor": BLUE},
        medianprops={"color": BLUE},
        whiskerprops={"color": BLUE},
        capprops={"color": BLUE},
    )
    for y, row in enumerate(rows):
        if not row["is_thin_evidence"]:
            axes.plot([row["ci_low"], row["ci_high"]], [y, y], color=RED, lw=2, zorder=3)
        fill = "white" if row["is_thin_evidence"] else RED
        axes.plot(row["mean_score"], y, "o", color=RED, mfc=fill, ms=4, zorder=4)
    axes.set_xlabel("alignment score")
    boxes["boxes"][0].set_label("middle 50% and 90% of images")
    mean = _legend_key(axes, color=RED, marker="o", label="mean, 95% interval")
    _add_legend(axes, [boxes["boxes"][0], mean], rows)
    return figure


def recognized_bars(rows: Sequence[Record]) -> Figure:
    """Figure 3: a bar for each quartile, split into the shares recognized and forgotten."""
    names, recalls = [row["quartile"] for row in rows], np.array([row["recall"] for row in rows])
    asides = [f"{percent(row['recall'])} of {counted(row['relevant'], 'pair')}" for row in rows]
    words = "; ".join(f"{r['quartile']}: {with_interval(r, 'recall', percent)}" for r in rows)
    figure, axes = _lined_axes(names, asides, 0.45, f"Bars of the share recognized. {words}.")
    lines = range(len(rows))
    keys = [
        axes.barh(lines, recalls, 0.65, color=SKY, label="recognized"),
        axes.barh(lines, 1 - recalls, 0.65, left=recalls, color=ORANGE, label="forgotten"),
        _legend_key(axes, color=INK, marker="|", label="95% interval"),
    ]
    for y, row in enumerate(rows):
        if row["is_thin_evidence"]:
            axes.plot(row["recall"], y, "o", color=INK, mfc="white", clip_on=False)
        else:
            axes.plot([row["ci_low"], row["ci_high"]], [y, y], "|-", color=INK, clip_on=False)
    axes.set(xlim=(0, 1), xlabel="image-topic pairs: an image counts once for each of its labels")
    axes.xaxis.set_major_formatter("{x:.0%}")
    _add_legend(axes, keys, rows)
    return figure


def heatmap(labels: Sequence[str], values: Sequence[Sequence[float]]) -> Figure:
    """A square matrix of similarities. At most 150 of its rows and columns are named."""
    count = len(labels)
    ticks = range(0, count, math.ceil(count / 150))
    names, size = [fit(labels[at], 46, 1) for at in ticks], 8 if count <= 24 else 6
    margin = drawing.text_width(names, size) + 0.25
    side = max(5 if count > 6 else 3.5, len(ticks) * size / 60)
    # The diagonal is left blank. It is always 1, which would stretch the colour scale.
    shown = np.where(np.eye(count, dtype=bool), np.nan, values)
    one, other = divmod(int(np.nanargmax(shown)), count)
    figure = drawing.new_figure(
        max(WIDTH, margin + side + 1.1),
        margin + side + 0.1,
        f"Heatmap of the visual similarity of {count} cells, from {np.nanmin(shown):.2f} to "
        f"{np.nanmax(shown):.2f}, which {labels[one]} and {labels[other]} reach.",
    )
    axes = drawing.add_axes(figure, margin, margin, side, side)
    image = axes.imshow(shown, cmap="cividis", interpolation="none", aspect="auto")
    axes.set_axis_off()
    gap = 0.05 * count / side
    for at, name in zip(ticks, names, strict=True):
        axes.text(-0.5 - gap, at, name, size=size, ha="right", va="center")
        axes.text(at, count - 0.5 + gap, name, size=size, ha="center", va="top", rotation=90)
    bar = drawing.add_axes(figure, margin + side + 0.1, margin + 0.3 * side, 0.15, 0.4 * side)
    figure.colorbar(image, cax=bar, label="visual similarity")
    return figure


def _lined_axes(
    labels: Sequence[str], asides: Sequence[str], pitch: float, description: str
) -> tuple[Figure, Axes]:
    """A figure with a line for each label, `pitch` inches apart from y = 0 at the top. The labels
    are on the left, the asides on the right, and there is room for a legend above."""
    labels = [fit(label) for label in labels]
    left, right = drawing.text_width(labels) + 0.25, max(0.35, drawing.text_width(asides, 8) + 0.25)
    figure = drawing.new_figure(WIDTH, pitch * len(labels) + 0.95, description)
    axes = drawing.add_axes(figure, left, 0.55, WIDTH - left - right, pitch * len(labels))
    axes.set(ylim=(len(labels) - 0.5, -0.5), yticks=[])
    axes.grid(axis="x")
    axes.locator_params(axis="x", nbins=6)
    beside = axes.get_yaxis_transform()  # plain texts are much faster to draw than ticks
    for y, label in enumerate(labels):
        axes.text(-0.015, y, label, transform=beside, ha="right", va="center")
    for y, aside in enumerate(asides):
        axes.text(1.02, y, aside, transform=beside, va="center", color=GREY, size=8)
    return figure, axes


def _legend_key(axes: Axes, **style: Any) -> Any:
    """An empty line in this style, which shows only in the legend."""
    return axes.plot([], [], **style)[0]


def _add_legend(axes: Axes, keys: list, rows: Sequence[Record]) -> None:
    """Puts the keys above the chart, with one for the hollow dot if any row is thin evidence."""
    if any(row["is_thin_evidence"] for row in rows):
        hollow = _legend_key(
            axes, color=GREY, marker="o", mfc="white", ls="", label="thin evidence"
        )
        keys = [*keys, hollow]
    axes.figure.legend(handles=keys, loc="upper center", ncols=len(keys))
