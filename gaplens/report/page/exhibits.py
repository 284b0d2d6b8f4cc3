"""Converts exhibits to the JSON that `web/sections/exhibits.js` shows."""

import re

from gaplens.report.exhibits import Column, Exhibit, Slot, Strip
from gaplens.report.page.examples import Examples
from gaplens.report.rendering import Rendered
from gaplens.warehouse import Record

_MOST_ROWS = 1500
_FIGURE_FIELDS = ["svg", "width", "height", "description"]


def for_page(
    slot: Slot, stem: str, exhibit: Exhibit, figure: Rendered | None, examples: Examples
) -> Record:
    def strip(each: Strip) -> list[object]:
        return [each.heading, [[examples.number(image), caption] for image, caption in each.photos]]

    # A figure or table from the paper has its number there in its name, and gets it in its title.
    paper = re.match(r"(figure|table)-0?(\d+)", slot.name)
    rows = exhibit.rows[:_MOST_ROWS] if exhibit.columns else []
    return {
        "title": f"{paper[1].title()} {paper[2]}. {slot.title}" if paper else slot.title,
        "stem": stem,
        "note": exhibit.note,
        "sources": exhibit.source.split(" and "),
        "figure": figure and {key: getattr(figure, key) for key in _FIGURE_FIELDS},
        "headings": [column.heading for column in exhibit.columns],
        "rows": [[_cell(column, row) for column in exhibit.columns] for row in rows],
        "all_rows": len(exhibit.rows),
        "gallery": [
            [title, [strip(each) for each in strips if each.photos]]
            for title, strips in exhibit.gallery.items()
        ],
    }


def _cell(column: Column, row: Record) -> list[object]:
    """A table's cell: its text, then a number to sort by if it has one. A third item marks a name
    that sorts by a number, such as a quartile, so that the page does not align it as a number."""
    value, text = row[column.key], column.show(row)
    if value in column.order:
        return [text, column.order.index(value), "is a name"]
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e99
    return [text, float(f"{value:.6g}")] if is_number else [text]
