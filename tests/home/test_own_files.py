"""No run deletes a file that the settings name."""

import pytest

from benchmarks import seeded
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import Settings
from gaplens.steps.sources import remove_dropped_models
from gaplens.steps.vectors import write_text_vectors
from tests.audits import configure, quickly
from tests.data.test_layouts import put
from tests.datasets import households

OLD = "parquet/models/old"
NAMED = f"{OLD}/kept/file"
MODEL = {"scores": "scores.csv"}


def audit_with(home, **sections):
    usual = {"dataset": {"catalog": "catalog.csv"}, "models": {"m": MODEL}}
    return AuditPlan(Home(home), Settings.model_validate(usual | sections))


@pytest.mark.parametrize(
    "sections",
    [
        {"models": {"m": {"image_vectors": NAMED, "text_vectors": "texts.parquet"}}},
        {"models": {"m": {"predictions": NAMED}}},
        {"models": {"m": {"scores": "link"}}},
        {"models": {"m": {"source": f"hf:./{OLD}/kept"}}},
        {"models": {"m": {"source": f"open_clip:ViT-B-32/{NAMED}"}}},
        {"dataset": {"catalog": f"{OLD}/*/f*"}},
        {"dataset": {"catalog": "catalog.csv", "image_root": f"{OLD}/kept"}},
        {"prompts": {"uses": {"topics": NAMED}}},
        {"analysis": {"topic_model": f"hf:{OLD}/kept"}},
    ],
)
def test_a_dropped_models_folder_keeps_what_the_settings_name(tmp_path, sections):
    kept, unused = put(tmp_path / NAMED, "mine"), put(tmp_path / OLD / "prompts" / "a", "")
    Home(tmp_path).written.adopt([kept, unused])
    (tmp_path / "link").symlink_to(kept)
    assert remove_dropped_models(audit_with(tmp_path, **sections)) == ["old"]
    assert (kept.read_text(), unused.exists()) == ("mine", False)


def test_a_model_may_import_the_vectors_that_it_once_wrote(tmp_path):
    rows = households(4)
    seeded.write_catalog(tmp_path / "catalog.csv", rows)
    model = seeded.write_vectors(tmp_path, "m", rows, 8, lambda row: 1.0)
    content = (tmp_path / model["text_vectors"]).read_bytes()
    own = put(Home(tmp_path).model_file("m", "prompts/bare"), content)
    Home(tmp_path).written.adopt([own])
    write_text_vectors(audit_with(tmp_path, models={"m": model | {"text_vectors": str(own)}}), "m")
    assert own.read_bytes() == content


@pytest.mark.parametrize(
    "path",
    [
        "report/data/models.csv",
        "parquet/scores/a.parquet",
        "parquet/imported_scores.parquet",
        "build/dbt/a.csv",
    ],
)
def test_an_input_that_runs_write_afresh_is_refused_and_left_whole(tmp_path, capsys, path):
    seeded.write_catalog(tmp_path / "catalog.csv", households(4))
    named = put(tmp_path / path, "mine")
    Home(tmp_path).written.adopt([named])
    assert quickly(configure(tmp_path, {"m": {"scores": path}})) == 2
    assert "lies where each run writes afresh" in capsys.readouterr().err
    assert named.read_text() == "mine"
