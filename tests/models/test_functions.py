"""The user's own function as a model."""

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from scipy.special import softmax

import gaplens
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.running.settings_file import model_entry
from gaplens.steps.dependencies import fingerprint, watched_files
from gaplens.tasks.tables import PREDICTIONS, PROBABILITIES
from tests.datasets import picture, saved
from tests.models.test_classifiers import ROWS, planned, rows_of

TOPICS = ["bed", "stove", "toilet"]
IN_FILE = {"source": "python:model.py:predict", "trust_remote_code": True}


def colours(images):
    return np.array([np.asarray(image).mean(axis=(0, 1)) for image in images]) / 50


def chances(images):
    return softmax(colours(images), axis=1)


def by_label(images):
    return [dict(zip(TOPICS, row, strict=True)) for row in chances(images)]


def given(home, function, sections=None, **settings):
    model = {"source": "python:(in memory):f", **settings}
    audit = planned(home, {"m": model}, **(sections or {}))
    audit.functions = {"m": function} if function else {}
    return audit


def photos(home):
    return [Image.open(home / row["path"]) for row in ROWS if row["topics"] != ["door"]]


@pytest.mark.parametrize(
    ("function", "settings"),
    [
        (by_label, {}),
        (lambda images: pd.DataFrame(chances(images), columns=TOPICS), {}),
        (lambda x: [[{"label": k, "score": v} for k, v in d.items()] for d in by_label(x)], {}),
        (chances, {"classes": TOPICS}),
        (lambda images: torch.tensor(colours(images), requires_grad=True), {"classes": TOPICS}),
        (chances, {"label_map": "numbers.csv"}),
    ],
)
def test_each_form_gives_the_same_probabilities(tmp_path, function, settings):
    (tmp_path / "numbers.csv").write_text("topic,class\nbed,0\nstove,1\ntoilet,2\n")
    audit = given(tmp_path, function, **settings)
    assert audit.scope.topics == TOPICS  # it has no class for doors
    found = rows_of(audit, PROBABILITIES).pivot(index="image_id", columns="topic", values="score")
    np.testing.assert_allclose(found, chances(photos(tmp_path)))


def test_labels_are_predictions_and_none_is_no_answer(tmp_path):
    said = iter(["Bed", None] * len(ROWS))
    rows = rows_of(given(tmp_path, lambda images: [next(said) for _ in images]), PREDICTIONS)
    assert (len(rows), (rows.predicted == "bed").sum(), rows.predicted.isna().sum()) == (24, 12, 12)


def test_one_number_is_the_probability_of_the_positive_label(tmp_path):
    dataset = {"subjective_topics": ["door", "stove"], "positive": "toilet"}
    audit = given(tmp_path, lambda images: chances(images)[:, 0], {"dataset": dataset})
    assert set(rows_of(audit, PROBABILITIES).topic) == {"toilet"}


def test_it_sees_whole_upright_photos_that_no_library_turns_again(tmp_path):
    seen, exif = set(), Image.Exif()
    exif[0x0112] = 6

    def watch(images):
        seen.update((each.size, each.mode, each.getexif().get(0x0112)) for each in images)
        return ["bed"] * len(images)

    audit = given(tmp_path, watch)
    (tmp_path / ROWS[0]["path"]).write_bytes(saved(picture(0, (1600, 800)).convert("L"), exif=exif))
    (tmp_path / ROWS[1]["path"]).write_bytes(b"")
    assert len(rows_of(audit, PREDICTIONS)) == len(ROWS) - 1
    assert seen == {((800, 1600), "RGB", None), ((64, 48), "RGB", None)}
    assert audit.settings.models["m"].photo_faults(audit) == {ROWS[1]["id"]: "the file is empty"}


def test_only_a_revision_spares_a_second_call(tmp_path):
    def calls(**settings):
        seen = []
        audit = given(tmp_path, lambda x: seen.extend(x) or ["bed"] * len(x), **settings)
        rows_of(audit, PREDICTIONS)
        return len(seen), fingerprint(audit, up_to_scores=True), watched_files(audit)

    unversioned, same, new = (
        [calls(**s), calls(**s)] for s in ({}, {"revision": 1}, {"revision": 2})
    )
    assert [count for count, *_ in unversioned + same + new] == [24, 24, 24, 0, 24, 0]
    assert unversioned[0][1] != unversioned[1][1]
    assert unversioned[1][2] is None
    assert same[0][1] == same[1][1] != new[0][1]


def test_an_exception_names_the_photo_and_keeps_what_is_finished(tmp_path):
    model, log = IN_FILE | {"revision": "a", "classes": TOPICS}, tmp_path / "seen"
    audit = planned(tmp_path, {"m": model})
    (tmp_path / ROWS[13]["path"]).write_bytes(saved(picture(13, (20, 20))))
    (tmp_path / "beside.py").write_text("ANSWER = [0.5, 0.25, 0.25]")
    code = (
        "from beside import ANSWER\n"
        "def predict(images):\n"
        "    assert all(image.width > {} for image in images), 'too small'\n"
        f"    open({str(log)!r}, 'a').write('.' * len(images))\n"
        "    return [ANSWER] * len(images)\n"
    )
    (tmp_path / "model.py").write_text(code.format(20))
    message = rf"m \(python:model.py:predict\) failed on the photo '{ROWS[13]['id']}'.*line 3"
    with pytest.raises(InputError, match=message):
        rows_of(audit, PROBABILITIES)
    assert len(log.read_text()) == 10
    (tmp_path / "model.py").write_text(code.format(0))
    audit = planned(tmp_path, {"m": model})
    assert len(rows_of(audit, PROBABILITIES)) == 18 * 3
    assert len(log.read_text()) == 18
    assert "before its file was last edited" in audit.settings.models["m"].notes(audit.jobs["m"])[0]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda images: ["bed"], r"1 items for a list of 8, given '000-0-0'"),
        (lambda images: None, "None, and not a list"),
        (lambda images: np.ones((len(images), 2)), "'000-0-0', a row of 2 numbers, but `classes`"),
        (lambda images: np.ones((len(images), 3, 7)), r"the shape \(3, 7\)"),
        (lambda images: [{"bed": np.nan}] * len(images), "NaN"),
        (lambda images: ["bed", {"bed": 1.0}] * 4, "'000-1-0', probabilities by label, after a"),
        (lambda images: [{"sofa": 1.0}] * len(images), "'sofa', which `classes` lacks"),
        (lambda images: ["bed"] * (1 // (len(images) == 1)), "none alone.*\n.*batch_size = 1"),
    ],
)
def test_a_wrong_shape_is_explained(tmp_path, function, message):
    with pytest.raises(InputError, match=message):
        rows_of(given(tmp_path, function, classes=TOPICS), PROBABILITIES)


def test_a_file_runs_only_when_trusted_and_the_command_trusts_it(tmp_path, monkeypatch):
    (tmp_path / "model.py").write_text("raise SystemExit")
    with pytest.raises(InputError, match="trust_remote_code = true"):
        _ = planned(tmp_path, {"m": {"source": IN_FILE["source"]}}).found
    monkeypatch.chdir(tmp_path)
    assert model_entry(Home(tmp_path), IN_FILE["source"]) == ("predict", IN_FILE)


def test_a_callable_that_is_gone_serves_from_its_cache_or_says_so(tmp_path):
    expected = rows_of(given(tmp_path, by_label, revision="1"), PROBABILITIES)
    assert rows_of(given(tmp_path, None, revision="1"), PROBABILITIES).equals(expected)
    with pytest.raises(InputError, match=r"m is a callable that was given to `gaplens\.run`"):
        rows_of(given(tmp_path, None), PROBABILITIES)


@pytest.mark.parametrize(
    "wrap", [lambda f: f, lambda f: {"by_label": {"source": f, "revision": 3}}]
)
def test_run_takes_a_callable_wherever_it_takes_a_source(tmp_path, monkeypatch, wrap):
    found = []

    def stop(audit):
        found.append(rows_of(audit, PROBABILITIES))
        raise KeyboardInterrupt

    planned(tmp_path, {"m": IN_FILE})
    monkeypatch.setattr("gaplens.running.materialize.materialize", stop)
    with pytest.raises(KeyboardInterrupt):
        gaplens.run(tmp_path / "catalog.csv", wrap(by_label), home=tmp_path / "home")
    assert set(found[0].model) == {"by_label"}
    assert len(found[0]) == 18 * 3
