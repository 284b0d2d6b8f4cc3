"""report/ holds no photo, file name, id or cluster name. They are in private/, beside it."""

import json
import shutil
import tomllib

import duckdb
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from benchmarks.seeded import write_catalog, write_vectors
from gaplens.cli import main
from gaplens.home import Home
from gaplens.running import Request
from gaplens.running.demo_settings import demo_text
from gaplens.running.settings_file import audit_text
from tests.audits import audited, column, configure, only_svg, query, quickly, seeded_audit
from tests.datasets import households, write_photos
from tests.pages import (
    PHOTO,
    cells,
    choose,
    chromium,
    decoded,
    figure,
    firefox,
    holding,
    in_view,
    report_page,
    rewritten,
    unfold,
)
from tests.scenes import HEIGHT, WIDTH, detected, made_up, save

# Every id, file name and cluster name of these audits has this word in it.
SECRET = rb"(?i).{0,60}secret.{0,60}"


@pytest.fixture(scope="module")
def classified(tmp_path_factory):
    """Photos from homes, grouped by the homes too, with faults and stray ids in each input."""
    home, rows = tmp_path_factory.mktemp("classified"), households(24, copies=2)
    for at, row in enumerate(rows):
        row |= {"id": f"secret-{at}", "path": f"photos/secret-file-{at}.jpg"}
        row |= {"household": f"Secret {row['household']}", "site": "ab"[at // 8 % 2]}
        row["family"] = f"the secrets of {at // 8}"
    write_photos(home, rows[1:])
    write_catalog(home / "catalog.csv", [*rows, rows[15]])
    guesses = pd.DataFrame({"id": [row["id"] for row in rows[4:]] + ["secret-stray"]})
    guesses.assign(pred=["cannot open secret-file-4.jpg", *["bed"] * (len(guesses) - 1)]).to_csv(
        home / "guesses.csv", index=False
    )
    (home / "exclude.csv").write_text("image_id,reason\nsecret-9,see secret-8\nsecret-gone,\n")
    (home / "light.csv").write_text("image_id,light\nsecret-7,dim\nsecret-stray,dim\n")
    (home / "models").mkdir()
    (home / "models" / "mine.sql").write_text("select 'secret-3' as image_id")
    names = sorted({row["household"] for row in rows})
    configure(
        home,
        {"m": write_vectors(home, "m", rows, 32), "guesses": {"predictions": "guesses.csv"}},
        dataset={"exclude": "exclude.csv", "where": {"household": names[:-1]}},
        groups={
            "site": "site",
            "home": {"column": "household", "reference": names[3]},
            "family": {"column": "family", "order": ["the secrets of 1", "the secrets of 99"]},
            "light": {"column": "light", "file": "light.csv"},
            "both": ["home", "site"],
        },
        analysis={"slices": True},
    )
    return audited(home, report=True)


@pytest.fixture(scope="module")
def detection(tmp_path_factory):
    home, truth = tmp_path_factory.mktemp("detection"), made_up(40)
    for image in truth["images"]:
        image |= {"id": f"secret-{image['id']}", "file_name": f"secret-{image['id']}.png"}
        Image.new("RGB", (WIDTH, HEIGHT), "grey").save(home / image["file_name"])
    for each in truth["annotations"]:
        each |= {"id": f"secret-box-{each['id']}", "image_id": f"secret-{each['image_id']}"}
    results = [each for each in detected(truth) if not each["image_id"].endswith("7")]
    truth["annotations"][0] |= {"bbox": [5, 5, 0, 9], "iscrowd": 0}
    truth["annotations"][1]["image_id"] = "secret-gone"
    save(home, truth=truth, results=results)
    models, groups = {"m": {"detections": "results.json"}}, {"skin": "skin", "light": "light"}
    configure(home, models, dataset={"catalog": "truth.json"}, groups=groups)
    return audited(home, report=True)


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    home, generator = tmp_path_factory.mktemp("pairs"), np.random.default_rng(0)
    one, other = generator.integers(0, 40, (2, 400))
    other[:150] = one[:150]
    pd.DataFrame(
        {
            "id": [f"secret-pair-{at}" for at in range(400)],
            "person_1": [f"Secret {each}" for each in one],
            "person_2": [f"Secret {each}" for each in other],
            "skin": np.where(one % 2, "darker", "lighter"),
            "photographer_id": [f"secret-camera-{at % 7}" for at in range(400)],
            "household_name": [f"secret-home-{at % 5}" for at in range(400)],
            "distance": 2 * (one != other) + generator.normal(size=400),
        }
    ).to_csv(home / "catalog.csv", index=False)
    configure(
        home,
        {"m": {"distances": "catalog.csv", "threshold": 1}},
        dataset={"task": "verification"},
        groups={
            "skin": "skin",
            "person": "person_1",
            "by": "photographer_id",
            "home": "household_name",
        },
    )
    return audited(home, report=True)


@pytest.mark.usefixtures("classified", "detection", "pairs")
@pytest.mark.parametrize(
    ("audit", "has_photos"), [("classified", True), ("detection", True), ("pairs", False)]
)
def test_no_file_of_the_report_has_a_photo_or_a_name(request, audit, has_photos):
    home = request.getfixturevalue(audit)
    assert holding(home / "report", SECRET) == holding(home / "report", PHOTO) == {}
    [script] = (path.name for path in home.glob("private/*.js"))
    assert script in holding(home / "private", SECRET)  # so the search does find packed names
    assert (script in holding(home / "private", PHOTO)) == has_photos


def test_nor_has_the_papers_audit_with_an_encoder(built):
    assert holding(built / "report", rb"\d{3}-\d-0|home \d|" + PHOTO) == {}
    figures = {name[:22] for name in holding(built / "private", PHOTO) if "tiny" in name}
    assert figures == {f"figures/tiny/figure-0{number}" for number in (2, 6, 8)}


def test_a_warning_keeps_its_facts_and_the_warehouse_keeps_its_examples(classified):
    card = json.loads((classified / "report" / "cards" / "guesses.json").read_text())
    limits, notes = " ".join(card["limits"]), " ".join(column(classified, "from audit_notes"))
    assert "guesses has 1 unknown ids" in limits
    assert "Faults excluded 1 row" in limits
    assert "For example: secret-stray." in notes


def test_groups_that_are_clusters_are_numbered_and_the_key_is_private(classified):
    key = pd.read_csv(classified / "private" / "data" / "anonymous-groups.csv")
    assert set(key.dimension) == {"home", "family", "both"}
    names = key[key.dimension == "home"].set_index("alias").private_name
    shown = pd.read_csv(classified / "report" / "data" / "m" / "dimension-2.csv")
    expected = query(
        classified, "from estimates where (model, metric, dimension) = ('m', 'top1', 'home')"
    )
    assert dict(zip(shown.level.map(names), shown["top1 estimate"], strict=True)) == pytest.approx(
        {row["level"]: row["estimate"] for row in expected}
    )
    assert set(pd.read_csv(classified / "report/data/m/dimension-1.csv").level) == {"a", "b"}


def test_names_from_earlier_runs_and_inside_other_texts_stay_out(classified, tmp_path):
    home = shutil.copytree(classified, tmp_path / "home")
    with duckdb.connect(home / "warehouse.duckdb") as database:
        database.sql("""
            insert into estimate_history
            select * replace (unnest(['dropped', 'site']) as dimension) from estimate_history
            where dimension = 'home';
            insert into slice_traits (model, prompt, slice, position, factor, level)
            values ('m', 'default', 'm-1', 1, 'home', 'Secret home 7');
            insert into slices (model, prompt, metric, slice, description, verdict)
            values ('m', 'default', 'top1', 'm-1', 'home: Secret home 7', 'cannot tell');
            insert into intersections by name
            select 'other' as model, 'site' as dimension, 'a' as level, 'home' as other_dimension,
                'Secret home 7' as other_level, 'a / Secret home 7' as label
        """)
    with only_svg():
        assert holding(rewritten(home) / "report", SECRET) == {}
        assert "data/m/dimension-2.csv" in holding(rewritten(home, photos=True) / "report", SECRET)


@pytest.mark.parametrize("launch", [chromium, firefox])
def test_the_page_shows_photos_in_the_home_and_nowhere_else(classified, built, tmp_path, launch):
    """The copy lies beside the private/ of another audit."""
    shutil.copytree(classified / "report", tmp_path / "report")
    shutil.copytree(built / "private", tmp_path / "private")
    with launch() as browser:
        with report_page(browser, classified, choice="#model=guesses&dimension=site") as page:
            assert page.locator("#left-out").is_hidden()
            assert page.locator("#who .photos img").count() == 6
            assert "secret-file-" in page.locator("#who .photos").inner_text()
            choose(page, model="m")
            unfold(page)
            assert "Secret home 7" in {row[2] for row in cells(figure(page, "names of anonymous"))}
            links = [a.get_attribute("href") for a in page.locator("[href^='../private']").all()]
            assert {link.rpartition(".")[2] for link in links} == {"csv", "svg", "png", "pdf"}
            assert [link for link in links if not (classified / "report" / link).is_file()] == []
        with report_page(browser, tmp_path, choice="#model=guesses&dimension=site") as page:
            assert in_view(page.locator("#left-out"))
            unfold(page)
            assert page.locator(".photos, a[href*='private']").count() == 0
            assert "secret" not in page.locator("main").inner_text().lower()


def test_a_page_does_not_read_the_script_of_another_run(classified, tmp_path):
    home = shutil.copytree(classified, tmp_path / "home")
    [before] = home.glob("private/*.js")
    with duckdb.connect(home / "warehouse.duckdb") as database:
        database.sql("update runs set gaplens_version = '99'")
    with only_svg():
        [after] = rewritten(home).glob("private/*.js")
    assert before.name != after.name
    assert before.name not in (home / "report" / "index.html").read_text()


def test_the_users_files_in_private_stay_and_prune_leaves_it_alone(classified, tmp_path):
    home = shutil.copytree(classified, tmp_path / "home")
    mine = {"page-mine.js": b"mine", "data/mine.csv": b"mine"}
    for name, content in mine.items():
        (home / "private" / name).write_bytes(content)
    before = decoded(home / "private")
    assert main(["prune", "--home", str(home)]) == 0
    assert decoded(home / "private") == before
    with only_svg():
        assert decoded(rewritten(home, photos=True) / "private") == mine


def test_the_demo_shares_its_photos_and_an_audit_that_replaces_it_does_not(tmp_path):
    home = Home(tmp_path)
    earlier = '[dataset]\ncatalog = "demo/catalog.csv"\nsynthetic = true\n'
    for text in (None, earlier, f"{earlier}[report]\nphotos = false\n"):
        if text:
            home.settings_file.write_text(text)
        demo = demo_text(home)
        assert tomllib.loads(demo)["report"]["photos"] == ("false" not in (text or ""))
    home.settings_file.unlink()
    home.settings_file.write_text(demo_text(home))
    assert "report" not in tomllib.loads(audit_text(home, Request(catalogs=["mine.csv"])))


def test_a_file_named_private_is_refused_before_any_work(tmp_path, capsys):
    home = seeded_audit(tmp_path, households(4))
    (home / "private").write_text("mine")
    assert quickly(home) == 2
    assert "private, which it did not write" in capsys.readouterr().err
    assert (home / "private").read_text() == "mine"
