"""Why: what a failed group's images are taken for, and what its gap goes with."""

from gaplens.report.findings.facts import SLICE, VARIANT, Facts, Said, at_most
from gaplens.report.phrases import few, percent, quoted, sizes, span, variant_name, with_unit
from gaplens.report.readings import Reading
from gaplens.warehouse import Record

_PARTICULAR = """
    (from particular_confusions where is_particular order by round(difference, 9) desc, topic)
"""
_GAP = (*VARIANT, "dimension")


def without_groups(facts: Facts, lead: Record) -> list[Said]:
    if facts.readings_of(lead):
        return []
    return [Said("No groups are compared, so there is no gap to explain.", "dimensions", True)]


def of_gap(facts: Facts, lead: Reading) -> list[Said]:
    name, dimension = variant_name(lead.metric), lead.dimension
    means = [m for m in facts.metrics_of(lead.metric) if m["is_mean_of_outcomes"]]
    if not means:
        sentence = (
            f"No cause can be sought: {lead.metric['label_wording']} is no average over "
            f"{facts.unit}s, and {name} has no metric that is one."
        )
        return [Said(sentence, "model_metrics", is_open=True)]
    metric = means[0]
    reading = next((r for r in facts.readings_of(metric) if r.dimension == dimension), None)
    held = facts.rows("held_equal_gaps", metric | {"dimension": dimension}, *SLICE)
    is_sure = bool(reading and reading.shown("worse"))
    said = [
        *(_confusion(facts, row) for row in facts.rows(_PARTICULAR, lead.disparity, *_GAP)[:1]),
        *_held_equal(facts, metric, held, is_sure),
    ]
    if not is_sure:
        none = f"By {dimension}, no group is surely worse in {metric['label_wording']}"
        rest = "" if said else ", so there is no gap to explain"
        said.insert(0, Said(f"{none}{rest}.", "contrasts", is_open=True))
    elif not said:
        sentence = (
            f"The cause of the gap by {dimension} is not known: the dataset records nothing else "
            "that could be held equal."
        )
        said.append(Said(sentence, "held_equal_gaps", is_open=True))
    if held and is_sure:
        caveat = "These are associations, and no proof of a cause."
        said.append(Said(caveat, "held_equal_gaps", is_detail=True))
    return at_most(3, said)


def _confusion(facts: Facts, row: Record) -> Said:
    fate = "end in a tie" if row["kind"] == "tie" else "get no answer"
    if row["predicted"] is not None:
        fate = f"are taken for {quoted(row['predicted'])}"
    times = row["share"] / row["other_share"] if row["other_share"] else None
    often = f"{times:,.1f} times as often as" if times else "more often than"
    return Said(
        f"For {row['label']}, {facts.unit}s of {quoted(row['topic'])} {fate} {often} for the rest: "
        f"{percent(row['share'])} against {percent(row['other_share'])}.",
        "particular_confusions",
    )


def _held_equal(facts: Facts, metric: Record, rows: list[Record], is_sure: bool) -> list[Said]:
    if not rows:
        return []
    group = facts.label(rows[0]["dimension"], rows[0]["worst_level"])
    gap = f"gap{'' if metric['is_lead'] else ' in ' + metric['label_wording']} for {group}"
    said = []
    for verdict in ["reversed", "appears", "explained", "partly explained"]:
        if found := [row for row in rows if row["verdict"] == verdict]:
            # One thing is a plainer cause than two.
            top = min(found, key=lambda row: (row["kind"] == "pair", round(row["held_gap"], 9)))
            said.append(Said(_changed(facts, metric, top, gap), "held_equal_gaps"))
    singles = [row for row in rows if row["kind"] != "pair"]
    if kept := [_thing(row) for row in singles if row["verdict"] == "remains"]:
        so = "that is no explanation" if len(kept) == 1 else "none of these alone explains it"
        sentence = f"The {gap} remains among {facts.unit}s alike in {few(kept, 'or')}, so {so}."
        said.append(Said(sentence, "held_equal_gaps"))
    if is_sure and (unclear := [_thing(r) for r in singles if r["verdict"] == "cannot tell"]):
        sentence = f"The data cannot tell whether {few(unclear, 'or')} explains the {gap}."
        said.append(Said(sentence, "held_equal_gaps", is_open=True))
    return said


def _changed(facts: Facts, metric: Record, row: Record, gap: str) -> str:
    thing, size = _thing(row), sizes(metric)
    alike = f"{facts.unit}s alike in {thing}"
    left = f"{with_unit(metric, row['held_gap'])} ({span(row, size)})"
    if row["verdict"] == "reversed":
        return f"Among {alike}, the {gap} is reversed, to {left}."
    if row["verdict"] == "appears":
        return f"Among {alike}, though, a {gap} appears: {left}."
    share = "Most" if row["verdict"] == "explained" else "Part"
    return (
        f"{share} of the {gap} goes with {thing}: among {facts.unit}s alike in that, it falls "
        f"from {size(row['gap'])} to {left}."
    )


def _thing(row: Record) -> str:
    """The warehouse calls a label a topic."""
    name = str(row["held_equal"])
    is_label = row["kind"] == "topic" or (row["kind"] == "pair" and name.startswith("topic and "))
    return name.replace("topic", "label", 1) if is_label else name
