"""Imported predictions and outcomes, against fairlearn and against published figures."""

import os

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from benchmarks.seeded import write_vectors
from benchmarks.shared import DATA
from gaplens.base.errors import InputError
from gaplens.cli import main
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests import reference
from tests.audits import all_tables, audited, column, configure, gaplens, query
from tests.datasets import needs_shared_data
from tests.plans import rows_and_notes

GENERATOR = np.random.default_rng(0)
TRUTH = pd.DataFrame(
    {
        "id": [f"photos/{at:03}.jpg" for at in range(600)],
        "label": GENERATOR.choice([0, 1], 600, p=[0.7, 0.3]),
        "site": GENERATOR.choice(["north", "south", "east"], 600),
    }
)
IS_FLIPPED = GENERATOR.random(600) < np.where(TRUTH.site == "south", 0.4, 0.1)
GUESSES = (TRUTH.label != IS_FLIPPED).astype(int)
BOXES = pd.DataFrame(
    {
        "id": TRUTH.id,
        "IoU": GENERATOR.random(600),
        "error": GENERATOR.normal(20, 5, 600) + 10 * (TRUTH.site == "east"),
        "found": GENERATOR.random(600) < 0.9,
        "run": "best",
    }
)
BOXES.loc[:4, "IoU"] = None


def write_audit(home, **models):
    TRUTH.to_csv(home / "catalog.csv", index=False)
    return configure(home, models, dataset={"positive": 1}, groups={"site": "site"})


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("predictions")
    pd.DataFrame({"file": TRUTH.id, "y": GUESSES * 1.0}).to_csv(home / "vendor.csv")
    silent = GUESSES.astype(str).mask(TRUTH.site == "north")
    pd.DataFrame({"id": TRUTH.id, "prediction": silent})[::-1].to_parquet(home / "silent.parquet")
    BOXES.assign(lit=1).to_csv(home / "boxes.csv")
    lit = np.where(TRUTH.site == "south", None, 1)
    BOXES.assign(error=BOXES.error + 3, lit=lit).to_excel(home / "worse.xlsx")
    rows = [{"id": row.id, "topics": [str(row.label)]} for row in TRUTH.itertuples()]
    write_audit(
        home,
        vendor={"predictions": "vendor.csv", "columns": {"prediction": "y"}},
        silent={"predictions": "silent.parquet"},
        boxes={"outcomes": "boxes.csv", "higher_is_better": ["found", "lit"]},
        worse={"outcomes": "worse.xlsx", "lower_is_better": ["error"]},
        m=write_vectors(home, "m", rows, 8, lambda row: 1.5),
        blind=write_vectors(home, "blind", rows, 8, lambda row: -0.1),
    )
    result = gaplens("run", "--home", home, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 0, result.stderr[-2000:]
    (home / "imports.txt").write_text(result.stderr)
    return home


@pytest.fixture(scope="module")
def tables(home):
    return all_tables(home)


def test_no_model_library_is_imported(home):
    lines = (home / "imports.txt").read_text().splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "dagster" in imported
    assert not imported & {"torch", "transformers", "openai"}


@pytest.mark.parametrize("model", ["vendor", "m"])
def test_point_estimates_and_parity_differences_equal_fairlearns(home, tables, model):
    images, topics = (reference.unit_vectors(home / f"m-{k}.parquet") for k in ("images", "topics"))
    guesses = (
        GUESSES if model == "vendor" else (images @ topics.T).idxmax(axis=1).astype(int).values
    )
    measures = {
        "top1": accuracy_score,
        "mean_per_class_recall": balanced_accuracy_score,
        "selection_rate": fair.selection_rate,
        "true_positive_rate": fair.true_positive_rate,
        "false_positive_rate": fair.false_positive_rate,
    }
    data = {"y_true": TRUTH.label, "y_pred": guesses, "sensitive_features": TRUTH.site}
    frame = fair.MetricFrame(metrics=measures, **data)
    found = tables["estimates"].query("model == @model").set_index(["metric", "level"]).estimate
    gaps = tables["disparities"].query("model == @model").set_index("metric")
    for name in measures:
        expected = frame.by_group[name].to_dict() | {"all": frame.overall[name]}
        assert found[name].to_dict() == pytest.approx(expected)
        assert (gaps.gap[name], gaps.ratio[name]) == pytest.approx(
            (frame.difference()[name], frame.ratio()[name])
        )
    assert gaps.gap["selection_rate"] == pytest.approx(fair.demographic_parity_difference(**data))
    odds = gaps.gap[["true_positive_rate", "false_positive_rate"]].max()
    assert odds == pytest.approx(fair.equalized_odds_difference(**data))
    predicted = tables["predictions"].query("model == @model")
    assert predicted.predicted.astype(int).tolist() == list(guesses)
    assert predicted.is_correct.tolist() == list(guesses == TRUTH.label)


def test_a_blank_prediction_is_wrong_and_counts_as_no_answer(home, tables):
    north = tables["estimates"].query("model == 'silent' and level == 'north'")
    assert north.set_index("metric").estimate[
        ["top1", "no_answer", "false_positive_rate"]
    ].tolist() == [0, 1, 1]
    gate = ["compare", "vendor", "silent", "--metric", "no_answer", "--home", str(home)]
    assert main(gate) == 1


def test_a_model_cannot_pass_the_gate_by_leaving_a_level_blank(home, tables, capsys):
    counts = tables["model_metrics"].query("metric == 'lit'").images
    assert list(counts) == [len(TRUTH), (TRUTH.site != "south").sum()]
    assert main(["compare", "boxes", "worse", "--metric", "lit", "--home", str(home)]) == 3
    assert "too few results remain for south" in capsys.readouterr().out


def test_the_users_own_metrics_get_intervals_a_direction_and_a_gate(home, tables):
    found = tables["estimates"].query(
        "model == 'boxes' and dimension == 'site' and metric not in ('lit', 'no_answer')"
    )
    expected = BOXES.groupby(TRUTH.site)[["IoU", "error", "found"]].mean()
    assert found.set_index(["level", "metric"]).estimate.to_dict() == pytest.approx(
        expected.stack().to_dict()
    )
    error = tables["disparities"].query("model == 'boxes' and metric == 'error'").iloc[0]
    assert (error.worst_level, error.verdict) == ("east", "differs")
    gate = ["--metric", "error", "--home", str(home), "--tolerance"]
    for names, tolerance, status in [
        ("boxes worse", "2", 1),
        ("boxes worse", "4", 0),
        ("worse boxes", "0", 0),
    ]:
        assert main(["compare", *names.split(), *gate, tolerance]) == status
    assert "boxes's IoU" in (home / "report" / "cards" / "boxes.md").read_text()
    cards = {path.stem: path.read_text() for path in home.glob("report/cards/*.md")}
    # `silent` leaves a third of the images blank, and so is right for about half.
    assert {name for name, card in cards.items() if "than chance" in card} == {"blind", "silent"}


def test_what_is_left_out_or_doubtful_gets_a_note(tables):
    notes = " ".join(tables["audit_notes"].note)
    for words in ["boxes has no IoU for 5 images", "no numbers in 'run'"]:
        assert words in notes
    verdicts = tables["chance_baselines"].set_index("model").verdict
    assert (verdicts["blind"] in ("worse", "no better"), verdicts["vendor"]) == (True, "better")


def read(home, kind, text, **settings):
    (home / "file.csv").write_text(text)
    write_audit(home, x={kind: "file.csv", **settings})
    audit = AuditPlan(Home(home), load_settings(home / "audit.toml"))
    return rows_and_notes(audit, "x")


def lines(header, form):
    return "\n".join([header, *(form.format(at) for at in range(600))])


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (
            "predictions",
            lines("id,prediction", "photos/{:03}.jpg,yes"),
            "'yes' .600.*labels: +'0', '1'",
        ),
        (
            "predictions",
            lines("id,prediction", "{},1"),
            "ids: +'0', '1'.*'photos/000.jpg'.*loose_ids",
        ),
        (
            "predictions",
            lines("id,prediction", "./photos/{:03}.jpg,1"),
            "does not name the images as",
        ),
        (
            "predictions",
            lines("id,prediction", "x{},1"),
            "ids: +'x0'.*'photos/000.jpg'.*image_id =",
        ),
        ("predictions", lines("id,guess", "{},1"), r"no column for prediction.*\[models.x\]"),
        (
            "predictions",
            "id,prediction\nphotos/000.jpg,0\nphotos/000.jpg,1",
            "row 3.*another value",
        ),
        (
            "outcomes",
            "id,iou\nphotos/000.jpg,0.5\nphotos/001.jpg,failed",
            "row 3: the iou 'failed'",
        ),
        ("outcomes", "id,recall\nphotos/000.jpg,0.5", "name of a built-in metric"),
    ],
    ids=range(8),
)
def test_a_file_that_does_not_fit_the_catalog_is_refused(tmp_path, kind, text, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        read(tmp_path, kind, text)


def test_outcomes_need_no_labels(tmp_path):
    TRUTH.drop(columns="label").to_csv(tmp_path / "catalog.csv", index=False)
    configure(tmp_path, {"x": {"outcomes": "boxes.csv"}}, groups={"site": "site"})
    catalog = AuditPlan(Home(tmp_path), load_settings(tmp_path / "audit.toml")).catalog
    assert (len(catalog.usable_units), catalog.topics) == (600, ["(no label)"])


def test_loose_ids_match_by_file_name_and_strange_labels_are_noted(tmp_path):
    text = lines("id,prediction", "{},1").replace("\n7,1", "\n7,Bird")
    rows, [note] = read(tmp_path, "predictions", text, loose_ids=True)
    assert rows["image_id"].to_pylist() == list(TRUTH.id)
    assert "1 prediction that no image has as its label." in note
    assert note.endswith("For example: 'bird' (1).")


@pytest.mark.audit
@needs_shared_data
def test_deepface_and_facellm_give_their_authors_figures(tmp_path, capsys):
    folder = DATA / "predictions" / "faces"
    expected = {
        "deepface": ([37.6, 96.0], 68.48, "Black / Female", 13.0),
        "facellm": ([99.3, 78.5], 88.29, "Black / Male", 60.8),
    }
    models = {
        name: {"predictions": str(folder / f"{name}.csv"), "columns": {"prediction": "gender"}}
        for name in expected
    }
    home = configure(tmp_path, models, dataset={"catalog": str(folder / "labels.csv")})
    audited(home, "--label", "gender", "--by", "gender", "--by", "race+gender")
    for name, (by_gender, overall, worst_level, worst) in expected.items():
        of = f"where model = '{name}' and metric = 'top1' and dimension ="
        percent = "select round(100 * estimate, {}) from estimates".format
        assert column(home, f"{percent(1)} {of} 'gender'") == by_gender
        assert column(home, f"{percent(2)} {of} 'overall'") == [overall]
        [row] = query(home, f"from disparities {of} 'race+gender'")
        assert (row["worst_level"], round(100 * row["worst"], 1)) == (worst_level, worst)
    # FaceLLM serves its worst level far better, and yet fails men whom DeepFace served.
    for flags, status in [(["--rule", "worst"], 0), ([], 1)]:
        capsys.readouterr()
        assert (
            main(["compare", *expected, "--by", "race+gender", *flags, "--home", str(home)])
            == status
        )
        assert "with a sure loss for Black / Male, " in capsys.readouterr().out.splitlines()[0]


@pytest.mark.audit
@needs_shared_data
def test_the_waterbirds_models_rank_by_their_worst_group(tmp_path):
    files = sorted((DATA / "predictions" / "waterbirds").glob("*.csv"))
    models = {file.stem: {"predictions": str(file), "loose_ids": True} for file in files}
    dataset = {"catalog": str(files[-1]), "columns": {"path": "img_path"}}
    home = audited(
        configure(tmp_path, models, dataset=dataset),
        "--label",
        "y_true",
        "--by",
        "y_true+attr_true",
    )
    worst = {
        f.stem: pd.read_csv(f).groupby(["y_true", "attr_true"]).correct.mean().min() for f in files
    }
    ranked = query(home, "from rankings order by rank")
    assert [row["worst"] for row in ranked] == pytest.approx(sorted(worst.values(), reverse=True))
    assert {row["model"]: row["worst"] for row in ranked} == pytest.approx(worst)
