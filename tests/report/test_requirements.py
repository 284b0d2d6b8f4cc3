"""`[requirements]` in the findings, the cards, the page and Dagster."""

import json
import shutil

import dagster as dg
import numpy as np
import pandas as pd
import pytest

import gaplens
from dagster_project.assets.requirements import meets_requirements
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests import pages
from tests.audits import column, configure, definitions, quickly, said_by_audit

pytestmark = pytest.mark.audit

ODD = "<b>*south*|"
ROWS = pd.DataFrame({"site": ["north"] * 300 + [ODD] * 300 + ["islet"] * 2}).rename_axis("id")
ROWS["label"] = np.where(ROWS.index % 2, "cat", "dog")
ROWS["patient_id"] = "Pat" + (ROWS.index // 101).astype(str)
IS_WRONG = {
    "good": ROWS.index % 100 == 50,
    "bad": (ROWS.site == ODD) & (ROWS.index % 3 == 0),
    "lone": ROWS.site == "islet",
}
REQUIREMENTS = {"min": {"top1": 0.9}}


def configured(home, requirements):
    ROWS.to_csv(home / "catalog.csv")
    for name, is_wrong in IS_WRONG.items():
        said = ROWS.label.where(~is_wrong, ROWS.label.map({"cat": "dog", "dog": "cat"}))
        said.rename("prediction").to_csv(home / f"{name}.csv")
    ROWS[[]].assign(mae=ROWS.index % 7).to_csv(home / "other.csv")
    models = {name: {"predictions": f"{name}.csv"} for name in IS_WRONG}
    return configure(
        home,
        models | {"other": {"outcomes": "other.csv"}},
        groups={"site": "site", "who": "patient_id"},
        dataset={"columns": {"cluster": False}},
        requirements=requirements,
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    home = configured(tmp_path_factory.mktemp("requirements"), REQUIREMENTS)
    return home, said_by_audit(home, report=True)


def card(home, model, suffix="json"):
    text = (home / "report" / "cards" / f"{model}.{suffix}").read_text("utf-8")
    return json.loads(text) if suffix == "json" else text


def test_the_cards_agree_with_the_command(run):
    verdicts = {name: card(run[0], name)["requirements"]["verdict"] for name in IS_WRONG}
    assert verdicts == {"good": "no worse", "bad": "worse", "lone": "cannot tell"}
    assert verdicts == {name: gaplens.open(run[0]).check(name).verdict for name in IS_WRONG}
    text = card(run[0], "bad", "md")
    assert "## Requirements\n\n- bad does not meet the requirements.\n- Not met: top-1" in text
    assert r"site = \<b\>\*south\*\| (66.7%, interval" in text


def test_the_summary_and_the_table_findings_have_them(run):
    assert "good meets the requirements in the groups that can be judged." in run[1]
    sentences = "select sentence from findings where (section, model) = ('requirements', 'good')"
    assert column(run[0], f"{sentences} order by position")[1] == (
        "Met: top-1 accuracy of at least 90%, for every group by site and who except 1 that could "
        "not be judged, and for the whole dataset."
    )


def test_a_model_that_lacks_the_metric_does_not_pass(run):
    found = card(run[0], "other")["requirements"]
    assert found["verdict"] == "cannot tell"
    assert found["findings"][1] == "Not judged: other has no metric 'top1'."


def test_a_card_names_no_thin_level_and_the_report_no_person(run):
    said = " ".join(card(run[0], "lone")["requirements"]["findings"])
    assert "The sample misses it in 1 group with too few images" in said
    assert "islet" not in said
    assert "who = anonymous" in " ".join(card(run[0], "bad")["requirements"]["findings"])
    assert pages.holding(run[0] / "report", rb"Pat\d") == {}


def test_the_page_shows_each_group(run, browser):
    choice = "#model=bad&section=requirements&open=requirements"
    with pages.report_page(browser, run[0], width=400, choice=choice) as page:
        section = page.locator("#requirements")
        assert "bad does not meet the requirements." in section.inner_text()
        assert [f"site = {ODD}", "worse"] in [row[:2] for row in pages.cells(section)]
        assert pages.axe_findings(page, "#requirements") == []
        pages.choose(page, model="other")
        assert "Not judged: other has no metric" in section.inner_text()
        assert pages.cells(section) == []


def test_a_warehouse_alone_has_the_requirements_of_its_run(run, tmp_path):
    shutil.copy(run[0] / "warehouse.duckdb", tmp_path)
    result = gaplens.open(tmp_path).check("bad")
    assert result.verdict == "worse"
    assert "From [requirements], as the last run recorded it: min.top1 = 0.9." in result.notes


def evaluations(home):
    audit = AuditPlan(Home(home), load_settings(home / "audit.toml"))
    graph = dg.Definitions(
        assets=[dg.AssetSpec("warehouse")],
        asset_checks=[meets_requirements],
        resources={"audit": dg.ResourceDefinition.hardcoded_resource(audit)},
    )
    result = graph.resolve_implicit_global_asset_job_def().execute_in_process()
    assert result.success
    return result.get_asset_check_evaluations()


def test_dagsters_check_warns_and_blocks_nothing(run, tmp_path):
    graph = definitions(run[0]).resolve_asset_graph()
    assert not graph.get_check_spec(meets_requirements.check_key).blocking
    [failed] = evaluations(run[0])
    assert (failed.passed, failed.severity) == (False, dg.AssetCheckSeverity.WARN)
    assert failed.metadata["verdicts"].value["bad"] == "worse"
    shutil.copy(run[0] / "warehouse.duckdb", tmp_path)
    assert evaluations(configured(tmp_path, {})) == []
    [passed] = evaluations(configured(tmp_path, {"max": {"no_answer": 0.1}}))
    assert passed.passed


@pytest.mark.parametrize(
    ("requirements", "words"),
    [
        (
            {"min": {"top_1": 0.9}},
            "[requirements]: there is no metric 'top_1'. Did you mean 'top1'",
        ),
        ({"max": {"mea": 8}}, "Did you mean 'mae'"),
        ({"min": {"top1": 90}}, "For 90%, give 0.9."),
        ({"min": {"false_positive_rate": 0.1}}, "Give it a max instead."),
        ({"max_ratio": 2, "by": "sight"}, "[requirements] by: there is no group 'sight'"),
        ({"max_ratio": 0.5}, "requirements.max_ratio: 0.5 is too small"),
    ],
)
def test_a_run_refuses_a_mistake(tmp_path, capsys, requirements, words):
    assert quickly(configured(tmp_path, requirements)) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "warehouse.duckdb").exists()
