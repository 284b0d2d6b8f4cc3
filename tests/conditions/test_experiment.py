"""One audit with conditions, against NumPy and against audits of photos changed on disk."""

import json
import shutil
from unittest.mock import patch

import pandas as pd
import pytest
from PIL import Image
from scipy import stats

import gaplens
from gaplens.base.errors import InputError
from gaplens.cli import main
from tests import pages
from tests.audits import all_tables, assert_same_tables, audited, column, configure, query
from tests.conditions.patches import FUNCTION, chances, exposed, write_patches

CONDITIONS = {"dark": {"exposure": [-1, -4]}, "soft": {"blur": 0.05}}
SECTIONS = {"groups": {"light": "light", "site": "site"}, "dataset": {"positive": "red"}}
FILES = {
    "vendor": {"probabilities": "vendor.csv", "threshold": {"true_positive_rate": 0.9}},
    "other": {"probabilities": "vendor.csv"},
}
IN_THE_DARK = {"probabilities": "dark.csv", "of": "vendor", "condition": "dark:-4"}
OWN_TABLES = ["conditions", "condition_effects", "condition_estimates"]


def write_scores(home, name, catalog, stops):
    red = chances(home, catalog, stops)
    pd.DataFrame({"id": catalog.id, "red": red, "green": 1 - red}).to_csv(home / name, index=False)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("patches")
    catalog = write_patches(home)
    write_scores(home, "vendor.csv", catalog, 0)
    write_scores(home, "dark.csv", catalog[3:], -4)
    models = {"m": FUNCTION, **FILES, "vendor-dark": IN_THE_DARK}
    configure(home, models, conditions=CONDITIONS, **SECTIONS)
    return audited(home, report=True)


@pytest.fixture
def copy(home, tmp_path):
    return shutil.copytree(home, tmp_path / "copy", symlinks=True)


def effect(home, **where):
    where = {"model": "m", "metric": "top1", "condition": "dark:-4"} | where
    tests = " and ".join(f"{key} = ?" for key in where)
    [row] = query(home, f"from condition_effects where {tests}", *where.values())
    return row


def test_the_change_and_its_difference_match_numpy(home):
    rows = pd.read_csv(home / "catalog.csv")
    for name, stops in [("clean", 0), ("estimate", -4)]:
        rows[name] = 1.0 * ((chances(home, rows, stops) >= 0.5) == (rows.label == "red"))
    rows["change"] = rows.estimate - rows.clean
    means = rows.groupby("light")[["clean", "estimate", "change"]].mean()
    found = effect(home, level="indoors")
    for name in means:
        assert found[name] == pytest.approx(means[name]["indoors"])
        assert found[f"other_{name}"] == pytest.approx(means[name]["outdoors"])
    assert found["difference"] == pytest.approx(means.change["indoors"] - means.change["outdoors"])
    assert found["verdict"] == "worse"
    # The interval is that of the people's means, and a little wider for a change never seen.
    people = rows[rows.light == "indoors"].groupby("person_id").change.mean()
    plain = stats.ttest_1samp(people, 0).confidence_interval()
    assert [found["ci_low"], found["ci_high"]] == pytest.approx(plain, abs=0.015)
    assert found["ci_high"] - found["ci_low"] >= plain.high - plain.low


def test_only_the_planted_harm_is_called_unequal(home):
    unequal = "select distinct dimension from condition_effects where verdict = 'worse'"
    assert column(home, unequal) == ["light"]
    assert effect(home, condition="soft", level="indoors")["change"] == pytest.approx(0, abs=0.01)


def test_a_threshold_stays_as_it_was_set_on_the_clean_photos(home):
    rows = pd.read_csv(home / "catalog.csv")[3:]
    [cut] = column(
        home, "select threshold from thresholds where (model, topic) = ('vendor', 'red')"
    )
    found = effect(home, model="vendor", metric="true_positive_rate", level="all")
    for name, stops in [("clean", 0), ("estimate", -4)]:
        selected = chances(home, rows, stops)[rows.label == "red"] >= cut
        assert found[name] == pytest.approx(selected.mean())
    assert found["estimate"] < found["clean"] - 0.05


def test_results_that_are_missing_only_under_a_condition_count_as_no_answer(home):
    found = effect(home, model="vendor", metric="no_answer", level="all")
    assert (found["clean"], found["estimate"]) == pytest.approx((0, 3 / 240))


def test_no_clean_figure_changes_and_no_changed_photo_is_stored(home, copy):
    assert not [p for p in (home / ".gaplens").rglob("*") if p.suffix in (".png", ".jpg")]
    configure(copy, {"m": FUNCTION, **FILES}, **SECTIONS)
    but = [*OWN_TABLES, "findings"]
    assert_same_tables(all_tables(audited(copy), but), all_tables(home, but))
    assert not (copy / ".gaplens" / "conditions").exists()
    assert column(copy, "select count(*) from duckdb_tables() where schema_name != 'main'") == [0]


def test_a_new_condition_computes_only_itself_and_an_edited_function_runs_again(copy, monkeypatch):
    def calls(*arguments):
        (copy / "model.py.calls").write_text("")
        audited(copy, *arguments)
        return len((copy / "model.py.calls").read_text())

    assert len((copy / "model.py.calls").read_text()) == 4 * 240
    monkeypatch.chdir(copy)
    (copy / "fog.py").write_text("def fog(image): return image")
    assert calls("--condition", "python:fog.py:fog") == 240
    assert effect(copy, condition="fog", level="all")["change"] == 0
    (copy / "fog.py").write_text("def fog(image): return image.convert('L')")
    assert calls() == 240
    assert effect(copy, condition="fog", level="all")["change"] < -0.3


def test_the_gates_agree_with_an_audit_of_photos_that_were_changed_on_disk(home, copy):
    for path in (copy / "photos").iterdir():
        exposed(Image.open(path), -4).save(path)
    configure(copy, {"m": FUNCTION}, **SECTIONS)
    plain, under = gaplens.open(audited(copy)), gaplens.open(home)
    asked = {"min": {"top1": 0.8}, "max_ratio": 2}
    found, expected = under.check("m", condition="exposure:-4", **asked), plain.check("m", **asked)
    pd.testing.assert_frame_equal(found.table, expected.table)
    assert (found.verdict, found.condition) == ("worse", "dark:-4")
    assert (
        "under the condition dark:-4 fails the requirements for light = indoors" in found.headline
    )
    assert under.check("m", min={"top1": 0.8}).verdict == "no worse"


def test_compare_uses_both_models_results_under_the_condition(home, copy, capsys):
    audit = gaplens.open(home)
    result = audit.compare("vendor", "m", condition="dark:-4", metric="top1")
    assert result.overall["candidate"] == pytest.approx(
        effect(home, level="all")["estimate"], abs=0.01
    )
    vendor = effect(home, model="vendor", level="all")
    assert result.overall["baseline"] == pytest.approx(vendor["estimate"])
    assert vendor["change"] < -0.05
    across = audit.compare("m", "m", condition="dark:-1", baseline_home=copy)
    assert (across.verdict, across.images["shared"]) == ("no worse", 240)
    with pytest.raises(InputError, match="other has no results under the condition"):
        audit.compare("other", "m", condition="soft")
    assert main(["check", "m", "--max-ratio", "2", "--condition", "dark", "--home", str(home)]) == 2
    assert "Did you mean 'dark:-" in capsys.readouterr().err


def test_a_failing_gate_fails_even_if_nobody_reads_its_output(home):
    with patch("builtins.print", side_effect=BrokenPipeError):
        assert (
            main(["check", "m", "--min", "top1=0.9", "--condition", "dark:-4", "--home", str(home)])
            == 1
        )


def test_homes_whose_conditions_differ_are_not_compared(home, copy):
    configure(copy, {"m": FUNCTION}, conditions={"soft": {"blur": 0.1}}, **SECTIONS)
    with pytest.raises(InputError, match=r"radius of 0\.1 of the short side in the baseline"):
        gaplens.open(home).compare("m", "m", condition="soft", baseline_home=audited(copy))


def test_the_answer_and_the_card_give_both_figures(home):
    row = effect(home, level="indoors")
    figures = (
        "goes from {clean:.1%} to {estimate:.1%} for light = indoors, but from {other_clean:.1%}"
    )
    answers = "select sentence from findings where section = 'answer' and model = 'm'"
    assert figures.format(**row) in " ".join(column(home, answers))
    card = (home / "report/cards/m.md").read_text()
    assert (
        "| dark:-4 | light = indoors | top-1 accuracy | {clean:.1%} | {estimate:.1%} |".format(
            **row
        )
        in card
    )
    assert json.loads((home / "report/cards/m.json").read_text())["results"]["condition_effects"]
    assert sorted(path.stem for path in home.glob("report/cards/*.md")) == ["m", "other", "vendor"]


def test_the_page_draws_each_sweep_and_keeps_its_photos_private(home, browser):
    assert pages.holding(home / "report", pages.PHOTO) == {}
    with pages.report_page(browser, home, choice="#model=m&metric=top1&dimension=light") as page:
        pages.unfold(page)
        assert pages.figure(page, "One photo under each condition").locator("img").count() == 4
        chart = pages.figure(page, "by light under dark").locator(".chart")
        assert f"dark:-4, indoors: {effect(home, level='indoors')['estimate']:.1%}" in (
            chart.get_attribute("aria-label")
        )
        rows = pages.cells(pages.figure(page, "The change in top-1 accuracy"))
        assert ["dark:-4", "indoors", "worse"] in [row[:3] for row in rows]
        assert pages.axe_findings(page, "#conditions") == []
        pages.choose(page, model="other")
        assert (
            "other has no results under any condition" in page.locator("#conditions").inner_text()
        )
