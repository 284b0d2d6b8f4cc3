"""Converts exhibits to the JSON that `web/sections/exhibits.js` shows."""

import re
from collections.abc import Iterable

from gaplens.report.exhibits import Column, Slot, Strip
from gaplens.report.exports import Exported, ExportedSet
from gaplens.report.page.examples import Examples
from gaplens.warehouse import Record

_MOST_ROWS = 1500


def shown_set(exhibits: ExportedSet, examples: Examples) -> Record:
    """A set of exhibits for the public part of the page. A private one gives only its title and
    stem, by which the page looks it up in the private script."""
    return {
        "title": exhibits.definition.title,
        "introduction": exhibits.definition.introduction,
        "model": exhibits.model,
        "exhibits": [
            {"title": _numbered(each.slot), "stem": each.stem, "is_private": True}
            if each.is_private
            else _shown(each, examples)
            for each in exhibits.exported
        ],
        "left_out": exhibits.left_out,
    }


def private_exhibits(sets: Iterable[ExportedSet], examples: Examples) -> list[Record]:
    return [_shown(each, examples) for one in sets for each in one.exported if each.is_private]


def _shown(exported: Exported, examples: Examples) -> Record:
    exhibit, figure = exported.exhibit, exported.figure
    rows = exhibit.rows[:_MOST_ROWS] if exhibit.columns else []
    return {
        "title": _numbered(exported.slot),
        "stem": exported.stem,
        "note": exhibit.note,
        "sources": exhibit.source.split(" and "),
        "figure": figure
        and {
            "svg": figure.svg.decode(),
            "width": figure.width,
            "height": figure.height,
            "description": figure.description,
        },
        "headings": [column.heading for column in exhibit.columns],
        "rows": [[_cell(column, row) for column in exhibit.columns] for row in rows],
        "all_rows": len(exhibit.rows),
        "gallery": [
            [title, [_strip(strip, examples) for strip in strips if strip.photos]]
            for title, strips in exhibit.gallery.items()
        ],
    }


def _strip(strip: Strip, examples: Examples) -> list[object]:
    return [strip.heading, [[examples.number(image), caption] for image, caption in strip.photos]]


def _numbered(slot: Slot) -> str:
    """The title, after its number in the paper if its file name has one: `Figure 3. ...`."""
    found = re.match(r"(figure|table)-0?(\d+)", slot.name)
    return f"{found[1].title()} {found[2]}. {slot.title}" if found else slot.title


def _cell(column: Column, row: Record) -> list[object]:
    """A table's cell: its text, then a number to sort by if it has one. A third item marks a name
    that sorts by a number, such as a quartile, so that the page does not align it as a number."""
    value, text = row[column.key], column.show(row)
    if value in column.order:
        return [text, column.order.index(value), "is a name"]
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e99
    return [text, float(f"{value:.6g}")] if is_number else [text]
