"""A model card for each model: JSON with every figure, and Markdown to publish as it is."""

import json
import re

from gaplens.base.formatting import listed
from gaplens.report import results, subjects
from gaplens.report.cards.markdown import markdown
from gaplens.report.cards.tables import shown_metrics
from gaplens.report.cards.thin import left_out_note, published_rows
from gaplens.report.findings import Finding, caveats_for
from gaplens.report.findings.facts import Facts
from gaplens.report.findings.inputs import EXCLUDED
from gaplens.report.phrases import caveat, is_users, with_unit
from gaplens.report.private import Hide, file_name
from gaplens.tasks import Task
from gaplens.warehouse import Record, records

_TABLES = ["estimates", "disparities", "ranked_gaps", "slices", "slice_traits", "intersections"]


class _AnyTask(Task):
    title, hub_task = "evaluation of per-image results", "other"


_OUTCOMES = _AnyTask()
_LIMITS = [
    "The figures describe this dataset and its labels, and may not hold for other uses.",
    "Intervals allow for the chance choice of {noun}s, and not for errors in labels or groups.",
    "A gap is an association with a group, and no proof that belonging to it is the cause.",
]
# A sentence that names a setting, a flag or a table advises the auditor, not a card's reader.
_ADVICE = re.compile(r"`|--\w|\[\w+\]|\btable \w+_")


def model_cards(facts: Facts, found: list[Finding], hide: Hide) -> dict[str, bytes]:
    """File names and their contents."""
    files = {}
    for model in subjects.models(facts.database):
        own = [
            each._replace(sentence=hide(each.sentence))
            for each in found
            if (each.model, each.prompt) == (model["model"], "default") or each.section == "inputs"
        ]
        card = _card(facts, model, own, hide)
        files[f"{model['model']}.json"] = json.dumps(card, indent=2, ensure_ascii=False).encode()
        task = _OUTCOMES if card["task"] == "outcomes" else facts.task
        files[f"{model['model']}.md"] = markdown(facts, task, card).encode()
    return files


def _card(facts: Facts, model: Record, found: list[Finding], hide: Hide) -> Record:
    database, name = facts.database, model["model"]
    metrics = facts.metrics_of({"model": name, "prompt": "default"})
    own = "select * exclude (model) from {} where model = ?"
    queries = {table: own.format(table) for table in [*_TABLES, *facts.study.CARD_TABLES]}
    queries |= {t: f"{own.format(t)} and topic is null" for t in ["contrasts", "trends"]}
    [run] = records(database, "select max(run_at)::date::varchar as date from runs")
    [version] = records(database, "select value from audit_settings where setting = 'gaplens'")
    counts, *warnings = (each.sentence for each in found if each.section == "inputs")
    told = _told(facts, metrics, found)
    every = {table: records(database, query, name) for table, query in queries.items()}
    shown = {table: published_rows(facts, name, table, rows) for table, rows in every.items()}
    is_asked = model["given_text"] == "question"
    return {
        **model,
        "source": hide(model["source"]),
        "runs": [each for each, recipe in subjects.recipes(database).items() if recipe == name],
        "task": _task(facts, metrics),
        "dataset_name": _dataset_name(facts),
        "date": run["date"],
        "gaplens_version": version["value"],
        "wordings": {metric["metric"]: metric["wording"] for metric in metrics},
        "directions": {metric["metric"]: metric["direction"] for metric in metrics},
        "caveats": caveats_for(database, name),
        "finding": " ".join(f.sentence for f in found if f.section == "answer" and not f.is_detail),
        "known": list(dict.fromkeys(each.sentence for each in told if not each.is_open)),
        "not_known": list(dict.fromkeys(each.sentence for each in told if each.is_open)),
        "prompts": records(database, "from prompts") if model["given_text"] == "prompts" else [],
        "question": results.setting(database, "analysis.question") if is_asked else None,
        "dataset": facts.counts,
        "evaluated": counts,
        "exclusions": {row["category"]: row["rows"] for row in records(database, EXCLUDED)},
        "results": shown,
        "left_out": left_out_note(facts, len(_levels(every) - _levels(shown))) or None,
        "limits": _limits(facts, model, metrics, warnings),
    }


def _levels(tables: dict[str, list[Record]]) -> set[tuple[str, str]]:
    return {(row["dimension"], row["level"]) for row in tables["estimates"]}


def _task(facts: Facts, metrics: list[Record]) -> str:
    """Classification is only the default, and a file of outcomes may be of any task."""
    own = [metric for metric in metrics if metric["metric"] != "no_answer"]
    if facts.task.is_default and own and all(map(is_users, own)):
        return "outcomes"
    return str(results.setting(facts.database, "dataset.task"))


def _dataset_name(facts: Facts) -> str:
    files = map(file_name, results.setting(facts.database, "dataset.catalog"))
    return str(results.setting(facts.database, "dataset.name") or listed(list(files)))


def _told(facts: Facts, metrics: list[Record], found: list[Finding]) -> list[Finding]:
    """Whom it fails in every dimension, and all else in the one that shows most."""
    if not metrics:
        return []
    judged = {None, *(metric["metric"] for metric in metrics if metric["is_judged"])}
    main = {None, *(each.dimension for each in facts.readings_of(metrics[0])[:1])}

    def is_told(each: Finding) -> bool:
        is_lead = each.metric in (None, metrics[0]["metric"], *facts.task.traded_errors)
        if each.section == "who":
            return each.dimension is not None and (is_lead or not each.is_open)
        if not is_lead:
            return False
        if each.section == "surely":  # the tables have the intervals of what is sure
            return each.is_open and each.source != "trends"
        if each.section == "next":
            return each.source == "remedies" and not each.is_detail and each.dimension in main
        is_wanted = each.section in ("curves", "slices", "what", "why", "data")
        return is_wanted and not each.is_detail and each.dimension in main

    return [each for each in found if each.metric in judged and is_told(each)]


def _limits(facts: Facts, model: Record, metrics: list[Record], warnings: list[str]) -> list[str]:
    owners = {row["model"]: row["model"] for row in records(facts.database, "from models")}
    owners |= subjects.recipes(facts.database)
    notes = (_without_advice(note) for note in warnings if _is_about(note, model, owners))
    verdicts = [
        "A group is worse or better than what it is set against where the interval of the "
        "difference leaves out zero, and alike where that lies within a tolerance of "
        f"{with_unit(metric, metric['tolerance'])}. It is only possibly worse where that does not "
        "survive a correction for all the groups and metrics of the audit. “Cannot tell” is no "
        "proof of fairness."
        for metric in metrics[:1]
    ]
    return [
        *notes,
        *(limit.format(noun=facts.noun) for limit in _LIMITS),
        *verdicts,
        *filter(None, (caveat(metric, facts.noun) for metric in shown_metrics(facts, metrics))),
    ]


def _without_advice(note: str) -> str:
    fact, *more = re.split(r"(?<=\.) (?=[A-Z])", note)
    return " ".join([fact, *(sentence for sentence in more if not _ADVICE.search(sentence))])


def _is_about(note: str, model: Record, owners: dict[str, str]) -> bool:
    """A note on one model, or on a prompt, opens with its name. The others are on the dataset."""
    if note.startswith("The prompt "):
        return bool(model["given_text"] == "prompts")
    subject = note.split()[0].removesuffix("'s")
    return bool(owners.get(subject, model["model"]) == model["model"])
