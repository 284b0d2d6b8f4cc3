"""What a run ends with: the headline tables, the finding, and where things are."""

import shlex
from functools import partial
from html import escape

from gaplens.home import Home
from gaplens.paper.report import study
from gaplens.report import results, subjects
from gaplens.report.findings import dataset_sentence, headline, warnings
from gaplens.report.phrases import level_figure, variant_name
from gaplens.terminal import aligned, wrapped
from gaplens.warehouse import Database, Record, caveats, open_warehouse
from gaplens.warehouse.earlier import is_format_1
from gaplens.warehouse.naming import in_dimension

Table = list[list[str]]
_LEVELS, _METRICS = 16, 2


def summary_text(home: Home) -> str:
    parts = [wrapped(p) if isinstance(p, str) else "\n".join(aligned(p)) for p in _parts(home)]
    places = [
        *aligned([[name, str(path)] for name, path in _places(home).items()]),
        f"Next       gaplens sql | ui | docs --home {shlex.quote(str(home.root))}",
    ]
    return "\n" + "\n\n".join([*parts, "\n".join(places)])


def summary_html(home: Home) -> str:
    def row(tag: str, cells: list[str]) -> str:
        shown = (f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(shown)}</tr>"

    def table(rows: Table) -> str:
        body = "".join(row("td", cells) for cells in rows[1:])
        return f"<table><thead>{row('th', rows[0])}</thead><tbody>{body}</tbody></table>"

    parts = [f"<p>{escape(p)}</p>" if isinstance(p, str) else table(p) for p in _parts(home)]
    places = (f"{name}: <code>{escape(str(path))}</code>" for name, path in _places(home).items())
    # Else a notebook takes the text between two dollar signs for a formula.
    plain = "tex2jax_ignore mathjax_ignore"
    return f'<div class="{plain}">{"".join(parts)}<p>{"<br>".join(places)}</p></div>'


def _places(home: Home) -> dict[str, object]:
    return {
        "Report": home.report / "index.html",
        "Cards": home.report / "cards",
        "Warehouse": home.warehouse,
        "Settings": home.settings_file,
    }


def _parts(home: Home) -> list[str | Table]:
    with open_warehouse(home) as database:
        parts: list[str | Table] = [*caveats(database)]
        if is_format_1(database):
            return [*parts, "This audit has the paper's tables. Run it again to add the rest."]
        parts.append(dataset_sentence(database))
        for dimension in results.main_dimensions(database):
            parts += _table(database, dimension["dimension"])
        parts += _whose_clusters(database)
        notes = (f"Note: {note}" for note in warnings(database, study))
        return [*parts, *headline(database, study), *notes]


def _shown(database: Database) -> dict[str, Record]:
    """The audit's first metrics, and any other that is a model's first."""
    return {
        row["metric"]: row
        for row in subjects.metrics(database)
        if row["is_lead"] or (row["position"] <= _METRICS and not row["is_aside"])
    }


def _whose_clusters(database: Database) -> list[str]:
    noun = results.summary(database)["cluster_noun"]
    return [
        f"For {metric['label_wording']}, only the {noun}s {which} count as evidence."
        for metric in _shown(database).values()
        if (which := metric["counted_clusters"])
    ]


def _table(database: Database, dimension: str) -> list[str | Table]:
    counts = results.count_columns(database)
    noun, every = results.summary(database)["cluster_noun"], subjects.metrics(database)
    shown = {name: in_dimension(row, dimension) for name, row in _shown(database).items()}
    table = [["model", dimension, *counts, *(f"{m['wording']} (95%)" for m in shown.values())]]
    footnote = []
    leads = [row for row in every if row["is_lead"]]
    for lead in sorted(leads, key=lambda m: (m["model"], m["prompt"] != "default", m["prompt"])):
        metrics = results.model_metrics(database, lead["model"], lead["prompt"])
        rows = results.level_table(database, metrics, dimension)
        if len(rows) > _LEVELS:
            footnote = [f"These are the worst {_LEVELS} of {len(rows):,} levels, thin ones last."]
            rows = sorted(rows, key=partial(results.level_merit, lead))[:_LEVELS]
        for row in rows:
            figures = (
                level_figure(metric, row, noun) if f"{name} estimate" in row else "-"
                for name, metric in shown.items()
            )
            sizes = (f"{row[key]:,}" for key in counts.values())
            table.append([variant_name(row), row["label"], *sizes, *figures])
    return [table, *footnote]
