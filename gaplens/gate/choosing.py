"""From the names that the user gave the gate, or their defaults, to rows of the warehouse."""

import json
from typing import TYPE_CHECKING

from gaplens.base.errors import InputError, some, suggest
from gaplens.gate.check import Check
from gaplens.warehouse import Database, Record, records, task_of
from gaplens.warehouse.naming import in_dimension, named

if TYPE_CHECKING:
    from gaplens.sections.gate import Gate

_FORMAT_1_TOLERANCE = 0.02


def metrics_of(database: Database, name: str) -> list[Record]:
    known: dict[str, list[Record]] = {}
    for row in records(database, "from model_metrics order by position"):
        known.setdefault(f"{row['model']}/{row['prompt']}".removesuffix("/default"), []).append(row)
    if (plain := name.removesuffix("/default")) not in known:
        raise InputError(f"No model with results is named {name!r}. {suggest(name, known)}")
    return known[plain]


def chosen_checks(
    homes: tuple[Database, Database], entrants: tuple[list[Record], list[Record]], policy: "Gate"
) -> list[Check]:
    """One for each metric, topic and dimension."""
    task, shared = task_of(homes[1]), [{row["metric"] for row in each} for each in entrants]
    traded = [name for name in task.traded_errors if name in shared[0] & shared[1]]
    metrics = [_metric(*entrants, name) for name in _distinct(policy.metric or traded)]
    groupings = [_dimension(homes, name) for name in _distinct(policy.by)]
    checks = []
    for before, metric in metrics:
        if policy.max_ratio and not (before["is_rate"] and metric["is_rate"]):
            raise InputError(
                f"--max-ratio is for rates, and {metric['wording']} is none. Give a --tolerance."
            )
        max_ratio = policy.max_ratio
        if policy.tolerance is None and not max_ratio and before["is_rate"] and metric["is_rate"]:
            max_ratio = _saved(homes[1], "analysis.max_ratio") or task.max_ratio
        tolerance = None if max_ratio else _tolerance(homes[1], metric, policy.tolerance)
        limits = tolerance, max_ratio
        topics = [_topic(homes[1], metric, name) for name in policy.topic or []]
        checks += [
            Check(before, _worded(homes, metric, topic, grouping), topic, grouping, *limits)
            for topic in _distinct(topics)
            for grouping in groupings
        ]
    return checks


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
    if before["direction"] != chosen["direction"]:
        raise InputError(
            f"The homes disagree on whether a higher {chosen['wording']} is better. Give both the "
            "same `lower_is_better` or `direction`."
        )
    return before, chosen


def _topic(database: Database, metric: Record, name: str) -> str:
    from gaplens.catalog.names import clean_topic  # the catalog's readers are slow to import

    topic = clean_topic(name)
    known = [row["topic"] for row in records(database, "select distinct topic from image_topics")]
    if topic not in known:
        raise InputError(f"This audit has no topic {name!r}. {suggest(topic, known)}")
    query = "from observations where (metric, topic) = (?, ?) limit 1"
    if not records(database, query, metric["metric"], topic):
        raise InputError(
            f"No value of {metric['wording']} is the topic {topic!r}'s own. Choose another "
            "--metric or --topic: `topic_estimates` has those that go together."
        )
    return topic


def _dimension(homes: tuple[Database, Database], name: str | None) -> Record:
    of_old, known = (
        {row["dimension"]: row for row in records(home, "from dimensions")}
        | {"overall": {"dimension": "overall", "is_binned": False, "is_lead": False}}
        for home in homes
    )
    name = name or next(name for name, row in known.items() if row["is_lead"])
    if name not in known:
        raise InputError(f"This audit has no group {name!r}. {suggest(name, known)}")
    if name not in of_old:
        raise InputError(
            f"The groups differ: the baseline's audit has no group {name!r}. Add it there, or "
            f"choose with --by among {some(sorted(of_old.keys() & known.keys()))}."
        )
    return known[name]


def _saved(database: Database, setting: str) -> float | None:
    rows = records(database, "from audit_settings where setting = ?", setting)
    return json.loads(rows[0]["value"]) if rows else None


def _tolerance(database: Database, metric: Record, given: float | None) -> float:
    if given is None:
        saved = _saved(database, "analysis.tolerance")
        given = _FORMAT_1_TOLERANCE if saved is None else saved
    if metric["is_rate"] and given > 1:
        raise InputError(
            f"--tolerance is a loss in {metric['wording']}, from 0 to 1, such as 0.02."
        )
    return given
