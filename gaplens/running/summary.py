"""What a run ends with, in a terminal or a notebook: the answer, a table, and where things are."""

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
from gaplens.report.findings import QUESTIONS, Finding, main_findings
from gaplens.report.text_tables import Part, Table, small_table, whole_table, whose_clusters
from gaplens.warehouse import Database, caveats, open_warehouse, records
from gaplens.warehouse.earlier import is_earlier, is_format_1
from gaplens.warehouse.naming import optional_rows

_MOST_LINES = 32  # which leaves room for a run's progress on a screen of 40
_FEWEST_LEVELS, _MOST_LEVELS = 3, 8
_WITH_SURE_GAPS = "select distinct model from ranked_gaps where is_sure and prompt = 'default'"
_FORMAT_1 = "This audit has the paper's tables. Run it again to add the rest."
_EARLIER = (
    "An earlier gaplens made this audit, and did not correct its findings for the number of groups "
    "and metrics. Run it again for an answer that is corrected."
)


class Summary(NamedTuple):
    short: str
    verbose: str


def summary_text(home: Home) -> str:
    return summaries(home).short


def summaries(home: Home) -> Summary:
    tools = f"gaplens sql | ui | docs --home {shlex.quote(str(home.root))}"
    places = [[name, str(path)] for name, path in _places(home).items()]
    every_place = [*places, ["Next", tools]]
    with open_warehouse(home) as database:
        if is_format_1(database):
            return Summary(*[_text([*caveats(database), _FORMAT_1, every_place])] * 2)
        if is_earlier(database):
            return Summary(*[_text([*_as_recorded(database), every_place])] * 2)
        found = main_findings(database, study)
        short = _fitted(database, found, [*places[:2], ["More", f"--verbose, or {tools}"]])
        whole = [*_answers(database, found), *_rest(database, found), every_place]
        return Summary(_text(short), _text(whole))


def summary_html(home: Home) -> str:
    with open_warehouse(home) as database:
        if is_format_1(database):
            body = _html([*caveats(database), _FORMAT_1])
        elif is_earlier(database):
            body = _html(_as_recorded(database))
        else:
            found = main_findings(database, study)
            table = small_table(database, _answering(database, found), _MOST_LEVELS)
            shown = [*_answers(database, found), *table]
            rest = f"<summary>Every finding and table</summary>{_html(_rest(database, found))}"
            body = f"{_html(shown)}<details>{rest}</details>"
    places = (f"{name}: <code>{escape(str(path))}</code>" for name, path in _places(home).items())
    # Else a notebook takes the text between two dollar signs for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}<p>{"<br>".join(places)}</p></div>'


def _places(home: Home) -> dict[str, object]:
    return {
        "Report": home.report / "index.html",
        "Cards": home.report / "cards",
        "Warehouse": home.warehouse,
        "Settings": home.settings_file,
    }


def _text(parts: Sequence[Part]) -> str:
    blocks = (
        "\n".join(map(wrapped, part.split("\n")) if isinstance(part, str) else aligned(part))
        for part in parts
    )
    return "\n" + "\n\n".join(blocks)


def _html(parts: Sequence[Part]) -> str:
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
    """One on the whole audit, if it has any sentence, and then one for each model."""
    own = (each for each in found if each.section == section)
    return [
        " ".join(each.sentence for each in of_model)
        for _, of_model in groupby(own, key=lambda each: each.model)
    ]


def _answers(database: Database, found: list[Finding]) -> list[str]:
    return [*caveats(database), *_paragraphs(found, "answer")]


def _as_recorded(database: Database) -> list[Part]:
    """An earlier release's own answer, where it stored one, and its tables."""
    stored = optional_rows(database, "findings", "order by position")
    answers = _answers(database, [Finding(**row, is_detail=False) for row in stored])
    dimensions = (row["dimension"] for row in results.main_dimensions(database))
    tables = (part for name in dimensions for part in small_table(database, name, _MOST_LEVELS))
    return [_EARLIER, *answers, *tables]


def _answering(database: Database, found: list[Finding]) -> str | None:
    """The dimension of the first sure gap in the answer, or else the first that is discussed."""
    failing = {row["model"] for row in records(database, _WITH_SURE_GAPS)}
    about = [each for each in found if each.section == "who" and each.dimension]
    about.sort(key=lambda each: each.model not in failing)
    return about[0].dimension if about else None


def _notes(found: list[Finding]) -> list[str]:
    counts, *warnings = (each.sentence for each in found if each.section == "inputs")
    return [counts, *(f"Note: {warning}" for warning in warnings)]


def _fitted(database: Database, found: list[Finding], places: Table) -> list[Part]:
    """As much as fits, and a count of what does not. The table shrinks first, then the later notes
    give way, then the table, and only then the answers: those without a sure gap first."""
    answers, (counts, *notes) = _answers(database, found), _notes(found)
    models = [
        *dict.fromkeys(each.model for each in found if each.section == "answer" and each.model)
    ]
    about_all, by_model = (
        answers[: -len(models)],
        dict(zip(models, answers[-len(models) :], strict=True)),
    )
    failing = {row["model"] for row in records(database, _WITH_SURE_GAPS)}
    by_need = sorted(models, key=lambda name: name not in failing)
    sizes = [(len(models), len(notes), n) for n in range(_MOST_LEVELS, _FEWEST_LEVELS - 1, -1)]
    sizes += [(len(models), n, _FEWEST_LEVELS) for n in range(len(notes), 0, -1)]
    sizes += [(n, 1, 0) for n in range(len(models), 0, -1)]
    sizes += [(1, 0, 0)]
    table = cache(partial(small_table, database, _answering(database, found)))
    for answered, noted, levels in sizes:
        hidden = by_need[answered:]
        cut = {"answer": len(hidden), "note": len(notes[noted:])}
        more = " and ".join(counted(n, f"more {what}") for what, n in cut.items() if n)
        footer = [counts, *notes[:noted], *[f"--verbose gives {more}."] * bool(more)]
        if names := [name for name in hidden if name in failing]:
            footer[-1] += f" These models have sure gaps too: {some(names)}."
        kept = [answer for name, answer in by_model.items() if name not in hidden]
        parts = [*about_all, *kept, *(table(levels) if levels else []), "\n".join(footer), places]
        if _text(parts).count("\n") < _MOST_LINES:
            break
    return parts


def _rest(database: Database, found: list[Finding]) -> list[Part]:
    """Every other question with its findings, each main dimension's table, and the notes."""
    parts: list[Part] = []
    for section, question in list(QUESTIONS.items())[1:-1]:
        models = dict.fromkeys(each.model for each in found if each.section == section)
        paragraphs = _paragraphs(found, section)
        lines = [
            f"{model}: " * bool(model and len(set(paragraphs)) > 1) + words
            for model, words in zip(models, paragraphs, strict=True)
        ]
        parts += ["\n".join([question, *dict.fromkeys(lines)])] if lines else []
    for dimension in results.main_dimensions(database):
        parts += whole_table(database, dimension["dimension"])
    return [*parts, *whose_clusters(database), "\n".join(_notes(found))]
