"""`Result`: what both gates return, as text, Markdown, JSON or an exit status."""

import json
from abc import ABC, abstractmethod
from typing import Any

from gaplens.base.terminal import aligned
from gaplens.gate.base import CANNOT_TELL, NO_WORSE, WORSE, BaseCheck
from gaplens.warehouse import Record
from gaplens.warehouse.exports import markdown_table, markdown_text

_STATUS = {NO_WORSE: 0, WORSE: 1, CANNOT_TELL: 3}
_OF_METRIC = ["metric", "is_rate", "is_percent", "direction", "is_built_in"]


class Result(ABC):
    """A subclass is a dataclass with these fields among its own, in the order of its JSON."""

    verdict: str
    reason: str
    headline: str
    checks: list[dict[str, Any]]
    notes: list[str]
    advice: str | None

    @abstractmethod
    def _cells(self) -> list[list[str]]:
        """The table's header and rows."""

    @abstractmethod
    def _remarks(self) -> list[str]:
        """The sentences under the table."""

    @property
    def _verdict_words(self) -> str:
        return self.verdict.capitalize()

    @property
    def exit_status(self) -> int:
        return _STATUS[self.verdict]

    def to_json(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False, indent=2)

    def to_markdown(self) -> str:
        reason = " ".join(filter(None, [self.reason[0].upper() + self.reason[1:], self.advice]))
        header, *rows = self._cells()
        parts = [f"### {markdown_text(self.headline)}", markdown_text(reason)]
        parts += [markdown_table(header, rows)] if rows else []
        remarks = [*self._remarks(), *self.notes]
        return "\n\n".join([*parts, *map(markdown_text, remarks)])

    def __repr__(self) -> str:
        cells = self._cells()
        parts = [
            [self.headline],
            [*(aligned(cells) if cells[1:] else []), *self._remarks()],
            [
                *self.notes,
                *filter(None, [self.advice]),
                f"{self._verdict_words}: {self.reason}",
            ],
        ]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def described(check: BaseCheck, columns: list[str]) -> Record:
    """What every entry of `Result.checks` has. Its rows keep these columns."""

    def figures(row: Record) -> Record:
        return {name: row[name] for name in columns} | {"gate_verdict": check.shown_verdict(row)}

    return {
        "title": check.title,
        "verdict": check.verdict,
        "reason": check.reason,
        **{key: check.metric[key] for key in _OF_METRIC},
        "dimension": check.dimension,
        "max_ratio": check.max_ratio,
        "limit": check.too_much,
        "passing_limit": check.passing_limit,
        "left_out": check.left_out,
        "wording": check.subject,
        "levels": list(map(figures, check.rows)),
        "overall": check.overall and figures(check.overall),
    }
