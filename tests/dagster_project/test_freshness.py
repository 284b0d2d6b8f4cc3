"""Running part of the graph never builds on what other settings or files made."""

import dagster as dg
import pytest
import tomlkit

from benchmarks.seeded import write_catalog, write_vectors
from dagster_project.assets.given import INPUTS
from dagster_project.runs.watcher import mark_stale
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.steps.results import RESULT_TABLES
from gaplens.steps.sources import SOURCES
from tests.audits import definitions, quickly, seeded_audit
from tests.datasets import households

RESULTS = [table.name for table in RESULT_TABLES]


def materialize(graph, *names):
    keys = [dg.AssetKey(name.split("/")) for name in names] or None
    return graph.resolve_implicit_global_asset_job_def().execute_in_process(asset_selection=keys)


def edit_settings(home, change):
    settings = tomlkit.parse((home / "audit.toml").read_text())
    change(settings)
    (home / "audit.toml").write_text(tomlkit.dumps(settings))


def test_a_model_that_the_graph_lacks_is_not_published_from_old_files(built_copy):
    home, kept = built_copy, (built_copy / "audit.toml").read_text()
    edit_settings(home, lambda settings: settings["models"].pop("vendor"))
    without_vendor = definitions(home)
    (home / "vendor-images.parquet").rename(home / "other.parquet")
    (home / "audit.toml").write_text(kept.replace("vendor-images", "other"))
    with pytest.raises(InputError, match="press Reload definitions"):
        materialize(without_vendor)
    with pytest.raises(InputError, match="Out of date"):
        materialize(definitions(home), "warehouse")


def test_an_edit_between_two_steps_is_refused_and_not_joined_by_position(built_copy):
    home, graph = built_copy, definitions(built_copy)
    assert materialize(graph, *SOURCES, *RESULTS).success
    header, *rows = (home / "catalog.csv").read_text().splitlines(keepends=True)
    (home / "catalog.csv").write_text("".join([header, *reversed(rows)]))
    for name in ("imported_scores", "excluded_images", "report"):
        with pytest.raises(InputError, match="Out of date"):
            materialize(graph, name)


def test_a_replaced_photo_makes_its_vectors_stale(built_copy):
    home, graph = built_copy, definitions(built_copy)
    vectors = [f"{kind}_vectors/{m}" for kind in ("image", "text") for m in ("tiny", "vendor")]
    assert materialize(graph, *SOURCES, *vectors, *RESULTS).success
    assert materialize(graph, "rejected_rows").success
    (home / "photos" / "005-0-0.jpg").write_bytes((home / "photos" / "006-0-0.jpg").read_bytes())
    with pytest.raises(InputError, match=r"Out of date: .*image_vectors/tiny"):
        materialize(graph, "rejected_rows")


def test_a_report_that_fails_leaves_the_old_warehouse(built_copy, monkeypatch):
    before = (built_copy / "warehouse.duckdb").read_bytes()
    monkeypatch.setattr("gaplens.report.build.document", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        quickly(built_copy, report=True)
    assert (built_copy / "warehouse.duckdb").read_bytes() == before


@pytest.mark.audit
def test_only_a_changed_input_is_reported_to_dagster(tmp_path):
    home = seeded_audit(tmp_path, households(4), prompts={"uses": {"topics": "uses.csv"}})
    (home / "uses.csv").write_text("topic,text\nbed,sleeping\n")
    job = definitions(home).resolve_implicit_global_asset_job_def()

    def reported():
        mark_stale(Home(home), instance)
        return instance.get_latest_materialization_event(INPUTS).asset_materialization.description

    (home / "models").mkdir()
    with dg.DagsterInstance.ephemeral() as instance:
        for part, change in {
            "catalog": lambda: write_catalog(home / "catalog.csv", households(5)),
            "models": lambda: write_vectors(home, "m", households(5), 32, lambda _: 1.0),
            "prompts": lambda: (home / "uses.csv").write_text("topic,text\nbed,resting\n"),
            "settings": lambda: edit_settings(home, lambda s: s["analysis"].update(seed=1)),
            "SQL": lambda: (home / "models" / "mine.sql").write_text("select 1 as one"),
        }.items():
            job.execute_in_process(asset_selection=[INPUTS], instance=instance)
            assert reported() is None
            change()
            assert reported() == f"The {part} changed since the last run."
        reported()  # the same change is not reported twice
        assert len(instance.fetch_materializations(INPUTS, limit=99).records) == 10


@pytest.mark.audit
def test_the_scores_outlast_a_change_to_the_vocabulary_but_not_to_the_settings(tmp_path):
    (tmp_path / "phrases.csv").write_text("phrase\na dark room\n")
    analysis = {"slices": True, "vocabulary": "phrases.csv"}
    graph = definitions(home := seeded_audit(tmp_path, households(4), analysis=analysis))
    assert materialize(graph, *SOURCES, *RESULTS, "image_vectors/m", "text_vectors/m").success
    (home / "phrases.csv").write_text("phrase\na bright room\n")
    assert materialize(graph, "rejected_rows").success
    edit_settings(home, lambda settings: settings["analysis"].update(seed=1))
    with pytest.raises(InputError, match="Out of date"):
        materialize(graph, "rejected_rows")
