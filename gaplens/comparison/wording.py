"""The gate's answer in words and cells, in the report's units."""

import re

from gaplens.gate import Decision
from gaplens.gate.check import (
    NO_WORSE,
    OVERALL,
    WHOLE_DATASET,
    WORSE,
    WORST,
    name_of,
)
from gaplens.paper.report.phrases import gap_change
from gaplens.report.phrases import formats, sizes, with_interval
from gaplens.report.subjects import model_notes
from gaplens.warehouse import Database, Record, caveats


def headline(result: Decision, baseline: str, candidate: str) -> str:
    verdict = result.deciding.verdict
    old, new = map(_revision, result.models)
    text = f"{verdict.capitalize()}: {candidate} ({new}) against {baseline} ({old})"
    # Losses in two metrics are not on one scale, so the metrics keep their order.
    metrics = [check.metric["metric"] for check in result.checks]
    losses = [
        (metrics.index(check.metric["metric"]), check.by_sure_loss(row), name_of(row))
        for check in result.checks
        for row in check.sure_losses
    ]
    losses.sort(key=lambda loss: loss[:2])
    if names := dict.fromkeys(name for *_, name in losses):
        text += f", {'but ' * (verdict != WORSE)}with a sure loss for {', '.join(names)}"
    return text


def reason(result: Decision) -> str:
    checks, verdict = result.checks, result.deciding.verdict
    if len(checks) == 1:
        return checks[0].reason
    if verdict == NO_WORSE:
        return f"all {len(checks)} checks pass."
    alike = [check for check in checks if check.verdict == verdict]
    each = " ".join(f"In {check.title}, {check.reason}" for check in alike)
    return f"{len(alike)} of {len(checks)} checks say so. {each}"


def notes(result: Decision, homes: tuple[Database, Database]) -> list[str]:
    found = [caveat for home in homes for caveat in caveats(home)]
    for home, model in zip(homes, result.models, strict=True):
        found += model_notes(home, model["model"])
    found += (c.metric["caveat"] for c in result.checks if c.metric["moves_with_prevalence"])
    if result.pairing:
        shared, lost, gained, differences = result.pairing
        if lost or gained:
            found.append(
                f"Compared on the {shared:,} images that both homes have. Left out: {lost:,} only "
                f"in the baseline's home, {gained:,} only in this one."
            )
            found += filter(None, (check.metric["caveat"] for check in result.checks))
        else:
            found.append(f"Both homes have the same {shared:,} image ids.")
        found += differences
    else:
        for check in result.checks:
            if check.topic is None and check.rows and check.rows[-1]["difference"] is not None:
                found += gap_change(homes[0], check.rows[-1])
    return [*dict.fromkeys(found + result.notes)]


def cells(check: Record, rule: str) -> list[list[str]]:
    """A header and rows. A verdict stands only beside the interval that it follows from."""
    is_every, is_ratio = rule == "every", bool(check["max_ratio"])
    levels = [row for row in check["levels"] if row["level"] != WORST]
    rows = [] if check["dimension"] == OVERALL else levels
    if is_every:
        place = {loss["label"]: at for at, loss in enumerate(check["sure_losses"])}
        rows.sort(key=lambda row: place.get(row["label"], len(place)))
    rows += [check["overall"] | {"label": WHOLE_DATASET}] if check["overall"] else []
    rows += [] if is_every else check["levels"][-1:]
    unit = " in points" * check["is_percent"]
    interval = "the gate's interval" if is_every or is_ratio else "95% interval"
    changes = [f"difference{unit} ({interval})"]
    if is_ratio:
        changes = [f"difference{unit}", f"ratio of errors ({interval})"]
    show = formats(check)[0]
    return [[check["title"], "baseline", "candidate", *changes, "verdict"]] + [
        [
            row["label"],
            show(row["baseline"]),
            show(row["candidate"]),
            *_changes(check, row, "gate_" * is_every),
            (row["gate_verdict"] or "not judged") if is_every or row["level"] == WORST else "",
        ]
        for row in rows
        if row["difference"] is not None
    ]


def remarks(check: Record, rule: str, checks: int) -> list[str]:
    """What follows a check's table."""
    found = [f"{check['title']}: {check['verdict']}."] * (checks > 1)
    if check["direction"] == "zero":
        found.append("These figures are distances from zero, so lower is better.")
    if rule != "every" and check["sure_losses"]:
        size, unit = sizes(check), " points" * check["is_percent"]
        if check["max_ratio"]:
            size, unit = _ratio, " times"
        each = (
            f"{x['label']} (at least {size(x['at_least'])}{unit})" for x in check["sure_losses"]
        )
        found.append(
            f"This rule judges the worst level alone. --rule every would fail: it finds "
            f"{check['limit']} for {', '.join(each)}."
        )
    return found


def _changes(check: Record, row: Record, prefix: str) -> list[str]:
    show = formats(check)[1]
    if check["max_ratio"]:
        return [show(row["difference"]), _ratio_cell(row)]
    if row[f"{prefix}ci_low"] is None and not row["is_thin_evidence"]:  # as in format 1
        return [show(row["difference"])]
    return [with_interval(row, "difference", show, prefix)]


def _ratio_cell(row: Record) -> str:
    if row["is_thin_evidence"]:
        return "thin evidence"
    ratio, low, high = row["error_ratio"], row["ratio_ci_low"], row["ratio_ci_high"]
    interval = f"{_ratio(low)} or more" if high is None else f"{_ratio(low)} to {_ratio(high)}"
    return f"{'baseline has none' if ratio is None else _ratio(ratio)} ({interval})"


def _ratio(value: float) -> str:
    return f"{value:.2f}"


def _revision(model: Record) -> str:
    """A hash, cut as git cuts one. A served model has only an address, which is not for posting."""
    found = re.fullmatch(r"(?:sha256:)?([0-9a-f]{8})[0-9a-f]*", model["revision"])
    return (
        found[1] if found else model["source"] if "://" in model["revision"] else model["revision"]
    )
