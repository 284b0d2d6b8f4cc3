"""`compare --baseline-home`. The baseline is a copy of the warehouse, edited to differ."""

import json
import shutil

import duckdb
import pandas as pd
import pytest

import gaplens
from gaplens.cli import main


@pytest.fixture
def edited(built, tmp_path):
    def edit(script=""):
        shutil.copy(built / "warehouse.duckdb", tmp_path)
        with duckdb.connect(tmp_path / "warehouse.duckdb") as database:
            database.execute(script)
        return tmp_path

    return edit


def without(condition):
    return (
        f"create temp table gone as select image_id from images where {condition};"
        + "".join(
            f"delete from {table} where image_id in (from gone);"
            for table in ("images", "image_topics", "image_groups", "outcomes")
        )
        + "delete from observations where unit_id in (from gone);"
    )


@pytest.mark.parametrize(
    ("by", "metric"), [(None, None), ("country", "top1"), ("overall", "mean_per_class_recall")]
)
def test_it_equals_the_gate_in_one_home(built, edited, by, metric):
    audit = gaplens.open(built)
    across = audit.compare("tiny/bare", "vendor", by=by, metric=metric, baseline_home=edited())
    within = audit.compare("tiny/bare", "vendor", by=by, metric=metric)
    pd.testing.assert_frame_equal(across.table, within.table, atol=1e-9)
    assert (across.verdict, across.reason) == (within.verdict, within.reason)
    assert len(across.table) > 1


def test_images_are_paired_by_id_and_the_others_counted(built, edited, capsys):
    baseline = edited(without("image_id like '00_-1-%'"))
    command = ["compare", "tiny", "vendor", "--by", "country", "--metric", "top1", "--format"]
    main([*command, "json", "--home", str(built), "--baseline-home", str(baseline)])
    result = json.loads(capsys.readouterr().out)
    assert result["images"] == {"shared": 85, "only_in_baseline": 0, "only_in_candidate": 10}
    means = gaplens.open(baseline).sql(
        "select avg(value) from outcomes join images using (image_id) "
        "where model = 'vendor' and metric = 'top1' group by country order by country"
    )
    assert [row["candidate"] for row in result["levels"][:-1]] == pytest.approx(means.values[:, 0])


def test_a_level_that_goes_missing_cannot_pass(built, edited):
    today = gaplens.open(edited(without("country = 'Arvia'")))
    result = today.compare("tiny", "vendor", by="country", tolerance=1, baseline_home=built)
    assert result.verdict == "cannot tell"
    assert result.reason.startswith("too few results remain for Arvia.")


@pytest.mark.parametrize(("category", "verdict"), [("photo", "no worse"), ("model", "cannot tell")])
def test_a_candidate_cannot_pass_by_giving_no_result(built, edited, category, verdict):
    lost = f"insert into excluded_images by name select *, '{category}' as category from gone"
    today = gaplens.open(edited(without("country = 'Arvia' and image_id not like '%-0-0'") + lost))
    result = today.compare(
        "tiny", "vendor", by="country", metric="top1", tolerance=0.6, baseline_home=built
    )
    assert result.verdict == verdict
    assert ("Arvia (77%)" in result.reason) == (category == "model")


def test_in_one_home_too_uneven_loss_through_a_model_could_hide_anything(edited):
    audit = gaplens.open(
        edited(
            "insert into excluded_images by name select 'model' as category from range(30);"
            "update exclusions_by_level set is_uneven = true, excluded = 30 where level = 'Arvia'"
        )
    )
    result = audit.compare("tiny", "vendor", by="country", metric="top1", tolerance=0.6)
    assert (result.verdict, "without a result in Arvia" in result.reason) == ("cannot tell", True)


def test_an_unset_baseline_home_is_no_pass(built, monkeypatch):
    monkeypatch.setenv("GAPLENS_HOME", str(built))
    for other in ("", str(built)):
        assert main(["compare", "tiny", "tiny", "--baseline-home", other]) == 2


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("update image_topics set topic = 'sink' where image_id = '003-0-0'", "003-0-0 is sink"),
        (
            "insert into images (image_id) values ('x'); "
            "insert into image_topics (image_id, topic) values ('x', 'sink')",
            "only one home has sink",
        ),
        (
            "update image_groups set level = 'rich' where image_id = '003-0-0'",
            "rich in the baseline",
        ),
        ("update images set cluster = country", "The clusters differ"),
        ("update images set image_id = image_id || '.jpg'", "share no image id"),
        ("update model_metrics set own_sql_digest = 'a'", "by different SQL"),
        (
            "update model_metrics set direction = 'lower'",
            "disagree on retrieval recall: lower is better",
        ),
    ],
)
def test_it_refuses_another_audit(built, edited, script, words):
    with pytest.raises(gaplens.InputError, match=words):
        gaplens.open(built).compare("tiny", "vendor", baseline_home=edited(script))
