"""Pairs of photos: the manual's example on made-up data, RFW's counts, and the catalog's forms."""

import re
import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from benchmarks.pairs import pairs_of
from benchmarks.shared import DATA
from gaplens.base.errors import InputError
from gaplens.config import Dataset, Gate
from gaplens.data.catalog import CatalogRequest
from gaplens.gate import gate
from gaplens.home import Home
from gaplens.steps.preflight import check_names
from gaplens.tasks.verification.catalog import read_catalog
from gaplens.warehouse import open_warehouse
from tests import catalogs, manual, pages
from tests.audits import (
    assert_skips_change_nothing,
    audited,
    column,
    configure,
    query,
    said_by_audit,
)
from tests.datasets import needs_shared_data
from tests.plans import planned, rows_and_notes

FEW = pd.DataFrame({"id": [1, 2, 3], "person_1": [*"aab"], "person_2": [*"aba"]})


@pytest.fixture(scope="module")
def pairs():
    """Some people are easily mistaken for others, and the darker more so."""
    generator = np.random.default_rng(0)
    people = np.r_[pairs_of(200, 30, generator), np.arange(600).repeat(4).reshape(-1, 2)]
    frame = pd.DataFrame(people, columns=["person_1", "person_2"])
    frame["same"] = (frame.person_1 == frame.person_2).astype(int)
    frame["skin"] = np.array(["darker", "medium", "lighter"])[frame.person_1 // 200]
    frame["half"] = np.where(frame.person_1 % 2, "odd", "even")
    for name in ["distance", "second"]:
        luck = 0.5 * generator.normal(size=600)[people].sum(axis=1)
        noise = 0.7 * generator.normal(size=len(frame))
        frame[name] = 9 + luck + noise - 4 * frame.same - 0.7 * (frame.skin == "darker")
    return frame.assign(id=frame.index, similarity=-frame.second)


@pytest.fixture(scope="module")
def home(tmp_path_factory, pairs):
    settings = tomllib.loads(manual.examples("verification.md", "toml")[0])
    home = tmp_path_factory.mktemp("pairs")
    pairs.to_csv(home / "pairs.csv", index=False)
    settings["models"]["other"] = {"similarities": "pairs.csv", "threshold": -7.5}
    settings["groups"]["half"] = "half"
    said = said_by_audit(configure(home, **settings), report=True)
    (home / "said.txt").write_text(said, encoding="utf-8")
    return home


def threshold_of(pairs):
    different = np.sort(pairs.distance[pairs.same == 0])
    return different[len(different) // 100 - 1]


def test_skipping_models_changes_no_table(home, tmp_path):
    assert_skips_change_nothing(home, tmp_path)


def test_the_manuals_example_finds_the_planted_gap(home, pairs):
    different = pairs[pairs.same == 0]
    rates = (different.distance <= threshold_of(pairs)).groupby(different.skin).mean()
    found = {row["level"]: row for row in query(home, *manual.examples("verification.md", "sql"))}
    assert {name: found[name]["estimate"] for name in rates.index} == pytest.approx(dict(rates))
    darker = found["darker"]
    assert darker["verdict"] == "worse"
    assert 1 < darker["ratio_ci_low"] < darker["ratio"] < darker["ratio_ci_high"]
    said = (home / "said.txt").read_text(encoding="utf-8")
    assert "matcher's false match rate is worse for darker" in said


def test_the_manuals_queries_give_what_is_shown(home):
    manual.assert_queries_give_what_is_shown("verification.md", home)


def test_only_a_matchers_metrics_are_given_and_thresholds_keep_their_units(home, pairs):
    overall = "from estimates where model = 'matcher' and dimension = 'overall'"
    found = {row["metric"]: row for row in query(home, overall)}
    assert found.keys() == {"false_match_rate", "false_non_match_rate", "auroc"}
    assert found["auroc"]["estimate"] == pytest.approx(roc_auc_score(pairs.same, -pairs.distance))
    missed = (pairs.distance[pairs.same == 1] > threshold_of(pairs)).mean()
    assert found["false_non_match_rate"]["estimate"] == pytest.approx(missed)
    assert {row["clusters"] for row in found.values()} == {600}
    for table in ["thresholds", "curves where is_chosen"]:
        cuts = column(home, f"select distinct threshold from {table} order by 1")
        assert cuts == pytest.approx([-7.5, threshold_of(pairs)])


def test_the_page_draws_det_curves_in_the_terms_of_verification(home, pairs, browser):
    [model] = column(home, "select model from models where kind = 'distances'")
    rare = f"""
        select count(*) from curves
        where (model, curve, dimension) = ('{model}', 'roc', 'overall') and x between 1e-9 and 0.01
    """
    assert column(home, rare)[0] >= 7
    with pages.report_page(browser, home, choice=f"#model={model}&dimension=skin") as page:
        curves = pages.figure(page, "DET curves by skin")
        curves.get_by_role("slider").fill("30")
        shown = float(curves.get_by_role("slider").get_attribute("aria-valuetext"))
        rates, text = {row[0]: row[1:] for row in pages.cells(curves)}, curves.text_content()
    assert "a distance at or below it" in text
    assert "positive rate" not in text
    threshold = min(pairs.distance, key=lambda each: abs(each - shown))  # to within one pair
    for skin, own in pairs.groupby("skin"):
        says, same = own.distance <= threshold, own.same == 1
        expected = 100 * (~says[same]).mean(), 100 * says[~same].mean()
        assert [float(rate[:-1]) for rate in rates[skin]] == pytest.approx(expected, abs=0.3)
    assert "false non-match rate" in next(home.glob("report/figures/*/roc.svg")).read_text()


def test_a_comparison_has_the_dyadic_variance(home, pairs):
    own = pairs.query("same == 0 and skin == 'darker'")
    change = (own.second <= 7.5).astype(int) - (own.distance <= threshold_of(pairs))
    pulls, people = (
        np.array(change - change.mean()) / len(own),
        own[["person_1", "person_2"]].values,
    )
    is_tied = (people[:, None, :, None] == people[None, :, None, :]).any(axis=(2, 3))
    variance = pulls @ is_tied @ pulls
    assert variance > 2 * pulls @ pulls
    [row] = query(
        home,
        "from comparisons where (model, metric, level) = ('other', 'false_match_rate', 'darker')",
    )
    margin = stats.t.ppf(0.975, 199) * np.sqrt(variance)
    assert row["ci_high"] - row["difference"] == pytest.approx(margin, rel=0.03)


def test_rare_errors_within_the_tolerance_are_not_thereby_alike(home):
    close = "verdict not in ('worse', 'better') and greatest(ci_high, -ci_low) < 0.02"
    rows = query(home, f"from contrasts where {close} and ratio_ci_high > 1.25")
    assert {row["verdict"] for row in rows} == {"cannot tell"}
    assert not query(home, "from contrasts where (ratio_ci_low > 1) != (verdict = 'worse')")


def test_the_gate_checks_both_errors_and_agrees_across_homes(home):
    with open_warehouse(Home(home)) as one, open_warehouse(Home(home)) as other:
        within, across = (gate((b, one), "matcher", "other", Gate()).checks for b in (one, other))
    asked = {(check.metric["metric"], check.max_ratio) for check in within}
    assert asked == {("false_non_match_rate", 1.25), ("false_match_rate", 1.25)}
    for stored, worked_out in zip(within, across, strict=True):
        for end in ["ci_low", "ratio_ci_high"]:
            assert worked_out.overall[end] == pytest.approx(stored.overall[end])


@needs_shared_data
@pytest.mark.audit
def test_rfw_has_the_known_false_matches(tmp_path):
    file = str(DATA / "face_pairs" / "pairs.csv")
    model = {"distances": file, "threshold": {"false_match_rate": 0.01}}
    dataset = {"catalog": file, "task": "verification"}
    home = audited(configure(tmp_path, {"m": model}, dataset=dataset), "--by", "ethnicity")
    where = "where metric = 'false_match_rate' and dimension = 'ethnicity'"
    counts = f"select (round(estimate * observations), observations) from estimates {where}"
    assert column(home, counts) == [(74, 2978), (21, 2995), (9, 3000), (15, 2976)]
    assert column(home, "select threshold from thresholds") == [1.125055]
    assert column(home, f"select level from contrasts {where} and verdict = 'worse'") == ["African"]


def plan(home, frame, model=None, **dataset):
    models = {"m": model or {"distances": "catalog.csv"}}
    return planned(home, frame, models, **{"task": "verification", **dataset})


@pytest.mark.parametrize(
    ("frame", "dataset"),
    [
        (FEW, {}),
        (FEW.assign(same=[True, False, False]), {}),
        (FEW.assign(label=["Genuine", "impostor", "impostor"]), {}),
        (FEW.assign(person_2=[" a", "b", "A"]).rename(columns={"id": "Pair ID"}), {}),
        (FEW.set_axis(["id", "x", "y"], axis=1), {"columns": {"cluster": ["x", "y"]}}),
    ],
)
def test_pairs_are_read_however_they_are_written(tmp_path, frame, dataset):
    catalog = plan(tmp_path, frame, **dataset).catalog
    assert catalogs.usable(catalog, "topics") == [["same"], [], []]
    same, one_way, other_way = catalogs.usable(catalog, "cluster")
    assert same != one_way == other_way


def test_a_pair_with_a_blank_person_is_excluded(tmp_path):
    catalog = plan(tmp_path, FEW.assign(person_2=["a", "", "a"])).catalog
    assert catalogs.each(catalog, "fault") == [None, "one of the two people is blank", None]


@pytest.mark.parametrize(
    ("frame", "dataset", "words"),
    [
        (FEW.assign(same=[0, 1, 1]), {}, "disagree in 3 pairs, such as catalog.csv, row 2"),
        (FEW.assign(same=[1, 0, "maybe"]), {}, "row 4: the label 'same' is 'maybe'"),
        (FEW[["id", "person_1"]], {}, "no column for the second person"),
        (FEW, {"columns": {"cluster": ["person_1"]}}, "the two of a pair's people"),
    ],
)
def test_unclear_pairs_are_refused(tmp_path, frame, dataset, words):
    with pytest.raises(InputError, match=re.escape(words)):
        _ = plan(tmp_path, frame, **dataset).catalog


def test_distances_need_the_task(tmp_path):
    with pytest.raises(InputError, match='need `task = "verification"`'):
        check_names(plan(tmp_path, FEW, task="classification"))


def test_distances_given_as_similarities_get_a_note(tmp_path):
    audit = plan(tmp_path, FEW.assign(score=[0.2, 1.1, 1.3]), {"similarities": "catalog.csv"})
    _, notes = rows_and_notes(audit, "m")
    assert "not swapped" in notes[-1]


def scores_by_pair(audit):
    found = {row["image_id"]: row["score"] for row in rows_and_notes(audit, "m")[0]}
    return [found[pair] for pair in catalogs.usable(audit.catalog, "image_id")]


@pytest.mark.parametrize("photos", [{}, {"image_1": [1, 1, 1], "image_2": [2, 2, 2]}])
def test_one_file_of_pairs_and_distances_needs_no_id(tmp_path, photos):
    audit = plan(tmp_path, FEW.drop(columns="id").assign(distance=[0.2, 1.1, 1.3], **photos))
    assert scores_by_pair(audit) == [-0.2, -1.1, -1.3]


def test_another_file_without_ids_is_matched_by_photos_and_never_by_order(tmp_path):
    frame = pd.DataFrame({"img_left": [*"ppq"], "img_right": [*"qrr"], "same": [1, 0, 0]})
    other = frame.assign(similarity=["90%", "12,5 %", "3%"])[::-1]
    other.to_csv(tmp_path / "m.csv", index=False)
    assert scores_by_pair(plan(tmp_path, frame, {"similarities": "m.csv"})) == [0.9, 0.125, 0.03]
    other[["same", "similarity"]].to_csv(tmp_path / "m.csv", index=False)
    with pytest.raises(InputError, match=r"m\.csv has no column for image_id"):
        scores_by_pair(plan(tmp_path, frame, {"similarities": "m.csv"}))


@pytest.mark.parametrize(
    ("kind", "heading", "right"),
    [("distances", "Similarity", "similarities"), ("similarities", "distance", "distances")],
)
def test_the_other_kind_is_suggested(tmp_path, kind, heading, right):
    audit = plan(tmp_path, FEW.assign(**{heading: 0.5}), {kind: "catalog.csv"})
    with pytest.raises(InputError, match=f"--model {right}:FILE"):
        rows_and_notes(audit, "m")


@pytest.mark.parametrize("count", ["", "2\n", "10\t300\n"])
@pytest.mark.parametrize("gap", ["\t", " "])
def test_lfws_layout_is_named(tmp_path, count, gap):
    lines = count + "Ana_Soto\t1\t4\nBo_Li\t2\t3\nAna_Soto\t1\tBo_Li\t2\nBo_Li\t1\tCy\t1\n"
    (tmp_path / "pairs.txt").write_text(lines.replace("\t", gap))
    dataset = Dataset(catalog=["pairs.txt"], task="verification")
    with pytest.raises(InputError, match=r"LFW's pairs\.txt.*person_1, person_2"):
        read_catalog(CatalogRequest(dataset, str(tmp_path), 0, needs_photos=False))


def test_rounded_people_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"row 2: the person_2 '8.1234E\+13' has lost digits"):
        _ = plan(tmp_path, FEW.assign(person_2="8.1234E+13")).catalog
