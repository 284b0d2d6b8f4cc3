"""Which way a user's metric is better: how that is decided, used and stated."""

import json
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
from huggingface_hub import ModelCard

import gaplens
from gaplens.base.directions import standard_direction
from gaplens.home import Home
from gaplens.running.summary import summaries
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from gaplens.warehouse.parsed import read_manifest
from tests.audits import assert_skips_change_nothing, audited, column, configure, query
from tests.data.test_layouts import put
from tests.plans import rows_and_notes
from tests.releases import released_home

GENERATOR = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "label": GENERATOR.choice(["cat", "dog", "owl"], 900),
        "site": ["east", "west", "north"] * 300,
        "side": ["left", "right"] * 450,
    }
).rename_axis("id")
# Each value comes with its negative in every group, so that the groups' means are exact.
NOISE = pd.Series(np.repeat(GENERATOR.normal(size=75), 12) * np.tile([1] * 6 + [-1] * 6, 75))
MODELS = {
    "old": {"mae": 9.1 + NOISE, "bias": NOISE - 1},
    "rising": {"mae": 12.7 + NOISE, "bias": NOISE - 1},
    "shifted": {"mae": 9.1 + NOISE, "bias": NOISE + 3},
    "centred": {"mae": 9.1 + NOISE, "bias": NOISE + 0.2},
    "uneven": {"mae": 9.1 + NOISE, "bias": NOISE - 4 * (ROWS.site == "east") + 0.5},
    "silent": {"mae": NOISE * np.nan, "bias": NOISE - 1},
    "mirrored": {"mae": 9.1 + NOISE, "bias": NOISE + np.where(ROWS.side == "left", 2, -2.01)},
}


@pytest.mark.parametrize(
    ("name", "has_negatives", "expected"),
    [
        ("MAE", False, "lower"),
        ("Abs Error", False, "lower"),
        ("HD-95", False, "lower"),
        ("DSC", False, "higher"),
        ("ssim", True, "higher"),
        ("bias", False, "zero"),
        ("error", False, "lower"),
        ("error", True, "zero"),
        ("error", None, None),
        ("mae", True, None),
        *((name, False, None) for name in ["error_free", "dice_loss", "score", "neg_mae", "1-iou"]),
    ],
)
def test_only_a_whole_standard_name_gives_a_direction(name, has_negatives, expected):
    assert standard_direction(name, has_negatives) == expected


def directions(home, **models):
    """Each model is its columns, and then its settings."""
    put(home / "catalog.csv", "id,site\n0,east\n1,west\n")
    for name, (values, _) in models.items():
        pd.DataFrame(values).rename_axis("id").to_csv(home / f"{name}.csv")
    settings = {name: {"outcomes": f"{name}.csv", **own} for name, (_, own) in models.items()}
    configure(home, settings, groups={"site": "site"})
    audit = AuditPlan(Home(home), load_settings(home / "audit.toml"))
    rows = (
        row for name, m in audit.settings.models.items() for row in rows_and_notes(audit, name)[0]
    )
    return {(row["metric"], row["direction"]) for row in rows}


def test_a_direction_belongs_to_the_metric(tmp_path):
    found = directions(
        tmp_path,
        a=({"error": [1, 2], "gain": [1, 2], "loss": [1, 2]}, {"nearest_zero": ["drift"]}),
        b=({"error": [-1, 2], "gain": [1, 2], "drift": [1, 2]}, {"higher_is_better": ["gain"]}),
        c=({"loss": [1, 2]}, {"higher_is_better": ["loss"]}),
    )
    assert found == {("error", "zero"), ("gain", "higher"), ("drift", "zero"), ("loss", "higher")}


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ({}, {}, "'a b', 'gain'.*--lower-is-better +'a b'.*--higher-is-better.*--nearest-zero"),
        ({"lower_is_better": ["gain"], "nearest_zero": ["gain"]}, {}, "'gain' is in both"),
        ({"lower_is_better": ["gain"]}, {"higher_is_better": ["gain"]}, r"models.a\].*models.b\]"),
        ({"lower_is_better": ["gian"]}, {}, "Did you mean 'gain'"),
    ],
)
def test_a_doubt_or_a_contradiction_is_refused(tmp_path, first, second, words):
    with pytest.raises(gaplens.InputError, match=f"(?s){words}"):
        directions(
            tmp_path, a=({"a b": [1, 2], "mae": [1, 2]}, first), b=({"gain": [1, 2]}, second)
        )


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("directions")
    ROWS.to_csv(home / "catalog.csv")
    for name, values in MODELS.items():
        pd.DataFrame(values).rename_axis("id").to_csv(home / f"{name}.csv")
    models = {name: {"outcomes": f"{name}.csv"} for name in MODELS}
    return audited(configure(home, models, groups={"site": "site", "side": "side"}), report=True)


def test_skipping_models_changes_no_table(home, tmp_path):
    assert_skips_change_nothing(home, tmp_path)


@pytest.mark.parametrize(
    ("candidate", "metric", "verdict", "figures"),
    [
        ("rising", "mae", "worse", (9.1, 12.7)),
        ("shifted", "bias", "worse", (1, 3)),
        ("centred", "bias", "no worse", (1, 0.2)),
    ],
)
def test_the_gate_goes_by_the_direction(home, candidate, metric, verdict, figures):
    audit = gaplens.open(home)
    assert audit.compare("old", candidate).verdict == verdict
    result = audit.compare("old", candidate, metric=metric)
    assert (result.overall["baseline"], result.overall["candidate"]) == pytest.approx(figures)


def test_a_candidate_cannot_pass_by_lacking_a_metric(home):
    audit = gaplens.open(home)
    with pytest.raises(gaplens.InputError, match="silent has no values of mae"):
        audit.compare("old", "silent")
    assert audit.compare("old", "silent", metric="bias").verdict == "no worse"


def test_a_signed_error_keeps_its_sign_and_is_worst_furthest_from_zero(home):
    of_bias = "where model = 'uneven' and metric = 'bias' and dimension = 'site'"
    found = {row["level"]: row["estimate"] for row in query(home, f"from estimates {of_bias}")}
    assert found == pytest.approx({"east": -3.5, "west": 0.5, "north": 0.5})
    assert column(home, f"select worst_level from disparities {of_bias}") == ["east"]
    assert column(home, f"select level from ranked_gaps {of_bias}") == ["east"]


def test_errors_of_one_size_and_opposite_signs_are_not_ranked(home):
    card = json.loads((home / "report/cards/mirrored.json").read_text())
    assert "has opposite signs for right and for the rest: -2.010 against 2.000" in card["finding"]


def test_every_output_states_the_direction(home):
    stated = "In bias, nearest zero is best; in mae, lower is better."
    assert stated in column(home, "select sentence from findings where section = 'answer'")
    assert stated in " ".join(summaries(Home(home)).short.split())
    card = ModelCard.load(home / "report/cards/old.md")
    names = {result.metric_name for result in card.data.eval_results}
    assert names == {"mae (lower is better)", "bias (nearest zero is best)"}
    assert "mae (lower is better; 95% interval)" in card.text
    assert "classification" not in card.content
    expected = {"mae": "lower", "bias": "zero"}
    assert json.loads((home / "report/cards/old.json").read_text())["directions"] == expected
    result = gaplens.open(home).compare("old", "rising")
    for text in (repr(result), result.to_markdown()):
        assert "In mae, lower is better." in text
        assert "In bias, nearest zero is best" in text
    assert json.loads(result.to_json())["direction"] == "lower"


def with_direction(home, copy, metric, name, direction):
    """A copy of the warehouse in which `metric` has another name and direction."""
    copy.mkdir()
    with duckdb.connect(shutil.copy(home / "warehouse.duckdb", copy)) as database:
        database.execute(
            "update model_metrics set direction = ? where metric = ?", [direction, metric]
        )
        tables = "select table_name from duckdb_columns() where column_name = 'metric'"
        for (table,) in database.sql(f"{tables} and not internal").fetchall():
            database.execute(f"update {table} set metric = ? where metric = ?", [name, metric])
    return copy


def test_two_homes_must_agree(home, tmp_path):
    baseline = with_direction(home, tmp_path / "old", "mae", "mae", "higher")
    with pytest.raises(gaplens.InputError, match="higher is better in the baseline's, and lower"):
        gaplens.open(home).compare("old", "rising", baseline_home=baseline)


def test_todays_direction_overrules_one_that_an_earlier_release_assumed(home, tmp_path):
    baseline = with_direction(home, tmp_path / "old", "mae", "mae", "higher")
    with duckdb.connect(baseline / "warehouse.duckdb") as database:
        database.execute(
            "drop schema gaplens_format_3; alter table model_metrics drop is_judged"
        )  # which makes it an earlier release's
    result = gaplens.open(home).compare("old", "rising", baseline_home=baseline)
    assert (result.verdict, result.metric) == ("worse", "mae")


def test_the_gate_refuses_a_direction_that_an_earlier_release_assumed(tmp_path):
    released_home("format-2", tmp_path)

    def gate(name):
        home = with_direction(tmp_path / "home", tmp_path / name, "error", name, "higher")
        return gaplens.open(home).compare("judged", "judged")

    assert gate("dice").verdict == "no worse"
    for name in ("mae", "age_gap"):
        with pytest.raises(gaplens.InputError, match=f"--lower-is-better {name}"):
            gate(name)


@pytest.mark.audit
def test_an_audit_without_labels_has_none_and_sql_must_give_a_direction(tmp_path):
    ROWS.drop(columns="label").to_csv(tmp_path / "catalog.csv")
    pd.DataFrame(MODELS["old"]).rename_axis("id").to_csv(tmp_path / "m.csv")
    configure(tmp_path, {"m": {"outcomes": "m.csv"}}, groups={"site": "site"})
    sql = "select model, prompt, image_id, value from {{ ref('outcomes') }} where metric = 'mae'"
    put(tmp_path / "models/rmse.sql", sql)
    put(tmp_path / "models/drift.sql", sql)
    with pytest.raises(gaplens.InputError, match=r"drift\.sql.*which way is better"):
        read_manifest(Home(tmp_path))
    put(tmp_path / "models/drift.sql", '{{ config(meta={"direction": "zero"}) }}\n' + sql)
    found = query(audited(tmp_path, report=True), "from model_metrics")
    expected = {"mae": "lower", "bias": "zero", "rmse": "lower", "drift": "zero"}
    assert {row["metric"]: row["direction"] for row in found} == expected
    assert query(tmp_path, "from topic_estimates") == []
    card = (tmp_path / "report/cards/m.md").read_text()
    assert "(no label)" not in card
    assert "Evaluated: 900 images. " in card
    figure = (tmp_path / "report/figures/m/dimension-1.svg").read_text()
    assert "mae (lower is better)" in figure
