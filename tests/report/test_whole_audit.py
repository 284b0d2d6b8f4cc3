"""The answer of a whole audit, with default settings, on classifiers with planted faults."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gaplens
from benchmarks.shared import DATA
from tests.audits import audited, column, configure, query
from tests.classifiers import IS_RIGHT, ROWS, audit_faults
from tests.datasets import needs_shared_data


def answer(home, model):
    sql = (
        "from findings where section = 'answer' and model is not distinct from ? order by position"
    )
    return [row["sentence"] for row in query(home, sql, model)]


def sure(home, model):
    sql = "from contrasts where is_sure and model = ?"
    return {(row["metric"], row["level"]) for row in query(home, sql, model)}


def test_a_fair_model_has_no_gap_no_cause_and_no_advice(faulty):
    assert sure(faulty, "base") == set()
    assert answer(faulty, "base")[0].startswith("No group is shown to be worse")
    why = column(faulty, "select sentence from findings where (model, section) = ('base', 'why')")
    assert why[0].endswith("so there is no gap to explain.")


def test_a_gap_in_a_later_dimension_leads_the_answer_with_its_figures(faulty):
    women, men = IS_RIGHT.sexist.groupby(ROWS.sex).mean()
    first, overlap, *_ = answer(faulty, "sexist")
    assert first.startswith(
        f"By sex, sexist's top-1 accuracy is worse for F than for the rest: {women:.1%} against "
        f"{men:.1%}"
    )
    assert overlap.startswith("This overlaps with the gap by both for ")
    assert not any(sentence.startswith("By both") for sentence in answer(faulty, "sexist"))


def test_label_mix_comes_first_and_names_the_hard_label(faulty):
    gap, cause, *_ = answer(faulty, "owlish")
    assert gap.startswith("By skin, owlish's top-1 accuracy is worse for dark")
    assert cause.startswith("The mix of labels accounts for most of the gap for dark")
    is_owl = (ROWS.label == "owl").groupby(ROWS.skin).mean()
    assert f'"owl" is {is_owl.dark:.1%} of its images against {is_owl.light:.1%}' in cause
    why = (
        "select sentence from findings where (model, section) = ('owlish', 'why') order by position"
    )
    assert column(faulty, why)[0] == cause
    assert "The mix of labels" not in " ".join(answer(faulty, "sexist"))


def test_missing_results_are_a_gap_of_that_model_alone(faulty):
    assert {gap for gap in sure(faulty, "gappy") if " / " not in gap[1]} == {("no_answer", "F")}
    assert "gappy's rate of no answer is worse for F" in answer(faulty, "gappy")[0]
    sql = "from estimates where (model, metric, level) = ('base', 'top1', 'F')"
    [row] = query(faulty, sql)
    assert (row["observations"], row["estimate"]) == pytest.approx(
        ((ROWS.sex == "F").sum(), IS_RIGHT.base[ROWS.sex == "F"].mean())
    )


def test_a_model_gains_no_rank_by_leaving_out_its_errors(faulty):
    rows = {row["model"]: row for row in query(faulty, "from worst_levels where metric = 'top1'")}
    assert rows["evasive"]["estimate"] == 1
    assert rows["evasive"]["merit"] == pytest.approx(rows["base"]["merit"])
    assert not any("evasive is better" in sentence for sentence in answer(faulty, None))


def test_a_comparison_uses_the_results_that_both_have(faulty):
    [row] = query(
        faulty,
        "from comparisons where (baseline_model, model, metric, level) = "
        "('sexist', 'gappy', 'top1', 'F')",
    )
    both = IS_RIGHT[(ROWS.sex == "F") & IS_RIGHT.gappy.notna()]
    assert (row["baseline"], row["candidate"]) == pytest.approx(
        (both.sexist.mean(), both.gappy.mean())
    )
    change = (both.gappy - both.sexist).groupby(ROWS.person).agg(["sum", "size"])
    residuals = change["sum"] - change["size"] * row["difference"]
    assert row["standard_error"] == pytest.approx(np.hypot.reduce(residuals) / len(both), rel=0.01)


def test_a_thin_level_that_surely_fails_is_named_by_the_exact_bound(faulty):
    assert ("top1", "isle") in sure(faulty, "islander")
    first = answer(faulty, "islander")[0]
    assert "is worse for isle than for the rest: 0.0% against" in first
    assert first.endswith("That group has only 4 clusters.")
    [row] = query(
        faulty,
        "from contrasts where (model, metric, level) = ('islander', 'top1', 'isle') "
        "and topic is null",
    )
    least = stats.binomtest(4, 4).proportion_ci(1 - 0.05 / row["tests"], "exact").low
    assert -row["ci_high"] == pytest.approx(least - (1 - row["other"]), abs=0.01)


def test_one_person_with_many_photos_does_not_make_a_thin_level_sure(faulty):
    assert IS_RIGHT.unlucky[ROWS.site == "camp"].mean() < 0.1
    assert sure(faulty, "unlucky") == set()


def test_thin_levels_that_fail_together_are_named_and_no_ordinary_one_is_praised(faulty):
    assert ("top1", "(thin)") in sure(faulty, "rural")
    first = answer(faulty, "rural")[0]
    assert "is worse for the smallest groups together, camp and isle than for the rest" in first
    assert "are camp, isle, hamlet 0 and 9 more" in first
    said = column(faulty, "select sentence from findings where model = 'rural'")
    assert [sentence for sentence in said if "is better" in sentence] == []


def test_the_terminal_shows_or_names_the_models_with_sure_gaps_before_the_others(faulty):
    shown = " ".join(repr(gaplens.open(faulty)).split())
    assert "No group is shown to be worse" not in shown
    assert "These models have sure gaps too: " in shown


@pytest.mark.audit
def test_the_answer_does_not_depend_on_the_order_of_the_dimensions(faulty, tmp_path):
    turned = audit_faults(tmp_path, reverse=True)
    sql = "select model, sentence from findings where section = 'answer' order by position"
    assert query(turned, sql) == query(faulty, sql)
    assert column(turned, "select dimension from dimensions where is_lead") != ["skin"]


@pytest.mark.audit
def test_among_24_equal_models_none_is_declared_better(tmp_path):
    generator = np.random.default_rng(2)
    rows = pd.DataFrame({"id": range(300), "label": ["cat", "dog"] * 150})
    rows.assign(site=rows.id % 3).to_csv(tmp_path / "catalog.csv", index=False)
    for at in range(24):
        said = rows.label.where(generator.random(len(rows)) < 0.85, rows.label[::-1].to_numpy())
        rows[["id"]].assign(prediction=said).to_csv(tmp_path / f"m{at}.csv", index=False)
    models = {f"m{at}": {"predictions": f"m{at}.csv"} for at in range(24)}
    home = audited(configure(tmp_path, models, groups={"site": "site"}))
    by_chance = query(home, "from comparisons where level = 'all' and verdict = 'better'")
    assert len(by_chance) > 3
    [verdict] = answer(home, None)
    assert verdict.startswith("There is no clear winner")


@needs_shared_data
@pytest.mark.audit
def test_facellms_answer_leads_with_infants_though_race_is_named_first(tmp_path):
    folder = DATA / "predictions" / "faces"
    model = {"predictions": str(folder / "facellm.csv"), "columns": {"prediction": "gender"}}
    dataset = {"catalog": str(folder / "labels.csv"), "columns": {"topics": "gender"}}
    groups = {"race": "race", "age": "age"}
    home = audited(configure(tmp_path, {"facellm": model}, dataset=dataset, groups=groups))
    said = answer(home, "facellm")
    assert "most of all for 0-2: 47.6% against 89.2%" in said[0]
    assert any("worse for Black than for the rest: 79.7%" in sentence for sentence in said[1:])
    assert list(gaplens.open(home).table("ranked_gaps").level[:2]) == ["0-2", "3-9"]
