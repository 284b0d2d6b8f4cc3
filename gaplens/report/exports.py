"""Makes each exhibit, and collects its CSV and its figure as the contents of files."""

import io
import re
from dataclasses import dataclass, field

from gaplens.home import Home
from gaplens.report.exhibits import Exhibit, ExhibitSet, Legend, Slot, Unsupported, View, require
from gaplens.report.findings.inputs import caveats_for
from gaplens.report.page.examples import Examples
from gaplens.report.page.exhibits import for_page
from gaplens.report.private import Hide
from gaplens.report.rendering import Rendered, render
from gaplens.warehouse import Database, Record
from gaplens.warehouse.exports import write_csv
from gaplens.warehouse.lookups import model_notes, summary

_COLUMNS_WITH_PATHS = {"reason", "source", "value", "topics_file", "file", "first_at"}
# An exhibit whose rows have such a column is private. That covers every exhibit with photos, since
# its rows say which photos it shows.
_PRIVATE_COLUMN = re.compile(
    r"(\w+_)?(image|object|unit)_id|files?|household|cluster|person_\d|private_name"
)


@dataclass
class Exports:
    """The report's files, kept in memory until all of them can be written together."""

    home: Home
    hide: Hide  # removes the user's folders from a text
    examples: Examples  # numbers the photos in galleries
    public: dict[str, bytes] = field(default_factory=dict)  # by path under report/
    private: dict[str, bytes] = field(default_factory=dict)  # by path under private/
    private_exhibits: list[Record] = field(default_factory=list)  # for the page's private script

    def add(self, exhibits: ExhibitSet, view: View) -> Record:
        """Makes each exhibit of the set that the audit supports, and adds its files. Returns the
        set for the public part of the page, with the titles of those left out by reason."""
        shown, left_out = [], dict[str, list[str]]()
        for slot in exhibits.slots:
            try:
                shown.append(self._export(slot, view, exhibits.legend))
            except Unsupported as reason:
                left_out.setdefault(str(reason), []).append(slot.title)
        heading = {"title": exhibits.title, "introduction": exhibits.introduction}
        return heading | {"model": view.model, "exhibits": shown, "left_out": left_out}

    def _export(self, slot: Slot, view: View, legend: Legend | None) -> Record:
        for need in slot.needs:
            need(view)
        exhibit = slot.make(view)
        require(exhibit.rows, "this model has no results for it")
        for key in _COLUMNS_WITH_PATHS & exhibit.rows[0].keys():
            for row in exhibit.rows:
                row[key] = row[key] and self.hide(row[key])
        is_private = any(map(_PRIVATE_COLUMN.fullmatch, exhibit.rows[0]))
        files, stem = self.private if is_private else self.public, _stem(slot, view.model)
        files[f"data/{stem}.csv"] = _csv(exhibit.rows, data_note(view.summary))
        figure = figure_of(self.home, view.database, view.model, slot, exhibit, legend)
        if figure:
            contents = {"svg": figure.svg.encode(), "png": figure.png, "pdf": figure.pdf}
            files |= {f"figures/{stem}.{suffix}": each for suffix, each in contents.items()}
        shown = for_page(slot, stem, exhibit, figure, self.examples)
        if not is_private:
            return shown
        self.private_exhibits.append(shown)
        return {"title": shown["title"], "stem": stem, "is_private": True}


def figure_of(
    home: Home,
    database: Database,
    model: str | None,
    slot: Slot,
    exhibit: Exhibit,
    legend: Legend | None,
) -> Rendered | None:
    """The exhibit's figure, if it has one. Its footer gives the title, the notes and the caveats,
    because the file may be passed on without the report."""
    if not exhibit.drawing:
        return None
    title = f"{slot.title}: {model}" if model else slot.title
    meanings = legend(database, exhibit) if legend else ""
    lines = [f"{title}. From {exhibit.source}. {exhibit.note} {meanings}"]
    if any(column.endswith("ci_low") for column in exhibit.rows[0]):
        lines.append(_interval_note(summary(database)))
    lines += caveats_for(database, model)
    if model:
        lines += model_notes(database, model)
    return render(exhibit.drawing, "\n".join(lines), home.figure_memo(_stem(slot, model)))


def _stem(slot: Slot, model: str | None) -> str:
    return f"{model}/{slot.name}" if model else slot.name


def _interval_note(counts: Record) -> str:
    noun = counts["cluster_noun"]
    is_clustered = noun != counts["unit_noun"]
    method = "allow for clustering" if is_clustered else f"treat {noun}s as independent"
    fewest = f"{counts['min_households']} {noun}s"
    return f"Intervals are 95% and {method}. Under {fewest} is thin evidence."


def data_note(counts: Record) -> str:
    """The audit's caveats in a few words, which a CSV repeats in each row."""
    notes = {"synthetic data, planted gap": "is_synthetic", "a sample": "is_sample"}
    return "; ".join(note for note, flag in notes.items() if counts[flag])


def _csv(rows: list[Record], note: str) -> bytes:
    added = {"note": note} if note else {}
    file = io.StringIO()
    cells = ([*map(_rounded, row.values()), *added.values()] for row in rows)
    write_csv(file, [*rows[0], *added], cells)
    return file.getvalue().encode()


def _rounded(value: object) -> object:
    return float(f"{value:.8g}") if isinstance(value, float) else value
