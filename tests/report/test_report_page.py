"""Exploring the page in Chromium."""

import csv
import re
import shutil
from urllib.parse import unquote

import pytest

from tests.audits import column, query
from tests.pages import axe_findings, cells, choose, chromium, figure, report_page, settle, unfold

ESTIMATES = "from estimates where (model, prompt, metric, dimension) = (?, ?, ?, ?)"
# Each dot's place and figures, as Vega holds them.
DOTS = """paths => paths.map((path) => {
    const { x, width } = path.getBoundingClientRect();
    return { x: x + width / 2, ...path.__data__.datum };
})"""


@pytest.fixture(scope="module")
def browser(built):
    """One for all of these tests, since none runs an audit."""
    with chromium() as launched:
        yield launched


def percents(row):
    return "{estimate:.1%} ({ci_low:.1%} to {ci_high:.1%})".format(**row)


def chosen(page):
    return [each.input_value() for each in page.locator("select:visible").all()]


def test_the_first_screen_has_the_answer_and_every_level_of_every_model(browser, built):
    leader, *_ = query(built, "from rankings order by rank")
    expected = query(built, "from estimates where metric = 'recall' and dimension = 'quartile'")
    with report_page(browser, built) as page:
        answer, chart = page.locator("#models").text_content(), page.locator("#answer .chart")
        assert sum(chart.bounding_box()[key] for key in ("y", "height")) < 900
        dots = chart.locator(".role-mark.mark-symbol path").evaluate_all(DOTS)
        chart.locator(".role-mark.mark-symbol path").first.hover(force=True)
        assert "95% interval" in page.locator("#vg-tooltip-element").text_content()
    rival, margin = re.search(r"it leads (\S+) by ([\d.]+) points", answer).groups()
    [lead] = query(
        built,
        "from comparisons where (metric, dimension, level) = ('recall', 'quartile', '(worst)') "
        "and model = ? and baseline_model = ? and baseline_prompt = ?",
        leader["model"],
        *f"{rival}/default".split("/")[:2],
    )
    assert margin == f"{100 * lead['difference']:.1f}"
    drawn = {(dot["series"], dot["tip"]["title"]): dot for dot in dots}
    assert len(drawn) == len(expected) == 12
    for row in expected:
        dot = drawn[f"{row['model']}/{row['prompt']}".removesuffix("/default"), row["label"]]
        figures = [row[key] for key in ("estimate", "ci_low", "ci_high")]
        assert [dot["value"], dot["low"], dot["high"]] == figures
    by_value = sorted(dots, key=lambda dot: dot["value"])
    assert by_value[0]["x"] + 100 < by_value[-1]["x"]


def test_the_choosers_change_the_figures_and_survive_a_reload(browser, built):
    with report_page(browser, built) as page:
        metrics = page.locator("#choose-metric option").evaluate_all("all => all.map(o => o.value)")
        assert set(metrics) == set(column(built, "select metric from model_metrics"))
        choose(page, model="tiny/bare", metric="top1", dimension="country")
        expected = query(built, ESTIMATES, "tiny", "bare", "top1", "country")
        for _ in ("chosen", "reloaded"):
            assert chosen(page) == ["tiny/bare", "top1", "country"]
            shown = {row[0]: row[2] for row in cells(figure(page, "Every group by country"))}
            assert shown == {row["label"]: percents(row) for row in expected}
            spoken = page.locator("#answer .chart").get_attribute("aria-label")
            assert all(f"{row['label']}, tiny/bare: {percents(row)}" in spoken for row in expected)
            page.reload()
            settle(page)
        page.go_back()
        settle(page)
        assert chosen(page) == ["tiny/bare", "top1", "quartile"]


def test_contrasts_and_the_trend_are_the_warehouses(browser, built):
    def points(row, key):
        ends = (f"{100 * row[each]:+.1f}" for each in (key, "ci_low", "ci_high"))
        return "{} ({} to {})".format(*ends).replace("+0.0", "0.0").replace("-0.0", "0.0")

    own = "(model, metric, dimension) = ('vendor', 'recall', 'quartile')"
    [trend] = query(built, f"from trends where {own} and topic is null")
    with report_page(browser, built, choice="#model=vendor&topic=toilet") as page:
        for title, topic in [("by quartile, in figures", None), ("on “toilet”", "toilet")]:
            rows = query(
                built, f"from contrasts where {own} and topic is not distinct from ?", topic
            )
            shown = cells(figure(page, f"Each group against the rest, {title}"))
            assert (
                {row[0]: row[1:3] for row in shown}
                == {
                    row["label"]: [row["verdict"], points(row, "difference")]
                    for row in rows
                    if not row["is_thin_evidence"]
                }
                != {}
            )
        [[*_, verdict, slope]] = cells(figure(page, "The trend along quartile"))
        assert (verdict, slope) == (trend["verdict"], points(trend, "slope"))
        assert "exploratory" not in page.locator("#surely").text_content()
        choose(page, metric="top1")
        assert "Gaps in top-1 accuracy are exploratory" in page.locator("#surely").text_content()


def test_every_choice_can_be_drawn(browser, built):
    with report_page(browser, built, 390) as page:
        for name in ("model", "metric", "dimension"):
            options = page.locator(f"#choose-{name} option")
            for value in options.evaluate_all("all => all.map(o => o.value)")[1:]:
                choose(page, **{name: value})
                assert not re.findall("NaN|undefined|null", page.locator("main").inner_text())


def test_a_link_opens_afresh_on_its_section_and_its_failed_photos(browser, built):
    with report_page(browser, built, choice="#model=tiny&metric=top1&dimension=country") as page:
        unfold(page)
        figure(page, "Every group").get_by_role("button", name="Belmar").click()
        settle(page)
        link = page.locator("nav").get_by_role("link", name="Who is failed?").get_attribute("href")
    with report_page(browser, built, choice=link) as page:
        assert 0 <= page.locator("#who").bounding_box()["y"] < 100
        photos = figure(page, "Failed photos: Belmar").locator("li:has(img)").all_text_contents()
    failed = column(
        built,
        "select format('Label: {}Predicted: {}{}.jpg', topic, predicted, image_id) "
        "from predictions natural join images natural join image_topics "
        "where (model, prompt, country) = ('tiny', 'default', 'Belmar') and not is_correct",
    )
    assert len(photos) == 6
    assert set(photos) <= set(failed)


def test_topics_sort_and_filter(browser, built):
    expected = query(
        built,
        "from topic_estimates where (model, metric, dimension) = ('vendor', 'recall', 'overall')",
    )
    with report_page(browser, built) as page:
        unfold(page)
        topics = figure(page, "Every label")
        assert {r[0]: r[2] for r in cells(topics)} == {r["topic"]: percents(r) for r in expected}
        for is_reversed in (False, True):
            topics.get_by_role("button", name="recall (95%)").click()
            values = [float(row[2].split("%")[0]) for row in cells(topics)]
            assert values == sorted(values, reverse=is_reversed) != values[::-1]
        topics.get_by_role("searchbox").fill("TOI")
        assert [row[0] for row in cells(topics)] == ["toilet"]
        assert "1 of 4 rows" in topics.text_content()


def test_the_keyboard_chooses_a_level_and_enlarges_its_photo(browser, built):
    def tab_to(selector, key="Tab"):
        for _ in range(60):
            page.keyboard.press(key)
            if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
                return page.locator(":focus")
        raise AssertionError(f"Tab does not reach {selector}")

    def press(key):
        page.keyboard.press(key)
        settle(page)

    with report_page(browser, built) as page:
        tab_to("#choose-dimension")
        press("ArrowDown")
        assert chosen(page)[2] == "country"
        tab_to("[data-section=who]")
        press("Enter")
        tab_to("#who summary")
        press("Enter")
        level = tab_to("[data-choice=level][aria-pressed=false]").text_content()
        press("Enter")
        assert page.locator(":focus").get_attribute("aria-pressed") == "true"
        assert figure(page, f"Failed photos: {level}").is_visible()
        small = tab_to("#who .photos button", "Shift+Tab").bounding_box()["width"]
        press("Enter")
        assert page.locator("dialog img").bounding_box()["width"] > 2 * small
        assert axe_findings(page, "dialog") == []
        press("Escape")
        assert page.locator(".photos button:focus").is_visible()


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (390, "dark")])
def test_everyone_can_read_it(browser, built, width, theme):
    with report_page(browser, built, width, color_scheme=theme) as page:
        unfold(page)
        assert axe_findings(page) == []
        background = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(re.search(r"\d+", background)[0]) < 50) == (theme == "dark")
        sizes = page.locator(".chart text").evaluate_all(
            "all => all.map((t) => t.getScreenCTM().a * parseFloat(getComputedStyle(t).fontSize))"
        )
        assert min(sizes) >= 11
        assert min(i.bounding_box()["width"] for i in page.locator(".exported img").all()) > 800


def test_a_chart_follows_the_window(browser, built):
    with report_page(browser, built) as page:
        page.set_viewport_size({"width": 500, "height": 900})
        settle(page)
        assert 400 < float(page.locator(".chart svg").first.get_attribute("width")) <= 500


def test_print_takes_about_ten_pages_and_cuts_no_column(browser, built):
    with report_page(browser, built, 720) as page:
        assert 4 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 12
        page.emulate_media(media="print")
        unfold(page)
        assert page.locator("table").evaluate_all(
            "all => all.every((table) => table.getBoundingClientRect().right <= 720)"
        )


def test_links_to_files_data_and_sql_hold_in_a_copy_of_the_folder(browser, built, tmp_path):
    shutil.copytree(built / "report", tmp_path / "report")
    shutil.copy(built / "warehouse.duckdb", tmp_path)
    with report_page(browser, tmp_path) as page:
        links = page.locator("a:not([href^='#'])").evaluate_all("all => all.map(a => a.pathname)")
        assert {link.rpartition(".")[2] for link in links} >= {"md", "csv", "svg", "png", "pdf"}
        assert [link for link in links if not (tmp_path / unquote(link)).is_file()] == []
        overview = page.locator("#answer")
        with page.expect_download() as download:
            overview.get_by_role("button", name="CSV").click()
        assert len(list(csv.DictReader(download.value.path().read_text().splitlines()))) == 12
        overview.get_by_role("button", name="SQL: estimates").click()
        page.locator("dialog").get_by_role("button", name="int_estimates").click()
        [source] = built.glob(".gaplens/dbt/models/**/int_estimates.sql")
        assert source.read_text() in page.locator("dialog pre").text_content()
