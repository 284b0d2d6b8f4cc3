"""What `threshold` and `replicates` take, and what they refuse."""

from pathlib import Path

import pandas as pd
import pytest

from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.running.arguments import changes_for
from gaplens.steps.preflight import check_names
from gaplens.steps.sources import model_tables
from tests.plans import planned

CATALOG = pd.DataFrame({"id": ["a", "b"], "label": ["Mass", "Nodule"]})
MODEL = {"probabilities": "catalog.csv"}


def thresholds(home, threshold, text=None):
    if text:
        (home / threshold).write_text(text)
    audit = planned(home, CATALOG, {"m": MODEL | {"threshold": threshold}})
    check_names(audit)
    return model_tables(audit.scope, audit.jobs)["given_thresholds"].to_pydict()


def test_a_threshold_is_a_number_a_file_or_a_rate(tmp_path):
    assert thresholds(tmp_path, 0)["threshold"] == [0, 0]
    found = thresholds(tmp_path, "t.csv", "class;best\nNODULE;0,25\nHernia;0,1\nMass;0,5\n")
    assert (found["topic"], found["threshold"]) == (["mass", "nodule"], [0.5, 0.25])
    found = thresholds(tmp_path, {"true_positive_rate": 0.9})
    assert (found["target_metric"], found["target"]) == (["true_positive_rate"] * 2, [0.9] * 2)


@pytest.mark.parametrize(
    ("threshold", "text", "message"),
    [
        ("t.csv", None, "There is no file at .*t.csv"),
        ("t.csv", "label,threshold\nMass,0.5\n", "no threshold for 'nodule'"),
        ("t.csv", "label,threshold\nMass,0.5\nNodule,\n", "row 3: the threshold is not a number"),
        ("t.csv", "label,threshold\nMass,0.5\nmass,0.6\n", "row 3: 'mass' already has another"),
        ("t.csv", "label,a,b\nMass,0.5,0.6\n", "no column for threshold"),
        ({"false_positive_rate": 5.0}, None, "one rate from 0 to 1"),
        ({"false_positive_rate": 0.1, "true_positive_rate": 0.9}, None, "one rate from 0 to 1"),
        ({"fpr": 0.1}, None, "unknown setting 'fpr'.*false_positive_rate"),
    ],
)
def test_a_bad_threshold_is_refused(tmp_path, threshold, text, message):
    with pytest.raises(InputError, match=message):
        thresholds(tmp_path, threshold, text)


def test_from_python_a_threshold_file_starts_from_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rate, file = {"true_positive_rate": 0.9}, (tmp_path.resolve() / "t.csv").as_posix()
    for given, stored in [("t.csv", file), (Path("t.csv"), file), (0.5, 0.5), (rate, rate)]:
        models = {"m": MODEL | {"threshold": given}}
        _, _, changes, _ = changes_for(Home(tmp_path / "home"), None, models, {})
        assert changes["models"]["m"]["threshold"] == stored


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"replicates": ["s1"]}, "replicates"),
        ({"replicates": ["s1", "s3"]}, "'s3', which is no model with results of its own"),
        ({"replicates": ["s1", "mean"]}, "'mean', which is no model with results of its own"),
        ({"replicates": ["s1", "s1"]}, "names 's1' twice"),
        ({"replicates": ["s1", "s2"], "threshold": 0.5}, "`threshold` does not apply"),
    ],
)
def test_bad_replicates_and_misplaced_thresholds_are_refused(tmp_path, model, message):
    with pytest.raises(InputError, match=message):
        planned(tmp_path, CATALOG, {"s1": MODEL, "s2": MODEL, "mean": model})


def test_predicted_labels_take_no_threshold(tmp_path):
    audit = planned(tmp_path, CATALOG, {"m": {"predictions": "p.csv", "threshold": 0.5}})
    with pytest.raises(InputError, match="predicted labels have no score to cut"):
        audit.models["m"].read(audit.jobs["m"])
