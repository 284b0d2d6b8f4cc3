"""A model-card section for each model, as JSON and as Markdown."""

import json
import re
from collections.abc import Callable, Iterable, Sequence

from gaplens.report import findings, results, subjects, unnamed
from gaplens.report.phrases import (
    EXCLUSIONS,
    Format,
    caveat,
    formats,
    level_figure,
    listed,
    sizes,
    with_interval,
    with_unit,
)
from gaplens.report.private import Hide
from gaplens.report.readings import Reading, readings
from gaplens.report.study import Study
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.naming import in_dimension

_LEVELS_SHOWN = 100
_LIMITS = [
    "The figures describe this dataset, these topics and these prompts, not every use of a model.",
    "Intervals are 95% and cover the choice of {noun}s, not errors in labels or groups.",
    "A level is worse or better than what it is set against where the interval of the difference "
    "leaves out zero, and else alike where it lies within the tolerance{tolerance}. Those "
    "intervals hold for all of a dimension's levels at once.",
    "Gaps in other metrics than the first are exploratory, since many were looked at.",
    "A gap is an association with a group, not its effect.",
]


def model_cards(database: Database, hide: Hide, study: Study) -> dict[str, bytes]:
    """File names and their contents."""
    files = {}
    for model in subjects.models(database):
        card = _card(database, model, hide, study)
        files[f"{model['model']}.json"] = json.dumps(card, indent=2, ensure_ascii=False).encode()
        files[f"{model['model']}.md"] = _markdown(database, card, study).encode()
    return files


def _card(database: Database, model: Record, hide: Hide, study: Study) -> Record:
    name = model["model"]
    dataset, metrics = results.summary(database), results.model_metrics(database, name)
    runs = subjects.recipes(database)
    owners = {row["model"]: row["model"] for row in records(database, "from models")} | runs
    tolerance = results.setting(database, "analysis.tolerance")
    facts = {
        "noun": dataset["cluster_noun"],
        "tolerance": f" of {with_unit(metrics[0], tolerance)}" if metrics else "",
    }
    own = "select * exclude (model) from {} where model = ?"
    queries = {
        table: own.format(table)
        for table in ["estimates", "disparities", *unnamed.TABLES, *study.CARD_TABLES]
    }
    queries |= {
        table: f"{own.format(table)} and topic is null" for table in ["contrasts", "trends"]
    }
    exclusions = "select category, count(*) as rows from excluded_images group by all order by all"
    return {
        **model,
        "source": hide(model["source"]),
        "runs": [run for run, recipe in runs.items() if recipe == name],
        "wordings": {metric["metric"]: metric["wording"] for metric in metrics},
        "caveats": findings.caveats_for(database, name),
        "finding": str(findings.model_finding(database, name, study)),
        "prompts": records(database, "from prompts") if model["given_text"] == "prompts" else [],
        "question": _question(database) if model["given_text"] == "question" else None,
        "dataset": dataset,
        "exclusions": {row["category"]: row["rows"] for row in records(database, exclusions)},
        "results": {table: records(database, query, name) for table, query in queries.items()},
        "limits": [
            *(hide(n) for n in findings.warnings(database, study) if _is_about(n, model, owners)),
            *(limit.format(**facts) for limit in _LIMITS),
            *filter(None, (caveat(m, facts["noun"]) for m in metrics if not m["is_aside"])),
        ],
    }


def _is_about(note: str, model: Record, owners: dict[str, str]) -> bool:
    """A note on one model, or on a prompt, opens with its name. The others are on the dataset."""
    if note.startswith("The prompt "):
        return bool(model["given_text"] == "prompts")
    subject = note.split()[0].removesuffix("'s")
    return bool(owners.get(subject, model["model"]) == model["model"])


def _question(database: Database) -> str:
    return str(results.setting(database, "analysis.question"))


def _markdown(database: Database, card: Record, study: Study) -> str:
    dataset = card["dataset"]
    excluded = "; ".join(
        f"{count:,} {EXCLUSIONS.get(why, why)}" for why, count in card["exclusions"].items()
    )
    counts = {f"{dataset['unit_noun']}s": dataset["images"]}
    counts.setdefault("photos", dataset.get("photos"))
    counts.setdefault(f"{dataset['cluster_noun']}s", dataset["clusters"])
    counts |= {name: dataset[name] for name in ("countries", "topics")}
    dimensions = results.dimensions_in_order(database)
    names = [study.name_of(dimension) for dimension in dimensions] or ["slice"]
    facts = {
        "Model": f"mean of {len(card['runs'])} runs: " * bool(card["runs"]) + card["source"],
        "Revision": card["revision"],
        "Evaluated": ", ".join(f"{count:,} {what}" for what, count in counts.items() if count),
        "Excluded rows": excluded or "none",
        "Catalog SHA-256": dataset["catalog_hash"],
    }
    lines = [f"## Performance by {_text(listed(names))}: {_text(card['model'])}", ""]
    lines += [f"> **{caveat}**\n" for caveat in card["caveats"]]
    lines += [_text(card["finding"]), "", *(f"- {k}: {_text(v)}" for k, v in facts.items())]
    prompts = {row["prompt"] for row in card["results"]["estimates"]}
    for prompt in sorted(prompts, key=lambda name: (name != "default", name)):
        lines += ["", f"### Prompt: {_text(prompt)}", "", _templates(card, prompt)]
        metrics = results.model_metrics(database, card["model"], prompt)
        found = readings(database, card["model"], prompt)
        for dimension in dimensions:
            for group in _tables([in_dimension(m, dimension["dimension"]) for m in metrics]):
                lines += _figures(database, group, found, dimension, study)
    lines += ["", "### Limits", "", *(f"- {_text(limit)}" for limit in card["limits"]), ""]
    return "\n".join(lines)


def _tables(metrics: list[Record]) -> list[list[Record]]:
    """The lesser metrics by label get a table of their own, or one would be too wide to read."""
    shown = [metric for metric in metrics if not metric["is_aside"]]
    lesser = [
        m
        for m in shown[1:]
        if m["unit"] == "label" and (m["needs_asking"] or not m["is_comparable"])
    ]
    return [group for group in ([m for m in shown if m not in lesser], lesser) if group]


def _templates(card: Record, prompt: str) -> str:
    rows = [row for row in card["prompts"] if row["prompt"] == prompt]
    if card["question"]:
        return _text(f"“{card['question']}”")
    if not rows:
        return "The results were imported, and the prompt is not known."
    reworded = f", with topics reworded by {file}" if (file := rows[0]["topics_file"]) else ""
    return _text("; ".join(f"“{row['template']}”" for row in rows) + reworded)


def _figures(
    database: Database, metrics: list[Record], found: list[Reading], dimension: Record, study: Study
) -> list[str]:
    name, counts = dimension["dimension"], results.count_columns(database)
    own = {each.metric["metric"]: each for each in found if each.dimension == name}
    by_metric = [own.get(metric["metric"]) for metric in metrics]
    sides = _verdict_columns(by_metric[0]) if by_metric[0] and metrics[0]["is_lead"] else {}
    noun = results.summary(database)["cluster_noun"]

    def line(title: str, size: Iterable[str], figures: list[str], told: Iterable[str]) -> list[str]:
        return [title, *size, figures[0], *told, *figures[1:]]

    table = [line(name, counts, [f"{metric['wording']} (95%)" for metric in metrics], sides)]
    levels = results.level_table(database, metrics, name)
    levels, cut = results.worst_levels(levels, metrics[0], _LEVELS_SHOWN)
    for row in levels:
        figures = [level_figure(metric, row, noun) for metric in metrics]
        told = (cells.get(row["level"], "") for cells in sides.values())
        table.append(line(row["label"], (f"{row[k]:,}" for k in counts.values()), figures, told))
    ends = {
        "widest gap": _cells([r.disparity if r else None for r in by_metric], "gap", metrics, sizes)
    }
    if any(trends := [each.trend if each else None for each in by_metric]):
        ends["trend, per level"] = _cells(trends, "slope", metrics, _changes)
    for title, gaps in study.gaps(database, dimension, metrics).items():
        ends[title] = _cells(gaps, "gap", metrics, _changes)
    table += [line(t, [""] * len(counts), cells, [""] * len(sides)) for t, cells in ends.items()]
    lines = ["", _row(table[0]), "|" + " --- |" * len(table[0]), *map(_row, table[1:])]
    return [*lines, "", f"{cut} The JSON card has all."] if cut else lines


def _verdict_columns(reading: Reading) -> dict[str, dict[str, str]]:
    """By heading, each level's verdict with the difference that it follows from."""
    change, unit = _changes(reading.metric), ", points" * reading.metric["is_percent"]
    return {
        f"against {rows[0]['against_label']}{unit} (95%)": {
            row["level"]: f"{row['verdict']}: {with_interval(row, 'difference', change)}"
            for row in rows
            if row["difference"] is not None
        }
        for rows in reading.sides
    }


def _changes(metric: Record) -> Format:
    return formats(metric)[1]


def _cells(
    rows: Sequence[Record | None],
    column: str,
    metrics: list[Record],
    shown_as: Callable[[Record], Format],
) -> list[str]:
    pairs = zip(rows, metrics, strict=True)
    return [with_interval(row, column, shown_as(metric)) if row else "" for row, metric in pairs]


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    """Users' names stay text where Markdown is rendered."""
    return re.sub(r"([\\`*_\[\]<>|$~&])", r"\\\1", " ".join(text.split()))
