"""An audit of served models whose answers are constrained, and come with probabilities."""

import re

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import brier_score_loss, roc_auc_score

from benchmarks.seeded import write_catalog
from tests.audits import all_tables, assert_skips_change_nothing, audited, configure
from tests.chat_server import chat_server, choice, error
from tests.datasets import households, without

ROWS = without(households(20, ["bed", "door"]), "income", "region")
IS_BED = np.array([row["topics"] == ["bed"] for row in ROWS])
BED = np.random.default_rng(0).uniform(0.05, 0.7, len(ROWS)) + 0.25 * IS_BED


def reply(request):
    """A photo's width tells which it is. The model `shy` has one stopped by a filter."""
    at = request.image.width - 20
    if request.body["model"] == "shy" and at == 3:
        return error(400, code="data_inspection_failed")
    options = re.findall(r"^([A-Z])\. (.+)$", request.question, re.M)
    return choice({key: BED[at] if name == "bed" else 1 - BED[at] for key, name in options})


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    home = tmp_path_factory.mktemp("constrained")
    write_catalog(home / "catalog.csv", ROWS)
    (home / "photos").mkdir()
    for at, row in enumerate(ROWS):
        Image.new("RGB", (20 + at, 20)).save(home / row["path"])
    with chat_server(reply) as server:
        served = {"base_url": server.url, "constrained": True, "request": {"seed": 1}}
        models = {name: served | {"source": f"openai:{name}"} for name in ("bold", "shy")}
        audited(configure(home, models, dataset={"positive": "bed"}))
        # Here, because the second audit needs the server too. Its answers get a new revision.
        assert_skips_change_nothing(home, tmp_path_factory.mktemp("constrained"), but=["models"])
    return all_tables(home)


def test_each_options_probability_is_published(tables):
    found = tables["option_probabilities"].query("model == 'bold' and topic == 'bed'")
    found = found.set_index("image_id").loc[[row["id"] for row in ROWS]]
    np.testing.assert_allclose(found.probability, BED)
    assert list(found.is_label) == list(IS_BED)


def test_probabilities_are_judged_by_label_and_the_answer_stays_the_prediction(tables):
    overall = tables["estimates"].query("model == 'bold' and dimension == 'overall'")
    found = overall.set_index("metric").estimate
    assert found["auroc"] == pytest.approx(roc_auc_score(IS_BED, BED))
    assert found["brier"] == pytest.approx(brier_score_loss(IS_BED, BED))
    assert found["top1"] == found["choice"] == pytest.approx(np.mean((BED > 0.5) == IS_BED))
    assert found["true_positive_rate"] == pytest.approx(np.mean(BED[IS_BED] > 0.5))
    assert len(tables["predictions"]) == 2 * len(ROWS)
    assert "bold" in set(tables["curves"].model)


def test_a_filtered_photo_is_no_answer_and_the_rest_are_not_judged_without_it(tables):
    overall = tables["estimates"].query("model == 'shy' and dimension == 'overall'")
    found = overall.set_index("metric").estimate
    assert found["no_answer"] == pytest.approx(1 / len(ROWS))
    assert not {"auroc", "brier"} & set(found.index)
    assert tables["audit_notes"].note.str.contains("1 of the .* of shy came without").sum() == 1
