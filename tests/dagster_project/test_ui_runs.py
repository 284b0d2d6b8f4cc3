"""Runs as the UI starts them, in real Dagster and real dbt, on a home with image vectors."""

import shutil
import signal
from pathlib import Path

import dagster as dg
import pytest
import yaml
from markdown_it import MarkdownIt

from dagster_project.assets import dbt_build
from dagster_project.assets.findings import findings_metadata
from dagster_project.runs.instance import dagster_home
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.report.findings import Finding
from tests.audits import column, definitions, only_svg
from tests.dagster_project.test_freshness import materialize

Event = dg.DagsterEventType
CHECKOUT = Path(__file__).parents[2]
# Two tests share a name, which dbt allows and Dagster does not.
TESTS = """
models:
  - name: mine
    columns:
      - {name: image_id, data_tests: [not_null: {name: is_filled}]}
      - {name: n, data_tests: [not_null: {name: is_filled}]}
"""


def job_of(graph, selection):
    jobs = dg.Definitions(jobs=[dg.define_asset_job("chosen", selection)])
    return dg.Definitions.merge(graph, jobs).resolve_job_def("chosen")


def whole_job(home, _version):
    return job_of(definitions(home), dg.AssetSelection.all())


def loaded(home, version):
    """Dagster keeps a job that it has loaded, so each version of the SQL needs other arguments."""
    return dg.build_reconstructable_job(__name__, "whole_job", (str(home), version))


def write_model(home, value):
    sql = f"select image_id, {value}::int as n from {{{{ ref('images') }}}}"
    (home / "models" / "mine.sql").write_text(sql)


def checks(log):
    events = (entry.dagster_event for entry in log if entry.dagster_event)
    return [e.event_specific_data for e in events if e.event_type == Event.ASSET_CHECK_EVALUATION]


@pytest.fixture(scope="module")
def mended(built, tmp_path_factory):
    """A run that fails a test of the user's, and its re-execution after the SQL is corrected.
    Returns the home, and the log of each."""
    home = shutil.copytree(built, tmp_path_factory.mktemp("mended") / "home", symlinks=True)
    (home / "models").mkdir()
    (home / "models" / "mine.yml").write_text(TESTS)
    write_model(home, "null")
    with dg.DagsterInstance.local_temp(str(Home(home).dagster)) as instance, only_svg():
        failed = dg.execute_job(loaded(home, 0), instance)
        write_model(home, 1)
        options = dg.ReexecutionOptions.from_failure(failed.run_id, instance)
        again = dg.execute_job(loaded(home, 1), instance, reexecution_options=options)
        assert (failed.success, again.success) == (False, True)
        return home, instance.all_logs(failed.run_id), instance.all_logs(again.run_id)


def metadata(log, name):
    made = (entry.asset_materialization for entry in log)
    return next(m.metadata for m in made if m and m.asset_key.to_user_string() == name)


def test_re_execution_finishes_from_the_corrected_sql(mended):
    home, failed, again = mended
    assert [(c.check_name, c.passed) for c in checks(failed)] == [("is_filled", False)]
    assert [c.passed for c in checks(again) if c.check_name == "is_filled"] == [True]
    assert column(home, "select distinct n from mine") == [1]
    assert not any("vectors" in (entry.step_key or "") for entry in again)


def test_the_log_has_dbts_lines_and_no_warning(mended):
    home, _, log = mended
    assert any("OK created sql table model main.contrasts" in e.user_message for e in log)
    assert "main.contrasts" in (home / ".gaplens" / "logs" / "dbt.log").read_text()
    assert [entry.user_message for entry in log if entry.level >= 30] == []


def test_columns_have_their_lineage(mended):
    log = mended[2]
    mine = metadata(log, "own/mine")
    [parent] = mine["dagster/column_lineage"].value.deps_by_column["image_id"]
    assert (parent.asset_key, parent.column_name) == (dg.AssetKey("images"), "image_id")
    assert ">images.image_id<" in MarkdownIt("js-default").render(mine["column lineage"].value)
    # `estimates` reads `int_cells` through an ephemeral model.
    for table, parent in {"contrasts": "int_contrasts", "estimates": "int_cells"}.items():
        made_from = metadata(log, table)["dagster/column_lineage"].value.deps_by_column
        assert [each.asset_key for each in made_from["estimate"]] == [dg.AssetKey(parent)]


def test_the_findings_have_a_page_for_each_model(mended):
    home, _, log = mended
    pages = metadata(log, "findings")
    assert set(pages) == {"model tiny", "model vendor"}
    shown = MarkdownIt().render(pages["model vendor"].value)
    own, other = (
        column(home, f"select sentence from findings where model = '{name}' and section = 'who'")
        for name in ("vendor", "tiny")
    )
    assert [sentence in shown for sentence in (own[0], other[0])] == [True, False]


def test_one_edited_model_can_be_made_alone_and_a_cancelled_run_is_named(mended, monkeypatch):
    home = mended[0]
    write_model(home, 2)
    graph = definitions(home)
    with pytest.raises(InputError, match="Out of date"):
        materialize(graph, "warehouse")
    assert materialize(graph, "own/mine").success
    assert materialize(graph, "warehouse").success
    assert column(home, "select distinct n from mine") == [2]

    # Dagster cancels a run by interrupting its process. Here that happens as dbt begins.
    printed_to = dbt_build._printed_to

    def interrupted(_, at_once):
        return printed_to(lambda _: signal.raise_signal(signal.SIGINT), at_once)

    whole = graph.resolve_implicit_global_asset_job_def()
    with monkeypatch.context() as patch:
        patch.setattr(dbt_build, "_printed_to", interrupted)
        assert not whole.execute_in_process(raise_on_error=False).success
    with pytest.raises(InputError, match="The last run did not finish"):
        materialize(graph, "warehouse")
    with pytest.raises(InputError, match="The last run did not finish"):
        job_of(graph, dg.AssetSelection.checks_for_assets("contrasts")).execute_in_process()


def test_a_mistake_in_the_catalog_is_the_one_error_of_its_run(built_copy):
    catalog = built_copy / "catalog.csv"
    catalog.write_text(catalog.read_text() + '"')
    whole = definitions(built_copy).resolve_implicit_global_asset_job_def()
    with dg.DagsterInstance.ephemeral() as instance:
        result = whole.execute_in_process(instance=instance, raise_on_error=False)
        [error] = [entry for entry in instance.all_logs(result.run_id) if entry.level >= 30]
    assert str(catalog) in error.dagster_event.event_specific_data.error.message
    assert Event.STEP_START not in {event.event_type for event in result.all_events}


def test_users_text_stays_text_in_the_findings():
    sentence = "# ![a](http://example.invalid/a.png) <b>b</b> *c* `d`\n- e"
    finding = Finding(sentence, "contrasts", section="who", model="m")
    tokens = MarkdownIt().parse(findings_metadata([finding])["model m"].value)
    assert [token.type for token in tokens[3:]] == ["paragraph_open", "inline", "paragraph_close"]
    assert [(t.type, t.content) for t in tokens[4].children] == [
        ("text", " ".join(sentence.split()))
    ]


def test_dagster_dev_has_the_settings_of_a_new_home(tmp_path):
    checkout = yaml.safe_load((CHECKOUT / "dagster.yaml").read_text())
    del checkout["storage"]
    (tmp_path / ".gaplens" / "dagster" / "history").mkdir(parents=True)  # `dagster dev` comes first
    assert checkout == yaml.safe_load((dagster_home(Home(tmp_path)) / "dagster.yaml").read_text())
