"""A home that commit 83b3900 wrote opens whole, and its next run loses nothing."""

import json
import shutil

import pandas as pd
import pytest

import gaplens
from tests.audits import audited, column, query
from tests.home.test_format_2 import TYPES
from tests.releases import released_home, tree


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return released_home("format-2-late", tmp_path_factory.mktemp("released"), "faces")


@pytest.fixture(scope="module")
def rerun(old):
    return audited(shutil.copytree(old, old.with_name("rerun")), report=True)


def test_it_opens_unchanged_with_its_own_answer_and_todays_gate(old):
    before, audit = tree(old), gaplens.open(old)
    summary = " ".join(repr(audit).split())
    for sentence in column(old, "select sentence from findings where section = 'answer'"):
        assert sentence in summary
    assert "did not correct its findings" in summary
    result = audit.compare("new", "old")
    assert result.verdict == "worse"
    assert "with a sure loss for race = Black" in result.headline
    metrics = {check["metric"] for check in result.checks}
    assert metrics == {"top1", "true_positive_rate", "false_positive_rate"}
    assert tree(old) == before


def test_it_can_be_the_baseline_of_a_newer_home(old, rerun):
    today, before = gaplens.open(rerun), tree(old)
    across, within = (today.compare("new", "old", baseline_home=home) for home in (old, None))
    assert tree(old) == before
    assert (across.verdict, across.images["only_in_candidate"]) == ("worse", 6)
    figures = ["level", "baseline", "candidate", "ci_low", "gate_ci_low"]
    pd.testing.assert_frame_equal(across.table[figures], within.table[figures])


def test_its_next_run_keeps_every_column_and_the_history(old, rerun):
    after = {row["table_name"]: row["columns"] for row in query(rerun, TYPES)}
    for name, columns in (row.values() for row in query(old, TYPES)):
        assert after[name][: len(columns)] == columns
    first = "from estimate_history where run = 1 order by all"
    assert query(rerun, first) == query(old, first) != []
    assert json.loads((rerun / "format.json").read_text()) == {"format": 3}


def test_its_next_run_counts_the_missing_results_against_their_model_alone(old, rerun):
    sql = (
        "select observations from estimates where (metric, level) = ('top1', 'all') order by model"
    )
    assert (column(old, sql), column(rerun, sql)) == ([594, 594], [594, 600])
