"""The kinds of exported chart. Each takes table rows, and knows nothing of where they came from."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from gaplens.report.phrases import decimal, percent, points, with_interval
from gaplens.report.style import BLUE, GREY, WIDTH, fit, inches, new_figure, place
from gaplens.warehouse import Record

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Tile = tuple[bytes | None, str] | None  # a photo and its caption
_SHADE = "#f5f5f5"
_RARE = 0.05  # rates below it would all sit at zero on an axis up to 100%


class Series(NamedTuple):
    """Several dots on a line: the column that tells them apart, and their colours and markers."""

    column: str
    marks: dict[str, tuple[str, str]]


def lined_axes(
    labels: Sequence[str], asides: Sequence[str], pitch: float, description: str
) -> tuple[Figure, Axes]:
    """Axes with a line for each label, from y = 0 at the top, and room for a legend above."""
    labels = [fit(label) for label in labels]
    left, right = inches(labels) + 0.25, max(0.35, inches(asides, 8) + 0.25)
    figure = new_figure(WIDTH, pitch * len(labels) + 0.95, description)
    axes = place(figure, left, 0.55, WIDTH - left - right, pitch * len(labels))
    axes.set(ylim=(len(labels) - 0.5, -0.5), yticks=[])
    axes.grid(axis="x")
    axes.locator_params(axis="x", nbins=6)
    beside = axes.get_yaxis_transform()  # plain texts cost a fraction of what ticks do
    for y, label in enumerate(labels):
        axes.text(-0.015, y, label, transform=beside, ha="right", va="center")
    for y, aside in enumerate(asides):
        axes.text(1.02, y, aside, transform=beside, va="center", color=GREY, size=8)
    return figure, axes


def dot_plot(
    rows: Sequence[Record],
    label: Callable[[Record], str],
    value: str,
    axis_label: str,
    *,
    scale: str = "rate",
    series: Series | None = None,
    aside: Callable[[Record], str] | None = None,
    divide_after: int | None = None,
) -> Figure:
    """Estimates with their intervals, a line for each label.

    `scale` is rate, free, or for a difference, which gets a line at zero, points or plain.
    """
    lines = list(dict.fromkeys(map(label, rows)))
    show = {"rate": percent, "points": points}.get(scale, decimal)
    words = "; ".join(
        f"{label(row)}{f', {row[series.column]}' if series else ''}: "
        + with_interval(row, value, show)
        for row in rows
    )
    asides = list(map(aside, rows)) if aside else []
    pitch = 0.5 if series else 0.32
    figure, axes = lined_axes(lines, asides, pitch, f"Dot plot of {axis_label}. {words}.")
    factor = 100 if scale == "points" else 1
    marks = series.marks if series else {"95% interval": (BLUE, "o")}
    for at, (name, (colour, marker)) in enumerate(marks.items()):
        own = [row for row in rows if not series or row[series.column] == name]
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
        axes.axhspan(odd - 0.5, odd + 0.5, color=_SHADE, zorder=0, lw=0)
    if divide_after:
        axes.axhline(divide_after - 0.5, color=GREY, ls=":")
    axes.set_xlabel(fit(axis_label, 80, 1))
    if scale == "rate":
        most = max(row["ci_high"] or row[value] or 0 for row in rows)
        end = most if 0 < most < _RARE else 1
        axes.set_xlim(-0.02 * end, 1.02 * end)
        axes.xaxis.set_major_formatter(lambda x, _: f"{100 * x:zg}%")
    elif scale != "free":
        axes.axvline(0, color=GREY, lw=1)
    keys = [legend_key(axes, color=c, marker=marker, label=n) for n, (c, marker) in marks.items()]
    add_legend(axes, keys, rows)
    return figure


def photo_grid(
    grid: Sequence[Sequence[Tile]], columns: Sequence[str], rows: Sequence[str] = ()
) -> Figure:
    side, pitch, top = 1.6, 2.1, 0.3
    height, left = top + len(grid) * pitch, 0.6 if rows else 0.25
    step = (WIDTH - left) / len(columns)
    captions = "; ".join(" ".join(tile[1].split()) for line in grid for tile in line if tile)
    figure = new_figure(WIDTH, height, f"Photos. {', '.join([*rows, *columns])}. {captions}.")
    axes = place(figure, 0, 0, WIDTH, height)
    axes.set(xlim=(0, WIDTH), ylim=(height, 0), autoscale_on=False)
    axes.set_axis_off()
    for x, heading in enumerate(columns):
        axes.text(left + x * step + side / 2, top - 0.08, heading, ha="center", weight="bold")
    for y, heading in enumerate(rows):
        middle, upright = top + y * pitch + side / 2, {"rotation": 90, "ma": "center"}
        axes.text(
            0.55, middle, fit(heading, 20, 3), upright, ha="right", va="center", weight="bold"
        )
    for y, line in enumerate(grid):
        for x, tile in enumerate([*line, *[None] * (len(columns) - len(line))]):
            _tile(axes, tile, left + x * step, top + y * pitch, side, f"photo-{y}-{x}")
    return figure


def _tile(axes: Axes, tile: Tile, x: float, y: float, side: float, name: str) -> None:
    photo, caption = tile or (None, "")
    axes.text(x + side / 2, y + side + 0.06, caption, ha="center", va="top", size=7.5)
    if photo:
        square = ImageOps.pad(Image.open(io.BytesIO(photo)), (192, 192), color=_SHADE)
        extent = (x, x + side, y + side, y)
        axes.imshow(square, interpolation="none", gid=name, extent=extent, aspect="auto")
    else:
        axes.fill_between([x, x + side], y, y + side, color=_SHADE)
        axes.text(x + side / 2, y + side / 2, "no photo", ha="center", va="center", color=GREY)


def heatmap(labels: Sequence[str], values: Sequence[Sequence[float]]) -> Figure:
    count = len(labels)
    ticks = range(0, count, -(-count // 150))
    names, size = [fit(labels[at], 46, 1) for at in ticks], 8 if count <= 24 else 6
    margin = inches(names, size) + 0.25
    side = max(5 if count > 6 else 3.5, len(ticks) * size / 60)
    # Each cell's cosine with itself is 1, which would use up the colour scale.
    shown = np.where(np.eye(count, dtype=bool), np.nan, values)
    one, other = divmod(int(np.nanargmax(shown)), count)
    figure = new_figure(
        max(WIDTH, margin + side + 1.1),
        margin + side + 0.1,
        f"Heatmap of the visual similarity of {count} cells, from {np.nanmin(shown):.2f} to "
        f"{np.nanmax(shown):.2f}, which {labels[one]} and {labels[other]} reach.",
    )
    axes = place(figure, margin, margin, side, side)
    image = axes.imshow(shown, cmap="cividis", interpolation="none", aspect="auto")
    axes.set_axis_off()
    gap = 0.05 * count / side
    for at, name in zip(ticks, names, strict=True):
        axes.text(-0.5 - gap, at, name, size=size, ha="right", va="center")
        axes.text(at, count - 0.5 + gap, name, size=size, ha="center", va="top", rotation=90)
    bar = place(figure, margin + side + 0.1, margin + 0.3 * side, 0.15, 0.4 * side)
    figure.colorbar(image, cax=bar, label="visual similarity")
    return figure


def legend_key(axes: Axes, **style: Any) -> Any:
    return axes.plot([], [], **style)[0]


def add_legend(axes: Axes, keys: list, rows: Sequence[Record]) -> None:
    if any(row["is_thin_evidence"] for row in rows):
        hollow = legend_key(axes, color=GREY, marker="o", mfc="white", ls="", label="thin evidence")
        keys = [*keys, hollow]
    axes.figure.legend(handles=keys, loc="upper center", ncols=len(keys))
