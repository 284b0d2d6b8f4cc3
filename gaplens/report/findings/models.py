"""The section "Which model?": which model leads, by how much, and who would lose by a switch."""

from math import inf
from typing import NamedTuple

from gaplens.base.errors import counted, some
from gaplens.base.formatting import formats, listed, sizes
from gaplens.report import subjects
from gaplens.report.findings.facts import VARIANT, Facts, Finding, at_most
from gaplens.report.phrases import MOST_NAMED, few, span, variant_name, with_unit
from gaplens.report.results import matching, named_dimensions
from gaplens.warehouse import Record, records
from gaplens.warehouse.lookups import dimensions_in_order, recipes, setting

_WORST_LEVELS = """
    from worst_levels semi join rankings using (model, prompt, metric)
    where dimension = 'overall' or dimension in ?
    order by dimension = 'overall', merit, dimension
"""
_UNRANKED_LEVELS = """(
    select distinct dimension from estimates semi join rankings using (model, prompt, metric)
    where is_thin_evidence or level = '(missing)'
)"""
_LACKING = """
    from missing_results
    where model in $1 or model in (select run from replicates where model in $1) limit 1
"""


class Contest(NamedTuple):
    """The leading model and the others, ranked by the estimate of their worst level."""

    metric: Record
    dimensions: list[str]  # those in which the worst levels are compared
    leader: Record  # the best model's row of `worst_levels`
    others: list[Record]  # the other models' rows, best first
    rows: list[Record]  # the rows of `comparisons` in which the leader is the candidate

    def against(self, other: Record) -> list[Record]:
        return [row for row in self.rows if variant_name(row, "baseline_") == variant_name(other)]

    def duel(self, other: Record, dimension: str) -> Record:
        """The row that compares the two models' worst levels in this dimension, or an empty one."""
        rows = matching(self.against(other), metric=self.metric["metric"], dimension=dimension)
        return next(iter(matching(rows, level="(worst)")), {})

    def unwon(self, other: Record) -> list[str]:
        """The dimensions in which the leader's worst level is not significantly better."""
        return [d for d in self.dimensions if self.duel(other, d).get("verdict") != "better"]

    @property
    def unbeaten(self) -> list[Record]:
        """The models that the leader does not beat in every dimension."""
        return [other for other in self.others if self.unwon(other)]

    @property
    def rival(self) -> Record:
        """The model to compare the leader with: the best unbeaten one, or else the runner-up."""
        return (self.unbeaten or self.others)[0]


def ranking(facts: Facts) -> tuple[list[str], Contest | None]:
    """The models' names from best to worst, and the Contest if at least two are ranked."""
    dimensions = _dimensions(facts)
    board = _ranked(facts, dimensions)
    names = dict.fromkeys(row["model"] for row in [*board, *subjects.models(facts.database)])
    if len(board) < 2:
        return list(names), None
    leader, metric = board[0], subjects.metrics(facts.database)[0]
    query = "from comparisons where (model, prompt) = (?, ?) order by dimension, level"
    rows = records(facts.database, query, leader["model"], leader["prompt"])
    duels = matching(rows, metric=metric["metric"], level="(worst)")
    judged = {row["dimension"] for row in duels if not row["is_thin_evidence"]}
    dimensions = [name for name in dimensions if name in judged] or ["overall"]
    return list(names), Contest(metric, dimensions, leader, board[1:], rows)


def standing(facts: Facts, found: Contest) -> tuple[list[Finding], list[Finding]]:
    """The verdict, which is also part of the answer, and the sentences that give its figures."""
    absent, runs = "from models anti join rankings using (model)", recipes(facts.database)
    unranked = [r["model"] for r in records(facts.database, absent) if r["model"] not in runs]
    overall = _sure_overall(facts, found)
    verdict = [_verdict(facts, found, overall, bool(unranked)), *_losers(facts, found, "worse")]
    figures = [_figures(facts, found)]
    if found.unbeaten:  # with no clear winner, also say who would lose by the other choice
        figures += _losers(facts, found, "better")
    if unranked:
        lacking = f"Not ranked, for lack of {found.metric['wording']}: {some(unranked)}."
        figures.append(Finding(lacking, "rankings", is_open=True))
    return verdict, at_most(3, [*figures, *_leads(found, overall, facts.unit)])


def _verdict(facts: Facts, found: Contest, overall: list[Record], has_unranked: bool) -> Finding:
    """Names the winner, or says that there is none. A winner must beat every other model in every
    dimension, so the tests need no correction for their number."""
    name, wording, unit = variant_name(found.leader), found.metric["wording"], facts.unit
    others = "each of the others ranked" if has_unranked else "each of the others"
    others = others if len(found.others) > 1 else variant_name(found.rival)
    close = few([variant_name(row) for row in found.unbeaten], "or")
    unwon = sorted({name for other in found.others for name in found.unwon(other)})
    where = _where(unwon, "or", unit) if close else _where(found.dimensions, "and", unit)
    is_behind = any(found.duel(o, d).get("verdict") == "worse" for o in found.others for d in unwon)
    told = f"favours {name} over {others}"
    if close:
        told = (
            f"does not favour {name} over {close}"
            if is_behind
            else f"cannot tell {name} from {close}"
        )
    if overall:
        first = overall[0]
        sentence = (
            f"Over all {unit}s, {variant_name(first)} is better than "
            f"{variant_name(first, 'baseline_')} in {found.metric['label_wording']}, but {where} "
            f"the data {told}."
        )
    elif close:
        sentence = f"There is no clear winner: in {wording} {where}, the data {told}."
    else:
        worst = " against ".join(_figure(row, found.metric) for row in (found.leader, found.rival))
        at_best = " at best" if len(found.others) > 1 else ""
        sentence = f"{name} is better than {others} in {wording} {where}: {worst}{at_best}."
        if any(row["dimension"] in found.dimensions for row in facts.rows(_UNRANKED_LEVELS, {})):
            sentence += " That leaves out the groups that are blank, or too small for an interval."
    return Finding(sentence, "comparisons", is_open=bool(close))


def _figure(worst: Record, metric: Record) -> str:
    if worst["estimate"] is None:
        return "no results"
    missing = f" (with {worst['missing_share']:.0%} of its results missing)"
    return formats(metric)[0](worst["estimate"]) + (
        missing if worst["missing_share"] >= 0.01 else ""
    )


def _where(dimensions: list[str], word: str, unit: str) -> str:
    if dimensions == ["overall"]:
        return f"over all {unit}s"
    return f"for the worst group by {few(dimensions, word)}"


def _losers(facts: Facts, found: Contest, leader_is: str) -> list[Finding]:
    """A sentence on the groups that lose significantly, in any judged metric, by a switch of model.
    `leader_is` is "worse" for a switch to the leader, and "better" for a switch away from it."""
    leader = {key: found.leader[key] for key in VARIANT}  # `facts` may lack its prompt's metrics
    metrics = matching(subjects.metrics(facts.database), **leader)
    judged = {metric["metric"]: metric for metric in metrics if metric["is_judged"]}
    switches = []
    for other in found.others:
        losses = [
            row if leader_is == "worse" else _swapped(row)
            for row in found.against(other)
            if row["is_sure"] and row["verdict"] == leader_is and row["metric"] in judged
            if row["dimension"] != "overall"
        ]
        # Losses in different metrics cannot be compared, so they are sorted within each metric.
        losses.sort(
            key=lambda r: (judged[r["metric"]]["position"], -round(abs(r["difference"]), 9))
        )
        if losses:
            switch = f"from {variant_name(losses[0], 'baseline_')} to {variant_name(losses[0])}"
            switches.append(f"{switch} is surely worse for {_named_losses(losses, judged)}")
    if (more := len(switches) - MOST_NAMED) > 0:
        switches[MOST_NAMED:] = [f"between {counted(more, 'more pair')} also has a sure loss"]
    sentence = f"Switching {'; switching '.join(switches)}."
    return [Finding(sentence, "comparisons")] if switches else []


def _swapped(row: Record) -> Record:
    """The same comparison, with the baseline and the candidate swapped."""
    pairs = [("model", "baseline_model"), ("prompt", "baseline_prompt"), ("candidate", "baseline")]
    return row | {a: row[b] for a, b in pairs} | {b: row[a] for a, b in pairs}


def _named_losses(losses: list[Record], metrics: dict[str, Record]) -> str:
    """Lists the largest loss in each dimension, with figures for the first, and counts the rest."""
    largest = {row["dimension"]: row for row in reversed(losses)}
    top, *others = (row for row in losses if row is largest[row["dimension"]])
    metric, show = metrics[top["metric"]], formats(metrics[top["metric"]])[0]
    figures = f"{metric['label_wording']} {show(top['baseline'])} to {show(top['candidate'])}"
    if metric["direction"] == "zero":
        figures += ", as a distance from zero"
    names = [f"{top['dimension']} = {top['label']} ({figures})"]
    names += [f"{row['dimension']} = {row['label']}" for row in others[: MOST_NAMED - 1]]
    if more := len({(row["dimension"], row["level"]) for row in losses}) - len(names):
        names.append(counted(more, "more group"))
    return listed(names)


def _figures(facts: Facts, found: Contest) -> Finding:
    """The leader's figure, and its margin. The rival may be ahead in that, since the ranking counts
    missing results and takes in every dimension, and the comparison does neither."""
    top, rival, unit = found.leader, variant_name(found.rival), facts.unit
    duel = found.duel(found.rival, top["dimension"])
    is_partial = records(facts.database, _LACKING, [top["model"], found.rival["model"]])
    shared = f"on the {unit}s that both have, " if is_partial else ""
    where = f"over all {unit}s, and {shared}it"
    if top["dimension"] != "overall":
        where = (
            f"in its worst group, {top['dimension']} = {top['label']}. For the worst group by "
            f"{top['dimension']}, {shared}it"
        )
    gain = (duel.get("difference") or 0) * (1 if found.metric["direction"] == "higher" else -1)
    lead, reason = f"leads {rival} by {_margin(duel, found.metric)}", ""
    if duel.get("difference") is not None and abs(gain) < 1e-12:
        lead = f"ties with {rival}, at {_margin(duel, found.metric)}"
    elif gain < 0:
        lead = f"trails {rival} by {_margin(duel, found.metric, is_behind=True)}"
        reason = f" {_ranked_by(found.rival, found.metric, unit)}"
    sentence = f"{variant_name(top)} has {_figure(top, found.metric)} {where} {lead}.{reason}"
    return Finding(sentence, "comparisons")


def _ranked_by(worst: Record, metric: Record, unit: str) -> str:
    """Why a model ranks below the leader. `worst` is its row of `worst_levels`."""
    where = f"over all {unit}s"
    if worst["dimension"] != "overall":
        where = f"for {worst['dimension']} = {worst['label']}"
    sentence = f"But {variant_name(worst)} ranks lower, at {_figure(worst, metric)} {where}"
    is_penalised = worst["missing_share"] and (metric["is_rate"] or worst["merit"] == -inf)
    return sentence + (", because missing results count against it." if is_penalised else ".")


def _leads(found: Contest, overall: list[Record], unit: str) -> list[Finding]:
    leads = [
        f"{variant_name(row)} leads {variant_name(row, 'baseline_')} by "
        + _margin(row, found.metric)
        for row in overall[:MOST_NAMED]
    ]
    if more := len(overall) - len(leads):
        leads.append(f"and there are {more:,} more such leads")
    return [Finding(f"Over all {unit}s, {'; '.join(leads)}.", "comparisons")] if leads else []


def _margin(lead: Record, metric: Record, is_behind: bool = False) -> str:
    """Such as `4.1 points (95% interval 0.3 to 7.9)`. A lead is positive in either direction.
    With `is_behind`, a shortfall is."""
    if lead.get("difference") is None:
        return "a margin that cannot be measured"
    sign = 1 if (metric["direction"] == "higher") != is_behind else -1
    ends = sorted(sign * lead[end] for end in ("ci_low", "ci_high") if lead[end] is not None)
    interval = dict(zip(("ci_low", "ci_high"), ends or [None, None], strict=True))
    return f"{with_unit(metric, sign * lead['difference'])} ({span(interval, sizes(metric))})"


def _dimensions(facts: Facts) -> list[str]:
    """The dimensions to rank by: `[analysis] dimension` if it is set, else those that the user
    named, else the lead one."""
    is_chosen = setting(facts.database, "analysis.dimension") is not None
    if not is_chosen and (named := named_dimensions(facts.database)):
        return named
    return [row["dimension"] for row in dimensions_in_order(facts.database)[:1]]


def _ranked(facts: Facts, dimensions: list[str]) -> list[Record]:
    """Each model's worst level, best model first. A model without one gets its overall row."""
    worst, overall = dict[str, Record](), dict[str, float]()
    for row in records(facts.database, _WORST_LEVELS, dimensions):
        worst.setdefault(variant_name(row), row)
        overall[variant_name(row)] = row["merit"]  # the whole dataset's row comes last, and stays
    names = sorted(worst, key=lambda name: (-worst[name]["merit"], -overall[name], name))
    return [worst[name] for name in names]


def _sure_overall(facts: Facts, found: Contest) -> list[Record]:
    """The significant differences over the whole dataset that the ranking does not show. In each
    row, `model` is the better one. Those in which the leader loses come first."""
    rows = records(
        facts.database,
        "from comparisons where (metric, dimension, level, verdict) = "
        "(?, 'overall', 'all', 'better') and is_sure order by round(abs(difference), 9) desc",
        found.metric["metric"],
    )
    top, close = variant_name(found.leader), set(map(variant_name, found.unbeaten))
    return [
        *(row for row in rows if variant_name(row, "baseline_") == top),
        *(r for r in rows if variant_name(r) == top and variant_name(r, "baseline_") in close),
    ]
