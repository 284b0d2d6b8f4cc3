"""`Comparison`: the gate's result as text, Markdown, JSON or a DataFrame."""

import json
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from gaplens.base.terminal import aligned
from gaplens.gate import advice, table, wording
from gaplens.gate.check import CANNOT_TELL, GATE_COLUMNS, WORST, Check, Decision, Homes, name_of
from gaplens.warehouse import Record
from gaplens.warehouse.exports import markdown_table, markdown_text

if TYPE_CHECKING:
    import pandas as pd

_FIGURES = "level label baseline candidate difference ci_low ci_high verdict is_thin_evidence"
_COLUMNS = [*_FIGURES.split(), *GATE_COLUMNS]
_OF_METRIC = ["metric", "is_rate", "is_percent", "direction", "is_built_in"]


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `Audit.compare`.

    If there are several checks, `metric`, `dimension`, `topic`, `tolerance`, `max_ratio`, `levels`,
    `overall` and `direction` describe the first of those with the worst verdict.
    """

    verdict: str
    """`"no worse"`, `"worse"` or `"cannot tell"`."""
    reason: str
    baseline: str
    candidate: str
    metric: str
    dimension: str
    tolerance: float | None
    """None where `max_ratio` is given."""
    levels: list[dict[str, Any]]
    """The paired difference in each level. The last is `(worst)`, which decides under that rule."""
    images: dict[str, int] | None
    """Across homes: how many are `shared`, `only_in_baseline` and `only_in_candidate`."""
    notes: list[str]
    rule: str
    max_ratio: float | None
    topic: str | None
    overall: dict[str, Any] | None
    """The paired difference over the whole dataset."""
    revisions: dict[str, str]
    """Of the `baseline` and the `candidate`."""
    headline: str
    """The verdict, both revisions, and each level that surely loses more than is allowed."""
    checks: list[dict[str, Any]]
    """One for each metric, topic and dimension, with its own verdict, reason and levels."""
    direction: str
    """Which way `metric` is better: `"higher"`, `"lower"`, or nearest `"zero"`. With the last,
    the figures are distances from zero."""
    advice: str | None
    """Where it cannot tell: the smallest limit that would pass, and how much data is needed."""

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.levels, columns=[*_COLUMNS, "gate_verdict"])

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=2)

    def to_markdown(self) -> str:
        reason = " ".join(filter(None, [self.reason[0].upper() + self.reason[1:], self.advice]))
        header, *rows = table.cells(self.checks, self.rule)
        parts = [f"### {markdown_text(self.headline)}", markdown_text(reason)]
        parts += [markdown_table(header, rows)] if rows else []
        remarks = [*table.remarks(self.checks, self.rule), *self.notes]
        return "\n\n".join([*parts, *map(markdown_text, remarks)])

    def __repr__(self) -> str:
        cells = table.cells(self.checks, self.rule)
        parts = [
            [self.headline],
            [*(aligned(cells) if cells[1:] else []), *table.remarks(self.checks, self.rule)],
            [
                *self.notes,
                *filter(None, [self.advice]),
                f"{self.verdict.capitalize()}: {self.reason}",
            ],
        ]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def comparison_of(
    result: Decision, baseline: str, candidate: str, homes: Homes, study_notes: wording.StudyNotes
) -> Comparison:
    deciding, images = _described(result.deciding), None
    if result.pairing:
        shared, lost, gained, _ = result.pairing
        images = {"shared": shared, "only_in_baseline": lost, "only_in_candidate": gained}
    old, new = (model["revision"] for model in result.models)
    own = ("verdict", "metric", "dimension", "topic", "tolerance", "max_ratio", "levels", "overall")
    return Comparison(
        **{name: deciding[name] for name in own},
        reason=wording.reason(result),
        baseline=baseline,
        candidate=candidate,
        images=images,
        notes=wording.notes(result, homes, study_notes),
        rule=result.rule,
        direction=deciding["direction"],
        revisions={"baseline": old, "candidate": new},
        headline=wording.headline(result, baseline, candidate),
        checks=list(map(_described, result.checks)),
        advice=advice.to_settle(result, homes[1]),
    )


def _described(check: Check) -> Record:
    """A check as an entry of `Comparison.checks`."""

    def figures(row: Record) -> Record:
        is_thin_loss = row["is_thin_evidence"] and row["level"] != WORST
        is_thin_loss = is_thin_loss and check.sample_loss(row) > check.limit
        verdict = CANNOT_TELL if is_thin_loss else check.row_verdict(row)
        return {name: row[name] for name in _COLUMNS} | {"gate_verdict": verdict}

    return {
        "title": check.title,
        "verdict": check.verdict,
        "reason": check.reason,
        **{key: check.metric[key] for key in _OF_METRIC},
        "dimension": check.dimension,
        "topic": check.topic,
        "tolerance": check.tolerance,
        "max_ratio": check.max_ratio,
        "limit": check.too_much,
        "passing_limit": check.passing_limit,
        "left_out": check.left_out,
        "wording": check.metric_title,
        "levels": list(map(figures, check.rows)),
        "overall": check.overall and figures(check.overall),
        "sure_losses": [
            {"label": name_of(row), "at_least": check.loss(row)[0]} for row in check.sure_losses
        ],
    }
