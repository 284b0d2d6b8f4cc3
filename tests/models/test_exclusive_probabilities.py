"""Probabilities of classes that exclude each other, and an encoder's scores beside them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import metrics

import gaplens
from benchmarks.seeded import write_vectors
from tests.audits import assert_skips_change_nothing, audited, column, configure

COUNT = 400


def write_catalog(home, labels):
    home.mkdir(exist_ok=True)
    ids = [f"i{at}" for at in range(COUNT)]
    table = pd.DataFrame({"id": ids, "label": labels, "side": ["left", "right"] * (COUNT // 2)})
    table.to_csv(home / "catalog.csv", index=False)
    return table


def overall(home):
    rows = gaplens.open(home).sql("from estimates where dimension = 'overall'")
    return {
        model: dict(each[["metric", "estimate"]].values) for model, each in rows.groupby("model")
    }


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    """One model as a column of probabilities, as that of the other class, as logits, and as labels.
    It is too ready to say `ill` on the left, and a little too slow on the right."""
    home, generator = tmp_path_factory.mktemp("two"), np.random.default_rng(0)
    logit = generator.normal(-1, 2, COUNT)
    is_ill = generator.random(COUNT) < expit(logit)
    table = write_catalog(home, np.where(is_ill, "ill", "well"))[["id"]]
    logit += np.tile([2.5, -0.2], COUNT // 2)
    files = {"p": {"probability": expit(logit)}, "other": {"prob_well": expit(-logit)}}
    files |= {"raw": {"logit": logit}, "said": {"prediction": np.where(logit > 1, "ill", "well")}}
    for name, columns in files.items():
        table.assign(**columns).to_csv(home / f"{name}.csv", index=False)
    models = {name: {"probabilities": f"{name}.csv"} for name in ("p", "other", "raw")}
    models["raw"]["threshold"], models["said"] = 1.0, {"predictions": "said.csv"}
    configure(home, models, dataset={"positive": "ill"}, groups={"side": "side"})
    return audited(home), is_ill, logit


def test_skipping_models_changes_no_table(two, tmp_path):
    assert_skips_change_nothing(two[0], tmp_path)


def test_one_column_gives_top1_and_every_metric_of_the_positive_label(two):
    home, truth, logit = two
    found, said = overall(home), logit >= 0
    assert found["p"] == pytest.approx(
        {
            "top1": metrics.accuracy_score(truth, said),
            "mean_per_class_recall": metrics.balanced_accuracy_score(truth, said),
            "auroc": metrics.roc_auc_score(truth, logit),
            "average_precision": metrics.average_precision_score(truth, logit),
            "brier": metrics.brier_score_loss(truth, expit(logit)),
            "calibration_bias": expit(logit).mean() - truth.mean(),
            "true_positive_rate": said[truth].mean(),
            "false_positive_rate": said[~truth].mean(),
            "selection_rate": said.mean(),
            "precision": metrics.precision_score(truth, said),
            "f1": metrics.f1_score(truth, said),
        }
    )
    assert found["other"] == pytest.approx(found["p"])


def test_logits_rank_and_decide_as_labels_do_and_have_no_calibration(two):
    found = overall(two[0])
    decided = {"true_positive_rate", "false_positive_rate", "selection_rate", "precision", "f1"}
    assert found["raw"].keys() == decided | {"auroc", "average_precision"}
    assert found["raw"]["auroc"] == pytest.approx(found["p"]["auroc"])
    for metric in decided:
        assert found["raw"][metric] == pytest.approx(found["said"][metric])


def test_the_level_whose_bias_is_further_from_zero_is_the_worse(two):
    where = "where model = 'p' and metric = 'calibration_bias'"
    verdicts = column(two[0], f"select (level, verdict) from contrasts {where} and topic is null")
    assert verdicts == [("left", "worse"), ("right", "better")]
    assert column(two[0], f"select worst_level from disparities {where}") == ["left"]


@pytest.mark.audit
def test_many_classes_give_top5_and_a_macro_auroc_as_an_encoders_scores_do(tmp_path):
    generator, names = np.random.default_rng(1), list("abcdefg")
    truth = generator.integers(len(names), size=COUNT)
    table = write_catalog(tmp_path, np.array(names)[truth])
    chances = softmax(generator.normal(size=(COUNT, 7)) + np.eye(7)[truth], axis=1)
    pd.DataFrame(chances, table.id, names).to_csv(tmp_path / "p.csv")
    rows = [{"id": row.id, "topics": [row.label]} for row in table.itertuples()]
    models = {
        "p": {"probabilities": "p.csv"},
        "v": write_vectors(tmp_path, "v", rows, 32, lambda _: 2),
    }
    table[["id"]].assign(brier=np.arange(COUNT)).to_csv(tmp_path / "own.csv", index=False)
    models["own"] = {"outcomes": "own.csv"}
    found = overall(audited(configure(tmp_path, models, groups={"side": "side"})))

    cosines = pd.read_parquet(tmp_path / "parquet" / "scores")
    cosines = cosines.pivot(index="image_id", columns="topic", values="score").loc[table.id, names]
    for model, scores in {"p": chances, "v": cosines}.items():
        assert found[model]["auroc"] == pytest.approx(
            metrics.roc_auc_score(np.eye(7)[truth], scores)
        )
        for k in (1, 5):
            expected = metrics.top_k_accuracy_score(truth, scores, k=k)
            assert found[model][f"top{k}"] == pytest.approx(expected)
    assert column(tmp_path, "select distinct metric from rankings") == ["top1"]
    assert {"calibration_bias", "precision"}.isdisjoint(found["p"])
    assert "calibration bias is given for each label" in str(column(tmp_path, "from audit_notes"))
    # A program of an earlier release may have a metric of its own by a name that is now built in.
    assert (found["own"], "brier" in found["p"]) == ({"brier": (COUNT - 1) / 2}, False)
    assert "Your metric brier takes the place" in str(column(tmp_path, "from audit_notes"))
