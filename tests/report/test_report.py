"""The page, its figures and the cards, for ordinary, hostile and partial input."""

import csv
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import pandas as pd
import pytest
from huggingface_hub import ModelCard

from benchmarks.seeded import write_catalog, write_vectors
from gaplens.report.page.tables import TABLES
from gaplens.report.phrases import REMEDIES
from gaplens.report.results import first
from gaplens.warehouse import SYNTHETIC
from tests.audits import audited, column, configure, only_svg, query, said_by_audit
from tests.datasets import households, without, write_photos
from tests.pages import (
    PHOTO,
    cells,
    choose,
    decoded,
    figure,
    holding,
    label_faults,
    report_page,
    rewritten,
    unfold,
)

FOLDERS = ["report", "private"]
HOSTILE = ["<script>alert(1)</script>", "{{ 7*7 }}", "$x^$", "=1+1", "../x", "o'clock"]
NAMES = [*HOSTILE, "厕所", "مرحاض", "a very long name " * 8 + "indeed"]


def as_seen(row):
    """In low-mid homes, one topic looks like another."""
    is_confused = row["topics"] == ["o'clock"] and 110 < row["income"] <= 400
    return row | {"topics": ["=1+1"]} if is_confused else row


def strength(row):
    """One topic favours the poor, two are found for all, and the rest favour the rich."""
    planted = {"$x^$": 9 * (row["income"] < 110), "=1+1": 9, "厕所": 9}
    return planted.get(row["topics"][0], 1.5 + (row["income"] > 400))


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """It also has a confusion, a wrong label, a copy and faults, and inputs outside the home."""
    folder = tmp_path_factory.mktemp("hostile")
    data, rows = folder / "private", households(45, NAMES, NAMES)
    write_photos(data, rows)
    model = write_vectors(data, "m", list(map(as_seen, rows)), 32, strength)
    vectors = pd.read_parquet(data / model["image_vectors"])
    vectors.at[9, "embedding"] = vectors.at[0, "embedding"]
    vectors.to_parquet(data / model["image_vectors"])
    rows[-3]["topics"] = ["مرحاض"]
    faulty = [rows[at] | {"id": f"bad {at}", "income": f"{at} or so"} for at in range(12)]
    write_catalog(data / "catalog.csv", rows + faulty)
    configure(
        folder / "home",
        {"m": {key: str(data / name) for key, name in model.items()}},
        dataset={"catalog": str(data / "catalog.csv")},
        analysis={"remedies": True, "slices": True},
        report={"topics": NAMES[1:], "countries": HOSTILE},
    )
    return audited(folder / "home", report=True, png_and_pdf=True)


@pytest.fixture
def hostile_copy(hostile, tmp_path):
    return shutil.copytree(hostile, tmp_path / "home")


def every_file(home):
    return {
        (top, name): content for top in FOLDERS for name, content in decoded(home / top).items()
    }


def points(row, key):
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(
        *(100 * row[k] for k in (key, "ci_low", "ci_high"))
    )


@pytest.mark.parametrize("width", [1280, 390])
def test_hostile_names_stay_text_in_the_page(browser, hostile, width):
    with report_page(browser, hostile, width) as page:
        choose(page, dimension="country")
        unfold(page)
        for title in ("Every group by country", "Every label"):
            assert {row[0] for row in cells(figure(page, title))} == set(NAMES)
        labels = page.locator("#answer .chart text").all_text_contents()
        assert set(NAMES[:-1]) <= set(labels)
        for name in HOSTILE:
            figure(page, "Every label").get_by_role("button", name=name, exact=True).click()
            figure(page, f"Failed photos: {name}").last.wait_for()
        with page.expect_download() as download:
            figure(page, "Every label").get_by_role("button", name="CSV").click()
        saved = csv.DictReader(download.value.path().read_text().splitlines())
        assert {row["label"] for row in saved} == {*NAMES, "'=1+1"} - {"=1+1"}


def test_hostile_names_stay_text_in_sql_figures_files_and_exports(hostile):
    assert set(column(hostile, "select topic from recall_by_topic")) == set(NAMES)
    for name in ("figure-05-countries", "figure-09-best-and-worst-topics"):
        figure = ElementTree.parse(hostile / "report" / "figures" / "m" / f"{name}.svg")
        assert set(NAMES[:-1]) <= {text.text for text in figure.iterfind(".//{*}text")}
    with (hostile / "report" / "data" / "m" / "recall-by-country.csv").open() as file:
        assert {row["country"] for row in csv.DictReader(file)} == {*NAMES, "'=1+1"} - {"=1+1"}
    assert sorted(path.name for path in hostile.parent.iterdir()) == ["home", "private"]
    assert all(re.fullmatch(r"[\w.-]+", path.name) for path in (hostile / "report").rglob("*"))
    card = hostile / "report" / "cards" / "m.md"
    assert "<script" not in card.read_text().replace("\\<", "")
    groups = {each.dataset_config for each in ModelCard.load(card).data.eval_results} - {None}
    sure = "select dimension || '=' || level from contrasts where is_sure and model = 'm'"
    assert groups <= {*column(hostile, sure)}


def test_causes_suspect_data_and_remedies_are_the_warehouses(browser, hostile):
    lead = "metric = 'recall' and dimension = 'quartile'"
    [confusion] = query(hostile, f"from particular_confusions where {lead} and is_particular")
    [held] = query(hostile, f"from held_equal_gaps where {lead} and held_equal = 'topic'")
    [within] = query(hostile, f"from gaps_within where {lead} and level = 'North'")
    [without] = query(hostile, f"from disparities_without_flagged where {lead} and flag ^@ 's'")
    remedies = query(hostile, "from remedies where metric = 'top1' and dimension = 'quartile'")
    [raw] = query(
        hostile, f"from contrasts where {lead} and topic is null and level = ?", held["worst_level"]
    )
    with report_page(browser, hostile) as page:
        causes = figure(page, f"between {raw['label']} and the rest, with other things held equal")
        behind = {"gap": -raw["difference"], "ci_low": -raw["ci_high"], "ci_high": -raw["ci_low"]}
        spoken = causes.locator(".chart").get_attribute("aria-label")
        assert f"nothing: {points(behind, 'gap')}" in spoken
        confused = figure(page, "Confusions particular to low-mid")
        [top, *_] = cells(confused)
        assert top[:4] == ["o'clock", "=1+1", "differs", points(confusion, "difference")]
        captions = confused.locator("li:has(img)").all_text_contents()
        assert len(captions) == 6
        assert all(text.startswith("Label: o'clockPredicted: =1+1") for text in captions)
        assert ["label", held["verdict"], points(held, "held_gap")] in [
            r[:3] for r in cells(figure(page, "other things held equal").first)
        ]
        assert (
            points(within, "gap")
            in {r[0]: r for r in cells(figure(page, "within other"))}["region: North"]
        )

        review = page.locator("#data")
        assert "looks “suspect” to a biased model too" in review.locator(".caveat").text_content()
        assert "Suggested: 厕所" in review.locator("li", has_text="044-6-0.jpg").text_content()
        copies = figure(page, "nearest duplicates").locator("li").all_text_contents()
        assert [text[-11:] for text in copies[:2]] == ["000-0-0.jpg", "001-0-0.jpg"]
        gaps = {row[0]: row[2] for row in cells(figure(page, "without them"))}
        assert gaps["suspect label"] == points(without, "gap").replace("+", "")

        shown = {(row[0], row[1]): row[2:] for row in cells(figure(page, "Who gains, and who"))}
        assert len(remedies) >= 10
        for row in remedies:
            level = row["label"].replace("(worst)", "the worst group")
            verdict, change, before, after = shown[level, REMEDIES[row["remedy"]].name]
            assert [before, after] == [f"{row[key]:.1%}" for key in ("before", "after")]
            assert float(change.split()[0]) == pytest.approx(100 * row["difference"], abs=0.051)
            assert verdict.replace("may be guessing", "cannot tell") == row["verdict"]

        choose(page, dimension="region")
        [need] = query(hostile, "from data_needed where metric = 'recall' and dimension = 'region'")
        [[question, now, more]] = cells(figure(page, "How much more data?"))
        assert (question, now) == ("Does it differ by region?", "45")
        assert int(re.sub(r"\D", "", more)) == pytest.approx(need["more_clusters"], rel=0.05)


def test_a_reference_comes_first_and_picks_the_shown_level(browser, hostile_copy):
    with duckdb.connect(hostile_copy / "warehouse.duckdb") as database:
        database.sql("""
            insert into contrasts select * replace (
                'rich' as against, 'rich homes' as against_label, 0.0003 as estimate,
                0.0803 as other, -0.08 as difference, -0.1 as ci_low, -0.06 as ci_high,
                'worse' as verdict, true as is_sure
            )
            from contrasts where (metric, level) = ('recall', 'up-mid') and topic is null;
            delete from ranked_gaps;
            insert into ranked_gaps by name
            select * exclude (topic, verdict, other_clusters, tests, ratio_ci_low, ratio_ci_high),
                1 as position
            from contrasts where against = 'rich'
        """)
    with report_page(browser, rewritten(hostile_copy)) as page:
        [[name, *row], *others] = cells(figure(page, ", in figures"))
        assert (row[:4], others) == (["worse", "-8.0 (-10.0 to -6.0)", "0.030%", "8.0%"], [])
        assert len(cells(figure(page, "Each group against the rest, by quartile"))) == 4
        assert figure(page, f"Failed photos: {name}").is_visible()
        assert f"worse for {name} than for rich homes" in page.locator("#answer").text_content()
    assert "| against rich homes, in points" in (hostile_copy / "report/cards/m.md").read_text()


def test_like_exclusions_share_a_line_that_names_files(browser, hostile):
    with report_page(browser, hostile) as page:
        [[reason, count, _, files]] = cells(figure(page, "What was excluded"))
    assert ("income" in reason, count) == (True, "12")
    assert files.endswith("and 9 more")
    assert len(pd.read_csv(hostile / "private" / "data" / "excluded-rows.csv")) == 12


def test_no_file_names_the_users_folders(hostile):
    folder = str(hostile.parent).encode()
    assert [name for name, content in every_file(hostile).items() if folder in content] == []


def test_photos_and_ids_are_private_unless_the_user_puts_them_in(browser, hostile_copy):
    report, private = hostile_copy / "report", hostile_copy / "private"
    ids, before = rb"\d{3}-\d-0|bad \d|home \d", every_file(hostile_copy)
    assert holding(report, PHOTO) == holding(report, ids) == {}
    with_photos = {*holding(private, PHOTO)}
    assert {f"figures/m/figure-02-topic-photos.{kind}" for kind in ("svg", "pdf")} < with_photos
    assert {"data/suspect-labels.csv", "data/near-duplicates.csv"} < {*holding(private, ids)}
    rewritten(hostile_copy, photos=True)
    assert {*holding(report, PHOTO)} == {re.sub(r"page-.*", "index.html", n) for n in with_photos}
    assert not private.exists()
    with report_page(browser, hostile_copy) as page:
        assert page.locator("#who .photos img").count() == 6
        assert page.locator("#left-out").is_hidden()
    assert every_file(rewritten(hostile_copy)) == before


def test_a_copy_says_in_each_place_what_was_left_out(browser, hostile, tmp_path):
    shutil.copytree(hostile / "report", tmp_path / "report")
    with report_page(browser, tmp_path) as page:
        unfold(page)
        for section, words in {
            "who": "The example photos of ",
            "what": "The example photos of ",
            "why": "The examples of “o'clock” taken for “=1+1” were left out",
            "data": "The flagged photos were left out",
            "paper": "file names or ids: Figure 2. One topic, four incomes.",
            "inputs": "file names or ids: What was excluded.",
        }.items():
            assert words in page.locator(f"#{section}").inner_text()
        assert page.locator(".photos").count() == 0
        assert len(cells(figure(page, "Analogies in words"))) > 3


def test_what_is_shortened_says_so_and_links_to_the_whole(browser, hostile_copy, monkeypatch):
    monkeypatch.setattr("gaplens.report.page.exhibits._MOST_ROWS", 2)
    monkeypatch.setitem(TABLES, "topic_estimates", TABLES["topic_estimates"]._replace(budget=200))
    monkeypatch.setattr("gaplens.report.document._MOST_BYTES", 1_650_000)
    page_file = hostile_copy / "report" / "index.html"
    [script] = hostile_copy.glob("private/*.js")
    assert page_file.stat().st_size + script.stat().st_size > 1_700_000
    rewritten(hostile_copy, photos=True)
    assert page_file.stat().st_size < 1_700_000
    with report_page(browser, hostile_copy, choice="#dimension=country") as page:
        unfold(page)
        countries = figure(page, "Recall in every country")
        assert len(cells(countries)) == 2
        whole = countries.get_by_role("link", name="The CSV has all 9 rows").get_attribute("href")
        assert len(pd.read_csv(page_file.parent / whole)) == 9
        for metric, is_left_out in [("recall", False), ("top1", True)]:  # the headline's stays
            choose(page, metric=metric)
            said = page.locator("#what").text_content()
            assert ("leaves out these rows by country" in said) == is_left_out
        assert len(cells(figure(page, "Every label"))) == 9


def test_the_trend_is_drawn_once_there_are_two_runs(browser, hostile_copy):
    assert 'id="trend"' not in (hostile_copy / "report" / "index.html").read_text()
    with duckdb.connect(hostile_copy / "warehouse.duckdb") as database:
        for table, changed in [
            ("runs", "'other' as data_fingerprint"),
            ("estimate_history", "estimate / 2 as estimate"),
            ("disparity_history", "0.25 as gap"),
        ]:
            database.sql(f"insert into {table} select * replace (2 as run, {changed}) from {table}")
    [rich] = column(
        hostile_copy, "select estimate from estimates where (metric, level) = ('recall', 'rich')"
    )
    with report_page(browser, rewritten(hostile_copy)) as page:
        levels, gaps = (c.get_attribute("aria-label") for c in page.locator("#trend .chart").all())
        figures = re.findall(r"run (\d), rich \([^)]*\): ([\d.]+%)", levels)
        assert figures == [("1", f"{rich:.1%}"), ("2", f"{rich / 2:.1%}")]
        assert "run 2, m: 25.0 (" in gaps
        assert "The data changed in run 2" in page.locator("#trend").text_content()


def test_topics_that_do_alike_have_no_gap(hostile):
    rows = pd.read_csv(hostile / "report" / "data" / "m" / "figure-11-all-alike.csv")
    spans = rows.groupby("topic").recall.agg(lambda recalls: recalls.max() - recalls.min())
    assert "厕所" in spans
    assert spans.max() <= 0.15


def test_a_cut_through_a_tie_is_said_and_keeps_the_largest():
    rows = [{"name": name, "size": 1 + (name == "z"), "value": name > "a"} for name in "abcz"]
    kept, said = first(rows, 2, lambda row: (row["value"],), "size", "name")
    assert [row["name"] for row in kept] == ["a", "z"]
    assert "leaves out 2" in said


def test_an_exported_figure_keeps_its_caveats(browser, hostile_copy):
    with duckdb.connect(hostile_copy / "warehouse.duckdb") as database:
        database.sql("update dataset_summary set is_synthetic = true")
    with only_svg(), report_page(browser, rewritten(hostile_copy)) as page:
        with page.expect_download() as download:
            page.locator("#answer").get_by_role("button", name="SVG").click()
        figures = [download.value.path().read_text()]
    figures += [path.read_text() for path in hostile_copy.glob("*/figures/**/*.svg")]
    for svg in figures:
        words = " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())
        assert SYNTHETIC in words
        assert "var(--" not in svg


def test_a_figure_whose_data_is_the_same_is_not_drawn_again(hostile_copy, monkeypatch):
    before = every_file(hostile_copy)
    monkeypatch.setattr("vl_convert.svg_to_png", None)
    assert every_file(rewritten(hostile_copy)) == before


def test_no_label_is_clipped_or_overlaps(browser, hostile, built):
    assert label_faults(browser, hostile) == label_faults(browser, built) == {}


def test_each_of_the_papers_figures_and_tables_is_drawn(built, hostile):
    page = (Path(__file__).parents[2] / "docs" / "paper.md").read_text()
    names = re.findall(r"`((?:figure|table)-[\w-]+)`", page)
    made = {path.name for home in (built, hostile) for path in home.glob("[pr]*/**/*")}
    assert len(names) == 15
    for name in names:
        suffixes = ["csv", "svg", "png", "pdf"] if name.startswith("figure") else ["csv"]
        assert {f"{name}.{suffix}" for suffix in suffixes} <= made


def test_table_1_has_levels_by_models(built):
    table = pd.read_csv(built / "report" / "data" / "table-1-scores-by-model.csv")
    scores = pd.DataFrame(query(built, "from score_by_quartile where prompt = 'default'"))
    assert list(table.quartile) == ["poor", "low-mid", "up-mid", "rich"]
    for model, own in scores.groupby("model"):
        assert list(table[f"{model} mean_score"]) == pytest.approx(list(own.mean_score))


def audit_of_each_kind(home, rows, *arguments, **dataset):
    """Returns what it printed."""
    write_catalog(home / "catalog.csv", rows)
    (home / "s.csv").write_text("id,score\n" + "".join(f"{r['id']},0.2\n" for r in rows))
    (home / "p.csv").write_text("id,pred\n" + "".join(f"{r['id']},bed\n" for r in rows))
    (home / "o.csv").write_text("id,drift\n" + "".join(f"{r['id']},3\n" for r in rows))
    models = {"m": write_vectors(home, "m", rows, 32), "s": {"scores": "s.csv"}}
    models |= {
        "p": {"predictions": "p.csv"},
        "o": {"outcomes": "o.csv", "higher_is_better": ["drift"]},
    }
    return said_by_audit(configure(home, models, dataset=dataset), *arguments, report=True)


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    """Half of a catalog that has no countries, and no poor. The home, and what was printed."""
    home, rows = tmp_path_factory.mktemp("sampled"), without(households(), "country", "region")
    return home, audit_of_each_kind(home, rows, "--sample", 48, quartile_cuts=[1, 200, 900])


@pytest.fixture(scope="module")
def one_photo(tmp_path_factory):
    home = tmp_path_factory.mktemp("one")
    return home, audit_of_each_kind(home, without(households(1, ["bed"]), "income"))


def test_a_sample_is_spread_over_the_households_and_says_that_it_is_one(sampled):
    home, said = sampled
    assert column(home, "select count(*) from images group by household") == [2] * 24
    assert "sample is not comparable" in said


@pytest.mark.usefixtures("sampled", "one_photo")  # before the browser starts its event loop
@pytest.mark.parametrize(
    ("audit", "reasons"),
    [
        ("sampled", ["has no countries", "photos are not at hand", "the rich quartile is empty"]),
        ("one_photo", ["has no income", "only one country", "no cell has a neighbour"]),
    ],
)
def test_what_the_input_cannot_support_is_left_out_with_a_reason(browser, request, audit, reasons):
    (home, _), text = request.getfixturevalue(audit), ""
    with report_page(browser, home) as page:
        for model in "mspo":
            choose(page, model=model)
            text += page.locator("main").text_content()
        choose(page, model="m", metric="drift")  # the user's own, which is the same for all
        assert page.get_by_label("Model", exact=True).input_value() == "o"
        for row in cells(figure(page, "The widest gap in drift")):
            assert row[3] == row[4] in ("all tie", "too few to judge")
    for reason in [*reasons, "gives no vectors"]:
        assert re.search(rf"Left out, because [^.]*{reason}", text), reason
    assert not re.findall(r"\b(?:None|nan|NaN|undefined)\b", text)
    assert "recall depends" not in (home / "report" / "cards" / "p.md").read_text()
