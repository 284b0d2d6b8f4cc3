"""Who leads, and by how much, in words."""

from typing import NamedTuple

from gaplens.base.errors import some
from gaplens.report import subjects
from gaplens.report.phrases import MOST_NAMED, formats, sizes, span, variant_name, with_unit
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
    overall: list[Record]  # sure differences over all images that the worst level does not show


def contest(database: Database) -> Contest | None:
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
        "(?, 'overall', 'all', 'better') order by abs(difference) desc",
        leader["metric"],
    )
    top, close = variant_name(leader), set(map(variant_name, unbeaten))
    return [
        *(row for row in rows if variant_name(row, "baseline_") == top),
        *(r for r in rows if variant_name(r) == top and variant_name(r, "baseline_") in close),
    ]


def margin(lead: Record | None, metric: Record) -> str:
    """Such as `4.1 points (95% interval 0.3 to 7.9)`. A lead is positive in either direction."""
    if not lead or lead["difference"] is None:
        return "a margin that cannot be measured"
    sign = 1 if metric["direction"] == "higher" else -1
    ends = sorted(sign * lead[end] for end in ("ci_low", "ci_high") if lead[end] is not None)
    interval = dict(zip(("ci_low", "ci_high"), ends or [None, None], strict=True))
    return f"{with_unit(metric, sign * lead['difference'])} ({span(interval, sizes(metric))})"


def standing(database: Database) -> list[str]:
    if not (found := contest(database)):
        return []
    metric, top = found.metric, found.leader
    show, _ = formats(metric)
    where = f"in its worst level of {top['dimension']}, {top['label']}"
    wording = in_dimension(metric, top["dimension"])["wording"]
    figure = (
        f"{wording} is {show(top['worst'])} ({span(top, show)}) "
        f"{'over all images' if top['dimension'] == 'overall' else where}"
    )
    rival = variant_name(found.rival)
    is_level = abs(top["worst"] - found.rival["worst"]) < 1e-12
    lead = f"It ties with {rival}, at" if is_level else f"It leads {rival} by"
    lead += f" {margin(found.lead, metric)}."
    absent, runs = "from models anti join rankings using (model)", subjects.recipes(database)
    unranked = [row["model"] for row in records(database, absent) if row["model"] not in runs]
    names = some(unranked)
    aside = f" Not ranked, for lack of {metric['wording']}: {names}." if unranked else ""
    name, close = variant_name(top), some(map(variant_name, found.unbeaten))
    others = "each of the others" + " ranked" * bool(unranked) if found.others > 1 else rival
    if found.overall:
        told = (
            f"cannot tell {name} apart from {close}" if close else f"favours {name} over {others}"
        )
        opening = f"{_overall(found)} In the worst level of {top['dimension']}, the data {told}."
        return [f"{opening} {name}'s {figure}. {lead}{aside}"]
    if close:
        opening = f"There is no clear winner: the data cannot tell {name} apart from {close}."
        return [f"{opening} Its {figure}. {lead}{aside}"]
    return [f"{name} is better than {others}: its {figure}. {lead}{aside}"]


def _overall(found: Contest) -> str:
    leads = [
        f"{variant_name(row)} is better than {variant_name(row, 'baseline_')} by "
        + margin(row, found.metric)
        for row in found.overall[:MOST_NAMED]
    ]
    if more := len(found.overall) - len(leads):
        leads.append(f"and the report has {more:,} more such")
    wording = in_dimension(found.metric, "overall")["wording"]
    return f"In {wording} over all images, {'; '.join(leads)}."
