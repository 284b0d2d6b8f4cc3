"""Who leads, and by how much, in words."""

from typing import NamedTuple

from gaplens.base.errors import some
from gaplens.report.phrases import formats, sizes, span, variant_name
from gaplens.report.results import ranking_metric, rankings
from gaplens.warehouse import Database, Record, records


class Contest(NamedTuple):
    metric: Record
    leader: Record
    rival: Record  # the best of those not shown to be behind, or else the runner-up
    others: int
    unbeaten: list[Record]
    lead: Record | None  # over the rival: a row of `comparisons`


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
    return Contest(ranking_metric(database), leader, rival, len(others), unbeaten, lead)


def margin(found: Contest) -> str:
    """Such as `4.1 points (95% interval 0.3 to 7.9)`. A lead is positive in either direction."""
    if not (lead := found.lead) or lead["difference"] is None:
        return "a margin that cannot be measured"
    sign = 1 if found.metric["direction"] == "higher" else -1
    ends = sorted(sign * lead[end] for end in ("ci_low", "ci_high") if lead[end] is not None)
    size, unit = sizes(found.metric), " points" * found.metric["is_rate"]
    interval = span(dict(zip(("ci_low", "ci_high"), ends or [None, None], strict=True)), size)
    return f"{size(sign * lead['difference'])}{unit} ({interval})"


def standing(database: Database) -> list[str]:
    if not (found := contest(database)):
        return []
    metric, top = found.metric, found.leader
    show, _ = formats(metric)
    where = f"in its worst level of {top['dimension']}, {top['label']}"
    figure = (
        f"{metric['wording']} is {show(top['worst'])} ({span(top, show)}) "
        f"{'over all images' if top['dimension'] == 'overall' else where}"
    )
    rival = variant_name(found.rival)
    is_level = abs(top["worst"] - found.rival["worst"]) < 1e-12
    lead = f"It ties with {rival}, at" if is_level else f"It leads {rival} by"
    lead += f" {margin(found)}."
    unranked = records(database, "from models anti join rankings using (model)")
    names = some(row["model"] for row in unranked)
    aside = f" Not ranked, for lack of {metric['wording']}: {names}." if unranked else ""
    if not found.unbeaten:
        others = "each of the others" + " ranked" * bool(unranked) if found.others > 1 else rival
        return [f"{variant_name(top)} is better than {others}: its {figure}. {lead}{aside}"]
    return [
        f"There is no clear winner: the data cannot tell {variant_name(top)} apart from "
        f"{some(map(variant_name, found.unbeaten))}. Its {figure}. {lead}{aside}"
    ]
