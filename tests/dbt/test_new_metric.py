"""The recipes of docs/extending-sql.md: a metric, and an aggregation with a metric that uses it."""

import re
import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import gaplens
from benchmarks.seeded import write_catalog, write_vectors
from gaplens.warehouse import dbt_project, in_memory
from tests import manual
from tests.audits import audited, column, configure, query
from tests.datasets import households, without

ROWS = households(120, list("abcdefgh"))
# An aggregation that does not read the sampling weights, and a metric that uses it.
UNWEIGHTED = {
    "models/aggregations/aggregation_plain.sql": """
        with sums as (
            select
                series_id, level_id, cluster_id,
                count(*) as observations, sum(weight) as size, sum(value) as total
            from query_table(observed) group by all having size > 0
        )
        select * from ({{ jackknife('sums') }})
    """,
    "models/metrics/metric_plain_share.sql": """
        select * replace ('plain_share' as metric) from {{ ref('metric_hit_share') }}
    """,
    "seeds/metrics.csv": "plain_share,true,higher,plain share,,,,,,plain,,,,,,,,\n",
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    project = shutil.copytree(dbt_project.PACKAGED_PROJECT, folder / "dbt")
    # Each block of code goes into the file that the text last named.
    blocks = re.findall(
        r"`dbt/([\w/.]+)`.*?```\w+\n(.*?)```", manual.page("extending-sql.md"), re.S
    )
    for path, code in [*blocks, *UNWEIGHTED.items()]:
        with (project / path).open("a") as file:
            file.write(code)
    home, sided = folder / "home", [row | {"side": row["region"]} for row in ROWS]
    write_catalog(home / "catalog.csv", without(sided, "country", "region", "income", "household"))
    models = {
        "good": write_vectors(home, "good", ROWS, 32, lambda row: 4),
        "bad": write_vectors(home, "bad", ROWS, 32, lambda row: 4 * (row["region"] == "North")),
    }
    settings = {"dataset": {"positive": "a"}, "analysis": {"metric": "hit_share"}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dbt_project, "PACKAGED_PROJECT", project)
        # A process reads the compiled project once, so this one needs a memo of its own.
        patch.setattr(in_memory, "relations", cache(in_memory.relations.__wrapped__))
        yield audited(configure(home, models, groups={"side": "side"}, **settings), report=True)


def test_a_new_metric_gets_intervals(home):
    [row] = query(home, "from disparities where metric = 'far_miss' and model = 'bad'")
    assert (row["worst_level"], row["verdict"]) == ("South", "differs")
    assert row["ci_low"] < 5 / 8 < row["ci_high"]  # a blind guess among eight topics


def test_a_ratio_is_the_share_among_the_photos_in_its_denominator(home):
    said = gaplens.open(home).sql(
        "from predictions join image_groups using (image_id) where predicted = 'a'"
    )
    rows = query(home, "from estimates where metric = 'hit_share'")
    assert len(rows) == 6
    for row in rows:
        hits = said.is_correct[(said.model == row["model"]) & (said.level == row["level"])]
        alpha = 2 * stats.norm.sf(stats.t.ppf(0.975, len(hits) - 1))
        expected = [hits.mean(), *proportion_confint(hits.sum(), len(hits), alpha, "wilson")]
        np.testing.assert_allclose([row["estimate"], row["ci_low"], row["ci_high"]], expected)


@pytest.mark.parametrize("metric", ["far_miss", "hit_share"])
def test_each_can_gate_a_release(home, metric):
    audit = gaplens.open(home)
    assert audit.compare("good", "bad", metric=metric).verdict == "worse"
    assert audit.compare("bad", "good", metric=metric, tolerance=0.05).verdict == "no worse"


def test_a_ratio_gates_across_homes_as_in_one(home, tmp_path):
    shutil.copy(home / "warehouse.duckdb", tmp_path)
    audit = gaplens.open(home)
    across, within = (
        audit.compare("good", "bad", baseline_home=tmp_path),
        audit.compare("good", "bad"),
    )
    assert across.metric == "hit_share"
    assert across.levels == [pytest.approx(level) for level in within.levels]


def test_each_has_a_place_in_the_report(home):
    ranks = query(home, "select model, metric from rankings order by rank")
    assert ranks == [{"model": name, "metric": "hit_share"} for name in ("good", "bad")]
    for name in ("index.html", "cards/bad.md"):
        text = (home / "report" / name).read_text()
        assert "also worse for South in share of right positives" in text
    assert "rate of far misses" in text


def test_an_aggregation_applies_sampling_weights_or_a_note_says_that_it_does_not(home, tmp_path):
    home = shutil.copytree(home, tmp_path / "home", symlinks=True)
    catalog = pd.read_csv(home / "catalog.csv")
    catalog["sample_weight"] = np.where(catalog.topics == "a", 1, 10)
    catalog.to_csv(home / "catalog.csv", index=False)
    said = gaplens.open(audited(home)).sql(
        "from predictions where (model, predicted) = ('bad', 'a')"
    )
    weights = np.where(said.is_correct, 1, 10)
    sql = """
        select estimate from estimates
        where model = 'bad' and level = 'all' and metric like '%_share' order by metric
    """
    expected = [np.average(said.is_correct, weights=weights), said.is_correct.mean()]
    assert column(home, sql) == pytest.approx(expected)
    [note] = column(home, "from audit_notes where note like '%not applied%'")
    assert "to plain_share, because its aggregation, plain, does not read them" in note
