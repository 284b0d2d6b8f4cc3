"""Regression: how often its intervals hold, how often it accuses a fair model, and how fast it is.

Each simulated dataset is one model of a call of `by_group`, so the product's own code reads it.
"""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from fairlearn.metrics import MetricFrame
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

import gaplens
from benchmarks.by_group import GROUPS, seconds
from benchmarks.by_group import dataset as people
from benchmarks.simulation import run_studies
from benchmarks.timing import GAPLENS, cost

SIZES = (30, 60, 120, 240, 480)  # people in each level
_AT_ONCE = 100
_SIGMA = 0.6
# Each kind of error is normal noise times a scale. These are the scale's mean and mean square.
SCALES = {"normal": (1, 1), "heavy-tailed": (np.exp(_SIGMA**2 / 2), np.exp(2 * _SIGMA**2))}


def fair_batch(generator, datasets, kind, photos):
    """Models whose errors are alike in all groups. A person's photos share half of the error."""
    person = np.repeat(np.arange(sum(SIZES)), photos)
    levels = np.repeat([*"abcde"], SIZES)
    groups = {"size": levels[person], "half": person % 2}
    truth = generator.integers(5, 70, sum(SIZES))[person]
    own, noise = (generator.normal(size=(datasets, n)) for n in (sum(SIZES), len(person)))
    errors = 5 * (own[:, person] + noise) / np.sqrt(2)
    if kind != "normal":
        errors *= generator.lognormal(0, _SIGMA, own.shape)[:, person]
    models = dict(enumerate(truth + errors))
    return gaplens.by_group(truth, models, groups, cluster=person, task="regression", cutoff=18)


def fair_shares(datasets, kind, photos, seed=0):
    """The share of datasets with a sure gap, and the smallest level's coverage in each metric."""
    mean, square = SCALES[kind]
    truths = {"mae": 5 * mean * np.sqrt(2 / np.pi), "bias": 0, "rmse": 5 * np.sqrt(square)}
    generator, accused, covered = np.random.default_rng([seed, photos]), 0, []
    for done in range(0, datasets, _AT_ONCE):
        found = fair_batch(generator, min(_AT_ONCE, datasets - done), kind, photos)
        accused += found.sql("from contrasts where is_sure").model.nunique()
        rows = found.sql("from estimates where level = 'a' and metric in ('mae', 'bias', 'rmse')")
        truth = rows.metric.map(truths)
        covered.append(rows.assign(is_covered=(rows.ci_low <= truth) & (truth <= rows.ci_high)))
    coverage = pd.concat(covered).groupby("metric").is_covered.mean()
    return accused / datasets, coverage[[*truths]].to_dict()


def fair_models(datasets):
    """How often a fair model has a sure gap in MAE or an error rate at the cutoff, and how often
    the interval of a level of 30 people holds the truth."""
    yield ["errors", "photos of a person", "sure gap", "MAE", "bias", "RMSE"]
    for kind in SCALES:
        for photos in (1, 4):
            accused, coverage = fair_shares(datasets, kind, photos)
            yield [kind, str(photos), *(f"{each:.1%}" for each in (accused, *coverage.values()))]


def ages(rows, seed):
    """People in three dimensions, with a true age and a model's estimate."""
    frame, generator = people(rows, seed), np.random.default_rng(seed)
    truth = generator.gamma(4, 9, rows).round()[frame.person]
    return frame.assign(truth=truth, said=(0.8 * truth + generator.normal(6, 5, rows)).round(2))


def _by_group(rows):
    found = gaplens.by_group(
        rows.truth, rows.said, rows[GROUPS], cluster=rows.person, task="regression"
    )
    return found.table("estimates"), found.table("contrasts")


def _fairlearn(rows, **options):
    metrics = {
        "mae": mean_absolute_error,
        "bias": lambda truth, said: np.mean(said - truth),
        "rmse": root_mean_squared_error,
    }
    data = {"y_true": rows.truth, "y_pred": rows.said}
    return [
        MetricFrame(metrics=metrics, sensitive_features=rows[name], **data, **options).by_group
        for name in GROUPS
    ]


def _command(rows):
    with TemporaryDirectory() as folder:
        catalog = Path(folder, "ages.csv")
        rows.rename(columns={"said": "prediction"}).to_csv(catalog, index_label="id")
        flags = ["--task=regression", "--label=truth", "--cluster=person", f"--home={folder}/home"]
        flags += [f"--model=predictions:{catalog}", *(f"--by={name}" for name in GROUPS)]
        return cost(GAPLENS, "run", catalog, *flags)


def speed(_):
    """Seconds for three dimensions. fairlearn gives no intervals without its draws."""
    yield ["rows", "`by_group`", "fairlearn", "fairlearn with 100 draws", "`gaplens run`"]
    _by_group(ages(300, 0))  # imports and compiles
    for size, repeats in {3000: 5, 300_000: 1}.items():
        inputs = [ages(size, seed) for seed in range(repeats)]
        cells = [median(seconds(call, each) for each in inputs) for call in (_by_group, _fairlearn)]
        draws = {"n_boot": 100, "ci_quantiles": [0.025, 0.975]}
        drawn = "not run"
        if repeats > 1:
            drawn = f"{seconds(lambda rows, draws=draws: _fairlearn(rows, **draws), inputs[0]):.3g}"
        yield [f"{size:,}", *(f"{each:.3g}" for each in cells), drawn, str(_command(inputs[0]))]


if __name__ == "__main__":
    run_studies([fair_models, speed], __doc__)
