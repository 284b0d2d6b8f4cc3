"""The section "Over time": this run compared with the previous one."""

from gaplens.base.formatting import formats, sizes
from gaplens.report.findings.facts import SERIES, SLICE, Facts, Finding
from gaplens.report.findings.who import subject
from gaplens.report.phrases import variant_name, with_unit
from gaplens.report.readings import Reading
from gaplens.warehouse import Record

_RUNS = "(from runs order by run desc limit 2)"
_LAST_TWO = f"semi join {_RUNS} using (run)"
_ESTIMATES = f"(from estimate_history {_LAST_TWO} where dimension = 'overall' order by run)"
_GAPS = f"(from disparity_history {_LAST_TWO} where gap is not null order by run)"


def overall(facts: Facts, metric: Record) -> list[Finding]:
    """How the metric has changed over the whole dataset, and whether the dataset changed too."""
    if len(runs := facts.rows(_RUNS, {})) < 2:
        return []
    rows = [row for row in facts.rows(_ESTIMATES, metric, *SERIES) if row["estimate"] is not None]
    if len(rows) < 2:
        sentence = f"The run before has no {metric['label_wording']} of {variant_name(metric)}."
        return [Finding(sentence, "estimate_history", is_open=True)]
    before, now = (formats(metric)[0](row["estimate"]) for row in rows)
    change = f"has stayed at {now}" if before == now else f"has gone from {before} to {now}"
    said = [
        Finding(f"Since the run before, {subject(metric, 'overall')} {change}.", "estimate_history")
    ]
    if any(runs[0][key] != runs[1][key] for key in ("data_fingerprint", "photos_fingerprint")):
        sentence = "The dataset has changed too, so a step may be the data's and not the model's."
        said.append(Finding(sentence, "runs", is_open=True))
    return said


def of_gap(facts: Facts, reading: Reading) -> list[Finding]:
    """How the widest gap in this dimension has changed."""
    if len(rows := facts.rows(_GAPS, reading.disparity, *SLICE)) < 2:
        return []
    before, now = (sizes(reading.metric)(row["gap"]) for row in rows)
    size = with_unit(reading.metric, rows[1]["gap"])
    change = f"has gone from {before} to {size}, which may be chance"
    change = f"has stayed at {size}" if before == now else change
    return [Finding(f"Its widest gap by {reading.dimension} {change}.", "disparity_history")]
