"""Makes each exhibit, and collects its data and figures as files."""

import io
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from gaplens.home import Home
from gaplens.report.exhibits import Exhibit, ExhibitSet, Legend, Slot, Unsupported, View, require
from gaplens.report.findings import caveats_for
from gaplens.report.private import Hide
from gaplens.report.rendering import Drawing, Rendered, render
from gaplens.report.subjects import model_notes
from gaplens.warehouse import Record
from gaplens.warehouse.exports import write_csv

# Columns that may hold a path.
_FREE_TEXTS = {"reason", "source", "value", "topics_file", "file", "first_at"}
# An exhibit whose rows have such a column is private. That covers every exhibit with photos, since
# its rows say which photos it shows.
_PRIVATE_COLUMN = re.compile(
    r"(\w+_)?(image|object|unit)_id|files?|household|cluster|person_\d|private_name"
)


@dataclass
class Made:
    slot: Slot
    stem: str  # of its files, under data/ and figures/
    exhibit: Exhibit
    is_private: bool
    figure: Rendered | None = None  # once `Exports.draw` has run


class MadeSet(NamedTuple):
    of: ExhibitSet
    model: str | None
    made: list[Made]
    left_out: dict[str, list[str]]  # titles, by reason


@dataclass
class Exports:
    home: Home
    hide: Hide
    public: dict[str, bytes] = field(default_factory=dict)  # by path under report/
    private: dict[str, bytes] = field(default_factory=dict)  # by path under private/
    _undrawn: list[tuple[Made, Drawing]] = field(default_factory=list)

    def add(self, exhibits: ExhibitSet, view: View) -> MadeSet:
        result = MadeSet(exhibits, view.model, [], {})
        for slot in exhibits.slots:
            try:
                result.made.append(self._make(slot, view, exhibits.legend))
            except Unsupported as reason:
                result.left_out.setdefault(str(reason), []).append(slot.title)
        return result

    def draw(self) -> None:
        """All the figures at once, so that cores can share them."""
        figures = render([drawing for _, drawing in self._undrawn])
        for (made, _), figure in zip(self._undrawn, figures, strict=True):
            made.figure = figure
            for suffix in ("svg", "png", "pdf"):
                self._files(made)[f"figures/{made.stem}.{suffix}"] = getattr(figure, suffix)

    def _files(self, made: Made) -> dict[str, bytes]:
        return self.private if made.is_private else self.public

    def _make(self, slot: Slot, view: View, legend: Legend | None) -> Made:
        exhibit = slot.make(view)
        require(exhibit.rows, "this model has no results for it")
        for key in _FREE_TEXTS & exhibit.rows[0].keys():
            for row in exhibit.rows:
                row[key] = row[key] and self.hide(row[key])
        is_private = any(map(_PRIVATE_COLUMN.fullmatch, exhibit.rows[0]))
        made = Made(slot, _stem(slot, view), exhibit, is_private)
        self._files(made)[f"data/{made.stem}.csv"] = _csv(exhibit.rows, view.summary)
        if drawing := _drawing(self.home, slot, exhibit, view, legend):
            self._undrawn.append((made, drawing))
        return made


def figure_of(
    home: Home, slot: Slot, exhibit: Exhibit, view: View, legend: Legend | None
) -> Rendered | None:
    drawing = _drawing(home, slot, exhibit, view, legend)
    return render([drawing])[0] if drawing else None


def _drawing(
    home: Home, slot: Slot, exhibit: Exhibit, view: View, legend: Legend | None
) -> Drawing | None:
    if not exhibit.draw:
        return None
    about = f"{slot.title}{f': {view.model}' if view.model else ''}. From {exhibit.source}."
    meanings = legend(view, exhibit) if legend else ""
    lines = [" ".join([about, exhibit.note, meanings]), *_caveats(view, exhibit)]
    return Drawing(exhibit.draw, "\n".join(lines), home.figure_memo(_stem(slot, view)))


def _stem(slot: Slot, view: View) -> str:
    return f"{view.model}/{slot.name}" if view.model else slot.name


def _caveats(view: View, exhibit: Exhibit) -> list[str]:
    """All that a reader needs who has the figure alone."""
    lines = caveats_for(view.database, view.model)
    lines += model_notes(view.database, view.model) if view.model else []
    if any(column.endswith("ci_low") for column in exhibit.rows[0]):
        unit = "treat images as independent" if view.noun == "image" else "allow for clustering"
        least = f"{view.summary['min_households']} {view.noun}s"
        lines.insert(0, f"Intervals are 95% and {unit}. Under {least} is thin evidence.")
    return lines


def data_note(summary: Record) -> str:
    """The caveats, short enough for each row of a file."""
    notes = {"synthetic data, planted gap": "is_synthetic", "a sample": "is_sample"}
    return "; ".join(note for note, flag in notes.items() if summary[flag])


def _csv(rows: list[Record], summary: Record) -> bytes:
    note = {"note": text} if (text := data_note(summary)) else {}
    file = io.StringIO()
    cells = ([*map(_rounded, row.values()), *note.values()] for row in rows)
    write_csv(file, [*rows[0], *note], cells)
    return file.getvalue().encode()


def _rounded(value: object) -> object:
    return float(f"{value:.8g}") if isinstance(value, float) else value
