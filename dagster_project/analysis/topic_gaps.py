"""Which of the many per-topic gaps survive having been looked at together."""

import numpy as np
import pyarrow as pa
from scipy import stats

from dagster_project.settings import Analysis
from dagster_project.warehouse import Database


def gap_by_topic(database: Database, settings: Analysis) -> pa.Table:
    """Adds p-values that agree with the intervals, and Benjamini-Hochberg q-values by model and
    prompt. Topics with thin evidence are not tested."""
    table = database.sql("from int_topic_gaps order by model, prompt, topic").to_arrow_table()
    gaps = table.to_pandas()
    degrees = np.minimum(gaps.poor_households, gaps.rich_households) - 1
    arm_toward_zero = np.where(gaps.gap > 0, gaps.gap - gaps.ci_low, gaps.ci_high - gaps.gap)
    statistic = gaps.gap.abs() / arm_toward_zero * stats.t.ppf(0.975, degrees)
    gaps["p"] = 2 * stats.t.sf(statistic, degrees)
    tested = gaps.dropna(subset="p").groupby(["model", "prompt"]).p
    q = tested.transform(stats.false_discovery_control).reindex(gaps.index)
    return (
        table.append_column("p_value", pa.array(gaps.p, pa.float64()))
        .append_column("q_value", pa.array(q, pa.float64()))
        .append_column("is_discovery", pa.array(q <= settings.false_discovery_rate, pa.bool_()))
    )
