"""Interval ends, as the dbt models give them, against statsmodels, SciPy and plain NumPy."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from benchmarks.coverage import covers
from benchmarks.simulation import MEAN, Design, Simulator, design, measurements, successes


def level_of(tables, model, level):
    return tables["estimates"].query("model == @model and level == @level").iloc[0]


def ends(row):
    return pytest.approx((row.ci_low, row.ci_high), abs=1e-7)


def as_normal(t):
    """The alpha at which a normal interval reaches as far as t."""
    return 2 * stats.norm.sf(t)


@pytest.fixture(scope="module")
def independent():
    """Three levels of 40, 60 and 90 images."""
    layout = Design(np.repeat([0, 1, 2], [40, 60, 90]), np.arange(190))
    return layout, Simulator(layout)


@pytest.fixture(scope="module")
def nested():
    """Two levels, each of ten clusters of 45."""
    layout = Design(np.arange(900) // 450, np.arange(900) // 45)
    return layout, Simulator(layout)


def test_rates_of_independent_images_have_wilsons_and_newcombes_intervals(independent):
    layout, simulator = independent
    values = successes(np.random.default_rng(0), layout, [0.0, 0.35, 0.6], 0, 4)
    tables, sizes = simulator.run(values), np.bincount(layout.level)
    for model, row in enumerate(values):
        counts = np.bincount(layout.level, row)
        for level, (count, size) in enumerate(zip(counts, sizes, strict=True)):
            alpha = as_normal(stats.t.ppf(0.975, size - 1))
            expected = proportion_confint(count, size, alpha, "wilson")
            assert expected == ends(level_of(tables, model, str(level)))
        alpha, bounds = as_normal(stats.t.isf(0.025 / 3, sizes.sum() - 3)), []
        for pair in permutations(range(3), 2):
            groups = [number for at in pair for number in (counts[at], sizes[at])]
            bounds.append(confint_proportions_2indep(*groups, "newcomb", alpha=alpha))
        assert tuple(np.max(bounds, axis=0)) == ends(
            tables["disparities"].set_index("model").loc[model]
        )


def test_means_of_independent_images_have_students_and_welchs_intervals(independent):
    layout, simulator = independent
    values = 100 * measurements(np.random.default_rng(0), layout, [0, 0.2, 2], 0, 2)
    tables = simulator.run(values, MEAN)
    groups = [values[0, layout.level == level] for level in range(3)]
    for level, group in enumerate(groups):
        expected = stats.ttest_1samp(group, 0).confidence_interval()
        assert tuple(expected) == ends(level_of(tables, 0, str(level)))
    bounds = [
        stats.ttest_ind(high, low, equal_var=False).confidence_interval(1 - 0.05 / 3)
        for low, high in combinations(groups, 2)
    ]
    row = tables["disparities"].query("model == 0").iloc[0]
    assert (row.ci_low, row.ci_high) == pytest.approx(np.max(bounds, axis=0), rel=1e-4)
    assert (row.worst_level, row.best_level, row.verdict) == ("0", "2", "differs")


def test_a_small_level_of_equal_values_shows_no_gap():
    """Ten levels of eight beside one of 520, where nine values in ten are 100 and the rest 0."""
    layout = Design(np.maximum(0, np.arange(600) // 8 - 64), np.arange(600))
    values = 100 * successes(np.random.default_rng(7), layout, 0.9, 0, 200)
    tables = Simulator(layout).run(values, MEAN, in_pairs=True)
    assert (tables["estimates"].estimate == 100).mean() > 0.3
    assert covers(tables["estimates"], 90).mean() > 0.93
    assert (tables["disparities"].verdict == "differs").mean() < 0.065
    assert (tables["comparisons"].ci_high - tables["comparisons"].ci_low).min() > 1


def test_a_clustered_mean_has_the_cluster_robust_interval(nested):
    layout, simulator = nested
    values = measurements(np.random.default_rng(1), layout, 0, 0.3, 1)
    fit = OLS(values[0, :450], np.ones(450)).fit(
        "pinv", "cluster", {"groups": layout.cluster[:450]}, True
    )
    assert tuple(fit.conf_int()[0]) == ends(level_of(simulator.run(values, MEAN), 0, "0"))


def test_clusters_that_span_two_levels_give_the_paired_interval():
    layout = Design(np.arange(96) % 2, np.arange(96) // 8)
    values = measurements(np.random.default_rng(2), layout, [0, 1], 0.8, 1)
    means = pd.Series(values[0]).groupby([layout.level, layout.cluster]).mean()
    paired = stats.ttest_rel(means[1], means[0]).confidence_interval()
    row = Simulator(layout).run(values, MEAN)["disparities"].iloc[0]
    assert tuple(paired) == ends(row)
    assert stats.ttest_ind(means[1], means[0]).confidence_interval().low < paired.low - 0.3


@pytest.mark.parametrize("beside", [0, 0.3])
def test_one_more_success_never_lowers_the_upper_end_much(nested, beside):
    """From 0 of 450 upward, with the successes spread over the clusters or heaped in one."""
    layout, simulator = nested
    other = successes(np.random.default_rng(3), layout, beside, 0, 1)[0, 450:]
    orders = [np.arange(450).reshape(10, 45).T.ravel(), np.arange(450)]
    values = [[*np.isin(np.arange(450), order[:n]), *other] for order in orders for n in range(60)]
    found = simulator.run(np.array(values, float))["estimates"].query("level == '0'")
    for upper in found.sort_values("model").ci_high.to_numpy().reshape(2, 60):
        assert (upper[1:] > 0.95 * upper[:-1]).all()
        assert (upper > 0.85 * upper[0]).all()
        assert 3 / 450 < upper[0] < 0.15


def test_a_rare_rate_in_ten_households_is_covered_and_no_gap_is_claimed(nested):
    layout, simulator = nested
    tables = simulator.run(successes(np.random.default_rng(4), layout, 0.03, 0.15, 500))
    assert 0.93 <= covers(tables["estimates"], 0.03).mean() < 1
    assert (tables["disparities"].verdict == "differs").mean() <= 0.065


def test_a_paired_difference_has_the_paired_interval_and_a_floor(nested):
    layout, simulator = nested
    generator = np.random.default_rng(5)
    old = successes(generator, layout, [0.2, 0.8], 0.1, 1)[0]
    new = np.where(generator.random(900) < 0.2, 1, old)
    table = simulator.run(np.array([old, new, old, old]), in_pairs=True)["comparisons"]
    rows = table.set_index(["model", "level"])
    means = [each[:450].reshape(10, 45).mean(axis=1) for each in (new, old)]
    low, high = stats.ttest_rel(*means).confidence_interval()
    _, floor = proportion_confint(0, 450, as_normal(stats.t.ppf(0.975, 9)), "wilson")
    margin, difference = np.hypot((high - low) / 2, floor), (high + low) / 2
    assert (difference - margin, difference + margin) == ends(rows.loc[1, "0"])
    assert (-floor, floor) == ends(rows.loc[3, "0"])
    # One level is plainly the worst for both, so the worst level's interval is its own.
    assert (difference - margin, difference + margin) == ends(rows.loc[1, "(worst)"])
    assert rows.verdict[[(0, "0"), (1, "0"), (3, "0")]].tolist() == [
        "worse",
        "better",
        "cannot tell",
    ]


def test_models_that_fail_different_levels_are_compared_worst_against_worst():
    layout, generator = design(3, 30), np.random.default_rng(6)
    rates = [[0.1, 0.9, 0.9], [0.9, 0.6, 0.9]]
    values = np.concatenate([successes(generator, layout, each, 0.05, 1) for each in rates])
    table = Simulator(layout).run(values, in_pairs=True)["comparisons"]
    rows = table.query("model == 1").set_index("level")
    assert rows.verdict[["0", "1", "(worst)"]].tolist() == ["better", "worse", "better"]
    assert 0.35 < rows.ci_low["(worst)"] < 0.5 < rows.ci_high["(worst)"] < 0.65
