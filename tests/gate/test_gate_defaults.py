"""`compare` with no flags: each kind of regression stops it, and identical results pass."""

import re
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.metrics import roc_auc_score

import gaplens
from gaplens.cli import main
from tests.audits import audited, configure, query
from tests.classifiers import IS_RIGHT, ROWS
from tests.scenes import made_up, save


@pytest.fixture
def compare(capsys):
    def run(home, arguments):
        status = main(["compare", *arguments.split(), "--home", str(home)])
        return status, capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("candidate", "status", "words"),
    [
        ("sexist", 1, "with a sure loss for sex = F"),
        ("gappy", 1, "a loss of more than 2 points in rate of no answer for F"),
        ("nameless", 1, "with a sure loss for site = (missing)"),
        ("islander", 3, "the sample shows a loss of more than 2 points in top-1 accuracy for isle"),
        ("twin", 0, "the two have the same results"),
        ("base", 0, "the two are the same"),
    ],
)
def test_each_fault_stops_the_gate(faulty, compare, candidate, status, words):
    found, text = compare(faulty, f"base {candidate}")
    assert (found, words in text) == (status, True), text


def test_a_thin_loss_is_what_the_advice_is_about(faulty):
    advice = gaplens.open(faulty).compare("base", "islander").advice
    assert advice.endswith("To be judged, site = isle must have at least 5 clusters.")


def test_the_summary_fits_a_screen_with_the_failures_first(faulty, compare):
    lines = compare(faulty, "base sexist")[1].splitlines()
    verdicts = re.findall(r"  (worse|cannot tell|no worse)$", "\n".join(lines[3:15]), re.MULTILINE)
    assert verdicts[0] == "worse"
    assert verdicts == sorted(verdicts, key=["worse", "cannot tell", "no worse"].index)
    assert len(lines) <= 24
    assert any("more rows" in line for line in lines)


def test_it_never_says_every_level_when_it_left_one_out(faulty):
    audit = gaplens.open(faulty)
    by_site, by_sex = (
        audit.compare("base", "close", by=by, tolerance=0.5) for by in ("site", "sex")
    )
    assert (by_site.verdict, by_sex.verdict) == ("no worse", "no worse")
    assert "every level" in by_sex.reason
    assert "every level" not in by_site.reason
    assert "Left out as thin evidence: camp" in by_site.reason


def test_cannot_tell_gives_the_smallest_tolerance_that_passes(faulty):
    audit = gaplens.open(faulty)
    result = audit.compare("base", "close")
    assert result.verdict == "cannot tell"
    least = float(re.search(r"--tolerance ([\d.]+)\)", result.advice)[1])
    assert audit.compare("base", "close", tolerance=least).verdict == "no worse"
    assert audit.compare("base", "close", tolerance=0.98 * least).verdict == "cannot tell"


@pytest.mark.audit
def test_cannot_tell_gives_about_how_many_more_images_settle_it(tmp_path):
    """The same results, repeated for new people, pass at that size and not at half of it."""

    def gate(copies):
        rows = pd.DataFrame({"label": ["cat", "dog"] * 60 * copies}).rename_axis("id")
        place, home = rows.index % 120, tmp_path / str(copies)
        home.mkdir()
        rows.assign(site=place < 60).to_csv(home / "catalog.csv")
        for name, wrong in {"old": [0, 1, 60, 61], "new": [1, 2, 61, 62]}.items():
            said = rows.label.mask(place.isin(wrong), "bird")
            said.rename("prediction").to_csv(home / f"{name}.csv")
        models = {name: {"predictions": f"{name}.csv"} for name in ("old", "new")}
        audited(configure(home, models, groups={"site": "site"}))
        return gaplens.open(home).compare("old", "new")

    more = int(re.search(r"about ([\d,]+) more images", gate(1).advice)[1].replace(",", ""))
    copies = 1 + more // 120
    assert [gate(n).verdict for n in (copies // 2, copies + 1)] == ["cannot tell", "no worse"]


def test_failing_is_corrected_for_the_number_of_checks_and_passing_is_not(faulty):
    audit, asked = gaplens.open(faulty), {"metric": "top1"}
    alone, among = (
        audit.compare("base", "sexist", by=by, **asked).checks[0]["levels"][0]
        for by in (["sex"], ["sex", "skin", "both"])
    )
    assert among["gate_ci_low"] == alone["gate_ci_low"]
    change = (IS_RIGHT.sexist - IS_RIGHT.base)[ROWS.sex == "F"]
    # Eight levels and the whole dataset, where one check has two levels.
    growth = stats.norm.isf(0.05 / 9) / stats.norm.isf(0.025 / 3)
    arms = [row["gate_ci_high"] - change.mean() for row in (alone, among)]
    assert arms[1] / arms[0] == pytest.approx(growth, rel=0.01)


def test_across_homes_missing_results_count_though_the_baselines_home_has_none(faulty, tmp_path):
    shutil.copy(faulty / "warehouse.duckdb", tmp_path)
    with duckdb.connect(tmp_path / "warehouse.duckdb") as database:
        for table in ("observations", "model_metrics", "estimates"):
            database.execute(f"delete from {table} where metric = 'no_answer'")
    audit = gaplens.open(faulty)
    across, within = (audit.compare("base", "gappy", baseline_home=h) for h in (tmp_path, None))
    assert (across.verdict, across.metric) == ("worse", "no_answer")
    pd.testing.assert_frame_equal(across.table, within.table)


LABELS = ["mass", "edema", "hernia"]


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    """No child has a hernia. The home, the catalog, and each model's probabilities."""
    home, generator = tmp_path_factory.mktemp("scans"), np.random.default_rng(0)
    age = pd.Series(np.repeat(["child", "adult", "old"], 500), name="age").rename_axis("id")
    truth = pd.DataFrame(generator.random((len(age), 3)) < 0.3, age.index, LABELS)
    truth["hernia"] &= age != "child"
    noise = generator.normal(size=truth.shape)
    # Hernias are the hardest label, and the one that children lack.
    logits = {"old": 3 * truth - 1.5 + noise, "hard": truth * [3, 3, 0.5] - 1.5 + noise}
    logits["shifted"] = logits["old"] - 3
    logits["blind"] = logits["old"].assign(hernia=0.1 * truth.hernia + noise[:, 2])
    truth.astype(int).assign(age=age).to_csv(home / "catalog.csv")
    for name, each in logits.items():
        special.expit(each).to_csv(home / f"{name}.csv")
    models = {name: {"probabilities": f"{name}.csv"} for name in logits}
    dataset = {"task": "multi-label", "columns": {"topics": LABELS}}
    audited(configure(home, models, dataset=dataset, groups={"age": "age"}))
    return home, truth.assign(age=age), logits


def test_shifted_scores_fail_though_auroc_stays(scans):
    result = gaplens.open(scans[0]).compare("old", "shifted")
    verdicts = {check["metric"]: check["verdict"] for check in result.checks}
    assert (verdicts["auroc"], verdicts["true_positive_rate"]) == ("no worse", "worse")
    assert (result.overall["baseline"], result.overall["candidate"]) == pytest.approx(
        (0.93, 0.07), abs=0.02
    )


def test_a_loss_on_a_label_that_one_group_lacks_fails_the_other_groups(scans):
    table = gaplens.open(scans[0]).compare("old", "blind", metric="auroc").table
    verdicts = table.set_index("level").gate_verdict
    assert list(verdicts[["adult", "old"]]) == ["worse", "worse"]
    assert table.set_index("level").difference["child"] == 0


def test_a_label_that_a_level_lacks_is_left_out_of_both_sides_of_its_contrast(scans):
    home, truth, logits = scans

    def auroc(age, labels):
        own = truth.age == age
        return np.mean([roc_auc_score(truth[t][own], logits["hard"][t][own]) for t in labels])

    sql = "from contrasts where (model, metric) = ('hard', 'auroc') and topic is null"
    rows = {row["level"]: row for row in query(home, sql)}
    rest = (auroc("adult", LABELS[:2]) + auroc("old", LABELS[:2])) / 2
    assert rows["child"]["estimate"] == pytest.approx(auroc("child", LABELS[:2]))
    assert rows["child"]["other"] == pytest.approx(rest, abs=0.001)
    assert rows["old"]["estimate"] == pytest.approx(auroc("old", LABELS))
    assert [row["level"] for row in rows.values() if row["verdict"] in ("worse", "better")] == []
    [widest] = query(home, "from disparities where (model, metric) = ('hard', 'auroc')")
    assert (widest["gap"] > 0.1, widest["verdict"]) == (True, "cannot tell")


@pytest.mark.audit
def test_false_boxes_fail_though_every_object_is_still_found(tmp_path):
    truth, generator = made_up(), np.random.default_rng(0)
    keys = ("image_id", "category_id", "bbox")
    found = [{key: each[key] for key in keys} | {"score": 0.8} for each in truth["annotations"]]
    false = [
        each | {"bbox": [130, 100, 10, 10], "score": generator.uniform(0.6, 1)}
        for each in 3 * found
    ]
    save(tmp_path, truth=truth, old=found, new=found + false)
    models = {name: {"detections": f"{name}.json"} for name in ("old", "new")}
    audited(configure(tmp_path, models, dataset={"catalog": "truth.json"}, groups={"skin": "skin"}))
    result = gaplens.open(tmp_path).compare("old", "new")
    failed = {check["metric"] for check in result.checks if check["verdict"] == "worse"}
    assert failed == {"ap", "false_detections"}


@pytest.mark.audit
def test_the_default_tolerance_of_a_mean_follows_its_scale(tmp_path):
    generator = np.random.default_rng(0)
    rows = pd.DataFrame({"site": ["east", "west"] * 500}).rename_axis("id")
    rows.to_csv(tmp_path / "catalog.csv")
    old = pd.DataFrame({"years": generator.gamma(2, 5, len(rows))}, rows.index)
    old["metres"] = old.years / 1000
    change = generator.normal(size=(len(rows), 1)) * [1, 0.001]
    errors = {"old": old, "same": old + change, "worse": old + change + [0, 0.003]}
    for name, each in errors.items():
        each.to_csv(tmp_path / f"{name}.csv")
    models = {name: {"outcomes": f"{name}.csv", "lower_is_better": [*old]} for name in errors}
    audit = gaplens.open(audited(configure(tmp_path, models, groups={"site": "site"})))
    same, worse = (audit.compare("old", name) for name in ("same", "worse"))
    assert [check["tolerance"] for check in same.checks] == pytest.approx(list(old.std() / 10))
    assert (same.verdict, worse.verdict, worse.metric) == ("no worse", "worse", "metres")
    # A tolerance in years does not loosen the check in metres.
    assert audit.compare("old", "worse", tolerance=1).verdict == "worse"
    recorded = audit.sql(
        "select tolerance from model_metrics where model = 'old' order by position"
    )
    assert list(recorded.tolerance) == pytest.approx(list(old.std() / 10))
