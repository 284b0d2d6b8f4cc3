"""Regression: the manual's example on made-up ages, DeepFace's figures, and bad input."""

import tomllib

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn import metrics
from statsmodels.api import WLS

import gaplens
from benchmarks.regression import fair_shares
from benchmarks.shared import DATA
from gaplens.base.errors import InputError
from gaplens.tasks.regression.tables import PREDICTED_NUMBERS
from tests import manual, pages
from tests.audits import assert_skips_change_nothing, audited, configure
from tests.datasets import needs_shared_data, picture
from tests.plans import model_results, planned

AGES = pd.DataFrame({"id": range(1, 41), "label": np.arange(20, 60)})
FROM_FILE = {"m": {"predictions": "m.csv"}}


@pytest.fixture(scope="module")
def faces():
    """People from the north are older, and children from the south are taken for older."""
    generator = np.random.default_rng(0)
    region = generator.choice(["east", "north", "south"], 1500)
    age = 3 + generator.gamma(np.where(region == "north", 5, 2.5), 9).round().astype(int)
    people = pd.DataFrame({"age": age, "region": region, "w": generator.uniform(1, 4, len(age))})
    people["own"] = generator.normal(size=len(age)) + 2 * ((region == "south") & (age < 18))
    frame = people.rename_axis("person").reset_index().loc[np.arange(len(age)).repeat(2)]
    frame = frame.reset_index(drop=True).rename_axis("id")
    for name in ["prediction", "second"]:
        noise = frame.own + generator.normal(size=len(frame))
        frame[name] = (frame.age + (1.5 + frame.age / 10) * noise).round(1)
    return frame.drop(columns="own")


@pytest.fixture(scope="module")
def audit(tmp_path_factory, faces):
    settings = tomllib.loads(manual.examples("regression.md", "toml")[0])
    home = tmp_path_factory.mktemp("ages")
    faces.to_csv(home / "faces.csv")
    faces.prediction.to_csv(home / "estimator.csv")
    (faces.second + 15 * (faces.region == "east")).rename("age").to_csv(home / "shifted.csv")
    settings["models"]["shifted"] = {"predictions": "shifted.csv"}
    return gaplens.open(audited(configure(home, **settings), report=True))


@pytest.mark.audit
def test_the_manuals_queries_give_what_is_shown(audit):
    manual.assert_queries_give_what_is_shown("regression.md", audit.home)


@pytest.mark.audit
def test_skipping_models_changes_no_table(audit, tmp_path):
    assert_skips_change_nothing(audit.home, tmp_path)


@pytest.mark.audit
def test_the_answer_has_the_planted_gap_and_its_cause(audit):
    said = " ".join(audit.sql("from findings where model = 'estimator'").sentence)
    assert "Where the true value is under 18, estimator predicts 21 or over for" in said
    assert "of the images with region = south" in said
    assert "The mix of true values accounts for most of the gap" in said
    cuts = audit.table("thresholds").set_index("model").threshold
    assert dict(cuts) == {"estimator": 21, "shifted": 18}


@pytest.mark.audit
def test_both_gates_judge_the_error(audit):
    assert audit.compare("estimator", "shifted", metric="mae").verdict == "worse"
    assert audit.check("estimator", max={"mae": 10}).verdict == "no worse"
    assert audit.check("shifted", max={"mae": 10}).verdict == "worse"


@pytest.mark.audit
def test_the_gate_across_homes_needs_the_same_truths(audit, faces, tmp_path):
    settings = tomllib.loads((audit.home / "audit.toml").read_text("utf-8"))
    del settings["models"]["shifted"]
    faces.second.to_csv(tmp_path / "estimator.csv")
    faces.to_csv(tmp_path / "faces.csv")
    later = gaplens.open(audited(configure(tmp_path, **settings)))
    assert later.compare("shifted", "estimator", metric="mae", baseline_home=audit).exit_status != 1
    faces.assign(age=faces.age + 5 * (faces.age > 50)).to_csv(tmp_path / "faces.csv")
    audited(tmp_path)
    with pytest.raises(InputError, match="The labels differ"):
        later.compare("estimator", "estimator", baseline_home=audit)


@pytest.mark.audit
def test_numbers_in_other_units_do_worse_than_a_blind_guess(faces):
    found = gaplens.by_group(faces.age, 12 * faces.prediction, faces.region, task="regression")
    guess = (faces.age - faces.age.median()).abs().mean()
    assert "does worse than chance" in found.answer
    assert f"a blind guess gets {guess:.3f}" in found.answer


@pytest.mark.audit
def test_the_page_draws_the_error_against_the_truth(audit):
    with pages.chromium() as browser, pages.report_page(browser, audit.home) as page:
        shown = pages.figure(page, "Mean absolute error against the true value by region")
        spoken = shown.locator(".chart").get_attribute("aria-label").partition(". ")[2]
        lows = [float(each.split()[0].rstrip(",")) for each in spoken.split("; ")]
        assert len(set(lows)) == 10
        assert lows == sorted(lows)
        assert pages.figure(page, "ROC curves").count() == 1


@pytest.mark.audit
def test_weighted_figures_are_scikit_learns_with_clustered_intervals(faces):
    options = {"cluster": faces.person, "weight": faces.w, "task": "regression"}
    found = gaplens.by_group(faces.age, faces.prediction, faces.region, cutoff=18, **options)
    rows = found.table("estimates").set_index(["level", "metric"])
    for region, own in faces.groupby("region"):
        pair, weights = (own.age, own.prediction), {"sample_weight": own.w}
        expected = {
            "mae": metrics.mean_absolute_error(*pair, **weights),
            "rmse": metrics.root_mean_squared_error(*pair, **weights),
            "bias": np.average(own.prediction - own.age, weights=own.w),
            "auroc": metrics.roc_auc_score(own.age >= 18, own.prediction, **weights),
            "true_positive_rate": metrics.recall_score(*(each >= 18 for each in pair), **weights),
        }
        assert dict(rows.estimate[region][[*expected]]) == pytest.approx(expected)
    squares = WLS((faces.prediction - faces.age) ** 2, np.ones(len(faces)), faces.w)
    error = squares.fit(cov_type="cluster", cov_kwds={"groups": faces.person}).bse.iloc[0]
    rmse = rows.loc["all", "rmse"]
    assert rmse.ci_high - rmse.estimate == pytest.approx(1.96 * error / 2 / rmse.estimate, rel=0.08)


@pytest.mark.audit
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_unit_of_the_truth_changes_no_verdict(faces, scale):
    def contrasts(factor):
        numbers = (factor * faces[name] for name in ("age", "prediction"))
        found = gaplens.by_group(*numbers, faces.region, task="regression")
        assert found.table("regression_predictions").topic.nunique() == 10
        return found.sql("from contrasts where topic is null order by all")

    plain, scaled = contrasts(1), contrasts(scale)
    assert list(scaled.verdict) == list(plain.verdict)
    assert list(scaled.ci_low / scale) == pytest.approx(list(plain.ci_low))


@pytest.mark.audit
def test_a_bias_is_given_to_check_unless_the_truths_explain_it():
    generator = np.random.default_rng(1)
    is_old, side = np.arange(2000) % 2 == 0, np.where(np.arange(2000) % 4 < 2, "up", "down")
    truth = generator.normal(np.where(is_old, 50, 30), 12)
    said = 40 + 0.6 * (truth - 40) + np.where(side == "up", 4, -4) + generator.normal(size=2000)
    answer = gaplens.by_group(truth, said, {"old": is_old, "side": side}, task="regression").answer
    assert "on average for side = " in answer
    assert "on average for old = " not in answer


@pytest.mark.audit
def test_easy_true_values_do_not_hide_a_gap():
    generator, is_young = np.random.default_rng(1), np.arange(3000) % 2 == 0
    truth = generator.uniform(10, np.where(is_young, 40, 90))
    noise, group = generator.normal(0, truth / 10), np.where(is_young, "young", "any")

    def answer(error):
        return gaplens.by_group(truth, truth + error, {"age": group}, task="regression").answer

    masked = "same true value, model's mean absolute error is worse for age = young"
    assert masked in answer(noise * np.where(is_young, 2, 1))
    assert "same true value, " not in answer(noise)


@pytest.mark.audit
def test_a_wild_prediction_gets_a_note():
    truth = np.linspace(20, 60, 200)
    said = np.where(np.arange(200) == 7, 400, truth + 1)
    found = gaplens.by_group(truth, said, np.arange(200) % 2, task="regression")
    assert any("1 prediction far outside" in note for note in found.table("audit_notes").note)


@pytest.mark.audit
def test_a_fair_model_is_seldom_accused_and_intervals_hold():
    accused, coverage = fair_shares(60, "heavy-tailed", 1)
    assert accused <= 0.1
    assert min(coverage.values()) >= 0.88


@needs_shared_data
@pytest.mark.audit
def test_deepfaces_ages_give_the_known_figures(tmp_path):
    labels, estimates = (str(DATA / "ages" / name) for name in ("labels.csv", "deepface.csv"))
    dataset = {"catalog": labels, "task": "regression", "cutoff": 18, "columns": {"topics": "age"}}
    models = {"deepface": {"predictions": estimates, "threshold": 25}}
    audit = gaplens.open(
        audited(configure(tmp_path, models, dataset=dataset, groups={"race": "race"}))
    )
    rows = audit.sql("from estimates where dimension = 'race' order by level").groupby("metric")
    expected = {
        "mae": [12.974517, 8.179802, 10.271439, 10.395199, 12.817674],
        "bias": [5.634276, -1.655982, 1.489436, 6.842506, -2.946548],
        "false_positive_rate": [0.637655, 0.802768, 0.664000, 0.565714, 0.636033],
    }
    for metric, figures in expected.items():
        assert list(rows.get_group(metric).estimate) == pytest.approx(figures, abs=1e-6)
    equal = audit.sql("from standardized_errors where (metric, dimension) = ('mae', 'race')")
    assert list(equal.standardized.round(2)) == [11.78, 11.56, 11.56, 10.78, 11.30]
    said = " ".join(audit.sql("from findings where section = 'answer'").sentence)
    assert "80.3% of the images with race = Black, against 56.6% to 66.4%" in said
    assert "The mix of true values accounts for all of the gap in mean absolute error" in said
    assert "with the same true value" not in said


def predicted(audit):
    rows, _ = model_results(audit, "m")[PREDICTED_NUMBERS]
    return dict(zip(*rows.to_pydict().values(), strict=True))


def test_numbers_are_read_as_people_type_them(tmp_path):
    (tmp_path / "m.csv").write_text("id;Alter\n1;20,5\n2;\n3;n/a\n4;-1,25\n5;NA\n6; 7 \n")
    audit = planned(tmp_path, AGES, FROM_FILE, task="regression")
    assert predicted(audit) == {"1": 20.5, "4": -1.25, "6": 7}


@pytest.mark.parametrize(
    "form", [list, np.array, lambda numbers: torch.tensor(np.array(numbers, float))[:, None]]
)
def test_a_function_may_mix_whole_numbers_fractions_and_no_answer(tmp_path, form):
    answers = {16: 30, 17: 2.5, 18: None, 19: float("nan")}
    for width in answers:
        picture(width).resize((width, 16)).save(tmp_path / f"{width}.png")
    catalog = pd.DataFrame({"id": [*answers], "path": [f"{n}.png" for n in answers], "label": 1})
    audit = planned(tmp_path, catalog, {"m": {"source": "python:(in memory):f"}}, task="regression")
    audit.functions = {"m": lambda images: form([answers[image.width] for image in images])}
    assert predicted(audit) == {"16": 30, "17": 2.5}


@pytest.mark.parametrize(
    ("truth", "said", "dataset", "model", "message"),
    [
        ("20-29", 1, {}, {}, r"catalog.csv, row 2: the label '20-29' is not a number"),
        (20, "old", {}, {}, r"m.csv, row 2: the prediction 'old' is not a number"),
        (20, 1, {"cutoff": 70}, {}, "run from 20 to 59, so all are on one side of 70"),
        (20, 1, {}, {"threshold": 25}, "Set `cutoff`"),
        (
            20,
            1,
            {"task": "classification", "cutoff": 30},
            {},
            '`cutoff` needs `task = "regression"`',
        ),
        (20, 1, {"task": "classification"}, {"threshold": 25}, "labels have no score to cut"),
    ],
)
def test_bad_input_is_refused(tmp_path, truth, said, dataset, model, message):
    (tmp_path / "m.csv").write_text(f"id,prediction\n1,{said}\n")
    catalog, models = AGES.assign(label=[truth, *AGES.label[1:]]), {"m": FROM_FILE["m"] | model}
    with pytest.raises(InputError, match=message):
        predicted(planned(tmp_path, catalog, models, **{"task": "regression"} | dataset))


def test_a_blank_truth_excludes_its_row_and_a_code_for_unknown_gets_a_note(tmp_path):
    truths = [None, -1, *AGES.label[2:]]
    catalog = planned(tmp_path, AGES.assign(label=truths), FROM_FILE, task="regression").catalog
    assert catalog.table["fault"].to_pylist()[:2] == ["the true value is blank", None]
    assert any("-1 lies apart" in note for note in catalog.notes)


@pytest.mark.parametrize("decimals", [0, 1])
def test_a_classification_audit_of_ages_suggests_regression(tmp_path, decimals):
    said = (AGES.label + np.random.default_rng(0).normal(0, 4, len(AGES))).round(decimals)
    AGES.assign(prediction=said).to_csv(tmp_path / "m.csv", index=False)
    with pytest.raises(InputError, match="--task regression"):
        model_results(planned(tmp_path, AGES, FROM_FILE), "m")
    with pytest.raises(InputError, match='task = "regression"'):
        gaplens.by_group(AGES.label, said, AGES.id % 2)


def test_numbered_classes_are_still_classes(tmp_path):
    """They are if the model is often right, if its errors are anywhere, or if the user says so."""
    near = AGES.label + np.tile([-2, -1, 1, 2], 10)
    anywhere = np.random.default_rng(0).permutation(AGES.label)
    for said, dataset in [
        (near.where(AGES.id % 2 == 0, AGES.label), {}),
        (anywhere, {}),
        (near, {"task": "classification"}),
    ]:
        AGES.assign(prediction=said).to_csv(tmp_path / "m.csv", index=False)
        [(rows, _)] = model_results(planned(tmp_path, AGES, FROM_FILE, **dataset), "m").values()
        assert len(rows) == len(AGES)
