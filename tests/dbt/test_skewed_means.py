"""A small level that misses the rare values of a skewed metric must not seem to differ."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.simulation import MEAN
from benchmarks.skewed import KINDS, fair_shares, independent
from tests.audits import audited, configure, query

DATASETS = 200


@pytest.fixture(scope="module")
def unequal():
    """Levels of 50 and 1,000 images."""
    return independent((50, 1000))


def counts(small, large):
    """That many images of each level have one event."""
    return np.r_[np.arange(50) < small, np.arange(1000) < large].astype(float)


@pytest.mark.parametrize("kind", ["counts of 0.02", "log-normal"])
def test_a_fair_model_is_seldom_accused_and_the_small_level_is_covered(unequal, kind):
    (level, simulator), (truth, draw) = unequal, KINDS[kind]
    values = draw(np.random.default_rng(0), (DATASETS, len(level))).astype(float)
    worse, differs, covered = fair_shares(simulator, values, truth)
    assert max(worse, differs) <= 0.05
    assert covered >= 0.95


def test_verdicts_on_counts_agree_with_fishers_exact_test(unequal):
    cases = [(0, 20), (0, 50), (0, 200), (1, 20), (12, 20)]
    values = np.array([counts(*case) for case in cases])
    found = unequal[1].run(values, MEAN, wanted=["disparities"])["disparities"].sort_values("model")
    exact = [stats.fisher_exact([[a, 50 - a], [b, 1000 - b]]).pvalue < 0.05 for a, b in cases]
    assert list(found.verdict == "differs") == exact == [False, False, True, False, True]


def test_a_count_that_is_zero_everywhere_may_still_be_above_zero(unequal):
    found = unequal[1].run(counts(0, 0)[None], MEAN)["estimates"].sort_values("level")
    # Garwood's exact upper bound for a Poisson mean, where no event was seen.
    exact = stats.chi2.ppf(0.975, 2) / 2 / np.array([50, 1000])
    assert found.ci_high.to_numpy() == pytest.approx(exact, rel=0.1)


def test_a_rare_change_that_a_small_level_missed_is_within_its_interval(unequal):
    values = np.array([counts(1, 0), counts(1, 20)])
    found = unequal[1].run(values, MEAN, in_pairs=True)["comparisons"]
    small = found.query("model == 1 and level == '0'").iloc[0]
    assert small.difference == 0
    assert small.ci_high > 20 / 1000


@pytest.mark.audit
def test_holding_a_factor_equal_does_not_make_a_gap_appear(tmp_path):
    rows = pd.DataFrame({"id": range(1050), "size": ["small"] * 50 + ["large"] * 1000})
    rows.assign(site=rows.id % 2).to_csv(tmp_path / "catalog.csv", index=False)
    models = {}
    for name, events in {"fair": counts(0, 20), "unfair": counts(12, 20)}.items():
        pd.DataFrame({"id": rows.id, "error": 3 * events}).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
        models[name] = {"outcomes": f"{name}.csv", "lower_is_better": ["error"]}
    home = audited(configure(tmp_path, models, groups={"size": "size", "site": "site"}))
    sql = "from held_equal_gaps where (dimension, held_equal) = ('size', 'site')"
    verdicts = {row["model"]: row["verdict"] for row in query(home, sql)}
    assert verdicts == {"fair": "cannot tell", "unfair": "remains"}
