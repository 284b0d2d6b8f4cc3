"""Segmentation: how often its intervals hold, and how often it accuses a fair model.

Each simulated dataset is one model of a call of `by_group`, so the product's own code reads it.
Most structures have a Dice score near 0.9 and an HD95 of a few millimetres. A few are missed
wholly, and get 0 and the image's diagonal. Two of the three classes are absent from some images.
"""

import numpy as np
import pandas as pd

import gaplens
from benchmarks.simulation import run_studies

SIZES = (30, 60, 120, 240, 480)  # people in each level
PRESENT = np.array([1, 0.8, 0.4])  # the share of people who have each class
DICE, DISTANCE = np.array([0.95, 0.9, 0.8]), np.array([2.0, 3.0, 5.0])  # where it is not missed
DIAGONAL = 500
_AT_ONCE = 50


def true_mean(metric, missed):
    found, lost = (DICE, 0) if metric == "dice" else (DISTANCE, DIAGONAL)
    return (1 - missed) * found.mean() + missed * lost


def batch(generator, datasets, metric, missed, scans, loss=0.0):
    """The first level's Dice is lower by `loss`. A person's scans share their misses, and half of
    their other errors."""
    person = np.repeat(np.arange(sum(SIZES)), scans)
    groups = {"size": np.repeat([*"abcde"], SIZES)[person], "half": person % 2}
    people, rows = ((datasets, count, len(DICE)) for count in (sum(SIZES), len(person)))
    errors = (generator.gamma(1, size=people)[:, person] + generator.gamma(1, size=rows)) / 2
    is_missed = (generator.random(people) < missed)[:, person]
    if metric == "dice":
        found = 1 - (1 - DICE) * errors - loss * (groups["size"] == "a")[:, None]
        values = np.where(is_missed, 0, found.clip(0))
    else:
        values = np.where(is_missed, DIAGONAL, DISTANCE * errors)
    values[(generator.random(people) > PRESENT)[:, person]] = np.nan
    models = {at: pd.DataFrame(each, columns=[*"xyz"]) for at, each in enumerate(values)}
    return gaplens.by_group(
        None, models, groups, cluster=person, task="segmentation", metric=metric
    )


def shares(datasets, metric, missed, scans, loss=0.0):
    """The share of datasets in which any level is surely worse, the share in which the first is,
    and how often each level's interval holds a fair model's truth."""
    generator, truth = (
        np.random.default_rng([scans, round(1000 * missed)]),
        true_mean(metric, missed),
    )
    accused, first, covered = 0, 0, []
    for done in range(0, datasets, _AT_ONCE):
        found = batch(generator, min(_AT_ONCE, datasets - done), metric, missed, scans, loss)
        sure = found.sql("from contrasts where is_sure and verdict = 'worse'")
        accused += sure.model.nunique()
        first += sure[sure.level == "a"].model.nunique()
        rows = found.sql(f"from estimates where dimension = 'size' and metric = '{metric}'")
        covered.append(rows.assign(is_covered=(rows.ci_low <= truth) & (truth <= rows.ci_high)))
    return (
        accused / datasets,
        first / datasets,
        pd.concat(covered).groupby("level").is_covered.mean(),
    )


def fair_models(datasets):
    """How often a fair model has a level that is surely worse, and how often the interval of a
    level of 30, 120 or 480 people holds the truth."""
    yield ["metric", "missed", "scans of a person", "sure gap", "30", "120", "480"]
    for metric in ("dice", "hd95"):
        for missed, scans in [(0, 1), (0.02, 1), (0.02, 3), (0.1, 1)]:
            accused, _, coverage = shares(datasets, metric, missed, scans)
            figures = (f"{each:.1%}" for each in (accused, *coverage[[*"ace"]]))
            yield [metric, f"{missed:.0%}", str(scans), *figures]


def one_failed_level(datasets):
    """How often the level of 30 people is found surely worse, where 2% of structures are missed."""
    losses = (0.05, 0.1, 0.15)
    yield [f"Dice lower by {loss}" for loss in losses]
    yield [f"{shares(datasets, 'dice', 0.02, 1, loss)[1]:.0%}" for loss in losses]


if __name__ == "__main__":
    run_studies([fair_models, one_failed_level], __doc__)
