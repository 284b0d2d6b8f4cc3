"""The warehouse's figures against NumPy, pandas and SciPy, on a seeded, uneven dataset."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.seeded import rising_with_income, write_catalog
from gaplens.paper.analysis.correlation import weighted_spearman
from tests import reference
from tests.audits import all_tables, audited, configure, seeded_audit
from tests.datasets import households

TOPICS = [f"topic {letter}" for letter in "abcdefgh"]


def uneven_rows(seed):
    generator = np.random.default_rng(seed)
    rows = households(48, [*TOPICS, "most loved item"], copies=2)
    rows = [row for row in rows if generator.random() < 0.25 + int(row["id"][:3]) % 7 / 10]
    for row in rows:
        if generator.random() < 0.2:
            row["topics"] = sorted({*row["topics"], str(generator.choice(TOPICS))})
    return [*rows, rows[0] | {"id": "alone", "country": "Solo", "topics": TOPICS[:1]}]


ROWS = uneven_rows(0)
UNLABELLED = ROWS[1] | {"id": "unlabelled", "topics": []}
FAULTY = [
    ROWS[2] | {"id": "no income", "income": ""},
    ROWS[3] | {"id": "no country", "country": ""},
    ROWS[4] | {"id": "twice"},
    ROWS[4] | {"id": "twice", "income": 1},
    ROWS[0],
]
CATALOG = list(np.random.default_rng(1).permutation([*ROWS, UNLABELLED, *FAULTY]))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The reference knows nothing of what the audit must leave out: the faulty rows, a topic that
    the user calls subjective, and the vectors of images that are faulty or not in the catalog."""
    home = tmp_path_factory.mktemp("metrics")
    seeded_audit(home, [*ROWS, UNLABELLED], rising_with_income)
    vectors = pd.read_parquet(home / "m-images.parquet")
    unused = vectors[:4].assign(image_id=["stranger", "no income", "no country", "twice"])
    pd.concat([vectors, unused]).to_parquet(home / "given.parquet", index=False)
    rows = [r | {"topics": [*r["topics"], "view"]} if r is ROWS[9] else r for r in CATALOG]
    write_catalog(home / "catalog.csv", rows)
    model = {"image_vectors": "given.parquet", "text_vectors": "m-topics.parquet"}
    return audited(configure(home, {"m": model}, dataset={"subjective_topics": ["View"]}))


@pytest.fixture(scope="module")
def tables(home):
    return all_tables(home)


@pytest.fixture(scope="module")
def pairs(home):
    return reference.pairs(home, ROWS)


@pytest.mark.parametrize("keys", ["quartile", "country", "region", "topic", "topic quartile"])
def test_recall_counts(tables, pairs, keys):
    reference.assert_recall(tables, pairs, keys.split())


def test_a_subjective_label_is_dropped_but_its_image_still_competes(tables):
    only_subjective = {row["id"] for row in ROWS if row["topics"] == ["most loved item"]}
    others = {row["id"] for row in [UNLABELLED, *FAULTY]}
    assert set(tables["excluded_images"].image_id) == only_subjective | others
    assert set(tables["image_topics"].topic) == set(TOPICS)
    assert only_subjective & set(tables["retrievals"].image_id)


def test_mean_scores_have_the_jackknife_interval(tables, pairs):
    images = pairs.groupby(["quartile", "household", "id"]).score.mean().reset_index()
    for row in tables["score_by_quartile"].itertuples():
        group = images[images.quartile == row.quartile]
        error, _ = reference.jackknife(group, lambda part: part.score.mean(), group.score.mean())
        sizes = group.groupby("household").size()
        count = sizes.sum() ** 2 / (sizes**2).sum()  # Kish's: unequal clusters are worth fewer
        low, high = stats.t.interval(0.95, count - 1, group.score.mean(), error)
        assert (row.mean_score, row.median_score, row.ci_low, row.ci_high) == pytest.approx(
            (group.score.mean(), group.score.median(), low, high), abs=2e-6
        )
        assert row.share_below_threshold == pytest.approx((group.score < 0.25).mean())


def test_recall_has_wilsons_interval_at_no_less_than_the_clustered_variance(tables, pairs):
    for row in tables["recall_by_quartile"].itertuples():
        group = pairs[pairs.quartile == row.quartile]
        rate = group.retrieved.mean()
        error, count = reference.jackknife(group, lambda part: part.retrieved.mean(), rate)
        trials = min(len(group), rate * (1 - rate) / error**2)
        # Wilson's ends are the rates from which the estimate lies t standard errors away.
        implied = [
            end * (1 - end) * (stats.t.ppf(0.975, count - 1) / (rate - end)) ** 2
            for end in (row.ci_low, row.ci_high)
        ]
        assert implied[0] == pytest.approx(implied[1])
        assert 0.5 * trials < implied[0] < 1.01 * trials


def test_every_rates_interval_is_sound_even_at_zero_and_one(tables):
    cells = tables["recall_by_topic_quartile"]
    solid = cells[~cells.is_thin_evidence]
    assert solid.recall.isin([0, 1]).any()
    assert ((solid.ci_low >= 0) & (solid.ci_low < solid.ci_high) & (solid.ci_high <= 1)).all()
    assert solid.recall.between(solid.ci_low, solid.ci_high).all()


def test_a_one_household_country_keeps_its_estimate_but_has_no_interval_or_rank(tables):
    solo = tables["recall_by_country"].set_index("country").loc["Solo"]
    assert (solo.relevant, solo.is_thin_evidence) == (1, True)
    assert solo[["ci_low", "ci_high", "rank"]].isna().all()
    assert "Solo" not in {*tables["accuracy_extremes"][["worst_group", "best_group"]].values.flat}
    assert tables["collect_next"].country[0] == "Solo"


def test_spearman(tables, pairs):
    images = pairs.groupby(["household", "id"])[["income", "score"]].mean()
    for row in tables["income_correlation"].itertuples():
        points = images if row.unit == "image" else images.groupby("household").mean()
        assert row.rho == pytest.approx(stats.spearmanr(points.income, points.score).statistic)
        assert row.ci_low < row.rho < row.ci_high


@pytest.mark.parametrize("seed", range(5))
def test_weighted_spearman_is_spearman_of_the_repeated_points(seed):
    generator = np.random.default_rng(seed)
    x, y, household = generator.integers(6, size=(3, 40))
    draws = generator.integers(4, size=(3, 6))
    expected = [stats.spearmanr(x.repeat(w), y.repeat(w)).statistic for w in draws[:, household]]
    assert [*weighted_spearman(x, y, household)(draws.astype(float))] == pytest.approx(expected)


def test_accuracy_counts_any_label(tables, pairs):
    best = pairs.groupby(["quartile", "id"]).topic_rank.min()
    for row in tables["accuracy_by_quartile"].itertuples():
        assert row.accuracy == pytest.approx((best[row.quartile] <= row.top_k).mean())
    top1 = (best == 1).groupby("quartile").mean()
    row = tables["accuracy_extremes"].query("top_k == 1 and grouped_by == 'quartile'").iloc[0]
    assert (row.worst_group, row.largest_gap) == (top1.idxmin(), pytest.approx(np.ptp(top1)))


def test_topic_spread(tables, pairs):
    recalls = pairs.pivot_table("retrieved", "topic", "quartile")
    spread = tables["topic_spread"].set_index("topic")
    np.testing.assert_allclose(spread.recall_stddev, recalls.std(axis=1, ddof=0))
    richer = recalls[["up-mid", "rich"]].min(axis=1) > recalls[["poor", "low-mid"]].max(axis=1)
    assert (spread.pattern == "richer higher").tolist() == richer.tolist()


@pytest.mark.parametrize("stratum", ["topic", "country"])
def test_the_gap_with_a_stratum_held_equal(tables, pairs, stratum):
    def gap(part):
        cells = part.groupby([stratum, "quartile"]).retrieved
        rates, sizes = cells.mean().unstack().dropna(), cells.size().unstack().dropna()
        return np.average(rates.rich - rates.poor, weights=1 / (1 / sizes.rich + 1 / sizes.poor))

    ends = pairs[pairs.quartile.isin(["poor", "rich"])]
    ends = ends[ends.groupby(stratum).quartile.transform("nunique") == 2]
    row = tables["gap_decomposition"].query("metric == 'recall' and held_equal == @stratum").iloc[0]
    t = stats.t.ppf(0.975, ends.groupby("quartile").household.nunique().min() - 1)
    assert row.gap == pytest.approx(gap(ends))
    assert row.ci_high - row.gap == pytest.approx(t * reference.jackknife(ends, gap)[0], rel=1e-4)


def test_contributions_add_up_to_the_gap(tables, pairs):
    recalls = pairs.groupby("quartile").retrieved.mean()
    parts = tables["topic_contributions"].query("metric == 'recall'")
    assert parts.contribution.sum() == pytest.approx(recalls["rich"] - recalls["poor"])


def test_topic_gaps_carry_benjamini_hochberg_flags(tables):
    gaps = tables["gap_by_topic"].dropna(subset="p_value").sort_values("p_value")
    scaled = gaps.p_value * len(gaps) / np.arange(1, len(gaps) + 1)
    np.testing.assert_allclose(gaps.q_value, scaled[::-1].cummin()[::-1].clip(upper=1))
    assert gaps.is_discovery.tolist() == (gaps.q_value <= 0.05).tolist()
    assert (gaps.p_value < 0.05).tolist() == ((gaps.ci_low > 0) | (gaps.ci_high < 0)).tolist()


def test_every_row_of_a_faulty_catalog_is_evaluated_or_excluded(tables):
    assert len(tables["images"]) + len(tables["excluded_images"]) == len(CATALOG)
    assert tables["excluded_images"].file_row.is_unique


def test_faulty_rows_and_unknown_ids_are_accounted_for(tables):
    [row] = tables["excluded_images"].query("image_id == 'no income'").itertuples()
    assert CATALOG[row.file_row - 2]["id"] == "no income"
    assert tables["audit_notes"].note.str.contains("stranger").sum() == 1
    assert "stranger" not in set(tables["retrievals"].image_id)
