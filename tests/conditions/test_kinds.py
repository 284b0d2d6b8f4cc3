"""Each kind of model gives, under a condition, what it gives for photos changed on disk."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from benchmarks.random_models import save_detector
from embeddings.conditions import condition, shared_photos
from embeddings.conditions.condition import Condition
from embeddings.photos.decode import decode
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.steps.conditions.jobs import jobs_under
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import read_results
from gaplens.steps.settings import load_settings
from gaplens.tasks.detection.tables import DETECTIONS
from gaplens.tasks.tables import ANSWERS
from tests import scenes
from tests.audits import audited, column, configure, query
from tests.chat_server import chat_server
from tests.conditions.patches import FUNCTION, chances, exposed, write_patches
from tests.discs import write_eyes
from tests.models.test_close_calls import EXACT, drift
from tests.models.test_detectors import turned_photos

DARK = {"dark": {"exposure": -3}}
THREE = DARK | {"soft": {"blur": [0.02, 0.05]}}
GROUPS = {"light": "light"}
RESULTS = "select model, metric, unit_id, topic, value, score from {}.observations order by all"
SEGMENTS = """
import numpy as np

def segment(images):
    return [(np.asarray(each)[..., :1] > [75, 100]).sum(axis=2) for each in images]
"""


def plan_of(home):
    return AuditPlan(Home(home), load_settings(home / "audit.toml"))


def assert_as_if_changed_on_disk(home, photos, tolerance=1e-9):
    """Audits the home, and then a copy whose photos are dark."""
    copy = shutil.copytree(home, home.with_name("on disk"))
    for path in copy.glob(photos):
        exposed(Image.open(path).convert("RGB"), -3).save(path, "PNG")
    found = pd.DataFrame(query(audited(home), RESULTS.format('"under dark"')))
    expected = pd.DataFrame(query(audited(copy), RESULTS.format("main")))
    pd.testing.assert_frame_equal(found, expected, atol=tolerance)
    assert not found.equals(pd.DataFrame(query(home, RESULTS.format("main"))))
    lead = "from condition_effects semi join (from model_metrics where is_lead) using (metric)"
    both = f"""
        select effects.estimate - alone.estimate from ({lead}) as effects
        inner join condition_estimates as alone using (model, condition, metric, dimension, level)
    """
    assert np.abs(column(home, both)).max() < 1e-9


@pytest.mark.audit
def test_an_encoder(tmp_path, tiny_clip):
    write_patches(home := tmp_path / "home", people=12)
    models = {"m": {"source": tiny_clip}}
    configure(home, models, groups=GROUPS, conditions=DARK, embedding=EXACT)
    assert_as_if_changed_on_disk(home, "photos/*", tolerance=1e-5)


@pytest.mark.audit
def test_a_function_that_returns_masks(tmp_path):
    write_eyes(home := tmp_path / "home", people=12)
    (home / "model.py").write_text(SEGMENTS)
    models = {"m": FUNCTION | {"source": "python:model.py:segment"}}
    dataset = {"catalog": "eyes.csv", "task": "segmentation", "columns": {"weight": "w"}}
    dataset["classes"] = {"1": "disc", "2": "cup"}
    configure(home, models, dataset=dataset, groups={"age": "age"}, conditions=DARK)
    assert_as_if_changed_on_disk(home, "photos/*")


@pytest.mark.audit
def test_a_detector(tmp_path):
    (home := tmp_path / "home").mkdir()
    save_detector(home / "tiny")
    truth, model = turned_photos(home, [1], True), {"source": "hf:./tiny"}
    audit = scenes.planned(home, truth, model=model, sections={"conditions": DARK})
    found = read_results(audit.task, jobs_under(audit, audit.conditions[0])["m"])
    clean = read_results(audit.task, audit.jobs["m"])
    exposed(Image.open(home / "1.png"), -3).save(home / "1.png")
    assert found == read_results(audit.task, plan_of(home).jobs["m"])
    assert found != clean


@pytest.mark.audit
def test_a_mean_of_runs_whose_results_were_imported(tmp_path):
    catalog = write_patches(tmp_path, people=20)
    models = {"both": {"replicates": ["a", "b"]}}
    for name, clean, dark in [("a", 0, -3), ("b", -1, -5)]:
        for file, stops in [(name, clean), (f"{name}-dark", dark)]:
            is_right = (chances(tmp_path, catalog, stops) > 0.5) == (catalog.label == "red")
            catalog[["id"]].assign(wrong=~is_right).to_csv(tmp_path / f"{file}.csv", index=False)
        models[name] = {"outcomes": f"{name}.csv", "lower_is_better": ["wrong"]}
        models[f"{name}-dark"] = {"outcomes": f"{name}-dark.csv", "of": name, "condition": "dusk"}
    audited(configure(tmp_path, models, groups=GROUPS))
    rows = query(tmp_path, "from condition_effects where dimension = 'overall'")
    change = {row["model"]: row["change"] for row in rows}
    assert change["b"] > change["a"] > 0
    assert change["both"] == pytest.approx((change["a"] + change["b"]) / 2)


@pytest.mark.audit
def test_small_groups_and_gains_are_neither_hidden_nor_called_harm(tmp_path):
    people = np.repeat(np.arange(205), 3)
    skin = np.array(["dark"] * 100 + ["light"] * 100 + ["four"] * 4 + ["one"])[people]
    catalog = pd.DataFrame({"id": range(len(people)), "person_id": people, "skin": skin})
    catalog.to_csv(tmp_path / "catalog.csv", index=False)
    usual, models = np.random.default_rng(0).uniform(1, 2, len(people)), {}
    for name, clean, changed in [
        ("collapses", usual, usual + 30 * (skin == "four")),
        ("recovers", usual + 40 * (skin == "one"), usual),
        ("gains", usual, usual - 0.9 * (skin == "dark")),
    ]:
        for file, values in [(name, clean), (f"{name}-night", changed)]:
            catalog[["id"]].assign(mae=values).to_csv(tmp_path / f"{file}.csv", index=False)
            models[file] = {"outcomes": f"{file}.csv"}
        models[f"{name}-night"] |= {"of": name, "condition": "night"}
    audited(configure(tmp_path, models, groups={"skin": "skin"}))
    said = pd.DataFrame(query(tmp_path, "from findings where source = 'condition_effects'"))
    said = said.groupby(["model", "section"]).sentence.agg(" ".join)
    assert "fall far more for skin = four" in said["collapses", "answer"]
    assert "No group is shown to suffer more" in said["gains", "answer"]
    assert "better for skin = dark" in said["gains", "conditions"]
    for table in ("condition_effects", "contrasts"):  # one person proves nothing of the others
        verdicts = f"select verdict from {table} where model = 'recovers' and level = 'dark'"
        assert column(tmp_path, verdicts) == ["cannot tell"]


def test_an_imported_detector_may_find_nothing_under_a_condition(tmp_path):
    truth = turned_photos(tmp_path, [1], True)
    scenes.planned(tmp_path, truth)
    models = {"m": {"detections": "other.json"}}
    models["black"] = {"detections": "results.json", "of": "m", "condition": "black"}
    dataset = {"catalog": "truth.json"}
    audit = plan_of(configure(tmp_path, models, dataset=dataset, groups={"skin": "skin"}))
    found = read_results(audit.task, jobs_under(audit, Condition("black"))["m"])
    assert len(found[DETECTIONS][0]) == 0


@pytest.mark.audit
def test_the_fast_path_decides_as_the_exact_model_does(tmp_path, tiny_clip):
    write_patches(tmp_path, people=60)
    models = {"m": {"source": tiny_clip, "threshold": {"true_positive_rate": 0.5}}}
    sections = {"groups": GROUPS, "dataset": {"positive": "red"}}
    sections["conditions"] = {"soft": {"blur": 0.01}}
    decided = """from "under soft".outcomes where metric = 'selection_rate' order by all"""
    expected = query(audited(configure(tmp_path, models, embedding=EXACT, **sections)), decided)
    assert 0 < np.mean([row["value"] for row in expected]) < 1
    drift(plan_of(configure(tmp_path, models, **sections)), 0.006)
    assert query(audited(tmp_path), decided) == expected


@pytest.fixture
def decodes(monkeypatch):
    """Each decode of a photo for a model."""
    seen = []
    for module in (condition, shared_photos):
        monkeypatch.setattr(module, "decode", lambda *given: seen.append(1) or decode(*given))
    return seen


@pytest.mark.parametrize("kind", ["function", "encoder"])
def test_a_photo_is_decoded_once_for_all_conditions(tmp_path, tiny_clip, decodes, kind):
    write_patches(tmp_path, people=5)
    model = FUNCTION if kind == "function" else {"source": tiny_clip}
    audit = plan_of(
        configure(tmp_path, {"m": model}, groups=GROUPS, conditions=THREE, embedding=EXACT)
    )
    jobs = [jobs_under(audit, each)["m"] for each in audit.conditions]
    assert len(audit.photos.contents.hashes) == 10
    decodes.clear()
    if kind == "encoder":
        jobs[0].model.write_image_vectors(jobs)
    else:
        for job in jobs:
            read_results(audit.task, job)
    assert len(decodes) == 10


class Served:
    """A server that answers A for a bright photo, and B for a dark one."""

    def __init__(self, home, server):
        self.home, self.server, self.lines = home, server, []

    def run(self, conditions):
        """The answers under each condition. `lines` has each line of progress, with the number of
        requests before it."""
        model = {"source": "openai:m", "base_url": self.server.url, "revision": 1}
        audit = plan_of(configure(self.home, {"m": model}, groups=GROUPS, conditions=conditions))
        self.server.requests = []
        audit.run.announce = lambda line: self.lines.append((len(self.server.requests), line))
        jobs = [audit.jobs["m"], *(jobs_under(audit, each)["m"] for each in audit.conditions)]
        with audit.home.locked():
            found = [read_results(audit.task, job)[ANSWERS][0] for job in jobs]
        return [[row["answer"] for row in rows].count("A") for rows in found]

    @property
    def announced(self):
        before, line = next(each for each in reversed(self.lines) if "more request" in each[1])
        return before, int(re.search(r"(\d+) more request", line)[1])


@pytest.fixture
def served(tmp_path):
    write_patches(tmp_path, people=8)
    with chat_server(lambda request: "A" if np.mean(request.image) > 80 else "B") as server:
        yield Served(tmp_path, server)


def test_a_served_model_says_first_how_many_more_requests_it_will_take(served, decodes):
    assert served.run(THREE) == [8, 0, 8, 8]
    assert (served.announced, len(served.server.requests)) == ((0, 48), 64)
    assert len(decodes) == 3 * 16  # to find damaged files, for the clean ones, and for the changed
    served.run(THREE)
    assert (served.announced, len(served.server.requests)) == ((0, 0), 0)


def test_a_server_that_changed_since_the_clean_answers_is_not_taken_for_an_effect(served):
    served.run({})
    served.server.reply = lambda _: "C"
    with pytest.raises(InputError, match="may have changed since it gave the cached answers"):
        served.run(DARK)
