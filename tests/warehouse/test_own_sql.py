"""The user's own dbt models, and the history of a home in which they change."""

import re
import shutil

import dagster as dg
import pytest
from scipy.stats import binomtest

import gaplens
from gaplens.home import Home
from gaplens.warehouse.parsed import read_manifest
from tests import manual
from tests.audits import audited, column, configure, definitions, manifest, query, quickly
from tests.data.test_layouts import put
from tests.datasets import faces

FACES = faces(v1=0.6, v2=0.95)
FILES = {
    "missed_women.sql": manual.examples("own-sql.md", "sql")[0],
    # It reads `outcomes`, which it is also part of.
    "more/error.sql": "{{ config(meta={'direction': 'lower'}) }}\n"
    "select model, prompt, image_id, 1 - value as value\n"
    "from {{ ref('outcomes') }} where metric = 'top1'",
    # A Python asset has this name too.
    "scores.sql": "{{ config(materialized='view') }}\n"
    "select model, max(gap) as widest from {{ ref('disparities') }} group by all",
    "none.sql": "{{ config(meta={'direction': 'higher'}) }}\n"
    "select model, prompt, image_id, 1 as value from {{ ref('predictions') }} limit 0",
    "mine.yml": "models:\n  - name: scores\n    description: Each model's widest gap.\n"
    "    columns:\n      - name: widest\n        data_tests:\n"
    "          - not_null: {name: is_sound}\n          - unique: {name: is_sound}\n"
    "snapshots:\n  - name: as_first_seen\n    relation: ref('scores')\n"
    "    config: {unique_key: model, strategy: check, check_cols: all}\n",
}


def with_checkpoint(home, name):
    models = {"m": {"predictions": "catalog.csv", "columns": {"prediction": name}}}
    dataset = {"columns": {"topics": "gender"}}
    return configure(home, models, dataset=dataset, groups={"race": "race"})


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    """One home after its first checkpoint, and after its second."""
    home = tmp_path_factory.mktemp("own") / "home"
    for name, text in FILES.items():
        put(home / "models" / name, text)
    FACES.to_csv(home / "catalog.csv", index=False)
    first = shutil.copytree(audited(with_checkpoint(home, "v1")), home.with_name("first"))
    shutil.rmtree(Home(home).cache, ignore_errors=True)  # the history must not depend on it
    audited(with_checkpoint(home, "v2"), report=True)
    return first, shutil.copytree(home, home.with_name("second"))


@pytest.fixture
def parsed(homes):
    """The home where it ran, so that dbt parses only what a test changes."""
    home = homes[0].with_name("home")
    shutil.rmtree(home / "models")
    return home


def test_a_metric_of_ones_own_has_intervals_a_gate_and_a_place_in_the_report(homes):
    women = FACES.query("race == 'Black' and gender == 'Female'")
    expected = binomtest((women.v1 == "Male").sum(), len(women))
    [row] = query(homes[0], "from estimates where metric = 'missed_women' and level = 'Black'")
    assert row["estimate"] == pytest.approx(expected.statistic)
    interval = expected.proportion_ci(method="wilson")
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(interval, abs=0.005)
    overall = (
        "select sum(estimate) from estimates where level = 'all' and metric in ('top1', 'error')"
    )
    assert column(homes[0], overall) == pytest.approx([1])
    for old, new, verdict in [(*homes, "no worse"), (*reversed(homes), "worse")]:
        asked = {"metric": "missed_women", "rule": "worst", "baseline_home": old}
        result = gaplens.open(new).compare("m", "m", **asked)
        assert result.verdict == verdict
    assert "rate of women not called women" in (homes[1] / "report/cards/m.md").read_text()


def test_a_table_of_ones_own_is_in_the_warehouse_and_the_graph(homes):
    home = homes[1]
    assert column(home, "select widest from scores") == column(
        home, "select max(gap) from disparities"
    )
    described = "select comment from duckdb_tables() where table_name = 'scores'"
    assert column(home, described) == ["Each model's widest gap."]
    node = definitions(home).resolve_asset_graph().get(dg.AssetKey(["own", "scores"]))
    assert node.parent_keys == {dg.AssetKey("disparities"), dg.AssetKey("inputs")}
    assert len(node.check_keys) == 1  # its two tests share a name
    assert {key.path[-1] for key in node.child_keys} >= {"as_first_seen"}
    assert "models/none.sql yields no value" in "".join(column(home, "from audit_notes"))


def test_a_metric_of_ones_own_costs_no_built_in_node_its_description(homes):
    built_in, with_own = manifest()["nodes"], read_manifest(Home(homes[1]))["nodes"]
    for key, node in built_in.items():
        assert with_own[key]["description"] == node["description"], key


def test_each_run_that_changes_a_result_is_kept(homes):
    home = homes[1]
    assert column(home, "select run from runs") == [1, 2]
    assert column(home, "select count(distinct data_fingerprint) from runs") == [1]
    for run, then in enumerate(homes, 1):
        for table, kept in [("estimates", "estimate"), ("disparities", "disparity")]:
            history = f"select * exclude (run) from {kept}_history where run = {run} order by all"
            stored = f"select columns(lambda c: c != 'effective_size') from {table} order by all"
            pairs = zip(query(home, history), query(then, stored), strict=True)
            assert all(one == pytest.approx(other) for one, other in pairs)


def test_a_mistake_that_shows_only_in_the_data_leaves_the_warehouse(homes, parsed, capsys):
    home = shutil.copytree(homes[1] / "models", parsed / "models").parent
    before = (home / "warehouse.duckdb").read_bytes()
    put(
        home / "models/missed_women.sql",
        FILES["missed_women.sql"].replace(" is distinct from 'female'", ""),
    )
    assert quickly(home) == 2
    assert re.search(r"missed_women.sql: gives the value (fe)?male", capsys.readouterr().err)
    assert (home / "warehouse.duckdb").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (
            "a.sql",
            "\nselect\n  model,\n  gapp\nfrom {{ ref('disparities') }}",
            "a.sql, line 4: .*gapp",
        ),
        ("a.sql", "select 1\nfrom {{ ref('estimate') }}", "a.sql, line 2: .*estimate"),
        ("a.sql", "select 1\n\nfrom {{ ref('images' }}", "a.sql, line 3: "),
        ("a.sql", "select 1\nfrom {{ ref('int_cells') }}", "line 2: int_cells is no public table"),
        (
            "a.sql",
            "select model, prompt, level as image_id, 1 as value\nfrom {{ ref('estimates') }}\n"
            "{{ config(meta={'direction': 'lower'}) }}",
            "line 2: a metric cannot read estimates",
        ),
        ("a.sql", "{{ config(materialized='ephemeral') }} select 1", "none of yours reads it"),
        ("b.SQL", "select 1", "lower-case .sql"),
        ("Images.sql", "select 1", "there is a table named images already"),
        ("a.yml", "models:\n  - name: a\n   description: x", "a.yml, line 3: "),
    ],
)
def test_a_mistake_names_its_file_and_line_before_any_work(parsed, name, text, words):
    put(parsed / "models" / "a.sql", "select 1 as one")
    put(parsed / "models" / name, text)
    with pytest.raises(gaplens.InputError, match=f"(?s){words}"):
        read_manifest(Home(parsed))


def test_an_ephemeral_models_parents_stand_for_it_in_the_graph(parsed):
    put(
        parsed / "models/step.sql",
        "{{ config(materialized='ephemeral') }} from {{ ref('levels') }}",
    )
    put(parsed / "models/a.sql", "from {{ ref('step') }}")
    graph = definitions(parsed).resolve_asset_graph()
    parents = graph.get(dg.AssetKey(["own", "a"])).parent_keys
    assert parents == {dg.AssetKey("levels"), dg.AssetKey("inputs")}
    assert not graph.has(dg.AssetKey(["own", "step"]))
