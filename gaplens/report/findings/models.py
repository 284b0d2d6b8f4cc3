"""Which model: who leads, and by how much."""

from typing import NamedTuple

from gaplens.base.errors import some
from gaplens.report import subjects
from gaplens.report.findings.facts import Facts, Said, at_most
from gaplens.report.phrases import MOST_NAMED, few, formats, sizes, span, variant_name, with_unit
from gaplens.report.results import ranking_metric, rankings
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.naming import in_dimension


class Contest(NamedTuple):
    metric: Record
    leader: Record
    rival: Record  # the best of those not shown to be behind, or else the runner-up
    others: int
    unbeaten: list[Record]
    lead: Record | None  # over the rival: a row of `comparisons`
    overall: list[Record]  # sure differences over the dataset that the worst level does not show


def standing(facts: Facts) -> list[Said]:
    """The first sentence is the whole verdict, and the others give its figures."""
    if not (found := _contest(facts.database)):
        return []
    absent, runs = "from models anti join rankings using (model)", subjects.recipes(facts.database)
    unranked = [r["model"] for r in records(facts.database, absent) if r["model"] not in runs]
    said = [_verdict(found, facts.unit, bool(unranked)), _figures(found, facts.unit)]
    if unranked:
        lacking = f"Not ranked, for lack of {found.metric['wording']}: {some(unranked)}."
        said.append(Said(lacking, "rankings", is_open=True))
    return at_most(3, [*said, *_overall(found, facts.unit)])


def _verdict(found: Contest, unit: str, has_unranked: bool) -> Said:
    top, name = found.leader, variant_name(found.leader)
    wording = in_dimension(found.metric, top["dimension"])["wording"]
    where = f"for the worst group by {top['dimension']}"
    if top["dimension"] == "overall":
        where = f"over all {unit}s"
    others = f"each of the others{' ranked' * has_unranked}"
    others = others if found.others > 1 else variant_name(found.rival)
    close = few([variant_name(row) for row in found.unbeaten], "or")
    if found.overall:
        first = found.overall[0]
        told = f"cannot tell {name} from {close}" if close else f"favours {name} over {others}"
        sentence = (
            f"Over all {unit}s, {variant_name(first)} is better than "
            f"{variant_name(first, 'baseline_')} in {found.metric['label_wording']}, but {where} "
            f"the data {told}."
        )
    elif close:
        sentence = (
            f"There is no clear winner: in {wording} {where}, the data cannot tell {name} from "
            f"{close}."
        )
    else:
        worst = " against ".join(formats(found.metric)[0](r["worst"]) for r in (top, found.rival))
        at_best = " at best" * (found.others > 1)
        sentence = f"{name} is better than {others} in {wording} {where}: {worst}{at_best}."
    return Said(sentence, "comparisons", is_open=bool(close))


def _figures(found: Contest, unit: str) -> Said:
    top, show, rival = found.leader, formats(found.metric)[0], variant_name(found.rival)
    where = f"in its worst group, {top['label']}"
    if top["dimension"] == "overall":
        where = f"over all {unit}s"
    is_level = abs(top["worst"] - found.rival["worst"]) < 1e-12
    lead = f"ties with {rival}, at" if is_level else f"leads {rival} by"
    return Said(
        f"{variant_name(top)} has {show(top['worst'])} {where}, and there {lead} "
        f"{_margin(found.lead, found.metric)}.",
        "comparisons",
    )


def _overall(found: Contest, unit: str) -> list[Said]:
    leads = [
        f"{variant_name(row)} leads {variant_name(row, 'baseline_')} by "
        + _margin(row, found.metric)
        for row in found.overall[:MOST_NAMED]
    ]
    if more := len(found.overall) - len(leads):
        leads.append(f"and there are {more:,} more such leads")
    return [Said(f"Over all {unit}s, {'; '.join(leads)}.", "comparisons")] * bool(leads)


def _margin(lead: Record | None, metric: Record) -> str:
    """Such as `4.1 points (95% interval 0.3 to 7.9)`. A lead is positive in either direction."""
    if not lead or lead["difference"] is None:
        return "a margin that cannot be measured"
    sign = 1 if metric["direction"] == "higher" else -1
    ends = sorted(sign * lead[end] for end in ("ci_low", "ci_high") if lead[end] is not None)
    interval = dict(zip(("ci_low", "ci_high"), ends or [None, None], strict=True))
    return f"{with_unit(metric, sign * lead['difference'])} ({span(interval, sizes(metric))})"


def _contest(database: Database) -> Contest | None:
    board = rankings(database)
    if len(board) < 2:
        return None
    leader, *others = board
    leads = records(
        database,
        "from comparisons where (model, prompt, metric, dimension) = (?, ?, ?, ?) "
        "and level in ('(worst)', if(dimension = 'overall', 'all', null)) order by level desc",
        *(leader[key] for key in ("model", "prompt", "metric", "dimension")),
    )
    over = {variant_name(row, "baseline_"): row for row in leads}
    unbeaten = [r for r in others if over.get(variant_name(r), {}).get("verdict") != "better"]
    rival = (unbeaten or others)[0]
    lead = over.get(variant_name(rival))
    overall = _sure_overall(database, leader, unbeaten)
    return Contest(ranking_metric(database), leader, rival, len(others), unbeaten, lead, overall)


def _sure_overall(database: Database, leader: Record, unbeaten: list[Record]) -> list[Record]:
    """Rows of `comparisons`, each with the better as its model. The leader's defeats come first."""
    rows = records(
        database,
        "from comparisons where (metric, dimension, level, verdict) = "
        "(?, 'overall', 'all', 'better') order by round(abs(difference), 9) desc",
        leader["metric"],
    )
    top, close = variant_name(leader), set(map(variant_name, unbeaten))
    return [
        *(row for row in rows if variant_name(row, "baseline_") == top),
        *(r for r in rows if variant_name(r) == top and variant_name(r, "baseline_") in close),
    ]
