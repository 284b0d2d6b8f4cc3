"""The report on probabilities: what its figures are called, its label chooser and its curves."""

import re

import pytest
from sklearn.metrics import roc_auc_score

from gaplens.home import Home
from gaplens.report.readings import shortfall
from gaplens.report.results import merit
from gaplens.running.summary import summaries
from tests.pages import (
    axe_findings,
    cells,
    choose,
    figure,
    label_faults,
    report_page,
    saved,
    settle,
)
from tests.scans import scans, scores


def test_a_card_names_each_rates_label_and_the_clusters_that_it_rests_on(scored):
    cards = scored / "report" / "cards"
    assert sorted(path.stem for path in cards.glob("*.md")) == ["eager", "raw", "recipe"]
    card = (cards / "recipe.md").read_text()
    assert 'overdiagnosis rate (false positive rate of "mass")' in card
    assert 'true positive rate of "mass"' in card
    assert "mean AUROC over 3 labels" in card
    assert "so their mean AUROC is over fewer: child (2)" in card  # no child has a hernia
    assert "mean of 3 runs, and its intervals include the variance between runs" in card
    women = scans().query("sex == 'F' and mass == 0")
    assert f"of {len(women)} from {women.patient.nunique()} clusters" in card
    assert "false positive rate of 10.0% on this whole dataset" in (cards / "raw.md").read_text()


def test_the_terminal_gives_a_recipe_and_not_its_runs(scored):
    text = summaries(Home(scored)).verbose
    assert set(re.findall(r"^(\w+) +F +\d+ +\d+ +0\.\d{3} ", text, re.M)) == {
        "eager",
        "raw",
        "recipe",
    }
    assert "Not ranked" not in text


def test_a_label_and_the_slider_give_that_labels_figures(browser, scored):
    table = scans().assign(score=scores()["eager"].edema.to_numpy()).query("edema >= 0")
    with report_page(browser, scored, choice="#model=eager") as page:
        choose(page, label="edema")
        page.reload()
        settle(page)
        levels = {row[0]: row[2] for row in cells(figure(page, "Every group by sex"))}
        curves = figure(page, 'ROC curves of "edema"')
        assert "0.500, the model's own" in curves.locator("output").text_content()
        curves.get_by_role("slider").fill("30")
        shown = float(curves.get_by_role("slider").get_attribute("aria-valuetext"))
        rates = {row[0]: row[1:4] for row in cells(curves)}
        assert axe_findings(page, "#curves") == []
        assert f"The slider is at {shown:.3f}." in re.sub("<[^>]*>", "", saved(page, curves, "SVG"))
        page.get_by_role("link", name="Why?").first.click()
        settle(page)
        page.reload()
        settle(page)
        page.emulate_media(media="print")
        assert f"Threshold: {shown:.3f}" in curves.inner_text()
        page.emulate_media(media="screen")
    threshold = min(table.score, key=lambda score: abs(score - shown))
    assert threshold > 0.5
    for sex, own in table.groupby("sex"):
        assert levels[sex].startswith(f"{roc_auc_score(own.edema, own.score):.3f} (")
        says, has = own.score >= threshold, own.edema == 1
        expected = says[has].mean(), says[~has].mean(), has[says].mean()
        assert rates[sex] == [f"{rate:.1%}" for rate in expected]


def test_clicking_a_chooser_does_not_scroll_the_page(browser, scored):
    with report_page(browser, scored, choice="#section=why") as page:
        before, box = page.evaluate("scrollY"), page.locator("#choose-dimension").bounding_box()
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        page.keyboard.press("Escape")
        page.keyboard.press("Shift+Tab")
        settle(page)
        assert page.evaluate("scrollY") == before > 0


def test_every_metric_and_label_can_be_drawn_on_a_phone(browser, scored):
    with report_page(browser, scored, 390, "#model=recipe&dimension=age") as page:
        for name in ("metric", "label", "model"):
            options = page.locator(f"#choose-{name} option")
            for value in options.evaluate_all("all => all.map(o => o.value)"):
                choose(page, **{name: value})
                assert not re.findall("NaN|undefined|null", page.locator("main").inner_text())
        assert sorted(options.all_text_contents()) == ["eager", "raw", "recipe"]
    assert (scored / "report" / "figures" / "recipe" / "calibration.pdf").exists()
    assert label_faults(browser, scored) == {}


@pytest.mark.parametrize("side", [1, -1])
def test_a_bias_is_worse_further_from_zero_on_either_side(side):
    metric = {"direction": "zero"}
    assert merit(0.1 * side, metric) < merit(-0.02 * side, metric)
    contrast = {"estimate": 0.1 * side, "other": 0.02 * side, "difference": 0.08 * side}
    assert shortfall(contrast, "difference", metric) == 0.08
