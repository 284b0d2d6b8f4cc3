"""What the page must do in every browser: answer, fold, and keep the reader's place."""

import csv
import re
from xml.etree import ElementTree

import pytest

from gaplens.base.errors import without_examples
from gaplens.home import Home
from gaplens.paper.report import study
from gaplens.report.findings import all_findings
from gaplens.report.findings.facts import Facts
from gaplens.warehouse import open_warehouse
from tests.audits import column, query
from tests.pages import (
    cells,
    choose,
    chromium,
    figure,
    firefox,
    in_view,
    report_page,
    saved,
    settle,
    unfold,
)

FAILED = (
    "from outcomes natural join image_groups where value < 1 "
    "and (model, prompt, metric, dimension, level) = ('tiny', 'default', ?, 'country', 'Belmar')"
)


@pytest.fixture(scope="module", params=[chromium, firefox])
def page(request, built):
    """One for all of these tests. Whatever it logs or requests fails the last of them."""
    with request.param() as browser, report_page(browser, built) as opened:
        yield opened


def follow(page, link):
    """Opens a link afresh, as whoever was sent it would."""
    page.evaluate("link => history.replaceState(null, '', link || location.pathname)", link)
    page.reload()
    settle(page)


def open_folds(page):
    return page.locator("[data-fold][open]").evaluate_all("all => all.map(d => d.dataset.fold)")


def top_of(page, section):
    return page.locator(f"#{section}").evaluate("each => each.getBoundingClientRect().top")


def test_each_section_opens_with_its_findings_and_folds_the_rest(page, built):
    with open_warehouse(Home(built)) as database:
        findings = all_findings(Facts(database, study))
    findings = [each._replace(sentence=without_examples(each.sentence)) for each in findings]
    follow(page, "")
    for metric, dimension in [("recall", "quartile"), ("top1", "country")]:
        choose(page, model="tiny", metric=metric, dimension=dimension)
        chosen = {"model": "tiny", "prompt": "default", "metric": metric, "dimension": dimension}
        own = [f for f in findings if all(getattr(f, k) in (None, v) for k, v in chosen.items())]
        for section in page.locator("section:not(#paper)").all():
            said = [each for each in own if each.section == section.get_attribute("id")]
            first, folded = (
                [each.sentence.replace("`", "") for each in said if each.is_detail == is_detail]
                for is_detail in (False, True)
            )
            assert section.locator(".finding:visible").all_text_contents() == first != []
            details = section.locator("[data-fold] [data-part=findingDetails] p")
            assert details.all_text_contents() == folded
            assert section.locator("figure:not([data-fold] *)").count() <= 1
    assert open_folds(page) == []
    assert page.locator(".chart:not(:has(svg))").count() == 0 < page.locator(".chart").count()
    [definition] = column(built, "select definition from metrics where metric = 'top1'")
    assert definition in page.locator("#answer figure").inner_text()


def test_a_choice_keeps_the_section_and_its_folds_and_so_does_a_reload(page):
    follow(page, "")
    page.locator("#why summary").click()
    page.evaluate("document.getElementById('why').scrollIntoView()")
    page.get_by_text("Recall", exact=True).evaluate("each => { each.parentElement.open = true; }")
    choose(page, model="tiny", dimension="country")
    assert page.locator("#paper details[open] > summary").all_text_contents() == ["Recall"]
    for _ in ("chosen", "reloaded"):
        assert "section=why" in page.url
        assert 0 <= top_of(page, "why") < 100
        assert open_folds(page) == ["why"]
        assert page.locator("#choose-dimension").input_value() == "country"
        page.reload()
        settle(page)
    for link in page.locator("nav a").all():
        link.click()
        settle(page)
        assert top_of(page, link.get_attribute("data-section")) < 100
        assert link.get_attribute("aria-current") == "location"


def test_the_warning_of_an_unknown_name_is_in_view_wherever_the_link_leads(page):
    follow(page, "#model=gone&dimension=region&section=next")
    warning = page.locator("#unknown")
    assert "model “gone”" in warning.inner_text()
    assert in_view(warning)
    assert page.locator("#choose-dimension").input_value() == "region"
    choose(page, model="tiny")
    assert warning.is_hidden()


def test_a_chosen_label_or_group_brings_its_photos_into_view(page):
    def is_shown(name):
        return in_view(figure(page, f"Failed photos: {name}").locator("img").first)

    follow(page, "#model=tiny&dimension=country&topic=toilet")
    assert open_folds(page) == ["what"]
    assert is_shown("toilet")
    unfold(page)
    for table, name in [("Every label", "bed"), ("Every group", "Belmar")]:
        button = figure(page, table).get_by_role("button", name=name, exact=True)
        button.evaluate("each => each.scrollIntoView({ block: 'end' })")
        button.click()
        settle(page)
        assert is_shown(name)


@pytest.mark.parametrize("metric", ["top1", "recall"])
def test_a_few_failed_photos_say_of_how_many_and_list_the_rest(page, built, metric):
    failed = sorted(f"{row['image_id']}.jpg" for row in query(built, FAILED, metric))
    follow(page, f"#model=tiny&metric={metric}&dimension=country&level=Belmar")
    photos = figure(page, "Failed photos: Belmar")
    assert f"6 of {len(failed)} " in photos.inner_text()
    # A search by label predicts nothing, and the best label of a photo that it misses may be right.
    assert photos.inner_text().count("Predicted") == (6 if metric == "top1" else 0)
    photos.get_by_role("button", name=f"List all {len(failed)}").click()
    assert sorted(row[0] for row in cells(page.locator("dialog"))) == failed
    page.locator("dialog").get_by_role("button", name="Close").click()


def test_saved_files_are_what_is_shown_and_name_their_model(page):
    follow(page, "#model=tiny/bare&open=models+what+surely+why")
    labels = figure(page, "Every label")
    labels.get_by_role("button", name="label", exact=True).click()
    for shown in (labels, figure(page, "Each model's worst group")):
        headings, *lines = csv.reader(saved(page, shown, "CSV").splitlines())
        titles = [re.split(r", points| \(95%", t)[0] for t in shown.locator("th").all_inner_texts()]
        assert [name for name in headings if name in titles] == titles
        for line, row in zip(lines, cells(shown), strict=True):
            for title, cell in zip(titles, row, strict=True):
                value = line[headings.index(title)]
                if re.match(r"[-+]?\d+\.\d", cell):
                    number = float(re.split("[% ]", cell)[0])
                    assert 100 * float(value) == pytest.approx(number, abs=0.051)
                else:
                    assert value == cell
    assert {row["prompt"] for row in csv.DictReader(saved(page, labels, "CSV").splitlines())} == {
        "bare"
    }
    for title in ("Each group against the rest, by", "The widest gap in"):
        svg = ElementTree.fromstring(saved(page, figure(page, title).first, "SVG"))
        assert "Model: tiny/bare." in " ".join(svg.itertext())


def test_on_a_phone_every_verdict_is_in_view(page):
    page.set_viewport_size({"width": 360, "height": 900})
    follow(page, "#model=tiny")
    unfold(page)
    cut = page.locator(".verdict").evaluate_all(
        """all => all.map((each) => each.getBoundingClientRect().right
            > each.closest(".scroll").getBoundingClientRect().right)"""
    )
    page.set_viewport_size({"width": 1280, "height": 900})
    assert len(cut) > 20
    assert not any(cut)
