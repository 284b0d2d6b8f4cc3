"""Turns the names that the user gave the gate, or their defaults, into checks with limits.

The functions on one model's metrics and on dimensions serve `check` too.
In this module, `old` is the baseline's rows of `model_metrics` and `new` is the candidate's.
"""

from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING

from gaplens.base.errors import InputError, some, suggest
from gaplens.gate.check import NO_ANSWER, OVERALL, Check, Homes, ModelMetrics, is_imported
from gaplens.gate.directions import require_directions
from gaplens.gate.open_accuracy import stand_in
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.lookups import dimensions_in_order, setting
from gaplens.warehouse.naming import in_dimension, named

if TYPE_CHECKING:
    from gaplens.config import Gate

_DEFAULT_TOLERANCE = 0.02  # used if neither warehouse records a default for the metric


def metrics_of_both(homes: Homes, baseline: str, candidate: str) -> ModelMetrics:
    """Each model's metrics. If only one has a rate of missing results, the other gets it too.
    The baseline may also get `open_top1`."""
    old, new = metrics_of(homes[0], baseline), metrics_of(homes[1], candidate)
    counted = [row for row in [*old, *new] if row["metric"] == NO_ANSWER]
    if len(counted) == 1:
        without = new if counted[0] in old else old
        without.append(counted[0] | {key: without[0][key] for key in ("model", "prompt")})
    return old + stand_in(homes[1], old, new), new


def chosen_checks(homes: Homes, metrics: ModelMetrics, policy: "Gate") -> list[Check]:
    """One check for each metric, topic and dimension."""
    database = homes[1]
    names = policy.metric or _default_metrics(database, *metrics, policy.topic or [])
    chosen = [_metric(*metrics, name) for name in dict.fromkeys(names)]
    require_directions(homes, chosen)
    checks = []
    for before, metric in chosen:
        tolerance, max_ratio = _limits(database, before, metric, chosen[0][1], policy)
        topics: list[str | None] = [_topic(database, metric, name) for name in policy.topic or []]
        groupings = chosen_dimensions(
            database, policy.by, zip(homes, (before, metric), strict=True)
        )
        [metric] = named(database, [metric], task_of(database).label_noun)
        for topic, grouping in product(dict.fromkeys(topics or [None]), groupings):
            worded = in_dimension(metric, grouping["dimension"])
            if topic is not None:
                worded = metric | {"wording": metric["label_wording"], "positive": None}
            checks.append(
                Check(
                    before=before,
                    metric=worded,
                    topic=topic,
                    grouping=grouping,
                    tolerance=tolerance,
                    max_ratio=max_ratio,
                    needs_a_level=bool(policy.by),
                )
            )
    return checks


def chosen_dimensions(
    database: Database, by: list[str] | None, series: Iterable[tuple[Database, Record]]
) -> list[Record]:
    """The rows of `dimensions` that `by` names. The default is each dimension in which any of the
    `series` has estimates. A series is a row of `model_metrics`, with its warehouse."""
    dimensions = {row["dimension"]: row for row in dimensions_in_order(database)}
    known = dimensions | {OVERALL: {"dimension": OVERALL, "is_binned": False}}
    query = "select distinct dimension from estimates where (model, prompt, metric) = (?, ?, ?)"
    estimated = {
        row["dimension"]
        for home, each in series
        for row in records(home, query, each["model"], each["prompt"], each["metric"])
    }
    names = by or [name for name in dimensions if name in estimated] or [OVERALL]
    for name in names:
        if (name or OVERALL) not in known:
            raise InputError(f"This audit has no group {name!r}. {suggest(name, known)}")
    return [known[name or OVERALL] for name in dict.fromkeys(names)]


def metrics_of(database: Database, name: str) -> list[Record]:
    """The rows of `model_metrics` for MODEL or MODEL/PROMPT, starting with its lead metric."""
    known: dict[str, list[Record]] = {}
    for row in records(database, "from model_metrics order by position"):
        known.setdefault(f"{row['model']}/{row['prompt']}".removesuffix("/default"), []).append(row)
    if (plain := name.removesuffix("/default")) not in known:
        raise InputError(f"No model with results is named {name!r}. {suggest(name, known)}")
    return known[plain]


def _default_metrics(
    database: Database, old: list[Record], new: list[Record], topics: list[str]
) -> list[str]:
    """The first metric that the two models share, and the other judged ones that they share."""
    first = _metric(old, new, None)[1]["metric"]
    of_old, of_new = ({row["metric"] for row in rows} for rows in (old, new))
    # Without this, a candidate could pass by leaving out the column in which it is worse.
    if lacking := [r["metric"] for r in old if is_imported(r) and r["metric"] not in of_new]:
        raise InputError(
            f"{new[0]['model']} has no values of {some(lacking)}, which the baseline has, so a "
            "loss there cannot be ruled out. Add them to its file of outcomes, or choose the "
            "metrics to judge with --metric."
        )
    others = [
        row["metric"]
        for row in new
        if row["is_judged"]
        and row["is_comparable"]
        and row["metric"] in of_old
        and all(_has_topic(database, row, name) for name in topics)
    ]
    return [first, *others]


def _metric(old: list[Record], new: list[Record], name: str | None) -> tuple[Record, Record]:
    """Both models' rows for the named metric, or for the first that they can be compared on."""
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
    if before["own_sql_digest"] != chosen["own_sql_digest"]:
        raise InputError(
            f"The two homes define {chosen['metric']} by different SQL. Run the baseline's home "
            "again with today's files in its `models` folder."
        )
    return before, chosen


def _topic(database: Database, metric: Record, name: str) -> str:
    """The topic as the warehouse spells it. It must exist, and have values of the metric."""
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


def shares_limit(metric: Record, first: Record) -> bool:
    """Whether a limit that is given for the first metric also applies to this one. All rates are
    on one scale, but any other metric has its own units."""
    return metric["metric"] == first["metric"] or (metric["is_rate"] and first["is_rate"])


def _limits(
    database: Database, before: Record, metric: Record, first: Record, policy: "Gate"
) -> tuple[float | None, float | None]:
    """The tolerance and the maximum ratio for a metric. Exactly one of the two is None.

    `before` and `metric` are the baseline's and the candidate's rows of `model_metrics`, and
    `first` is the candidate's row for the first metric that is checked.
    """
    takes_given_limit = bool(policy.metric) or shares_limit(metric, first)
    is_rate = before["is_rate"] and metric["is_rate"]
    if takes_given_limit and policy.max_ratio and not is_rate:
        raise InputError(
            f"--max-ratio is for rates, and {metric['wording']} is none. Give a --tolerance."
        )
    # The baseline often has no missing results at all, and then a ratio has no upper bound.
    takes_ratio = is_rate and (metric["metric"] != NO_ANSWER or bool(policy.metric))
    if takes_ratio and policy.tolerance is None:
        saved = setting(database, "analysis.max_ratio") or task_of(database).max_ratio
        if max_ratio := policy.max_ratio or saved:
            return None, max_ratio
    given = policy.tolerance
    if given is None:
        given = setting(database, "analysis.tolerance")
    if given is None or not takes_given_limit:
        # The baseline's spread sets the default, or a noisier candidate would be allowed more.
        default = before["default_tolerance"] or metric["default_tolerance"]
        return _DEFAULT_TOLERANCE if default is None else default, None
    if metric["is_rate"] and given > 1:
        raise InputError(
            f"--tolerance is a loss in {metric['wording']}, from 0 to 1, such as 0.02."
        )
    return given, None
