"""A card as Markdown, for a reader who has never heard of gaplens."""

import re
from collections.abc import Sequence

from gaplens.base.formatting import listed
from gaplens.report.cards.model_index import front_matter
from gaplens.report.cards.tables import group_tables, overall_rows, overall_table
from gaplens.report.findings.facts import Facts
from gaplens.tasks import Task
from gaplens.warehouse import Record


def markdown(facts: Facts, task: Task, card: Record) -> str:
    metrics = facts.metrics_of({"model": card["model"], "prompt": "default"})
    tables = group_tables(facts, metrics)
    names = [facts.study.name_of(table.dimension) for table in tables]
    title = f"Performance{f' by {listed(names)}' if names else ''}: {card['model']}"
    lines = front_matter(card, task, overall_rows(facts, metrics), tables)
    lines += [f"# {_text(title)}", "", *(f"> **{caveat}**\n" for caveat in card["caveats"])]
    lines += [_text(card["finding"]), "", *_list("The evaluation", _about(task, card))]
    if metrics:
        lines += ["## Overall", "", *_table(overall_table(facts, metrics))]
    for name, table in zip(names, tables, strict=True):
        lines += [f"## By {_text(name)}", "", *(_table(table.text) if table.levels else [])]
        lines += [table.note, ""] if table.note else []
    others = f"How it serves any other group{f' than by {listed(names)}' if names else ''}"
    lines += _list("What is known", card["known"] or ["No gap is sure, and none is ruled out."])
    lines += _list("What is not known", [*card["not_known"], f"{others} was not measured."])
    return "\n".join([*lines, *_list("Limits", card["limits"])])


def _about(task: Task, card: Record) -> list[str]:
    source = f"the mean of {len(card['runs'])} runs: " * bool(card["runs"]) + card["source"]
    about = {
        "Task": task.title,
        "Model": source,
        "Model revision": card["revision"],
        "Question": card["question"] and f"“{card['question']}”",
        "Prompt": _templates(card),
        "Dataset": f"{card['dataset_name']}. {card['evaluated']}",
        "Dataset SHA-256": card["dataset"]["catalog_hash"],
        "Date": f"{card['date']}, with gaplens {card['gaplens_version']}",
    }
    return [f"{name}: {value}" for name, value in about.items() if value]


def _templates(card: Record) -> str:
    if not (rows := [row for row in card["prompts"] if row["prompt"] == "default"]):
        return ""
    reworded = f", with labels reworded by {file}" if (file := rows[0]["topics_file"]) else ""
    texts = (row["template"].replace("{topic}", "{label}") for row in rows)
    return "; ".join(f"“{text}”" for text in texts) + reworded


def _list(title: str, items: Sequence[str]) -> list[str]:
    return [f"## {title}", "", *(f"- {_text(item)}" for item in items), ""]


def _table(rows: list[list[str]]) -> list[str]:
    heading, *body = (f"| {' | '.join(map(_text, cells))} |" for cells in rows)
    return [heading, "|" + " --- |" * len(rows[0]), *body, ""]


def _text(text: str) -> str:
    """Users' names stay text where Markdown is rendered."""
    return re.sub(r"([\\`*_\[\]<>|$~&])", r"\\\1", " ".join(text.split()))
