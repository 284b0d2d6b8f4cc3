"""A grid of photos with captions, as in the paper's figures 2, 6 and 8."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PIL import Image, ImageOps

from gaplens.paper.report.drawing import GREY, SHADE, WIDTH, add_axes, new_figure
from gaplens.report.rendering import fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Tile = tuple[bytes | None, str] | None  # a JPEG and its caption, or None for an empty place


def photo_grid(
    grid: Sequence[Sequence[Tile]], columns: Sequence[str], rows: Sequence[str] = ()
) -> Figure:
    """`grid` has a list of tiles for each row. `columns` and `rows` are the headings."""
    side, pitch, top = 1.6, 2.1, 0.3
    height, left = top + len(grid) * pitch, 0.6 if rows else 0.25
    step = (WIDTH - left) / len(columns)
    captions = "; ".join(" ".join(tile[1].split()) for line in grid for tile in line if tile)
    figure = new_figure(WIDTH, height, f"Photos. {', '.join([*rows, *columns])}. {captions}.")
    axes = add_axes(figure, 0, 0, WIDTH, height)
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
            _draw_tile(axes, tile, left + x * step, top + y * pitch, side, f"photo-{y}-{x}")
    return figure


def _draw_tile(axes: Axes, tile: Tile, x: float, y: float, side: float, name: str) -> None:
    photo, caption = tile or (None, "")
    axes.text(x + side / 2, y + side + 0.06, caption, ha="center", va="top", size=7.5)
    if photo:
        square = ImageOps.pad(Image.open(io.BytesIO(photo)), (192, 192), color=SHADE)
        extent = (x, x + side, y + side, y)
        axes.imshow(square, interpolation="none", gid=name, extent=extent, aspect="auto")
    else:
        axes.fill_between([x, x + side], y, y + side, color=SHADE)
        axes.text(x + side / 2, y + side / 2, "no photo", ha="center", va="center", color=GREY)
