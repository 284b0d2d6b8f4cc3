"""Differences between models and prompts, paired: each draw of households serves them all."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pyarrow as pa

from dagster_project.analysis.resampling import (
    Floats,
    household_weights,
    percentile_interval,
    t_critical,
)
from dagster_project.settings import Analysis
from dagster_project.warehouse import Database, Record, records

_PAIR = ["baseline_model", "baseline_prompt", "model", "prompt"]
_RESULT = {
    **dict.fromkeys(["baseline", "candidate", "difference", "ci_low", "ci_high"], pa.float64()),
    "verdict": pa.string(),
    "is_thin_evidence": pa.bool_(),
}


@dataclass
class _Figure:
    """One figure of one model, with what an interval on a difference in it needs."""

    estimate: float
    draws: Floats
    households: int
    pairs: int
    checksum: object


def comparisons(database: Database, settings: Analysis) -> dict[str, pa.Table]:
    by_quartile = _quartile_recalls(database, settings)
    overall, quartile_rows = [], []
    for (old_key, old), (new_key, new) in permutations(by_quartile.items(), 2):
        pair = dict(zip(_PAIR, old_key + new_key, strict=True))
        for quartile in old:
            result = _compare(old[quartile], new[quartile], settings)
            quartile_rows.append(pair | {"quartile": quartile} | result)
        result = _compare(_worst(old), _worst(new), settings)
        overall.append(pair | {"metric": "worst_recall"} | result)
        if "poor" in old and "rich" in old:
            overall.append(pair | {"metric": "gap"} | _compare_gaps(_gap(old), _gap(new), settings))

    def table(rows: list[Record], key: str) -> pa.Table:
        keys = dict.fromkeys([*_PAIR, key], pa.string())
        return pa.Table.from_pylist(rows, pa.schema(keys | _RESULT))

    return {
        "model_comparisons": table(overall, "metric"),
        "quartile_comparisons": table(quartile_rows, "quartile"),
    }


def _quartile_recalls(
    database: Database, settings: Analysis
) -> dict[tuple[str, str], dict[str, _Figure]]:
    rows = records(
        database,
        """
        select
            model, prompt, quartile, enum_code(quartile) as position, recall, households,
            groups.relevant as pairs,
            list(homes.relevant order by household) as relevant,
            list(homes.retrieved order by household) as retrieved,
            bit_xor(score_checksum) as checksum
        from int_household_recall as homes
        inner join recall_by_quartile as groups using (model, prompt, quartile)
        group by all
        order by model, prompt, quartile
        """,
    )
    found: dict[tuple[str, str], dict[str, _Figure]] = {}
    for row in rows:
        # Seeded by the quartile alone, so every model meets the same draws of its households.
        generator = np.random.default_rng([settings.seed, row["position"]])
        count = row["households"]
        blocks = household_weights(generator, count, settings.resamples, count)
        draws = np.concatenate([(w @ row["retrieved"]) / (w @ row["relevant"]) for w in blocks])
        figure = _Figure(row["recall"], draws, count, row["pairs"], row["checksum"])
        found.setdefault((row["model"], row["prompt"]), {})[row["quartile"]] = figure
    return found


def _worst(quartiles: dict[str, _Figure]) -> _Figure:
    """Each draw finds its own worst quartile, so doubt about which one it is counts."""
    parts = list(quartiles.values())
    lowest = np.min([part.draws for part in parts], axis=0)
    return _combined(min(part.estimate for part in parts), lowest, parts)


def _gap(quartiles: dict[str, _Figure]) -> _Figure:
    poor, rich = quartiles["poor"], quartiles["rich"]
    return _combined(rich.estimate - poor.estimate, rich.draws - poor.draws, [poor, rich])


def _combined(estimate: float, draws: Floats, parts: list[_Figure]) -> _Figure:
    households, pairs = min(p.households for p in parts), min(p.pairs for p in parts)
    return _Figure(estimate, draws, households, pairs, [part.checksum for part in parts])


def _compare(old: _Figure, new: _Figure, settings: Analysis) -> Record:
    difference = new.estimate - old.estimate
    is_thin = old.households < settings.min_households
    row: Record = {"baseline": old.estimate, "candidate": new.estimate, "difference": difference}
    row |= {"verdict": "cannot tell", "is_thin_evidence": is_thin}
    if is_thin:
        return row
    low, high = percentile_interval(new.draws - old.draws, old.households)
    if old.checksum != new.checksum:
        # Two models that happen to agree on a few pairs leave the bootstrap nothing to vary. The
        # margin is never less than Wilson's for an event not seen in that many pairs.
        squared = t_critical(old.households) ** 2
        floor = squared / (old.pairs + squared)
        low, high = min(low, difference - floor), max(high, difference + floor)
    verdict = "better" if low > 0 else "worse" if high < 0 else "cannot tell"
    return row | {"ci_low": low, "ci_high": high, "verdict": verdict}


def _compare_gaps(old: _Figure, new: _Figure, settings: Analysis) -> Record:
    """The interval is on the signed gap, but better means nearer to zero, from either side."""
    row = _compare(old, new, settings)
    if row["verdict"] != "cannot tell":
        low, high = percentile_interval(abs(new.draws) - abs(old.draws), old.households)
        row["verdict"] = "better" if high < 0 else "worse" if low > 0 else "cannot tell"
    return row
