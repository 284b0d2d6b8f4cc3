"""The section "Why?": what may explain a significant gap.

It reports the wrong labels that the group's images get, and how the gap changes when the analysis
controls for the label or for another variable (the table `held_equal_gaps`).
"""

from gaplens.base.errors import plural
from gaplens.base.formatting import formats, percent, sizes
from gaplens.report.findings.facts import SLICE, VARIANT, Facts, Finding, at_most
from gaplens.report.phrases import few, quoted, span, variant_name, with_unit
from gaplens.report.readings import THIN_LEVELS, Reading
from gaplens.warehouse import Record

_PARTICULAR = """
    (from particular_confusions where is_particular order by round(difference, 9) desc, topic)
"""
_HELD = "(from held_equal_gaps order by held_equal)"
_HARD_LABELS = "(from label_mix order by round(contribution, 9) desc, topic)"
LABEL_MIX = "label_mix"


def without_groups(facts: Facts, lead: Record) -> list[Finding]:
    if facts.readings_of(lead):
        return []
    return [Finding("No groups are compared, so there is no gap to explain.", "dimensions", True)]


def of_gap(facts: Facts, lead: Reading) -> list[Finding]:
    """The causes of a significant gap in this dimension, or the reason that none are given."""
    dimension = lead.dimension
    if not (sure := facts.sure_gaps(lead)):
        none = f"By {dimension}, no group is surely worse, so there is no gap to explain."
        return [Finding(none, "contrasts", is_open=True), *_hidden(facts, lead)]
    if not (gap := next((each for each in sure if _held(facts, each)), None)):
        said = of_sure_gap(facts, sure[0])
        return said or [Finding(_why_unexamined(facts, sure[0]), "held_equal_gaps", is_open=True)]
    said = of_sure_gap(facts, gap)
    held, group = _held(facts, gap), _gap_name(facts, gap)
    single = (row for row in held if row["kind"] != "pair" and not _is_label_mix(row))
    if unclear := [_control(facts, row) for row in single if row["verdict"] == "cannot tell"]:
        sentence = f"The data cannot tell whether {few(unclear, 'or')} explains the {group}."
        said.append(Finding(sentence, "held_equal_gaps", is_open=True))
    caveat = "These are associations, and no proof of a cause."
    return at_most(3, [*said, Finding(caveat, "held_equal_gaps", is_detail=True)])


def of_sure_gap(facts: Facts, gap: Record) -> list[Finding]:
    """What is known about the causes of a row of `ranked_gaps`, starting with label mix."""
    confusions = [
        r for r in facts.rows(_PARTICULAR, gap, *VARIANT, "dimension") if r["level"] == gap["level"]
    ]
    held = _held(facts, gap)
    if any(map(_is_label_mix, held)):  # label mix already covers these
        held = [row for row in held if row["kind"] not in ("topic", "pair")]
    return [
        *label_mix(facts, gap),
        *(_confusion(facts, row) for row in confusions[:1]),
        *_held_equal(facts, gap, held),
    ]


def label_mix(facts: Facts, gap: Record, names_metric: bool = False) -> list[Finding]:
    """A sentence if most of the gap disappears when controlling for label, which means that the
    group has more of the hard labels."""
    row = next(filter(_is_label_mix, _held(facts, gap)), None)
    if row is None:
        return []
    metric = facts.metric_of(gap)
    size, show = sizes(metric), formats(metric)[0]
    verb, label = "accounts" if row["ci_high"] < row["gap"] else "may account", facts.label_noun
    name, share = _gap_name(facts, gap, names_metric), "all" if row["ci_high"] <= 0 else "most"
    sentence = (
        f"The mix of {plural(label)} {verb} for {share} of the {name}: controlling for {label}, it "
        f"falls from {size(row['gap'])} to {with_unit(metric, row['held_gap'])} "
        f"({span(row, size)})."
    )
    if hard := facts.rows(_HARD_LABELS, gap, *SLICE):
        top, names = hard[0], few([quoted(row["topic"]) for row in hard])
        sentence += (
            f" That group has more of the hard {plural(label)}, {names}: "
            f"{quoted(top['topic'])} is {percent(top['share'])} of its {facts.unit}s against "
            f"{percent(top['other_share'])}, and its {metric['label_wording']} is "
            f"{show(top['estimate'])}."
        )
    return [Finding(sentence, LABEL_MIX), *restated(facts, gap, is_label_mix=True)]


def restated(facts: Facts, gap: Record, is_label_mix: bool = False) -> list[Finding]:
    """The gap in the task's own terms, if the task has anything to add."""
    found = facts.task.restated(facts.database, gap, is_label_mix)
    return [Finding(*found)] if found else []


def _is_label_mix(row: Record) -> bool:
    """Whether controlling for label halves the gap, with at least a third of the images
    compared."""
    if row["kind"] != "topic" or row["ci_high"] is None:
        return False
    return bool(row["held_gap"] <= row["gap"] / 2 and row["share_compared"] >= 1 / 3)


def _held(facts: Facts, gap: Record) -> list[Record]:
    """The rows of `held_equal_gaps` for this gap. Only one gap in each dimension has any."""
    return [r for r in facts.rows(_HELD, gap, *SLICE) if r["worst_level"] == gap["level"]]


def _gap_name(facts: Facts, gap: Record, names_metric: bool = False) -> str:
    """The lead metric goes without saying, unless `names_metric`."""
    metric = facts.metric_of(gap)
    wording = f" in {metric['label_wording']}" if names_metric or not metric["is_lead"] else ""
    return f"gap{wording} for {gap['label']}"


def _why_unexamined(facts: Facts, gap: Record) -> str:
    """Says why the causes of this gap were not analysed."""
    means = [m for m in facts.metrics_of(gap) if m["is_mean_of_outcomes"]]
    opening = f"The cause of the {_gap_name(facts, gap)} is not known"
    if not means:
        return (
            f"No cause can be sought: {facts.metric_of(gap)['label_wording']} is no average over "
            f"{facts.unit}s, and {variant_name(gap)} has no metric that is one."
        )
    if means[0]["metric"] != gap["metric"]:
        return f"{opening}: causes are examined only in {means[0]['label_wording']}."
    if gap["is_thin_evidence"] or gap["level"] == THIN_LEVELS:
        return f"{opening}: there are too few {facts.noun}s to examine it."
    return f"{opening}: the dataset records nothing else that could be held equal."


def _hidden(facts: Facts, lead: Reading) -> list[Finding]:
    """A gap that appears only when controlling for another variable, as in Simpson's paradox."""
    rows = [
        r
        for r in facts.rows(_HELD, lead.disparity, *VARIANT, "dimension")
        if r["verdict"] == "appears"
    ]
    if not rows:
        return []
    row = min(rows, key=lambda each: (each["kind"] == "pair", round(each["held_gap"], 9)))
    metric, group = facts.metric_of(row), facts.label(row["dimension"], row["worst_level"])
    sentence = (
        f"To check: controlling for {_control(facts, row)}, {group} "
        f"may be {with_unit(metric, row['held_gap'])} behind in {metric['label_wording']} "
        f"({span(row, sizes(metric))})."
    )
    return [Finding(sentence, "held_equal_gaps", is_open=True)]


def _confusion(facts: Facts, row: Record) -> Finding:
    fate = "end in a tie" if row["kind"] == "tie" else "get no answer"
    if row["predicted"] is not None:
        fate = f"are taken for {quoted(row['predicted'])}"
    times = row["share"] / row["other_share"] if row["other_share"] else None
    often = f"{times:,.1f} times as often as" if times else "more often than"
    return Finding(
        f"For {row['label']}, {facts.unit}s of {quoted(row['topic'])} {fate} {often} for the rest: "
        f"{percent(row['share'])} against {percent(row['other_share'])}.",
        "particular_confusions",
    )


def _held_equal(facts: Facts, gap: Record, rows: list[Record]) -> list[Finding]:
    """Says which control variables reverse the gap, which shrink it, and which leave it."""
    metric, name = facts.metric_of(gap), _gap_name(facts, gap)
    said = []
    for verdict in ["reversed", "explained", "partly explained"]:
        if found := [row for row in rows if row["verdict"] == verdict]:
            # Prefer a single control variable to a pair, since it is easier to understand.
            top = min(found, key=lambda row: (row["kind"] == "pair", round(row["held_gap"], 9)))
            said.append(Finding(_changed(facts, metric, top, name), "held_equal_gaps"))
    remaining = [row for row in rows if row["kind"] != "pair" and row["verdict"] == "remains"]
    if kept := [_control(facts, row) for row in remaining]:
        so = "that is no explanation" if len(kept) == 1 else "none of these alone explains it"
        sentence = f"The {name} remains among {facts.unit}s alike in {few(kept, 'or')}, so {so}."
        said.append(Finding(sentence, "held_equal_gaps"))
    return said


def _changed(facts: Facts, metric: Record, row: Record, gap: str) -> str:
    control, size = _control(facts, row), sizes(metric)
    left = f"{with_unit(metric, row['held_gap'])} ({span(row, size)})"
    if row["verdict"] == "reversed":
        return f"Among {facts.unit}s alike in {control}, the {gap} is reversed, to {left}."
    share = "Most" if row["verdict"] == "explained" else "Part"
    return (
        f"{share} of the {gap} goes with {control}: among {facts.unit}s alike in that, it falls "
        f"from {size(row['gap'])} to {left}."
    )


def _control(facts: Facts, row: Record) -> str:
    """The name of the variable that was controlled for. The two of a pair are sorted, so that the
    order of `--by` makes no difference."""
    name = str(row["held_equal"])
    if row["kind"] == "pair":
        name = name.replace("topic and ", f"{facts.label_noun} and ", 1)
        return " and ".join(sorted(name.split(" and ")))
    return facts.label_noun if row["kind"] == "topic" else name
