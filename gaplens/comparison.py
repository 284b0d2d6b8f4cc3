"""The gate's answer, for a terminal, a pull request, a script or a notebook."""

import json
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from gaplens.gate.verdict import Gate
from gaplens.paper.report.phrases import gap_change
from gaplens.report.phrases import decimal, signed, with_interval
from gaplens.terminal import aligned
from gaplens.warehouse import Database, caveats
from gaplens.warehouse.exports import markdown_table, markdown_text

if TYPE_CHECKING:
    import pandas as pd

_FIGURES = "level label baseline candidate difference ci_low ci_high verdict is_thin_evidence"


@dataclass(frozen=True, repr=False)
class Comparison:
    verdict: str
    """`"no worse"`, `"worse"` or `"cannot tell"`."""
    reason: str
    baseline: str
    candidate: str
    metric: str
    dimension: str
    tolerance: float
    levels: list[dict[str, Any]]
    """The paired difference in each level. The last, `(worst)`, decides."""
    images: dict[str, int] | None
    """Across homes: how many are `shared`, `only_in_baseline` and `only_in_candidate`."""
    notes: list[str]

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.levels, columns=_FIGURES.split())

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=2)

    def to_markdown(self) -> str:
        header, *rows = self._cells()
        title = markdown_text(
            f"{self.verdict.capitalize()}: {self.candidate} against {self.baseline}"
        )
        reason = markdown_text(self.reason[0].upper() + self.reason[1:])
        table = [markdown_table(header, rows)] if rows else []
        return "\n\n".join([f"### {title}", reason, *table, *map(markdown_text, self.notes)])

    def __repr__(self) -> str:
        table = aligned(cells) if len(cells := self._cells()) > 1 else []
        return "\n".join([*table, *self.notes, f"{self.verdict.capitalize()}: {self.reason}"])

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def _cells(self) -> list[list[str]]:
        title = f"{self.metric} by {self.dimension}"
        return [[title, "baseline", "candidate", "difference (95% interval)"]] + [
            [
                row["label"],
                decimal(row["baseline"]),
                decimal(row["candidate"]),
                with_interval(row, "difference", signed),
            ]
            for row in self.levels
            if row["difference"] is not None
        ]


def comparison_of(result: Gate, baseline: str, candidate: str, homes: list[Database]) -> Comparison:
    notes = [*dict.fromkeys(caveat for home in homes for caveat in caveats(home))]
    images = None
    if result.pairing:
        shared, lost, gained, differences = result.pairing
        images = {"shared": shared, "only_in_baseline": lost, "only_in_candidate": gained}
        notes.append(f"Paired {shared:,} images by id; {lost + gained:,} differ.")
        if lost or gained:
            notes[-1] += f" Left out: {lost:,} only in the baseline, {gained:,} only in this home."
        if (lost or gained) and result.metric["caveat"]:
            notes.append(result.metric["caveat"])
        notes += differences
    elif result.rows and result.rows[-1]["difference"] is not None:
        notes += gap_change(homes[0], result.rows[-1])
    return Comparison(
        result.verdict,
        result.reason,
        baseline,
        candidate,
        result.metric["metric"],
        result.dimension,
        result.tolerance,
        [{name: row[name] for name in _FIGURES.split()} for row in result.rows],
        images,
        notes,
    )
