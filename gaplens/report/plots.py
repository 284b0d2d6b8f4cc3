"""matplotlib figures for notebooks: each group's figure with its interval, and its trend over the
models. They use the caller's style, and leave pyplot alone."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gaplens.base.errors import InputError, suggest
from gaplens.report import results, subjects
from gaplens.report.phrases import directed, variant_name
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.naming import in_dimension

_MOST_ROWS, _MOST_LINES = 30, 10  # of levels in one panel
_MOST_TICKS = 25
_WIDTH = 7.5  # inches
_PLAIN: dict[str, Any] = {"parse_math": False}  # a name with dollar signs is not a formula
_SLANTED: dict[str, Any] = {"rotation": 40, "ha": "right"}
_OVERALL, _THIN = "all", "too few for an interval"

Figures = list[Record | None]  # a row of `results.level_table` for each point, where it has one


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook would otherwise show the figure only once pyplot has been imported."""
        self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()


def plot(database: Database, metric: str | None, by: Sequence[str], trend: bool | None) -> Figure:
    """A panel for each dimension. By default it shows the trend if there are several models."""
    metrics = _metrics(database, metric)
    dimensions = _dimensions(database, metrics, by)
    is_trend = len(metrics) > 1 if trend is None else trend
    panels = [_Panel(database, metrics, name, is_trend) for name in dimensions]
    row = 0.16 + 0.1 * len(metrics)
    heights = [3.0 if is_trend else 1.0 + row * len(panel.levels) for panel in panels]
    figure = _NotebookFigure(figsize=(_WIDTH, sum(heights)), layout="constrained")
    grid = figure.subplots(len(panels), sharex=True, height_ratios=heights, squeeze=False)
    for axes, panel in zip(grid[:, 0], panels, strict=True):
        (panel.draw_trend if is_trend else panel.draw_groups)(axes)
    return figure


def _metrics(database: Database, name: str | None) -> list[Record]:
    """The metric's row for each model that has it, in the order in which the models were given."""
    every = subjects.metrics(database)
    if not (known := [*dict.fromkeys(row["metric"] for row in every)]):
        raise InputError("No model has a metric to plot.")
    if name is not None and name not in known:
        raise InputError(f"There is no metric {name!r}. {suggest(name, known)}")
    order = [row["model"] for row in records(database, "from models")]
    chosen = results.matching(every, metric=name or known[0])
    return sorted(chosen, key=lambda row: (order.index(row["model"]), row["prompt"] != "default"))


def _dimensions(database: Database, metrics: list[Record], by: Sequence[str]) -> list[str]:
    query = "from dimensions semi join (from estimates where metric = ?) using (dimension)"
    rows = records(database, f"{query} order by position", metrics[0]["metric"])
    known = [row["dimension"] for row in rows]
    for name in by:
        if name not in [*known, "overall"]:
            raise InputError(f"This metric has no group {name!r}. {suggest(name, known)}")
    main = {row["dimension"] for row in results.main_dimensions(database)}
    return [*by] or [name for name in known if name in main] or ["overall"]


class _Panel:
    """One dimension. If it has too many levels, the panel shows those that are worst in any
    model."""

    def __init__(
        self, database: Database, metrics: list[Record], dimension: str, is_trend: bool
    ) -> None:
        self.metrics, self.metric = metrics, in_dimension(metrics[0], dimension)
        tables = [results.level_table(database, [each], dimension) for each in metrics]
        self.by_model = [{row["level"]: row for row in rows} for rows in tables]
        self.overall: Figures = [
            next(iter(results.level_table(database, [each], "overall")), None) for each in metrics
        ]
        rows = sorted(
            (row for rows in tables for row in rows),
            key=lambda row: results.level_merit(self.metric, row),
        )
        worst = [*{row["level"]: row for row in rows}.values()]
        most = _MOST_LINES if is_trend else _MOST_ROWS
        self.levels = sorted(worst[:most], key=lambda row: row["position"])
        cut = f": the worst {most} of {len(worst):,} groups" if len(worst) > most else ""
        self.title = f"By {dimension}{cut}" if dimension != "overall" else "Overall"

    def draw_groups(self, axes: Axes) -> None:
        legend, places = {}, np.arange(len(self.levels))
        offsets = _offsets(len(self.metrics), 0.6)
        for at, (metric, rows) in enumerate(zip(self.metrics, self.by_model, strict=True)):
            figures = [rows.get(level["level"]) for level in self.levels]
            points = self._points(axes, places + offsets[at], figures, f"C{at}", is_upright=False)
            legend[variant_name(metric)] = points
            [[overall], *_] = self._columns([self.overall[at]])
            line = axes.axvline(overall, color=f"C{at}", linestyle="--", linewidth=0.8)
        names = [f"{_short(level['label'])} ({level['images']:,})" for level in self.levels]
        axes.set_yticks(places, names, **_PLAIN)
        axes.set_ylim(len(places) - 0.5, -0.5)
        axes.tick_params(labelbottom=True)
        axes.set_xlabel(directed(self.metric, "95% interval"), **_PLAIN)
        self._finish(axes, axes.xaxis, [*legend.items(), (_OVERALL, line)])

    def draw_trend(self, axes: Axes) -> None:
        legend, places = [], np.arange(len(self.metrics))
        for at, offset in enumerate(_offsets(len(self.levels), 0.2)):
            figures = [rows.get(self.levels[at]["level"]) for rows in self.by_model]
            axes.plot(places + offset, self._columns(figures)[0], color=f"C{at}", linewidth=1)
            points = self._points(axes, places + offset, figures, f"C{at}", is_upright=True)
            legend.append((_short(self.levels[at]["label"]), points))
        [line] = axes.plot(places, self._columns(self.overall)[0], "k--", linewidth=1)
        step = -(-len(places) // _MOST_TICKS)
        names = [_short(variant_name(metric)) for metric in self.metrics[::step]]
        is_crowded = len(names) * max(map(len, names)) > 55
        axes.set_xticks(places[::step], names, **_PLAIN, **(_SLANTED if is_crowded else {}))
        axes.set_ylabel(directed(self.metric, "95% interval"), wrap=True, **_PLAIN)
        self._finish(axes, axes.yaxis, [*legend, (_OVERALL, line)])

    def _columns(self, figures: Figures) -> np.ndarray:
        """The estimates, the lower bounds and the upper bounds, with NaN for any that is absent."""
        names = [f"{self.metric['metric']} {end}" for end in ("estimate", "ci_low", "ci_high")]
        return np.array([[row and row[name] for row in figures] for name in names], float)

    def _points(
        self, axes: Axes, places: np.ndarray, figures: Figures, colour: str, is_upright: bool
    ) -> Any:
        """Draws each figure as a dot on its interval. A dot without an interval is hollow."""
        estimates, lows, highs = self._columns(figures)
        (axes.vlines if is_upright else axes.hlines)(places, lows, highs, color=colour, linewidth=1)
        for is_shown, fill in [(np.isnan(lows), "none"), (~np.isnan(lows), colour)]:
            x, y = estimates[is_shown], places[is_shown]
            x, y = (y, x) if is_upright else (x, y)
            [dots] = axes.plot(x, y, "o", color=colour, markerfacecolor=fill, markersize=4.5)
        return dots

    def _finish(self, axes: Axes, value_axis: Any, legend: list[tuple[str, Any]]) -> None:
        if self.metric["is_percent"]:
            value_axis.set_major_formatter(PercentFormatter(1))
        value_axis.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_title(self.title, loc="left", **_PLAIN)
        shown = [rows.get(level["level"]) for rows in self.by_model for level in self.levels]
        estimates, lows, _ = self._columns(shown)
        if (np.isnan(lows) & ~np.isnan(estimates)).any():
            legend.append((_THIN, axes.plot([], [], "ko", markerfacecolor="none")[0]))
        names, handles = zip(*legend, strict=True)
        box = axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for text in box.get_texts():
            text.set(**_PLAIN)


def _offsets(count: int, width: float) -> np.ndarray:
    """Places side by side within this width, so that intervals do not cover each other."""
    return width * ((np.arange(count) + 0.5) / count - 0.5)


def _short(name: str) -> str:
    return name if len(name) <= 36 else f"{name[:35]}…"
