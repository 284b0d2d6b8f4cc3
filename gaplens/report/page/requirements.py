"""The rows of the page's table of requirements, which are those that `gaplens check` prints."""

from gaplens.gate.requirements.assessment import described_requirement
from gaplens.gate.requirements.table import cells
from gaplens.gate.table import level_lines
from gaplens.report.findings.facts import Facts
from gaplens.warehouse import Record

_MOST_LEVELS = 300  # for each model and prompt


def requirement_rows(facts: Facts) -> list[Record]:
    """For each model and prompt, the worst verdicts first. `cut` counts the rows that follow."""
    rows = []
    for lead in (metric for metric in facts.metrics if metric["is_lead"]):
        result = facts.judgement(lead)
        if result and (checks := list(map(described_requirement, result.checks))):
            about = {"model": lead["model"], "prompt": lead["prompt"], "on": checks[0]["on"]}
            about["cut"] = max(0, len(level_lines(checks)) - _MOST_LEVELS)
            for line in cells(checks, _MOST_LEVELS)[1:]:
                names = ["requirement", "group", "figure", "verdict"]
                rows.append(about | dict(zip(names, line, strict=True)))
    return rows
