"""The real command with real dbt: the graph, the checks and the published warehouse."""

import json
import os
import pty
import re
import shutil
from contextlib import chdir

import dagster as dg
import pytest

from gaplens.cli import main
from gaplens.config import Analysis, Dataset, Embedding, Group, Report
from gaplens.home import Home
from gaplens.models.entries import kind_classes
from gaplens.steps.sources import SOURCES
from gaplens.warehouse import open_build
from gaplens.warehouse.dbt_project import published
from gaplens.warehouse.dbt_runs import RESULTS, run_dbt
from gaplens.warehouse.publish import FINDINGS, TABLE_STATUS
from tests import manual
from tests.audits import (
    all_tables,
    column,
    configure,
    definitions,
    gaplens,
    manifest,
    query,
    read_until,
    started,
)

PROMISED = {
    "images": "image_id country household income quartile",
    "image_topics": "image_id topic",
    "excluded_images": "image_id reason",
    "alignment_scores": "model prompt image_id topic score",
    "score_by_quartile": "model prompt quartile income_min income_max images households mean_score "
    "ci_low ci_high",
    **{
        f"recall_by_{keys}": f"model prompt {keys.replace('_', ' ')} relevant retrieved recall "
        "households ci_low ci_high"
        for keys in ("quartile", "country", "topic_quartile")
    },
    "income_correlation": "model prompt unit rho ci_low ci_high",
    "visual_analogies": "model prompt topic country quartile rank neighbor_topic neighbor_country "
    "neighbor_quartile similarity",
    "appearance_diversity": "model prompt quartile dissimilar_share",
}


def test_the_public_tables_have_their_columns(built):
    tables = all_tables(built)
    for name, columns in PROMISED.items():
        assert set(columns.split()) <= set(tables[name].columns), name


def test_prompts_are_compared_as_models_are(built):
    rivals = "model = 'tiny' and baseline_model = 'tiny' and baseline_prompt = 'default'"
    assert column(built, f"select prompt from quartile_comparisons where {rivals}") == ["bare"] * 4


def test_every_table_is_described_and_comes_from_dbt(built):
    columns = query(built, "from duckdb_columns() where not internal")
    assert all(each["comment"] for each in [*columns, *query(built, "from duckdb_tables()")])
    nodes = [*published(manifest()), *map(manifest()["sources"].get, [FINDINGS, TABLE_STATUS])]
    declared = {(node["name"], name) for node in nodes for name in node["columns"]}
    assert {(each["table_name"], each["column_name"]) for each in columns} == declared


def test_each_step_on_the_way_to_a_figure_is_described(built):
    nodes = manifest()["nodes"] | manifest()["sources"]
    del nodes[FINDINGS], nodes[TABLE_STATUS]  # they are on the way to none
    listing = "select table_name, list(column_name) from duckdb_columns() group by all"
    with chdir(built / ".gaplens" / "dbt"), open_build(Home(built)) as database:
        columns = dict(database.sql(listing).fetchall())
        blank = []
        for node in (node for node in nodes.values() if node["resource_type"] != "test"):
            if node["resource_type"] == "source":
                meta = node["source_meta"] | node["meta"]
                names = database.sql(f"from {meta['external_location'].format(**node)}").columns
            else:  # a function has no table, nor has a step toward tables that are empty
                names = columns.get(node["name"], node["columns"])
            described = {name for name, each in node["columns"].items() if each["description"]}
            blank += [(node["name"], name) for name in sorted(set(names) ^ described)]
            blank += [node["name"]] * (not node["description"])
    assert blank == []


def test_assets_and_checks_explain_themselves(built):
    graph = definitions(built).resolve_asset_graph()
    assert all(node.description and node.code_version for node in graph.asset_nodes)
    checks = [graph.get_check_spec(key) for key in graph.asset_check_keys]
    assert [check.name for check in checks if " " not in check.description] == []
    assert [node.key for node in graph.asset_nodes if "```" in node.description] == []
    assert all(node.kinds & {"python", "dbt"} for node in graph.asset_nodes)
    assert len(graph.all_group_names) <= 9
    with dg.DagsterInstance.from_config(str(built / ".gaplens" / "dagster")) as instance:
        event = instance.get_latest_materialization_event(dg.AssetKey("recall_by_quartile"))
    metadata = event.asset_materialization.metadata
    types = {each.name: each.type for each in metadata["dagster/column_schema"].schema.columns}
    assert types["recall"] == "double"
    assert all(len(str(row.data["ci_low"])) <= 7 for row in metadata["preview"].records)


@pytest.mark.audit
def test_models_read_only_their_own_layer_or_an_earlier_one():
    layers = {
        "staging": 0,
        "intermediate": 1,
        "metrics": 1,
        "aggregations": 1,
        "marts": 2,
        "paper": 3,
    }

    def layer(node):
        if layers.keys().isdisjoint(node["fqn"]):  # a task's addition to shared models
            return layers["marts" if node["name"].endswith("_notes") else "intermediate"]
        return next(layers[folder] for folder in node["fqn"] if folder in layers)

    nodes = manifest()["nodes"]
    models = {name: layer(node) for name, node in nodes.items() if name.startswith("model.")}
    reads = [(name, p) for name in models for p in manifest()["parent_map"][name] if p in models]
    assert len(reads) > 100
    assert [(name, parent) for name, parent in reads if models[parent] > models[name]] == []


def test_dbts_unit_tests_pass(built_copy):
    home = Home(built_copy)
    assert run_dbt(home, "test", "--select", "test_type:unit") == []
    results = json.loads((home.dbt / RESULTS).read_bytes())["results"]
    assert len(results) == len(manifest()["unit_tests"]) > 0


@pytest.fixture(scope="module")
def moved(built, tmp_path_factory):
    """A copy of the home that loses two households' photos, and runs while a shell is open on it.
    Returns it, the run, and what the shell then answers."""
    home = shutil.copytree(built, tmp_path_factory.mktemp("moved") / "home", symlinks=True)
    _, cut, *missing = sorted(home.glob("photos/00[01]-*"))  # the first is empty already
    cut.write_bytes(cut.read_bytes()[:700])
    for photo in missing:
        photo.unlink()
    keyboard, terminal = pty.openpty()
    with started("sql", "--format", "csv", "--home", home, stdin=terminal) as shell:
        os.write(keyboard, b"select 'before ' || count(*) from images;\n")
        read_until(shell, "before 95")
        result = gaplens("run", "--home", home)
        assert result.returncode == 0, result.stderr
        os.write(keyboard, b"select 'after ' || count(*) from images;\n")
        return home, result, next(line for line in shell.stdout if re.search(r"after \d", line))


def test_a_moved_home_runs_beside_an_open_shell(moved):
    home, result, in_shell = moved
    assert "after 95" in in_shell
    assert column(home, "select count(*) from images") == [88]
    assert "Traceback" not in result.stderr
    assert len(result.stderr.splitlines()) < 20


def test_bad_photos_are_excluded_with_reasons_and_counted_by_group(moved):
    home, result, _ = moved
    reasons = column(home, "select reason from excluded_images where is_fault order by file_row")
    assert [reason.split(":")[0] for reason in reasons] == [
        f"the file is {state}" for state in ["empty", "damaged", *["missing"] * 8]
    ]
    assert column(home, "select quartile from exclusions_by_quartile where is_uneven") == ["poor"]
    assert column(home, "select excluded from exclusions_by_country") == [5, 5, 0]
    assert "Exclusions are uneven" in result.stdout


def test_only_the_tests_that_ran_have_a_result_and_uneven_loss_is_a_warning(moved):
    with dg.DagsterInstance.from_config(str(moved[0] / ".gaplens" / "dagster")) as instance:
        log = instance.all_logs(
            instance.get_runs()[0].run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION
        )
    checks = [entry.dagster_event.event_specific_data for entry in log]
    failed = {(c.asset_key.path[-1], c.severity.value) for c in checks if not c.passed}
    dbt_log = (moved[0] / ".gaplens" / "logs" / "dbt.log").read_text()
    assert {check.check_name for check in checks} == set(re.findall(r"START test (\w+)", dbt_log))
    assert "objects" not in {check.asset_key.path[-1] for check in checks}  # only for detection
    assert {"observations", "int_units", "estimates"} <= {c.asset_key.path[-1] for c in checks}
    assert ("exclusions_by_quartile", "WARN") in failed
    assert failed <= {(f"exclusions_by_{key}", "WARN") for key in ("quartile", "country", "level")}


def test_one_graph_runs_from_the_catalog_to_the_report(built):
    graph = definitions(built).resolve_asset_graph()
    # No audit reads these: they are for the user's own SQL, and for `gaplens plan`.
    unread = ["int_built_in_outcomes", "planned_clusters"]
    ends = dg.AssetSelection.assets("report", "findings", "table_status", *unread)
    assert ends.upstream().resolve(graph) == graph.get_all_asset_keys()
    assert graph.get_all_asset_keys() == graph.materializable_asset_keys


def test_one_models_embeddings_can_be_materialized_alone(built_copy, tiny_clip):
    configure(built_copy, {name: {"source": tiny_clip} for name in ("one", "other")})
    job = definitions(built_copy).resolve_implicit_global_asset_job_def()
    job.execute_in_process(asset_selection=list(map(dg.AssetKey, SOURCES)))
    result = job.execute_in_process(asset_selection=[dg.AssetKey(["image_vectors", "one"])])
    [event] = result.get_asset_materialization_events()
    assert event.materialization.metadata["dagster/row_count"].value == 119
    assert not (built_copy / ".gaplens" / "sources" / "models" / "other").exists()


@pytest.mark.parametrize(
    "sql", manual.examples("sql.md", "sql") + manual.examples("gate.md", "sql")
)
def test_the_manuals_queries_run(built, sql, capsys):
    with chdir(built):
        status = main(["sql", sql, "--format", "csv", "--home", str(built)])
    assert (status, capsys.readouterr().err) == (0, "")


def test_the_manual_has_every_setting():
    page = "".join(path.read_text() for path in manual.DOCS.rglob("*.md"))
    sections = [Dataset, Group, *kind_classes().values(), Embedding, Analysis, Report]
    settings = [setting for section in sections for setting in section.model_fields]
    assert len(settings) > 30
    assert [setting for setting in settings if f"`{setting}`" not in page] == []
