"""The charts that only the paper has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gaplens.base.errors import counted
from gaplens.paper.report.phrases import QUARTILES
from gaplens.report.charts import Series, add_legend, legend_key, lined_axes
from gaplens.report.phrases import decimal, percent, with_interval
from gaplens.report.style import BLUE, INK, ORANGE, RED, SKY
from gaplens.warehouse import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKS = [(RED, "o"), (ORANGE, "s"), (SKY, "D"), (BLUE, "^")]
BY_QUARTILE = Series("quartile", dict(zip(QUARTILES, _MARKS, strict=True)))


def score_boxes(rows: Sequence[Record]) -> Figure:
    names = [f"income {row['range_above']:,.0f} to {row['range_up_to']:,.0f}" for row in rows]
    homes = [counted(row["households"], "household") for row in rows]
    means = (with_interval(row, "mean_score", decimal) for row in rows)
    words = "; ".join(map(": ".join, zip(names, means, strict=True)))
    figure, axes = lined_axes(names, homes, 0.4, f"Box plots of scores, with means. {words}.")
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
    mean = legend_key(axes, color=RED, marker="o", label="mean, 95% interval")
    add_legend(axes, [boxes["boxes"][0], mean], rows)
    return figure


def recognized_bars(rows: Sequence[Record]) -> Figure:
    names, recalls = [row["quartile"] for row in rows], np.array([row["recall"] for row in rows])
    asides = [f"{percent(row['recall'])} of {counted(row['relevant'], 'pair')}" for row in rows]
    words = "; ".join(f"{r['quartile']}: {with_interval(r, 'recall', percent)}" for r in rows)
    figure, axes = lined_axes(names, asides, 0.45, f"Bars of the share recognized. {words}.")
    lines = range(len(rows))
    keys = [
        axes.barh(lines, recalls, 0.65, color=SKY, label="recognized"),
        axes.barh(lines, 1 - recalls, 0.65, left=recalls, color=ORANGE, label="forgotten"),
        legend_key(axes, color=INK, marker="|", label="95% interval"),
    ]
    for y, row in enumerate(rows):
        if row["is_thin_evidence"]:
            axes.plot(row["recall"], y, "o", color=INK, mfc="white", clip_on=False)
        else:
            axes.plot([row["ci_low"], row["ci_high"]], [y, y], "|-", color=INK, clip_on=False)
    axes.set(xlim=(0, 1), xlabel="image-topic pairs: an image counts once for each of its labels")
    axes.xaxis.set_major_formatter("{x:.0%}")
    add_legend(axes, keys, rows)
    return figure
