"""Contrasts, trends and ratios of errors, as the dbt models give them, against SciPy and NumPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from statsmodels.stats.proportion import proportion_confint

from benchmarks.coverage import covers
from benchmarks.simulation import (
    MEAN,
    TOLERANCE,
    Design,
    Simulator,
    design,
    measurements,
    successes,
)

WANTED = ["contrasts", "trends"]
SIZES = np.array([100, 300, 4000, 4000, 3])
INDEPENDENT = Design(np.repeat(np.arange(5), SIZES)[::-1], np.arange(SIZES.sum()))


def against(tables, other="(rest)"):
    return tables["contrasts"].query("against == @other").set_index(["model", "level"]).sort_index()


@pytest.fixture(scope="module")
def rates():
    """The last level, which is the reference, is thin. The second model loses in the first."""
    generator = np.random.default_rng(0)
    values = successes(generator, INDEPENDENT, [0.8, 0.99, 0.95, 0.95, 0.5], 0, 1)[[0, 0]]
    values[1] *= generator.random(SIZES.sum()) > 0.5 * (INDEPENDENT.level == 0)
    simulator = Simulator(INDEPENDENT)
    return values, simulator.run(values, in_pairs=True, wanted=WANTED)


def test_a_level_is_set_against_all_the_others_pooled(rates):
    values, tables = rates
    for level, row in against(tables).loc[0].iterrows():
        is_in = INDEPENDENT.level == int(level)
        own, rest = values[0, is_in].mean(), values[0, ~is_in].mean()
        expected = [own, rest, own - rest, (1 - own) / (1 - rest), (~is_in).sum()]
        found = row[["estimate", "other", "difference", "ratio", "other_clusters"]]
        assert found.tolist() == pytest.approx(expected)


def test_a_rates_interval_is_anscombes_with_bonferronis_correction(rates):
    values, tables = rates
    is_in = INDEPENDENT.level == 0
    hits, sizes = np.array([[values[0, side].sum(), side.sum()] for side in (is_in, ~is_in)]).T
    angles, variances = np.arcsin(np.sqrt((hits + 3 / 8) / (sizes + 3 / 4))), 1 / (4 * sizes + 2)
    t = stats.t.isf(0.025 / 4, 8 * 99)  # four levels are not thin
    moves = t * variances / np.sqrt(variances.sum()) * [1, -1]
    ends = [np.subtract(*np.sin(angles + side * moves) ** 2) for side in (-1, 1)]
    assert against(tables).loc[(0, "0"), ["ci_low", "ci_high"]].tolist() == pytest.approx(ends)


def test_each_verdict_follows_from_its_interval(rates):
    table = against(rates[1])
    assert table.verdict[0].tolist() == ["worse", "better", "alike", "alike", "cannot tell"]
    is_within = np.maximum(table.ci_high, -table.ci_low) <= TOLERANCE
    expected = np.select(
        [table.ci_high < 0, table.ci_low > 0, is_within],
        ["worse", "better", "alike"],
        "cannot tell",
    )
    assert table.verdict.tolist() == expected.tolist()


def test_a_thin_reference_gives_figures_but_no_interval(rates):
    table = against(rates[1], "4").loc[0]
    assert table.index.tolist() == ["0", "1", "2", "3"]
    assert table.is_thin_evidence.all()
    assert table.difference.notna().all()


def test_a_ratio_of_errors_has_the_interval_of_mover(rates):
    values, tables = rates
    old, new = 1 - values[:, INDEPENDENT.level == 0]
    row = tables["comparisons"].query("model == 1 and level == '0'").iloc[0]
    t = stats.t.isf(0.025, 99)
    alpha = 2 * stats.norm.sf(t)
    up = proportion_confint(new.sum(), 100, alpha, "wilson")[1] - new.mean()
    down = old.mean() - proportion_confint(old.sum(), 100, alpha, "wilson")[0]
    correlation = np.corrcoef(old, new)[0, 1]

    def slack(ratio):
        variance = up**2 + (ratio * down) ** 2 - 2 * correlation * ratio * up * down
        return ratio * old.mean() - new.mean() - np.sqrt(variance)

    assert row.error_ratio == pytest.approx(new.mean() / old.mean())
    # The product takes the correlation a little lower, for errors that no photo showed.
    assert 1 < row.ratio_ci_high / optimize.brentq(slack, 1, 50) < 1.08
    assert 1 < row.ratio_ci_low < row.error_ratio


def test_the_gates_interval_is_wider_on_both_sides_for_different_reasons(rates):
    rows = rates[1]["comparisons"].query("model == 1").set_index("level")
    t, joint = stats.t.isf([0.025, 0.025 / 5], 299)  # four levels, and the whole dataset
    floors = [each**2 / (300 + each**2) for each in (t, joint)]
    same = rows.loc["1"]  # the two agree on all 300
    assert [same.gate_ci_low, same.gate_ci_high] == pytest.approx([-floors[0], floors[1]])
    lost = rows.loc["0"]
    assert lost.gate_ci_low < lost.ci_low < lost.ci_high < lost.gate_ci_high < -TOLERANCE


def test_means_get_welchs_interval_and_a_least_squares_trend():
    layout = Design(np.repeat([0, 1, 2], [200, 300, 400]), np.arange(900))
    values = measurements(np.random.default_rng(1), layout, [0, 0.3, 0.6], 0, 1)
    tables = Simulator(layout).run(values, MEAN, wanted=WANTED)
    first, _, last = (values[0, layout.level == level] for level in range(3))
    welch = stats.ttest_ind(first, last, equal_var=False).confidence_interval(1 - 0.05 / 2)
    row = against(tables, "2").loc[0, "0"]
    assert (row.ci_low, row.ci_high) == pytest.approx(tuple(welch), rel=1e-4)
    line, [trend] = stats.linregress(layout.level, values[0]), tables["trends"].itertuples()
    assert (trend.slope, trend.verdict) == (pytest.approx(line.slope), "rises")
    assert trend.ci_high - trend.slope == pytest.approx(1.96 * line.stderr, rel=0.05)


def test_a_cluster_that_spans_the_levels_cancels_its_own_effect():
    layout = Design(np.arange(360) % 3, np.arange(360) // 12)
    values = measurements(np.random.default_rng(2), layout, [0, 0.5, 0.5], 0.8, 1)
    tables = Simulator(layout).run(values, MEAN, wanted=WANTED)
    means = pd.Series(values[0]).groupby([layout.cluster, layout.level]).mean().unstack()
    paired = stats.ttest_rel(means[0], (means[1] + means[2]) / 2).confidence_interval(1 - 0.05 / 3)
    row = against(tables).loc[0, "0"]
    assert (row.ci_low, row.ci_high, row.other_clusters) == pytest.approx((*paired, 30))
    slopes = stats.ttest_1samp((means[2] - means[0]) / 2, 0).confidence_interval()
    [trend] = tables["trends"].itertuples()
    assert (trend.ci_low, trend.ci_high) == pytest.approx(tuple(slopes))


def test_one_level_of_fourteen_is_found_and_a_fair_model_is_not_accused():
    layout, generator = design(14, 50, size=1), np.random.default_rng(3)
    truths = [0.93, [0.76] + [0.93] * 13]
    values = np.concatenate([successes(generator, layout, each, 0, 150) for each in truths])
    table = against(Simulator(layout).run(values, wanted=["contrasts"]))
    is_worse = (table.verdict == "worse").unstack()
    assert is_worse[:150].any(axis=1).mean() <= 0.065
    assert is_worse["0"][150:].mean() >= 0.6
    assert covers(table.xs("0", level="level")[150:], -0.17).mean() >= 0.95
