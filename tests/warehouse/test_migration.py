"""The warehouses that commits fac0527, bf6d307 and 83b3900 wrote, each alone in a folder.

tests/home has those that need a new run, such as an old baseline for a new candidate.
"""

import shutil
from unittest.mock import patch

import duckdb
import pandas as pd
import pytest

import gaplens
from gaplens.cli import main
from gaplens.gate import recompute
from gaplens.home import Home
from gaplens.warehouse.migration import WAREHOUSE_FORMAT, Feature, lacks, open_migrated
from tests.releases import released_home

ARCHIVES = {
    "fac0527": ("format-1", "home"),
    "bf6d307": ("format-2", "faces"),
    "bf6d307-incomes": ("format-2", "home"),
    "83b3900": ("format-2-late", "faces"),
}


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """Each release's folder. Its file is read-only, and must be unchanged after the tests."""
    folders, contents = {}, {}
    for release, (archive, home) in ARCHIVES.items():
        folders[release] = tmp_path_factory.mktemp(release)
        path = folders[release] / "warehouse.duckdb"
        whole = released_home(archive, tmp_path_factory.mktemp("whole"), home)
        contents[path] = (whole / path.name).read_bytes()
        path.write_bytes(contents[path])
        path.chmod(0o444)
    yield folders
    for path, content in contents.items():
        assert (list(path.parent.iterdir()), path.read_bytes() == content) == ([path], True)


@pytest.fixture
def edited(released, tmp_path_factory):
    def edit(home, script=""):
        folder = tmp_path_factory.mktemp("edited")
        source = released.get(home, home) / "warehouse.duckdb"
        with duckdb.connect(shutil.copyfile(source, folder / source.name)) as database:
            database.execute(script)
        return folder

    return edit


@pytest.fixture
def recomputations():
    with patch.object(recompute, "statistics", wraps=recompute.statistics) as counted:
        yield counted


@pytest.mark.parametrize("release", ARCHIVES)
def test_users_see_the_tables_exactly_as_they_are_stored(released, release, capsys):
    home = released[release]
    audit = gaplens.open(home)
    with duckdb.connect(home / "warehouse.duckdb", read_only=True) as stored:
        names = [name for (name,) in stored.sql("show tables").fetchall()]
        for name in {"model_metrics", "comparisons", "images", "audit_settings"} & {*names}:
            pd.testing.assert_frame_equal(audit.table(name), stored.table(name).df())
    assert main(["sql", "show tables", "--format", "csv", "--home", str(home)]) == 0
    assert capsys.readouterr().out.split() == ["name", *names]
    with pytest.raises(gaplens.InputError, match="No table is named 'missing_results'"):
        audit.table("missing_results")


@pytest.mark.parametrize(
    ("release", "present"),
    [
        ("fac0527", set()),
        ("bf6d307", {Feature.ALL_GROUPS}),
        ("83b3900", {Feature.ALL_GROUPS, Feature.GATE_INTERVALS}),
    ],
)
def test_what_a_release_never_computed_is_not_invented(released, release, present):
    with open_migrated(Home(released[release])) as database:
        assert {each for each in Feature if not lacks(database, each)} == present
        with pytest.raises(duckdb.CatalogException):
            database.execute("from ranked_gaps")


@pytest.mark.parametrize(
    ("release", "words", "stored_no_gaps"),
    [
        ("fac0527", "This audit has the paper's tables. Run it again", 0),
        ("bf6d307", "race: Black", 0),
        ("bf6d307-incomes", "quartile: poor", 0),
        ("83b3900", "old's top-1 accuracy is worse for Black", 1),
    ],
)
def test_the_summary_has_what_was_stored_and_claims_no_more(
    released, release, words, stored_no_gaps
):
    audit = gaplens.open(released[release])
    for summary in (" ".join(repr(audit).split()), audit._repr_html_().replace("&#x27;", "'")):
        assert words in summary
        assert "Run it again" in summary
        assert summary.count("No group is shown to be worse") == stored_no_gaps


def test_a_table_of_the_users_is_not_taken_for_one_that_came_later(released, edited):
    own = "create table findings as select 1; create table ranked_gaps as select 1"
    summary, expected = (
        repr(gaplens.open(h)) for h in (edited("bf6d307", own), released["bf6d307"])
    )
    assert summary.partition("Report")[0] == expected.partition("Report")[0]


@pytest.mark.parametrize(
    ("release", "models", "flags", "verdict"),
    [
        ("fac0527", ("tiny", "vendor"), {}, "no worse"),
        ("fac0527", ("vendor", "tiny"), {}, "worse"),
        ("bf6d307", ("old", "new"), {"rule": "worst", "by": "race", "metric": "top1"}, "no worse"),
        ("83b3900", ("new", "old"), {}, "worse"),
    ],
)
def test_the_gate_reads_stored_results_without_dbt(
    released, recomputations, release, models, flags, verdict
):
    assert gaplens.open(released[release]).compare(*models, **flags).verdict == verdict
    assert not recomputations.called


def test_format_1_refuses_what_it_cannot_judge_and_shows_the_whole_dataset(released):
    audit = gaplens.open(released["fac0527"])
    refused = {"rule": "every", "max_ratio": 2, "topic": "bed", "by": "country"}
    for name, value in (refused | {"baseline_home": released["bf6d307-incomes"]}).items():
        with pytest.raises(gaplens.InputError, match="`gaplens run` there to update it"):
            audit.compare("tiny", "vendor", **{name: value})
    recall = audit.table("pair_outcomes").query("model == 'vendor'").is_retrieved.mean()
    assert audit.compare("tiny", "vendor").overall["candidate"] == pytest.approx(recall)


@pytest.mark.audit
def test_the_intervals_that_the_gate_lacks_are_added_and_the_stored_ones_stay(
    released, recomputations
):
    audit, asked = gaplens.open(released["bf6d307"]), {"by": "race", "metric": "top1"}
    worst = audit.compare("new", "old", rule="worst", **asked)
    every = audit.compare("new", "old", max_ratio=1.1, **asked)
    assert recomputations.call_count == 2
    for result in (worst, every):
        assert result.verdict == "worse"
        assert "with a sure loss for" in result.headline
    stored = audit.sql(
        "from comparisons where (model, metric, dimension) = ('old', 'top1', 'race')"
    ).set_index("level")
    assert list(worst.table.ci_low) == list(stored.ci_low[worst.table.level])
    assert list(worst.table.gate_ci_low[:-1]) == pytest.approx(list(every.table.gate_ci_low[:-1]))


def test_a_warehouse_without_slices_has_none_to_save(released):
    with pytest.raises(gaplens.InputError, match="This audit has no slices"):
        gaplens.open(released["bf6d307"]).save_slice("slice 1", "dim")


def test_a_new_warehouse_states_its_format_and_lacks_nothing(faulty, edited):
    assert "gaplens_format_3" in set(gaplens.open(faulty).sql("from duckdb_schemas()").schema_name)
    for home in (faulty, edited(faulty, "drop schema gaplens_format_3")):
        with open_migrated(Home(home)) as database:
            assert [each for each in Feature if lacks(database, each)] == []


def test_the_gate_refuses_a_warehouse_of_a_newer_format(edited):
    home = edited("83b3900", f"create schema gaplens_format_{WAREHOUSE_FORMAT + 1}")
    with pytest.raises(gaplens.InputError, match="from a newer gaplens"):
        gaplens.open(home).compare("old", "new")
