"""A model card for each model: JSON with every figure, and Markdown to publish as it is."""

import json
import re

from gaplens.base.formatting import listed
from gaplens.gate.base import deciding
from gaplens.report import subjects
from gaplens.report.cards.markdown import markdown
from gaplens.report.cards.tables import shown_metrics
from gaplens.report.cards.thin import left_out_note, published_rows
from gaplens.report.findings.answer import lead_reason
from gaplens.report.findings.facts import Facts, Finding
from gaplens.report.findings.inputs import EXCLUDED, caveats_for
from gaplens.report.findings.requirements import by_requirement
from gaplens.report.phrases import caveat, with_unit
from gaplens.report.private import Hide, file_name
from gaplens.warehouse import Record, records
from gaplens.warehouse.lookups import recipes, setting

_TABLES = [
    "estimates",
    "disparities",
    "ranked_gaps",
    "slices",
    "slice_traits",
    "intersections",
    "condition_effects",
]
# The task that a card states for a model that is only a file of outcomes, which may be of any task.
_OUTCOMES = {"type": "other", "name": "evaluation of per-image results"}
_LIMITS = [
    "The figures describe this dataset and its labels, and may not hold for other uses.",
    "Intervals allow for the chance choice of {noun}s, and not for errors in labels or groups.",
    "A gap is an association with a group, and no proof that belonging to it is the cause.",
]
# Matches a sentence that names a setting, a flag or a table. That is advice for whoever runs the
# audit, and is of no use to the reader of a card.
_ADVICE = re.compile(r"`|--\w|\[\w+\]|\btable \w+_")


def model_cards(facts: Facts, found: list[Finding], hide: Hide) -> dict[str, bytes]:
    """The files of every model's card, by file name. `hide` removes private paths from a text."""
    files, hub_task = {}, {"type": facts.task.hub_task, "name": facts.task.title}
    for model in subjects.models(facts.database):
        own = [
            each._replace(sentence=hide(each.sentence))
            for each in found
            if (each.model, each.prompt) == (model["model"], "default") or each.section == "inputs"
        ]
        card = _card(facts, model, own, hide)
        files[f"{model['model']}.json"] = json.dumps(card, indent=2, ensure_ascii=False).encode()
        task = _OUTCOMES if card["task"] == "outcomes" else hub_task
        files[f"{model['model']}.md"] = markdown(facts, task, card).encode()
    return files


def _card(facts: Facts, model: Record, found: list[Finding], hide: Hide) -> Record:
    """The contents of the card's JSON file, from which its Markdown is also made."""
    database, name = facts.database, model["model"]
    metrics = facts.metrics_of({"model": name, "prompt": "default"})
    own = "select * exclude (model) from {} where model = ?"
    queries = {table: own.format(table) for table in [*_TABLES, *facts.study.CARD_TABLES]}
    queries |= {t: f"{own.format(t)} and topic is null" for t in ["contrasts", "trends"]}
    [run] = records(database, "select max(run_at)::date::varchar as date from runs")
    [version] = records(database, "select value from audit_settings where setting = 'gaplens'")
    counts, *warnings = (each.sentence for each in found if each.section == "inputs")
    selected = _selected(facts, metrics, found)
    every = {table: records(database, query, name) for table, query in queries.items()}
    shown = {table: published_rows(facts, name, table, rows) for table, rows in every.items()}
    levels = [{(r["dimension"], r["level"]) for r in each["estimates"]} for each in (every, shown)]
    catalogs = list(map(file_name, setting(database, "dataset.catalog")))
    said = [each.sentence for each in found if each.section == "answer" and not each.is_detail]
    reasons = (each.sentence for each in lead_reason(facts) if each.sentence not in said)
    is_asked = model["given_text"] == "question"
    return {
        **model,
        "source": hide(model["source"]),
        "runs": [each for each, recipe in recipes(database).items() if recipe == name],
        "task": _task(facts, metrics),
        "dataset_name": str(setting(database, "dataset.name") or listed(catalogs)),
        "date": run["date"],
        "gaplens_version": version["value"],
        "wordings": {metric["metric"]: metric["wording"] for metric in metrics},
        "directions": {metric["metric"]: metric["direction"] for metric in metrics},
        "caveats": caveats_for(database, name),
        "finding": " ".join([*said, *reasons]),
        "requirements": _requirements(facts, name, found),
        "known": list(dict.fromkeys(each.sentence for each in selected if not each.is_open)),
        "not_known": list(dict.fromkeys(each.sentence for each in selected if each.is_open)),
        "prompts": records(database, "from prompts") if model["given_text"] == "prompts" else [],
        "question": setting(database, "analysis.question") if is_asked else None,
        "dataset": facts.counts,
        "evaluated": counts,
        "exclusions": {row["category"]: row["rows"] for row in records(database, EXCLUDED)},
        "results": shown,
        "left_out": left_out_note(facts, len(levels[0] - levels[1])) or None,
        "limits": _limits(facts, model, metrics, warnings),
    }


def _requirements(facts: Facts, model: str, found: list[Finding]) -> Record | None:
    """The verdict on the audit's requirements and on each of them, or None if it has none."""
    if not (result := facts.judgement({"model": model, "prompt": "default"})):
        return None
    deciding_checks = map(deciding, by_requirement(result).values())
    return {
        "verdict": result.verdict,
        "limits": [
            {
                "setting": c.setting,
                "metric": c.metric["metric"],
                "bound": c.bound,
                "verdict": c.verdict,
            }
            for c in deciding_checks
        ],
        "findings": [each.sentence for each in found if each.section == "requirements"],
    }


def _task(facts: Facts, metrics: list[Record]) -> str:
    """The audit's task, or `outcomes` if it was only the default and no metric confirms it."""
    own = [metric for metric in metrics if metric["metric"] != "no_answer"]
    if facts.task.is_default and own and not any(metric["is_built_in"] for metric in own):
        return "outcomes"
    return facts.task.name


def _selected(facts: Facts, metrics: list[Record], found: list[Finding]) -> list[Finding]:
    """The findings that a card lists: the gaps in every dimension, and the other sections only for
    the dimension with the worst gap."""
    if not metrics:
        return []
    judged = {None, *(metric["metric"] for metric in metrics if metric["is_judged"])}
    main = {None, *(each.dimension for each in facts.readings_of(metrics[0])[:1])}

    def is_selected(each: Finding) -> bool:
        is_lead = each.metric in (None, metrics[0]["metric"], *facts.task.traded_errors)
        if each.section == "who":
            return each.dimension is not None and (is_lead or not each.is_open)
        if not is_lead:
            return False
        if each.section == "surely":  # the card's tables already have the significant intervals
            return each.is_open and each.source != "trends"
        if each.section == "next":
            return each.source == "remedies" and not each.is_detail and each.dimension in main
        is_wanted = each.section in ("curves", "slices", "what", "why", "conditions", "data")
        return is_wanted and not each.is_detail and each.dimension in main

    return [each for each in found if each.metric in judged and is_selected(each)]


def _limits(facts: Facts, model: Record, metrics: list[Record], warnings: list[str]) -> list[str]:
    """The card's limitations: warnings on this model or the dataset, and caveats on the method."""
    owners = {row["model"]: row["model"] for row in records(facts.database, "from models")}
    owners |= recipes(facts.database)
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
    """A warning without the sentences that tell the auditor what to do."""
    fact, *more = re.split(r"(?<=\.) (?=[A-Z])", note)
    return " ".join([fact, *(sentence for sentence in more if not _ADVICE.search(sentence))])


def _is_about(note: str, model: Record, owners: dict[str, str]) -> bool:
    """Whether a warning applies to this model. One about a model or a prompt starts with its name,
    and any other is about the dataset. `owners` maps each model or run to its card's model."""
    if note.startswith("The prompt "):
        return bool(model["given_text"] == "prompts")
    subject = note.split()[0].removesuffix("'s")
    return bool(owners.get(subject, model["model"]) == model["model"])
