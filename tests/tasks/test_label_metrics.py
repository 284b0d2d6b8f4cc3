"""The metrics that go by label, in a multi-label audit, against scikit-learn."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import gaplens
from tests import scans
from tests.audits import column, query
from tests.scans import LABELS, SEEDS

SCANS, SCORES = scans.scans().assign(overall="all"), scans.scores()
OF_SCORES = {
    "auroc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "brier": metrics.brier_score_loss,
    "calibration_bias": lambda truth, score: score.mean() - truth.mean(),
}
OF_DECISIONS = {
    "true_positive_rate": metrics.recall_score,
    "false_positive_rate": lambda truth, said: said[truth == 0].mean(),
    "selection_rate": lambda _, said: said.mean(),
    "precision": metrics.precision_score,
    "f1": metrics.f1_score,
}


def known(model, label, dimension="overall", level="all"):
    rows = ((SCANS[dimension] == level) & (SCANS[label] >= 0)).to_numpy()
    return SCANS[label].to_numpy()[rows], SCORES[model][label].to_numpy()[rows]


def table(home, name, where="true"):
    return gaplens.open(home).sql(f"from {name} where {where}")


def thresholds(home):
    return table(home, "thresholds").set_index(["model", "topic"]).threshold


def test_each_figure_of_a_label_is_scikit_learns(scored):
    rows, cuts = table(scored, "topic_estimates", "model in ('s1', 'raw')"), thresholds(scored)
    assert set(rows.metric[rows.model == "s1"]) == {*OF_SCORES, *OF_DECISIONS}
    assert set(rows.metric[rows.model == "raw"]) == {"auroc", "average_precision", *OF_DECISIONS}
    for row in rows.itertuples():
        truth, score = known(row.model, row.topic, row.dimension, row.level)
        if row.metric in OF_DECISIONS:
            expected = OF_DECISIONS[row.metric](truth, score >= cuts[row.model, row.topic])
        else:
            expected = OF_SCORES[row.metric](truth, score)
        assert (row.estimate, row.prevalence) == pytest.approx((expected, truth.mean())), row


def test_a_threshold_is_given_or_a_half_or_the_lowest_within_its_target(scored):
    cuts = thresholds(scored)
    assert cuts["s1"].to_dict() == {"mass": 0.3, "edema": 0.4, "hernia": 0.5}
    assert (set(cuts["s2"]), set(cuts["s3"])) == ({0.4}, {0.5})
    for label in LABELS:
        false_rates, _, steps = metrics.roc_curve(*known("raw", label), drop_intermediate=False)
        assert cuts["raw", label] == steps[false_rates <= 0.1].min()


def test_a_mean_over_labels_takes_those_that_the_level_has(scored):
    rows = table(scored, "estimates", "model = 'eager' and metric = 'auroc'")
    assert len(rows) == 6
    for row in rows.itertuples():
        labels = ["mass", "edema"] if row.level == "child" else LABELS
        each = [metrics.roc_auc_score(*known("eager", t, row.dimension, row.level)) for t in labels]
        assert row.estimate == pytest.approx(np.mean(each))
    assert "their mean AUROC is over fewer: child (2)" in str(column(scored, "from audit_notes"))


def test_positive_narrows_the_metrics_at_a_threshold_to_its_label(scored):
    whole, own = (
        table(scored, name, f"metric in {tuple(OF_DECISIONS)} and {where}")
        for name, where in {"estimates": "true", "topic_estimates": "topic = 'mass'"}.items()
    )
    pd.testing.assert_frame_equal(whole, own[whole.columns])
    named = table(scored, "model_metrics", "model = 's1'").set_index("metric")
    assert named.positive.dropna().to_dict() == dict.fromkeys(OF_DECISIONS, "mass")
    assert named.wording["false_positive_rate"] == "overdiagnosis rate"


def test_an_image_without_a_label_is_a_negative_and_an_unknown_is_left_out_alone(scored):
    rows = table(scored, "prevalences", "dimension = 'overall'").set_index("topic")
    for label in LABELS:
        counts = [(SCANS[label] == answer).sum() for answer in (1, 0, -1)]
        assert list(rows.loc[label, ["positives", "negatives", "unknowns"]]) == counts
    assert column(scored, "select images from dataset_summary") == [len(SCANS)]


def test_an_auroc_rests_on_the_patients_of_its_rarer_class(scored):
    [row] = query(
        scored,
        "from topic_estimates where (model, metric, topic, level) = ('s1', 'auroc', 'hernia', 'F')",
    )
    assert row["clusters"] == SCANS.query("sex == 'F' and hernia == 1").patient.nunique()


@pytest.mark.parametrize("name", ["estimates", "topic_estimates"])
def test_a_recipe_is_the_mean_of_its_runs_and_no_surer_than_they_are(scored, name):
    rows = table(scored, name).assign(width=lambda rows: rows.ci_high - rows.ci_low)
    keys = [key for key in ("metric", "topic", "dimension", "level") if key in rows]
    runs = rows[rows.model.isin(SEEDS)].groupby(keys)
    recipe = rows[rows.model == "recipe"].set_index(keys).sort_index()
    pd.testing.assert_series_equal(recipe.estimate, runs.estimate.mean())
    assert (recipe.width >= runs.width.min()).loc["auroc"].all()


def test_a_recipe_is_ranked_and_compared_and_its_runs_are_not(scored):
    ranks = table(scored, "rankings")
    assert (set(ranks.metric), list(ranks.model)[2:]) == ({"auroc"}, ["recipe"])
    assert set(table(scored, "comparisons").model) == {"recipe", "eager", "raw"}


def test_the_planted_gap_is_found_and_no_other(scored):
    where = "metric = 'auroc' and topic is null and verdict = 'worse'"
    worse = table(scored, "contrasts", where)
    assert {*zip(worse.model, worse.level, strict=True)} == {(m, "F") for m in [*SEEDS, "recipe"]}


def test_curves_are_scikit_learns_at_thresholds_that_all_levels_share(scored):
    curves = table(scored, "curves", "model = 'eager' and topic = 'edema' and dimension = 'sex'")
    steps = curves[curves.curve == "roc"].groupby("level").threshold.agg(list)
    assert steps["F"] == steps["M"]
    assert list(curves[curves.is_chosen].threshold) == [0.5] * 4
    truth, score = known("eager", "edema", "sex", "F")
    by_curve = dict(list(curves[curves.level == "F"].groupby("curve")))
    for row in by_curve["roc"].itertuples():
        said = score >= row.threshold
        assert (row.x, row.y) == pytest.approx((said[truth == 0].mean(), said[truth == 1].mean()))
    for row in by_curve["precision_recall"].itertuples():
        said = score >= row.threshold
        assert (row.x, row.y) == pytest.approx((said[truth == 1].mean(), truth[said].mean()))
    bins = by_curve["calibration"].sort_values("threshold")
    at = np.digitize(score, bins.threshold)
    for got, values in ((bins.x, score), (bins.y, truth)):
        np.testing.assert_allclose(got, pd.Series(values).groupby(at).mean())
    assert bins.images.sum() == len(score)
    assert table(scored, "curves", "model = 'raw' and curve = 'calibration'").empty


def test_a_signed_error_is_compared_by_its_distance_from_zero(scored):
    bias = table(scored, "estimates", "metric = 'calibration_bias' and dimension = 'overall'")
    bias = bias.set_index("model").estimate.abs()
    result = gaplens.open(scored).compare("recipe", "eager", metric="calibration_bias")
    assert result.verdict == "worse"
    [row] = query(
        scored,
        "from comparisons where (model, metric, level) = ('eager', 'calibration_bias', 'all')",
    )
    assert row["difference"] == pytest.approx(bias["eager"] - bias["recipe"])


def test_the_gate_takes_a_recipe_across_homes_as_in_one(scored, tmp_path):
    shutil.copy(scored / "warehouse.duckdb", tmp_path)
    audit, asked = gaplens.open(scored), {"metric": ["auroc", "precision", "f1"], "rule": "every"}
    across = audit.compare("eager", "recipe", baseline_home=tmp_path, **asked)
    within = audit.compare("eager", "recipe", **asked)
    pd.testing.assert_frame_equal(across.table, within.table)
    assert (across.verdict, across.reason) == ("worse", within.reason)


def test_the_gate_takes_one_run_and_one_label_and_names_a_level_without_a_figure(scored):
    result = gaplens.open(scored).compare(
        "s1", "eager", by="age", metric="auroc", topic="hernia", rule="worst"
    )
    assert result.verdict == "no worse"
    assert "Left out for lack of a figure: child" in result.reason
    old = result.table.set_index("level").baseline["old"]
    assert old == pytest.approx(metrics.roc_auc_score(*known("s1", "hernia", "age", "old")))


def test_causes_take_the_first_metric_that_is_a_mean(scored):
    found = table(scored, "held_equal_gaps", "model = 'recipe'")
    assert set(found.metric) == {"true_positive_rate"}
    assert not table(scored, "data_needed", "model = 'recipe' and metric = 'auroc'").empty
