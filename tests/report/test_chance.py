"""A model that does no better than a blind guess hears that first, and a good one never does."""

import numpy as np
import pandas as pd
import pytest

from tests.audits import audited, column, configure, query

pytestmark = pytest.mark.audit


def answer(home, model):
    rows = query(
        home, "from findings where section = 'answer' and model = ? order by position", model
    )
    return [row["sentence"] for row in rows]


def verdicts(home):
    return {row["model"]: row["verdict"] for row in query(home, "from chance_baselines")}


def labelled(home, rows, models):
    """Labels alternate, and so do pairs of sites. `models` says which rows each gets right."""
    at = np.arange(rows)
    frame = pd.DataFrame({"id": at, "label": np.where(at % 2, "a", "b")})
    frame.assign(site=np.where(at // 2 % 2, "x", "y")).to_csv(home / "catalog.csv", index=False)
    for name, is_right in models.items():
        said = np.where((at % 2 == 1) == is_right(at), "a", "b")
        pd.DataFrame({"id": at, "prediction": said}).to_csv(home / f"{name}.csv", index=False)
    files = {name: {"predictions": f"{name}.csv"} for name in models}
    return audited(configure(home, files, groups={"site": "site"}))


def test_a_guess_is_called_one_and_its_gaps_follow(tmp_path):
    models = {
        "reversed": lambda at: at < 0,
        "coin": lambda at: at % 8 < 4,
        "partial": lambda at: at // 2 % 2 == 1,  # always right for x, and never for y
        "weak": lambda at: at % 20 < 12,
    }
    home = labelled(tmp_path, 400, models)
    assert verdicts(home) == {
        "reversed": "worse",
        "coin": "no better",
        "partial": "no better",
        "weak": "better",
    }
    [only] = answer(home, "reversed")
    assert only.startswith("reversed does worse than chance: its top-1 accuracy is 0.0%")
    assert "a blind guess gets 50.0%" in only
    first, gap, *_ = answer(home, "partial")
    assert "no better than chance" in first
    assert "worse for y" in gap
    assert "chance:" not in " ".join(answer(home, "weak"))


def test_few_images_do_not_make_a_perfect_model_a_guess(tmp_path):
    home = labelled(tmp_path, 5, {"perfect": lambda at: at >= 0, "doubtful": lambda at: at < 3})
    assert verdicts(home) == {"perfect": "cannot tell", "doubtful": "may be no better"}
    notes = [note for note in column(home, "select note from audit_notes") if "chance" in note]
    assert [note.split()[0] for note in notes] == ["doubtful"]
    assert "than chance" not in " ".join(answer(home, "perfect"))


def test_reversed_pair_labels_are_not_taken_for_fairness(tmp_path):
    at = np.arange(800)
    distance = np.where(at % 2, 0.5, 1.5) + np.random.default_rng(0).normal(0, 0.05, len(at))
    pairs = pd.DataFrame({"id": at, "same": 1 - at % 2, "site": at // 2 % 2, "distance": distance})
    pairs.assign(similarity=distance).to_csv(tmp_path / "catalog.csv", index=False)
    models = {
        "fixed": {"distances": "catalog.csv", "threshold": 1},
        "fitted": {"distances": "catalog.csv", "threshold": {"false_match_rate": 0.01}},
        "sound": {"similarities": "catalog.csv", "threshold": 1},
    }
    dataset = {"task": "verification"}
    home = audited(configure(tmp_path, models, dataset=dataset, groups={"site": "site"}))
    for name in ("fixed", "fitted"):
        assert "than chance: its false non-match rate is 100.0%" in answer(home, name)[0]
        assert "within" not in " ".join(answer(home, name))
    assert verdicts(home)["sound"] == "better"
