"""A card as Markdown, for a reader who has never heard of gaplens."""

from collections.abc import Sequence

from gaplens.base.formatting import listed
from gaplens.report.cards.conditions import condition_table
from gaplens.report.cards.model_index import front_matter
from gaplens.report.cards.tables import group_tables, overall_rows, overall_table
from gaplens.report.findings.facts import Facts
from gaplens.warehouse import Record
from gaplens.warehouse.exports import markdown_text


def markdown(facts: Facts, task: Record, card: Record) -> str:
    """The whole card. `task` has the task's `type` and `name`, as the Hugging Face Hub wants
    them."""
    metrics = facts.metrics_of({"model": card["model"], "prompt": "default"})
    tables = group_tables(facts, metrics)
    names = [facts.study.name_of(table.dimension) for table in tables]
    title = f"Performance{f' by {listed(names)}' if names else ''}: {card['model']}"
    lines = front_matter(card, task, overall_rows(facts, metrics), tables)
    lines += [f"# {markdown_text(title)}", "", *(f"> **{caveat}**\n" for caveat in card["caveats"])]
    lines += [markdown_text(card["finding"]), "", *_list("The evaluation", _about(task, card))]
    if card["requirements"]:
        lines += _list("Requirements", card["requirements"]["findings"])
    if metrics:
        lines += ["## Overall", "", *_table(overall_table(facts, metrics))]
    for name, table in zip(names, tables, strict=True):
        lines += [f"## By {markdown_text(name)}", "", *(_table(table.text) if table.levels else [])]
        lines += [table.note, ""] if table.note else []
    changes, notes = condition_table(facts, card["model"])
    if changes:
        lines += ["## Under changed photos", "", *_table(changes)]
        lines += [*(f"- {markdown_text(note)}" for note in notes), ""]
    others = f"How it serves any other group{f' than by {listed(names)}' if names else ''}"
    lines += _list("What is known", card["known"] or ["No gap is sure, and none is ruled out."])
    lines += _list("What is not known", [*card["not_known"], f"{others} was not measured."])
    return "\n".join([*lines, *_list("Limits", card["limits"])])


def _about(task: Record, card: Record) -> list[str]:
    source = card["source"]
    if card["runs"]:
        source = f"the mean of {len(card['runs'])} runs: {source}"
    question = (card["question"] or "").replace("{question}", "(the dataset's question)")
    about = {
        "Task": task["name"],
        "Model": source,
        "Model revision": card["revision"],
        "Question": question and f"“{question}”",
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
    return [f"## {title}", "", *(f"- {markdown_text(item)}" for item in items), ""]


def _table(rows: list[list[str]]) -> list[str]:
    heading, *body = (f"| {' | '.join(map(markdown_text, cells))} |" for cells in rows)
    return [heading, "|" + " --- |" * len(rows[0]), *body, ""]
