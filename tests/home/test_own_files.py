"""No run deletes a file that the settings name."""

from argparse import Namespace

import pytest

from benchmarks import seeded
from gaplens.base.errors import InputError
from gaplens.cli import serve
from gaplens.home import Home
from gaplens.steps.dependencies import named_paths
from gaplens.steps.settings import Settings
from tests.audits import audited, configure, quickly, seeded_audit, up_to_dbt
from tests.data.test_layouts import put
from tests.datasets import households

OLD = ".gaplens/sources/models/old"
NAMED = f"{OLD}/kept/file"
MODEL = {"scores": "scores.csv"}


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
    (tmp_path / "link").symlink_to(kept)
    usual = {"dataset": {"catalog": "catalog.csv"}, "models": {"m": MODEL}}
    named = named_paths(Settings.model_validate(usual | sections), tmp_path)
    Home(tmp_path).written.clear(tmp_path / OLD, keep=named)
    assert (kept.read_text(), unused.exists()) == ("mine", False)


def test_clearing_a_link_in_the_work_folder_leaves_what_it_leads_to(tmp_path):
    home, mine = Home(tmp_path / "home"), put(tmp_path / "disk" / "mine", "mine")
    home.models.mkdir(parents=True)
    (home.models / "old").symlink_to(mine.parent)
    home.written.clear(home.models / "old", keep=set())
    assert mine.read_text() == "mine"


@pytest.mark.audit
def test_a_model_may_import_the_vectors_that_gaplens_once_wrote(tmp_path):
    home = Home(audited(seeded_audit(tmp_path, households(4))))
    images, unused = home.model_file("m", "image_vectors"), home.model_file("m", "prompts/default")
    texts = put(home.model_file("new", "prompts/bare"), unused.read_bytes())
    before = images.read_bytes(), texts.read_bytes()
    model = {"image_vectors": str(images), "text_vectors": str(texts)}
    up_to_dbt(configure(tmp_path, {"new": model}))
    assert (images.read_bytes(), texts.read_bytes()) == before
    assert not unused.exists()


@pytest.mark.parametrize(
    "path",
    [
        "report/data/models.csv",
        "parquet/scores/a.parquet",
        ".gaplens/sources/imported_scores.parquet",
        ".gaplens/dbt/a.csv",
    ],
)
def test_an_input_that_runs_write_afresh_is_refused_and_left_whole(tmp_path, capsys, path):
    seeded.write_catalog(tmp_path / "catalog.csv", households(4))
    Home(tmp_path).prepare()
    named = put(tmp_path / path, "mine")
    Home(tmp_path).written.adopt([named])
    assert quickly(configure(tmp_path, {"m": {"scores": path}})) == 2
    assert "lies where each run writes afresh" in capsys.readouterr().err
    with pytest.raises(InputError, match="lies where each run writes afresh"):
        serve._ready_home(Namespace(home=tmp_path, port=0))
    assert named.read_text() == "mine"
