"""The summary that a run prints and a notebook shows: the answer, a table, and the outputs'
paths."""

import shlex
from collections.abc import Sequence
from functools import cache, partial
from html import escape
from itertools import groupby
from typing import NamedTuple

from gaplens.base.errors import counted, some
from gaplens.base.terminal import aligned, wrapped
from gaplens.home import Home
from gaplens.paper.report import study
from gaplens.report import results
from gaplens.report.findings import QUESTIONS, main_findings
from gaplens.report.findings.facts import Finding
from gaplens.report.text_tables import (
    Part,
    Table,
    counted_cluster_notes,
    levels_table,
    small_table,
    whole_table,
)
from gaplens.warehouse import Database, caveats, records
from gaplens.warehouse.migration import Feature, lacks, open_migrated

_MOST_LINES = 32  # this leaves room for a run's progress on a screen of 40 lines
_FEWEST_LEVELS, _MOST_LEVELS = 3, 8
_MOST_COLUMNS = 4
_ONLY_THE_PAPER = "This audit has the paper's tables. Run it again to add the rest."
_UNCORRECTED = (
    "An earlier gaplens made this audit, and did not correct its findings for the number of groups "
    "and metrics. Run it again for an answer that is corrected."
)


class Summary(NamedTuple):
    short: str
    verbose: str


def summaries(home: Home) -> Summary:
    """The summary for a terminal, in its short and its verbose form."""
    tools = f"gaplens sql | ui | docs --home {shlex.quote(str(home.root))}"
    places = [[name, str(path)] for name, path in _places(home).items()]
    every_place = [*places, ["Next", tools]]
    with open_migrated(home) as database:
        if stored := _without_new_findings(database):
            text = as_text([*stored, every_place])
            return Summary(text, text)
        found = main_findings(database, study)
        short = _fitted(database, found, [*places[:2], ["More", f"--verbose, or {tools}"]])
        whole = [*answers(database, found), *_rest(database, found), every_place]
        return Summary(as_text(short), as_text(whole))


def summary_html(home: Home) -> str:
    with open_migrated(home) as database:
        if stored := _without_new_findings(database):
            body = as_html(stored)
        else:
            found = main_findings(database, study)
            table = small_table(database, _main_dimension(found, _failing(database)), _MOST_LEVELS)
            shown = [*answers(database, found), *table]
            rest = f"<summary>Every finding and table</summary>{as_html(_rest(database, found))}"
            body = f"{as_html(shown)}<details>{rest}</details>"
    places = (f"{name}: <code>{escape(str(path))}</code>" for name, path in _places(home).items())
    return for_notebook(f"{body}<p>{'<br>'.join(places)}</p>")


def for_notebook(html: str) -> str:
    """Stops a notebook from rendering text between two dollar signs as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def in_brief(database: Database, found: list[Finding], models: Sequence[str]) -> list[Part]:
    """The summary of results that have no home: the answer, a table of all dimensions with these
    models in their order, and the notes."""
    dimensions = [row["dimension"] for row in results.main_dimensions(database)]
    table = levels_table(database, dimensions, _MOST_LEVELS, models[-_MOST_COLUMNS:])
    notes = _notes(found)
    if models[_MOST_COLUMNS:]:
        notes.insert(0, f"The table has the last {_MOST_COLUMNS} of {len(models):,} models.")
    return [*answers(database, found), *table, "\n".join(notes)]


def _places(home: Home) -> dict[str, object]:
    return {
        "Report": home.report / "index.html",
        "Cards": home.report / "cards",
        "Warehouse": home.warehouse,
        "Settings": home.settings_file,
    }


def as_text(parts: Sequence[Part]) -> str:
    blocks = (
        "\n".join(map(wrapped, part.split("\n")) if isinstance(part, str) else aligned(part))
        for part in parts
    )
    return "\n" + "\n\n".join(blocks)


def as_html(parts: Sequence[Part]) -> str:
    def row(tag: str, cells: list[str]) -> str:
        shown = (f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(shown)}</tr>"

    def table(rows: Table) -> str:
        body = "".join(row("td", cells) for cells in rows[1:])
        return f"<table><thead>{row('th', rows[0])}</thead><tbody>{body}</tbody></table>"

    def paragraph(text: str) -> str:
        return f"<p>{'<br>'.join(map(escape, text.splitlines()))}</p>"

    return "".join(paragraph(part) if isinstance(part, str) else table(part) for part in parts)


def _paragraphs(found: list[Finding], section: str) -> list[str]:
    """A section's sentences as paragraphs: one on the whole audit if any, and one for each
    model."""
    own = (each for each in found if each.section == section)
    return [
        " ".join(each.sentence for each in of_model)
        for _, of_model in groupby(own, key=lambda each: each.model)
    ]


def answers(database: Database, found: list[Finding]) -> list[str]:
    """The caveats and the answer. A model's paragraph ends with its verdict on the requirements."""
    verdicts = {f.model: f.sentence for f in reversed(found) if f.section == "requirements"}
    said = [each for each in found if each.section == "answer"]
    models = (model for model, _ in groupby(said, key=lambda each: each.model))
    paragraphs = zip(models, _paragraphs(said, "answer"), strict=True)
    ended = (f"{words} {verdicts.get(model, '')}".rstrip() for model, words in paragraphs)
    return [*caveats(database), *ended]


def _without_new_findings(database: Database) -> list[Part]:
    """The summary of a warehouse that lacks what the findings are written from. It has the answer
    that was stored, if any, and the tables. For any other warehouse, the list is empty."""
    if lacks(database, Feature.ALL_GROUPS):
        return [*caveats(database), _ONLY_THE_PAPER]
    if not lacks(database, Feature.CORRECTED_FINDINGS):
        return []
    stored = records(database, "from findings order by position")
    said = answers(database, [Finding(**row, is_detail=False) for row in stored])
    dimensions = (row["dimension"] for row in results.main_dimensions(database))
    tables = (part for name in dimensions for part in small_table(database, name, _MOST_LEVELS))
    return [_UNCORRECTED, *said, *tables]


def _failing(database: Database) -> set[str]:
    """The models that have a significant gap under their default prompt."""
    query = "select model from ranked_gaps where is_sure and prompt = 'default'"
    return {row["model"] for row in records(database, query)}


def _main_dimension(found: list[Finding], failing: set[str]) -> str | None:
    """The dimension of the first significant gap, or else the first that the findings discuss."""
    about = [each for each in found if each.section == "who" and each.dimension]
    about.sort(key=lambda each: each.model not in failing)
    return about[0].dimension if about else None


def _notes(found: list[Finding]) -> list[str]:
    """The sentence with the dataset's counts, and then the warnings."""
    counts, *warnings = (each.sentence for each in found if each.section == "inputs")
    return [counts, *(f"Note: {warning}" for warning in warnings)]


def _fitted(database: Database, found: list[Finding], places: Table) -> list[Part]:
    """The short summary, cut to fit a screen, with a count of what was cut.

    First the table shrinks, then the later notes go, then the table, and last the answers, starting
    with those of models that have no significant gap.
    """
    said, (counts, *notes) = answers(database, found), _notes(found)
    models = [
        *dict.fromkeys(each.model for each in found if each.section == "answer" and each.model)
    ]
    about_all, by_model = (
        said[: -len(models)],
        dict(zip(models, said[-len(models) :], strict=True)),
    )
    failing = _failing(database)
    by_need = sorted(models, key=lambda name: name not in failing)
    # Each size is a number of answers, of notes, and of levels in the table.
    sizes = [(len(models), len(notes), n) for n in range(_MOST_LEVELS, _FEWEST_LEVELS - 1, -1)]
    sizes += [(len(models), n, _FEWEST_LEVELS) for n in range(len(notes), 0, -1)]
    sizes += [(n, 1, 0) for n in range(len(models), 0, -1)]
    sizes += [(1, 0, 0)]
    table = cache(partial(small_table, database, _main_dimension(found, failing)))
    for answered, noted, levels in sizes:
        hidden = by_need[answered:]
        cut = {"answer": len(hidden), "note": len(notes[noted:])}
        more = " and ".join(counted(n, f"more {what}") for what, n in cut.items() if n)
        footer = [counts, *notes[:noted]]
        if more:
            footer.append(f"--verbose gives {more}.")
        if names := [name for name in hidden if name in failing]:
            footer[-1] += f" These models have sure gaps too: {some(names)}."
        kept = [answer for name, answer in by_model.items() if name not in hidden]
        parts = [*about_all, *kept, *(table(levels) if levels else []), "\n".join(footer), places]
        if as_text(parts).count("\n") < _MOST_LINES:
            break
    return parts


def _rest(database: Database, found: list[Finding]) -> list[Part]:
    """What only the verbose summary has: the other findings, the full tables and all the notes."""
    parts: list[Part] = []
    for section, question in list(QUESTIONS.items())[1:-1]:
        models = dict.fromkeys(each.model for each in found if each.section == section)
        paragraphs = _paragraphs(found, section)
        lines = [
            f"{model}: {words}" if model and len(set(paragraphs)) > 1 else words
            for model, words in zip(models, paragraphs, strict=True)
        ]
        parts += ["\n".join([question, *dict.fromkeys(lines)])] if lines else []
    for dimension in results.main_dimensions(database):
        parts += whole_table(database, dimension["dimension"])
    return [*parts, *counted_cluster_notes(database), "\n".join(_notes(found))]
