"""Coverage, false alarms and power where people are in many pairs, through the product's SQL.

A pair's score adds the effects of its two people to noise. Each dataset sets its own threshold,
so the true rate is that of new pairs at this threshold.
"""

import argparse
from itertools import combinations

import numpy as np
import pyarrow as pa
from scipy import stats

from benchmarks.simulation import Design, Simulator

LEVELS = 3
# People in a level, pairs of each, each person's share of the variance, and the false match rate.
SCENARIOS = [(20, 19, 0.25, 0.1), (50, 20, 0.25, 0.02), (50, 20, 0.0, 0.02), (300, 4, 0.25, 0.02)]
SHIFT = 0.5  # of the first level's scores, where there is a gap


def pairs_of(people, each, generator):
    """Rows of two people, each of whom is in about `each` pairs, all within one level."""
    possible = np.array([*combinations(range(people), 2)])
    chosen = (generator.choice(possible, people * each // 2, replace=False) for _ in range(LEVELS))
    return np.concatenate([pairs + level * people for level, pairs in enumerate(chosen)])


def pair_simulator(pairs, level):
    clusters, cluster = np.unique(np.sort(pairs), axis=0, return_inverse=True)
    members = np.unique(np.c_[np.arange(len(clusters)).repeat(2), clusters.ravel()], axis=0)
    simulator = Simulator(Design(level, cluster))
    simulator.given["int_cluster_people"] = pa.table([*members.T], ["cluster_id", "person_id"])
    return simulator


def measure(people, each, share, rate, datasets):
    """Even datasets are fair, and odd ones have a gap. Each odd one has the same people as the one
    before it, and so stands for a second model."""
    generator = np.random.default_rng([people, each])
    pairs = pairs_of(people, each, generator)
    level = pairs[:, 0] // people
    effects = generator.normal(size=(datasets, LEVELS * people)).repeat(2, axis=0)
    effects = np.sqrt(0.8) * effects + np.sqrt(0.2) * generator.normal(size=effects.shape)
    shifts = np.outer(np.arange(2 * datasets) % 2, np.arange(LEVELS) == 0) * SHIFT
    scores = np.sqrt(share) * effects[:, pairs].sum(axis=2) + shifts[:, level]
    scores += np.sqrt(1 - 2 * share) * generator.normal(size=scores.shape)
    thresholds = np.quantile(scores, 1 - rate, axis=1, method="higher", keepdims=True)
    true = 1 - stats.norm.sf(thresholds - shifts)  # of right answers, as the simulator counts
    found = pair_simulator(pairs, level).run(
        (scores < thresholds).astype(float), in_pairs=True, wanted=["estimates", "contrasts"]
    )

    def truth(rows, model="model"):
        return true[rows[model].astype(int), rows.level.astype(int)]

    def covers(rows, value, prefix=""):
        high = rows[f"{prefix}ci_high"].fillna(np.inf)
        return (rows[f"{prefix}ci_low"] <= value) & (value <= high)

    estimates = found["estimates"]
    rest = found["contrasts"].query("against == '(rest)'")
    others = (true.sum(axis=1)[rest.model] - truth(rest)) / (LEVELS - 1)
    paired = found["comparisons"].query("level != '(worst)' and model % 2 == 1")
    is_worse, is_fair = rest.verdict == "worse", rest.model % 2 == 0
    ratios = covers(rest, (1 - truth(rest)) / (1 - others), "ratio_")
    return {
        "rate": covers(estimates, truth(estimates)).mean(),
        "contrasts": covers(rest, truth(rest) - others).groupby(rest.model).all().mean(),
        "ratios": ratios.groupby(rest.model).all().mean(),
        "two models": covers(paired, truth(paired) - truth(paired, "baseline_model")).mean(),
        "false alarms": is_worse[is_fair].groupby(rest.model).any().mean(),
        "power": is_worse[~is_fair & (rest.level == "0")].mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=500, help="fair ones, and as many not")
    datasets = parser.parse_args().datasets
    for scenario in SCENARIOS:
        shares = measure(*scenario, datasets)
        print(scenario, *(f"{name} {value:.1%}," for name, value in shares.items()), flush=True)


if __name__ == "__main__":
    main()
