"""Intervals under sampling weights, from observations that go in by the entrance."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from benchmarks.simulation import Design, Simulator, design
from benchmarks.weights import METRICS, SCHEMES, draw, results, simulate

pytestmark = pytest.mark.audit


def tables_of(level, value, weights, metric="rate"):
    """The tables of two models with these same values, on independent images."""
    columns = {"value": value, "weight": 1, "sample_weight": weights}
    columns = {name: np.broadcast_to(each, (1, 2, len(level))) for name, each in columns.items()}
    tables = results(Simulator(Design(level, np.arange(len(level)))), metric, columns)
    return [table[table.model == 0].set_index("level") for table in tables[:2]]


def kish(weights):
    return weights.sum() ** 2 / (weights**2).sum()


def jackknife_variance(value, weights):
    left_out = (weights @ value - weights * value) / (weights.sum() - weights)
    return (1 - 1 / len(value)) * ((left_out - np.average(value, weights=weights)) ** 2).sum()


def wilson(rate, trials, clusters):
    alpha = 2 * stats.norm.sf(stats.t.ppf(0.975, round(clusters) - 1))
    return proportion_confint(rate * trials, trials, alpha, "wilson")


def test_a_rate_is_worth_kishs_size_or_less_where_the_heavy_images_have_the_errors():
    weights = np.where(np.arange(300) < 30, 20.0, 1.0)
    light_fail, heavy_fail = 1.0 * (np.arange(300) < 240), 1.0 * (np.arange(300) >= 9)
    level = np.repeat([0, 1], 300)
    found, _ = tables_of(level, np.r_[light_fail, heavy_fail], np.tile(weights, 2))
    assert list(found.effective_size) == pytest.approx([kish(weights)] * 2)

    rate = np.average(light_fail, weights=weights)
    expected = wilson(rate, kish(weights), kish(weights))
    assert list(found.loc[0, ["estimate", "ci_low", "ci_high"]]) == pytest.approx([rate, *expected])

    rate = np.average(heavy_fail, weights=weights)
    trials = rate * (1 - rate) / jackknife_variance(heavy_fail, weights) * 300 / 299
    assert trials < 0.8 * kish(weights)
    expected = wilson(rate, trials, kish(weights))
    assert list(found.loc[1, ["estimate", "ci_low", "ci_high"]]) == pytest.approx([rate, *expected])


def test_a_mean_has_the_jackknifes_variance_at_kishs_degrees_of_freedom():
    generator = np.random.default_rng(0)
    value, weights = generator.normal(size=400), 20 ** generator.random(400)
    found, _ = tables_of(np.repeat([0, 1], 200), value, weights, "mean")
    value, weights = value[:200], weights[:200]
    mean, error = np.average(value, weights=weights), jackknife_variance(value, weights) ** 0.5
    expected = stats.t.interval(0.95, kish(weights) - 1, mean, error)
    assert list(found.loc[0, ["ci_low", "ci_high"]]) == pytest.approx(expected)


def test_the_rest_keeps_its_precision_beside_a_level_that_dwarfs_it():
    """With equal weights within each level, a level's weight cannot change its own contrast."""
    level = np.repeat([0, 1, 2], 50)
    value = np.random.default_rng(0).normal(size=150)
    plain, dwarfed = (
        tables_of(level, value, np.where(level, 1, heavy), "mean")[1].loc[0]
        for at, heavy in enumerate([1, 1e9])
    )
    pd.testing.assert_series_equal(dwarfed, plain)


def test_a_thin_level_that_rests_on_one_heavy_image_proves_nothing():
    level, value = np.repeat([0, 1], [4, 300]), np.r_[np.zeros(10), np.ones(294)]
    verdicts = []
    for first in (1, 1000):
        weights = np.r_[first, np.ones(303)]
        columns = {"value": value, "weight": 1 + 0 * value, "sample_weight": weights}
        same = {"model": ["m"] * 304, "prompt": ["default"] * 304, "metric": ["top1"] * 304}
        metric = {"metric": "top1", "aggregation": "mean", "is_rate": True, "direction": "higher"}
        with Simulator(Design(level, np.arange(304))).build(
            ["contrasts"],
            observations=same | columns | {"unit_id": np.arange(304)},
            int_metrics={name: [each] for name, each in metric.items()},
        ) as database:
            query = "select verdict from contrasts where level = '0' and against = '(rest)'"
            verdicts += database.sql(query).fetchall()[0]
    assert verdicts == ["worse", "cannot tell"]


@pytest.mark.parametrize("metric", METRICS)
def test_the_scale_of_the_weights_changes_nothing(metric):
    layout = design(3, 20, is_spanning=True, size=4)
    columns = draw(np.random.default_rng(0), layout, metric, SCHEMES["those times 1 to 20"], 0.8, 3)

    def tables(name, weights):
        found = results(Simulator(layout), metric, columns | weights)
        return [each.sort_values(["model", "level"], ignore_index=True) for each in found]

    given = columns.pop("sample_weight")
    pairs = [({"sample_weight": given * k}, {"sample_weight": given}) for k in (1e-6, 1e6)]
    for at, (one, other) in enumerate([*pairs, ({"sample_weight": 0 * given + 0.3}, {})]):
        for found, expected in zip(tables(f"a{at}", one), tables(f"b{at}", other), strict=True):
            pd.testing.assert_frame_equal(found, expected, rtol=1e-7)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("layout", [(200, 1), (60, 3)])
def test_intervals_cover_where_weights_vary_twentyfold(layout, metric):
    found = simulate(300, layout, metric, SCHEMES["those times 1 to 20"], 0.8)
    assert min(found.estimates, found.contrasts, found.comparisons) >= 0.93
    assert found.false_alarms <= 0.05
    assert found.power > 0.2
