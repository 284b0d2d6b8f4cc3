"""From the names that the user gave the gate, or their defaults, to rows of the warehouse."""

import json
from typing import TYPE_CHECKING

from gaplens.base.errors import InputError, some, suggest
from gaplens.gate.check import OVERALL, Check
from gaplens.gate.directions import require_directions
from gaplens.gate.withheld import NO_ANSWER
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.dbt_project import read_seed
from gaplens.warehouse.earlier import is_format_1, is_users_metric
from gaplens.warehouse.naming import in_dimension, named

if TYPE_CHECKING:
    from gaplens.config.gate import Gate

_EARLIER_TOLERANCE = 0.02  # for a warehouse that records no default


def metrics_of(database: Database, name: str) -> list[Record]:
    known: dict[str, list[Record]] = {}
    for row in records(database, "from model_metrics order by position"):
        known.setdefault(f"{row['model']}/{row['prompt']}".removesuffix("/default"), []).append(row)
    if (plain := name.removesuffix("/default")) not in known:
        raise InputError(f"No model with results is named {name!r}. {suggest(name, known)}")
    return known[plain]


def with_no_answer(old: list[Record], new: list[Record]) -> tuple[list[Record], list[Record]]:
    """Where only one of two homes counts missing results, the other gets that metric too."""
    counted = [row for row in [*old, *new] if row["metric"] == NO_ANSWER]
    if len(counted) != 1:
        return old, new
    old, new = (
        rows
        if counted[0] in rows
        else [*rows, counted[0] | {key: rows[0][key] for key in ("model", "prompt")}]
        for rows in (old, new)
    )
    return old, new


def chosen_checks(
    homes: tuple[Database, Database], entrants: tuple[list[Record], list[Record]], policy: "Gate"
) -> list[Check]:
    """One for each metric, topic and dimension. By default, no dimension is left out."""
    names = _distinct(policy.metric or _judged(homes, *entrants, policy.topic))
    metrics = [_metric(*entrants, name) for name in names]
    require_directions(homes, metrics)
    checks = []
    for before, metric in metrics:
        # All rates share a scale. Any other metric has units of its own, and so its own limit.
        first = metrics[0][1]
        is_own = bool(policy.metric) or metric is first or (metric["is_rate"] and first["is_rate"])
        limits = _limits(homes[1], before, metric, policy, is_own)
        for topic in _distinct([_topic(homes[1], metric, name) for name in policy.topic or []]):
            for name in _distinct(policy.by or _dimensions_with(homes, before, metric)):
                grouping = _dimension(homes[1], name or OVERALL)
                worded = _worded(homes, metric, topic, grouping)
                checks.append(Check(before, worded, topic, grouping, *limits, bool(policy.by)))
    return checks


def _judged(
    homes: tuple[Database, Database], old: list[Record], new: list[Record], topics: list[str] | None
) -> list[str]:
    """The first metric that the two share, and those that it can hide."""
    first = _metric(old, new, None)[1]["metric"]
    _require_outcomes(homes[0], old, new)
    # A warehouse of an earlier release does not record which are judged.
    always = {row["metric"] for row in read_seed("metrics") if row["is_always_judged"] == "true"}
    of_old = {row["metric"] for row in old}
    others = [
        row["metric"]
        for row in new
        if row.get("is_judged", row["metric"] in always or is_users_metric(homes[1], row))
        and row["is_comparable"]
        and row["metric"] in of_old
        and all(_has_topic(homes[1], row, name) for name in topics or [])
    ]
    return [first, *others]


def _require_outcomes(database: Database, old: list[Record], new: list[Record]) -> None:
    """Otherwise a candidate would pass by leaving out the column in which it is worse."""
    of_new = {row["metric"] for row in new}
    lacking = [
        row["metric"]
        for row in old
        if row["metric"] not in of_new
        and not row.get("own_sql_digest")
        and is_users_metric(database, row)
    ]
    if lacking:
        raise InputError(
            f"{new[0]['model']} has no values of {some(lacking)}, which the baseline has, so a "
            "loss there cannot be ruled out. Add them to its file of outcomes, or choose the "
            "metrics to judge with --metric."
        )


def _dimensions_with(homes: tuple[Database, Database], before: Record, metric: Record) -> list[str]:
    """Those in which either model has the metric. AP, for one, has none by groups of objects."""
    known = [row["dimension"] for row in records(homes[1], "from dimensions")]
    if is_format_1(homes[1]):
        return known
    query = "select distinct dimension from estimates where (model, prompt, metric) = (?, ?, ?)"
    having = {
        row["dimension"]
        for home, each in zip(homes, (before, metric), strict=True)
        if not is_format_1(home)
        for row in records(home, query, each["model"], each["prompt"], each["metric"])
    }
    ordered = records(homes[1], "from dimensions order by not is_lead, position")
    return [row["dimension"] for row in ordered if row["dimension"] in having]


def _limits(
    database: Database, before: Record, metric: Record, policy: "Gate", is_own: bool
) -> tuple[float | None, float | None]:
    """A tolerance or a ratio. `is_own` says whether the user's limit is meant for this metric."""
    is_rate = before["is_rate"] and metric["is_rate"]
    if is_own and policy.max_ratio and not is_rate:
        raise InputError(
            f"--max-ratio is for rates, and {metric['wording']} is none. Give a --tolerance."
        )
    # Missing results are often none at all, and then no ratio has an upper end.
    takes_ratio = is_rate and (metric["metric"] != NO_ANSWER or bool(policy.metric))
    if takes_ratio and policy.tolerance is None:
        saved = _saved(database, "analysis.max_ratio") or task_of(database).max_ratio
        if max_ratio := policy.max_ratio or saved:
            return None, max_ratio
    given = _saved(database, "analysis.tolerance") if policy.tolerance is None else policy.tolerance
    if given is None or not is_own:
        # The baseline's spread sets the default, or a noisier candidate would be allowed more.
        default = before.get("default_tolerance") or metric.get("default_tolerance")
        return _EARLIER_TOLERANCE if default is None else default, None
    if metric["is_rate"] and given > 1:
        raise InputError(
            f"--tolerance is a loss in {metric['wording']}, from 0 to 1, such as 0.02."
        )
    return given, None


def _worded(
    homes: tuple[Database, Database], metric: Record, topic: str | None, grouping: Record
) -> Record:
    [metric] = named(homes[1], [metric])
    if topic is not None:
        return metric | {"wording": metric["label_wording"], "positive": None}
    return in_dimension(metric, grouping["dimension"])


def _distinct(names: list[str] | None) -> list[str | None]:
    """None stands for the default."""
    return [*dict.fromkeys(names)] if names else [None]


def _metric(old: list[Record], new: list[Record], name: str | None) -> tuple[Record, Record]:
    of_old = {row["metric"] for row in old}
    shared = {r["metric"]: r for r in new if r["is_comparable"] and r["metric"] in of_old}
    defaults = [metric for metric, row in shared.items() if not row["needs_asking"]]
    if not shared or not (name or defaults):
        raise InputError(
            "These two share no metric that can choose between them. One has "
            f"{some(sorted(of_old), 9)}, and the other {some((r['metric'] for r in new), 9)}."
        )
    if name is not None and name not in shared:
        raise InputError(f"These two cannot be compared on {name!r}. {suggest(name, shared)}")
    chosen = shared[name or defaults[0]]
    before = next(row for row in old if row["metric"] == chosen["metric"])
    if before.get("own_sql_digest") != chosen.get("own_sql_digest"):
        raise InputError(
            f"The two homes define {chosen['metric']} by different SQL. Run the baseline's home "
            "again with today's files in its `models` folder."
        )
    return before, chosen


def _topic(database: Database, metric: Record, name: str) -> str:
    from gaplens.data.names import clean_topic

    topic = clean_topic(name)
    known = [row["topic"] for row in records(database, "select distinct topic from image_topics")]
    if topic not in known:
        raise InputError(f"This audit has no topic {name!r}. {suggest(topic, known)}")
    if not _has_topic(database, metric, name):
        raise InputError(
            f"No value of {metric['wording']} is the topic {topic!r}'s own. Choose another "
            "--metric or --topic: `topic_estimates` has those that go together."
        )
    return topic


def _has_topic(database: Database, metric: Record, name: str) -> bool:
    from gaplens.data.names import clean_topic

    query = "from observations where (metric, topic) = (?, ?) limit 1"
    return bool(records(database, query, metric["metric"], clean_topic(name)))


def _dimension(database: Database, name: str) -> Record:
    """Across homes, both models are judged in the groups of the candidate's."""
    known = {row["dimension"]: row for row in records(database, "from dimensions")}
    known[OVERALL] = {"dimension": OVERALL, "is_binned": False}
    if name not in known:
        raise InputError(f"This audit has no group {name!r}. {suggest(name, known)}")
    return known[name]


def _saved(database: Database, setting: str) -> float | None:
    rows = records(database, "from audit_settings where setting = ?", setting)
    return json.loads(rows[0]["value"]) if rows else None
