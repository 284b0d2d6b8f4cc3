"""The exhibits, in the shape in which the page shows them."""

import re
from collections.abc import Iterable

from gaplens.report.exhibits import Column, Slot, Strip
from gaplens.report.exports import Made, MadeSet
from gaplens.report.page.examples import Examples
from gaplens.warehouse import Record

_MOST_ROWS = 1500


def shown_set(made: MadeSet, examples: Examples) -> Record:
    """Of a private exhibit it has only the title and the stem."""
    return {
        "title": made.of.title,
        "introduction": made.of.introduction,
        "model": made.model,
        "exhibits": [
            {"title": _numbered(each.slot), "stem": each.stem, "is_private": True}
            if each.is_private
            else _shown(each, examples)
            for each in made.made
        ],
        "left_out": made.left_out,
    }


def private_exhibits(sets: Iterable[MadeSet], examples: Examples) -> list[Record]:
    return [_shown(each, examples) for made in sets for each in made.made if each.is_private]


def _shown(made: Made, examples: Examples) -> Record:
    exhibit, figure = made.exhibit, made.figure
    rows = exhibit.rows[:_MOST_ROWS] if exhibit.columns else []
    return {
        "title": _numbered(made.slot),
        "stem": made.stem,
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
    found = re.match(r"(figure|table)-0?(\d+)", slot.name)
    return f"{found[1].title()} {found[2]}. {slot.title}" if found else slot.title


def _cell(column: Column, row: Record) -> list[object]:
    """Its text, and a number to sort by if it has one."""
    value, text = row[column.key], column.show(row)
    if value in column.order:
        return [text, column.order.index(value), "is a name"]
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e99
    return [text, float(f"{value:.6g}")] if is_number else [text]
