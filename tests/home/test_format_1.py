"""What commit fac0527 released keeps working: its home, tables and exports."""

import csv
import json
import re
import shutil
from unittest.mock import patch

import pandas as pd
import pytest

import gaplens
from gaplens.cli import main
from gaplens.home import Home
from tests.audits import all_tables, audited, column, query
from tests.pages import PHOTO, holding, moved_export
from tests.releases import released_home, tree

TYPES = "select table_name, column_name, data_type from duckdb_columns() where not internal"
# Intervals have been corrected, and these follow from them.
INTERVALS = ["ci_low", "ci_high", "gap_ci_low", "gap_ci_high", "p_value", "q_value"]
INTERVALS += ["is_discovery", "verdict"]
# `scored` has one score for each image, and these gave it to each of the image's topics.
CORRECTED = ["gap_by_topic", "gap_decomposition", "topic_contributions"]


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return released_home("format-1", tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def rerun(old):
    home = shutil.copytree(old, old.with_name("rerun"))
    with patch("embeddings.models.runner.Runner.encode_images", side_effect=AssertionError):
        return audited(home, report=True)


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        (["sql", "from recall_by_quartile"], 0, "low-mid"),
        (["analogies", "bed"], 0, "looks like"),
        (["compare", "tiny", "vendor"], 0, "No worse"),
        (["compare", "vendor", "tiny"], 1, "Worse"),
        (["compare", "tiny", "tiny/bare"], 3, "Cannot tell"),
        (["compare", "tiny", "vendor", "--by", "country"], 2, "run `gaplens run` there"),
    ],
)
def test_a_home_of_format_1_opens_unchanged(old, capsys, command, status, words):
    before = tree(old)
    assert main([*command, "--home", str(old)]) == status
    assert words in "".join(capsys.readouterr())
    assert tree(old) == before


def test_it_can_be_the_baseline_of_a_newer_home(old, rerun):
    today, before = gaplens.open(rerun), tree(old)
    across = today.compare("vendor", "tiny", baseline_home=old)
    assert tree(old) == before
    pd.testing.assert_frame_equal(across.table, today.compare("vendor", "tiny").table, atol=1e-9)
    assert across.verdict == "worse"
    assert "Run it again" in repr(gaplens.open(old))


def test_its_next_run_encodes_nothing_again(old, rerun):
    """The fixture fails if a photo reaches the model."""

    def keys(cache, kind):
        shards = cache.glob(f"{kind}/*/*.parquet")
        return sorted(key for path in shards for key in pd.read_parquet(path).key)

    before, after = old / "cache", Home(rerun).cache
    assert keys(after, "sentences") == keys(before, "sentences") != []
    assert set(keys(after, "images")) == set(keys(before, "images")) != set()
    texts = keys(before, "texts")  # the phrases that describe slices are new
    assert [key for key in keys(after, "texts") if key in texts] == texts != []
    assert json.loads((rerun / "format.json").read_text()) == {"format": 3}


def test_every_column_keeps_its_name_type_and_place(old, rerun):
    before, after = (
        pd.DataFrame(query(home, f"{TYPES} order by table_name, column_index")).groupby(
            "table_name"
        )
        for home in (old, rerun)
    )
    assert len(before) == 52
    for name, columns in before:
        assert after.get_group(name).values[: len(columns)].tolist() == columns.values.tolist()


def test_every_point_estimate_is_equal(old, rerun):
    after = all_tables(rerun)
    for name, expected in all_tables(old, but=["audit_settings", "audit_notes"]).items():
        assert len(expected), name
        expected = expected.drop(columns=[*INTERVALS, "revision"], errors="ignore")
        actual = after[name][expected.columns]
        if name in CORRECTED:
            actual, expected = (table[table.model != "scored"] for table in (actual, expected))
        if name == "alignment_scores":  # it had imported scores of excluded images too
            expected = expected[expected.image_id.isin(after["images"].image_id)]
        actual, expected = (table.reset_index(drop=True) for table in (actual, expected))
        pd.testing.assert_frame_equal(actual, expected, atol=1e-6, obj=name)


def test_every_setting_and_note_is_still_recorded(old, rerun):
    settings = (
        "select (replace(setting, 'min_households', 'min_clusters'), value) from audit_settings "
        "where setting != 'gaplens'"
    )
    assert set(column(old, settings)) <= set(column(rerun, settings))
    assert set(column(old, "from audit_notes")) <= set(column(rerun, "from audit_notes"))


def test_every_export_is_still_written_with_its_columns(old, rerun):
    exports = [path for path in (old / "report").rglob("*") if path.is_file()]
    assert len(exports) > 100
    for path in exports:
        new = moved_export(rerun, path.relative_to(old / "report"))
        assert new.stat().st_size or path.suffix in (".png", ".pdf"), path  # see `only_svg`
        if path.suffix == ".csv":
            before, after = (next(csv.reader(p.read_text().splitlines())) for p in (path, new))
            assert {name for name in before if "example_image_id" not in name} <= {*after}, path
        if path.suffix == ".json":
            before, after = (json.loads(p.read_text()) for p in (path, new))
            assert before.keys() <= after.keys()
            assert before["results"].keys() <= after["results"].keys()


def test_a_rerun_takes_the_old_photos_and_ids_out_of_the_report(old, rerun):
    ids = "|".join(map(re.escape, column(old, "select image_id from images"))).encode()
    assert holding(old / "report", ids)
    assert holding(rerun / "report", ids) == holding(rerun / "report", PHOTO) == {}
