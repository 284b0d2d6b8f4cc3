"""The sentences of the gate's output: its headline, its reason and its notes."""

import re
from collections.abc import Callable, Sequence

from gaplens.base.errors import some
from gaplens.gate.base import NO_WORSE, WORSE, BaseCheck, full_name, name_of
from gaplens.gate.check import Decision, Homes
from gaplens.gate.open_accuracy import stored_name
from gaplens.warehouse import Database, Record, caveats
from gaplens.warehouse.lookups import model_notes, weights_note

_MOST_REASONS = 2

# Gives a study's notes on the row of `comparisons` that compares the two worst levels.
StudyNotes = Callable[[Database, Record], list[str]]


def headline(result: Decision, baseline: str, candidate: str, condition: str | None) -> str:
    """The verdict, both models with their revisions, and each level with a significant loss."""
    verdict = result.deciding.verdict
    old, new = map(revision, result.models)
    text = (
        f"{verdict.capitalize()}: {candidate} ({new}) against {baseline} ({old}){under(condition)}"
    )
    name = full_name if len({check.dimension for check in result.checks}) > 1 else name_of
    if names := failing_names(result.checks, name):
        but = "" if verdict == WORSE else "but "
        text += f", {but}with a sure loss for {some(names)}"
    return text


def under(condition: str | None) -> str:
    return f" under the condition {condition}" if condition else ""


def failing_names(checks: Sequence[BaseCheck], name: Callable[[Record], str]) -> list[str]:
    """The levels with a significant loss. Losses in different metrics cannot be compared, so the
    largest comes first within each metric."""
    scales = [(check.metric["metric"], check.max_ratio) for check in checks]
    losses = [
        (scales.index(scale), check.by_sure_loss(row), name(row))
        for check, scale in zip(checks, scales, strict=True)
        for row in check.sure_losses
    ]
    losses.sort(key=lambda loss: loss[:2])
    return list(dict.fromkeys(each for *_, each in losses))


def reason(result: Decision) -> str:
    """Why the verdict is what it is. Of many checks, it gives the reasons of the first few."""
    checks, verdict = result.checks, result.deciding.verdict
    if len(checks) == 1 or all(c.is_identical and c.verdict == NO_WORSE for c in checks):
        return checks[0].reason
    if verdict == NO_WORSE:
        return f"all {len(checks)} checks pass.{left_out(checks)}"
    alike = [check for check in checks if check.verdict == verdict]
    return f"{len(alike)} of {len(checks)} checks say so. {first_reasons(alike)}"


def left_out(checks: Sequence[BaseCheck]) -> str:
    """A sentence, after a space, that names the levels which were not judged. It may be empty."""
    thin = dict.fromkeys(f"{c.dimension} = {name}" for c in checks for name in c.left_out)
    return f" Left out as thin evidence: {some(thin)}." if thin else ""


def first_reasons(checks: Sequence[BaseCheck]) -> str:
    """The reasons of the first few checks, starting with those that have an untested loss."""
    ordered = sorted(checks, key=lambda check: not check.untested_losses)
    return " ".join(check.sentence for check in ordered[:_MOST_REASONS])


def caveats_on(models: Sequence[tuple[Database, Record]], checks: Sequence[BaseCheck]) -> list[str]:
    """Caveats on the data, the models and the metrics. Each row of `models` comes with its
    warehouse."""
    found = [caveat for home, _ in models for caveat in caveats(home)]
    found += filter(None, (weights_note(home) for home, _ in models))
    found += (note for home, model in models for note in model_notes(home, model["model"]))
    found += (c.metric["caveat"] for c in checks if c.metric["moves_with_prevalence"])
    return list(dict.fromkeys(found))


def notes(result: Decision, homes: Homes, study_notes: StudyNotes) -> list[str]:
    """The caveats of `compare`, and notes on how two homes differ."""
    found = caveats_on([*zip(homes, result.models, strict=True)], result.checks)
    if any(stored_name(check.before) != check.metric["metric"] for check in result.checks):
        found.append(
            "Only the candidate has classes that are no label, so its open_top1 is compared with "
            "the baseline's top1."
        )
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
                found += study_notes(homes[0], check.rows[-1])
    return [*dict.fromkeys(found + result.notes)]


def revision(model: Record) -> str:
    """The model's revision. A hash is shortened to eight digits."""
    found = re.fullmatch(r"(?:sha256:)?([0-9a-f]{8})[0-9a-f]*", model["revision"])
    return found[1] if found else model["revision"]
