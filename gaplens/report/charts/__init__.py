"""The Vega-Lite charts that the page and the exported figures share.

Each JSON file in this folder defines one chart, and `config.json` holds the style of all. In a
definition, `{"$": NAME, "default": VALUE}` is a blank for the caller to fill in, and each layer
has a name by which the caller picks it. The page does that in `page/web/charts.js`, and this module
does it for the exported figures. Users' text only ever enters as a value, never in an expression.
"""

import json
import re
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import vl_convert

from gaplens.report.rendering import FONT, Drawing, Rendered, fit, footer_lines, printable
from gaplens.warehouse import Record

MOST_SERIES = 8  # config.json has this many colours
_FOLDER = Path(__file__).parent
RARE_RATE = 0.05  # lower rates would all sit at zero on an axis that goes up to 100%


def definitions() -> dict[str, str]:
    """The text of each JSON file, by its stem."""
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("*.json"))}


def dot_chart(dots: Sequence[Record], title: str, is_percent: bool) -> Drawing:
    """Estimates with their intervals, one below the other.

    Each dot has a `name`, a `value`, an interval from `low` to `high`, and an `aside` to print on
    its right. A dot without an interval is thin evidence, and is drawn hollow.
    """
    labels = [fit(dot["name"]).split("\n") for dot in dots]
    pitch = 34 if any(len(lines) > 1 for lines in labels) else 26
    layers = ["asides"]
    if any(dot["low"] is not None for dot in dots):
        layers += ["intervals", "solid"]
    if any(dot["low"] is None for dot in dots):
        layers += ["thin"]
    scale: Record = {"zero": is_percent}
    if is_percent and not 0 < max(dot["high"] or dot["value"] for dot in dots) < RARE_RATE:
        scale = {"domain": [0, 1]}
    blanks = {
        "title": fit(title, 80, 1),
        "scale": scale,
        "format": ".6~%" if is_percent else None,
        "pitch": pitch,
    }
    spec = _filled("dots", layers, blanks) | {
        "data": {"values": [dot | {"place": at, "series": ""} for at, dot in enumerate(dots)]},
        "params": [{"name": "labels", "value": labels}],
        "width": 440,
        "height": pitch * len(dots),
    }
    return partial(_as_svg, spec)


def curve_panels(
    lines: Sequence[Record], x_title: str, y_title: str, is_roc: bool, is_log: bool = False
) -> Drawing:
    """A panel for each topic, with a line for each level.

    Each line has a `topic`, its level's `label`, and lists `x` and `y`. An ROC curve has a marker
    only at the index `chosen`, which is the model's threshold. Any other has one at every point.
    With `is_log` the axes are logarithmic, and points at zero are left out.
    """
    topics = list(dict.fromkeys(line["topic"] for line in lines))
    points = [
        {
            "panel": topics.index(line["topic"]),
            "series": printable(line["label"]),
            "at": at,
            "x": x,
            "y": y,
            "isChosen": at == line["chosen"],
        }
        for line in lines
        for at, (x, y) in enumerate(zip(line["x"], line["y"], strict=True))
        if not is_log or x * y > 0
    ]
    blanks: Record = {
        "side": {1: 350, 2: 300}.get(len(topics), 200),
        "ticks": 5 if len(topics) <= 2 else 2,
        "xTitle": x_title,
        "yTitle": y_title,
        "series": list(dict.fromkeys(point["series"] for point in points)),
        "legend": {"columns": 3, "labelLimit": 210},
        "isMarked": "datum.isChosen" if is_roc else "true",
    }
    blanks |= {"scale": {"type": "log"}, "format": "~%", "ticks": 3} if is_log else {}
    layers = ["lines", "solid"] if is_log else ["diagonal", "lines", "solid"]
    header = {"title": None, "labelExpr": "topics[datum.value]", "labelFontSize": 12}
    spec = {
        "data": {"values": points},
        "params": [{"name": "topics", "value": [fit(f'"{t}"', 22).split("\n") for t in topics]}],
        "facet": {"field": "panel", "header": header},
        "columns": 3,
        # Shared axes are faster to draw, but would also appear under the gaps in an unfilled row.
        "resolve": {"axis": {"x": "independent" if len(topics) % 3 else "shared"}},
        "spec": _filled("curves", layers, blanks),
    }
    return partial(_as_svg, spec)


def _filled(chart: str, layers: Collection[str], blanks: Record) -> Record:
    """A chart's definition, with its blanks filled in and with only the given layers."""

    def fill(node: Record) -> object:
        return blanks.get(node["$"], node.get("default")) if "$" in node else node

    spec: Record = json.loads(_in_light_theme(chart), object_hook=fill)
    return spec | {"layer": [layer for layer in spec["layer"] if layer["name"] in layers]}


def _in_light_theme(name: str) -> str:
    """A JSON file's text, with the page's light colours in place of its CSS variables."""
    css = (_FOLDER.parent / "page" / "web" / "page.css").read_text(encoding="utf-8")
    colours = dict(re.findall(r"(--[\w-]+): light-dark\((#\w+)", css))
    return re.sub(r"var\((--[\w-]+)\)", lambda found: colours[found[1]], definitions()[name])


def _as_svg(spec: Record, footer: str) -> Rendered:
    title = {
        "text": footer_lines(footer),
        "orient": "bottom",
        "anchor": "start",
        "frame": "bounds",
        "offset": 14,
        "fontSize": 9.5,
        "fontWeight": "normal",
        "lineHeight": 13,
        "color": "#666",
    }
    config = json.loads(_in_light_theme("config")) | {"font": f"{FONT}, sans-serif"}
    whole = spec | {"title": title, "config": config, "background": "white", "padding": 10}
    return Rendered(vl_convert.vegalite_to_svg(whole, allowed_base_urls=[]))
