"""The aggregations of scores, by the statistics' entrance, against scikit-learn and DeLong."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from benchmarks.simulation import Design, Simulator

SIZE, DATASETS = 120, 12
REFERENCES = {
    "auroc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "f1": metrics.f1_score,
}


def datasets():
    """From no ties to little else. Datasets 0 and 1 are the runs of a recipe."""
    generator = np.random.default_rng(0)
    truth = generator.random(SIZE) < 0.3
    scores = [
        np.round((generator.normal(size=SIZE) + (1 + at % 3) * truth) * fineness)
        for at, fineness in enumerate(np.geomspace(1e4, 0.3, DATASETS))
    ]
    return truth.astype(float), np.array(scores)


TRUTH, SCORES = datasets()


def given(metric, model):
    return (SCORES[model] > 0).astype(float) if metric == "f1" else SCORES[model]


@pytest.fixture(scope="module")
def tables():
    layout = Design(np.zeros(SIZE, int), np.arange(SIZE))
    rows = [
        (str(model), "default", metric, unit, "a", TRUTH[unit], score, 1.0)
        for metric in REFERENCES
        for model in range(DATASETS)
        for unit, score in enumerate(given(metric, model))
        if metric != "f1" or TRUTH[unit] + score
    ]
    names = ["model", "prompt", "metric", "unit_id", "topic", "truth", "score", "weight"]
    same = {"is_rate": True, "direction": "higher", "is_comparable": True, "unit": "label"}
    with Simulator(layout).build(
        ["estimates"],
        observations=dict(zip(names, zip(*rows, strict=True), strict=True)),
        int_metrics={"metric": [*REFERENCES], "aggregation": [*REFERENCES]}
        | {name: [value] * 3 for name, value in same.items()},
        replicates={"model": ["recipe"] * 2, "run": ["0", "1"]},
    ) as database:
        query = "from {} join int_series using (series_id) where topic is null order by all"
        return {
            name: database.sql(query.format(f"int_{name}")).df().set_index(["metric", "model"])
            for name in ("cells", "aggregates")
        }


def delong(score):
    wins = np.sign(score[TRUTH == 1, None] - score[TRUTH == 0]) / 2 + 0.5
    return sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))


@pytest.mark.parametrize("metric", REFERENCES)
def test_estimates_are_scikit_learns_however_many_tie(tables, metric):
    for model in range(DATASETS):
        expected = REFERENCES[metric](TRUTH, given(metric, model))
        assert tables["cells"].estimate[metric, str(model)] == pytest.approx(expected)


def test_aurocs_interval_is_wilsons_at_delongs_or_hanley_and_mcneils_variance(tables):
    m, n = TRUTH.sum(), (1 - TRUTH).sum()
    alpha = 2 * stats.norm.sf(stats.t.ppf(0.975, m - 1))
    for model, score in enumerate(SCORES):
        row = tables["cells"].loc["auroc", str(model)]
        a = row.estimate
        assert row.jackknife_variance == pytest.approx(delong(score))
        q1, q2 = a / (2 - a), 2 * a * a / (1 + a)
        hanley = (a * (1 - a) + (m - 1) * (q1 - a * a) + (n - 1) * (q2 - a * a)) / (m * n)
        trials = a * (1 - a) / max(hanley, delong(score))
        expected = proportion_confint(a * trials, trials, alpha, "wilson")
        assert (row.ci_low, row.ci_high) == pytest.approx(expected)


@pytest.mark.parametrize("model", [0, DATASETS - 2])
def test_an_influence_on_average_precision_is_its_derivative_by_the_weight(tables, model):
    rows = tables["aggregates"].sort_index().loc["average_precision", str(model)]
    whole, step = metrics.average_precision_score(TRUTH, SCORES[model]), 1e-7
    for unit, influence in rows.set_index("cluster_id").influence[::6].items():
        weights = 1 + step * (np.arange(SIZE) == unit)
        moved = metrics.average_precision_score(TRUTH, SCORES[model], sample_weight=weights)
        # The jackknife's factors for a finite sample are within 2% of one.
        assert influence == pytest.approx((moved - whole) / step, rel=0.02, abs=1e-7)


def test_a_recipe_adds_the_variance_between_its_runs(tables):
    cells = tables["cells"].loc["auroc"]
    runs, recipe = cells.loc[["0", "1"]], cells.loc["recipe"]
    between = runs.estimate.var() / 2 * (stats.t.ppf(0.975, 1) / stats.norm.ppf(0.975)) ** 2
    spread = recipe.estimate * (1 - recipe.estimate)
    assert spread / recipe.trials == pytest.approx((spread / runs.trials).mean() + between)
