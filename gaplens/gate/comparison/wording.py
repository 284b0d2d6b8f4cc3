"""The gate's answer in words."""

import re

from gaplens.base.errors import some
from gaplens.gate import Decision
from gaplens.gate.check import NO_WORSE, WORSE, full_name, name_of
from gaplens.paper.report.phrases import gap_change
from gaplens.report.subjects import model_notes
from gaplens.warehouse import Database, Record, caveats

_MOST_REASONS = 2


def headline(result: Decision, baseline: str, candidate: str) -> str:
    verdict = result.deciding.verdict
    old, new = map(_revision, result.models)
    text = f"{verdict.capitalize()}: {candidate} ({new}) against {baseline} ({old})"
    # Losses in two metrics are not on one scale, so the metrics keep their order.
    metrics = [check.metric["metric"] for check in result.checks]
    name = full_name if len({check.dimension for check in result.checks}) > 1 else name_of
    losses = [
        (metrics.index(check.metric["metric"]), check.by_sure_loss(row), name(row))
        for check in result.checks
        for row in check.sure_losses
    ]
    losses.sort(key=lambda loss: loss[:2])
    if names := dict.fromkeys(each for *_, each in losses):
        text += f", {'but ' * (verdict != WORSE)}with a sure loss for {some(names)}"
    return text


def reason(result: Decision) -> str:
    checks, verdict = result.checks, result.deciding.verdict
    if len(checks) == 1:
        return checks[0].reason
    if all(check.is_identical and check.verdict == NO_WORSE for check in checks):
        return checks[0].reason
    if verdict == NO_WORSE:
        thin = dict.fromkeys(f"{c.dimension} = {name}" for c in checks for name in c.left_out)
        left_out = f" Left out as thin evidence: {some(thin)}." if thin else ""
        return f"all {len(checks)} checks pass.{left_out}"
    alike = [check for check in checks if check.verdict == verdict]
    alike.sort(key=lambda check: not check.untested_losses)
    each = " ".join(f"In {check.title}, {check.reason}" for check in alike[:_MOST_REASONS])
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


def _revision(model: Record) -> str:
    """A hash, cut as git cuts one."""
    found = re.fullmatch(r"(?:sha256:)?([0-9a-f]{8})[0-9a-f]*", model["revision"])
    return found[1] if found else model["revision"]
