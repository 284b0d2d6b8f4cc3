"""Whole audits of segmentation: the manual's example, ready-made scores, and real organ scores."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import gaplens
from benchmarks.segmentation_coverage import shares
from benchmarks.shared import DATA
from gaplens.base.errors import InputError
from gaplens.config import Gate
from gaplens.gate import gate
from gaplens.home import Home
from gaplens.warehouse import open_warehouse
from tests import manual
from tests.audits import assert_skips_change_nothing, audited, column, configure, query
from tests.discs import dice_of, planned, save, scores_and_notes, write_eyes
from tests.pages import PHOTO, choose, figure, holding, report_page, unfold

PAGE = "segmentation.md"
CLASSES = {"disc": 1, "cup": 2}
ORGANS = DATA / "organ_dice"
MORE_MODELS = """
[models.tuned]
masks = "tuned/"
[models.scored]
outcomes = "scored.csv"
metric = "dice"
[models.bright]
source = "python:model.py:segment"
trust_remote_code = true
revision = 1
"""


def dice_by_numpy(folder, model):
    """A row for each predicted mask, and a column for each class."""
    rows = {}
    for path in sorted((folder / model).iterdir()):
        masks = [np.asarray(Image.open(folder / each / path.name)) for each in ("truth", model)]
        regions = {name: np.equal(masks, number) for name, number in CLASSES.items()}
        rows[path.stem] = {
            name: 2 * both.all(axis=0).sum() / both.sum() if both.any() else np.nan
            for name, both in regions.items()
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("id")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """`tuned` lacks one mask, and has one that is empty. `scored` has the Dice scores of `unet`."""
    home = tmp_path_factory.mktemp("segmentation")
    write_eyes(home)
    (home / "tuned/p000_left.png").unlink()
    save(home / "tuned/p001_left.png", np.zeros((96, 96), np.uint8))
    dice_by_numpy(home, "unet").to_csv(home / "scored.csv")
    (home / "model.py").write_text(manual.examples(PAGE, "python")[0])
    (home / "audit.toml").write_text(manual.examples(PAGE, "toml")[0] + MORE_MODELS)
    return audited(home, report=True)


def dice(home, model, dimension="age"):
    sql = "from estimates where metric = 'dice' and model = ? and dimension = ?"
    return {row["level"]: row["estimate"] for row in query(home, sql, model, dimension)}


def test_the_manuals_queries_give_what_is_shown(home):
    manual.assert_queries_give_what_is_shown(PAGE, home)


def test_skipping_models_changes_no_table(home, tmp_path):
    assert_skips_change_nothing(home, tmp_path)


@pytest.mark.parametrize(("model", "folder"), [("unet",) * 2, ("tuned",) * 2, ("scored", "unet")])
def test_dice_is_the_mean_over_images_and_then_classes(home, model, folder):
    ages = pd.read_csv(home / "eyes.csv", index_col="id").age
    expected = dice_by_numpy(home, folder).groupby(ages).mean().mean(axis=1)
    assert dice(home, model) == pytest.approx(expected.to_dict())


def test_the_manuals_function_finds_the_discs(home):
    assert min(dice(home, "bright").values()) > 0.9


def test_a_missing_mask_is_no_answer_and_an_empty_one_is_a_failure(home):
    assert column(home, "select model || ' ' || unit_id from missing_results") == [
        "tuned p000_left"
    ]
    values = "select distinct value from outcomes where (model, image_id) = ('tuned', 'p001_left')"
    assert column(home, f"{values} order by 1") == [0, pytest.approx(96 * 2**0.5)]
    assert any("Add the missing masks to tuned/" in n for n in column(home, "from audit_notes"))


def test_size_explains_the_gap(home):
    sizes = column(home, "select size from class_sizes where image_id = 'p000_left' order by topic")
    truth = np.asarray(Image.open(home / "truth/p000_left.png"))
    assert sizes == [(truth == 2).sum(), (truth == 1).sum()]
    answer = "select sentence from findings where model = 'unet' and section = 'answer'"
    assert any("size" in sentence for sentence in column(home, answer))


def test_both_gates_judge_dice(home):
    audit = gaplens.open(home)
    assert audit.compare("bright", "unet").verdict == "worse"
    assert audit.check("unet", min={"dice": 0.7}, max={"hd95": 4}).exit_status == 0
    assert audit.check("unet", min={"dice": 0.83}).exit_status == 1


def test_the_gate_gives_the_same_across_homes(home):
    policy = Gate(metric=["dice", "hd95"], rule="every")
    with open_warehouse(Home(home)) as one, open_warehouse(Home(home)) as other:
        within, across = (gate((one, each), "tuned", "unet", policy) for each in (one, other))
    assert len(within.checks) >= 2
    for ours, theirs in zip(within.checks, across.checks, strict=True):
        assert ours.verdict == theirs.verdict
        for name in ["difference", "ci_low"]:
            expected = {row["level"]: row[name] for row in ours.rows}
            assert {row["level"]: row[name] for row in theirs.rows} == pytest.approx(expected)


def test_a_redrawn_truth_is_scored_again_and_the_gate_refuses_the_old_home(home, tmp_path, capsys):
    moved = audited(shutil.copytree(home, tmp_path / "moved", symlinks=True))
    shutil.copy(moved / "unet/p002_left.png", moved / "truth/p002_left.png")
    capsys.readouterr()
    audited(moved)
    assert "unet: 1 mask scored; the cache had the other 239" in capsys.readouterr().err
    assert dice(moved, "unet")["adult"] > dice(home, "unet")["adult"]
    with (
        open_warehouse(Home(home)) as old,
        open_warehouse(Home(moved)) as new,
        pytest.raises(InputError, match=r"differ for 1 of the images\. p002_left"),
    ):
        gate((old, new), "unet", "unet", Gate())


def test_the_page_outlines_each_models_worst_cases_and_the_report_has_none(home, browser):
    assert holding(home / "report", PHOTO + rb"|p\d{3}_(left|right)") == {}
    with report_page(browser, home) as page:
        pictures = {}
        for model in ("unet", "tuned", "scored"):
            choose(page, model=model)
            unfold(page)
            shown = figure(page, "with the lowest Dice score: child")
            assert ("The true outline is blue" in shown.inner_text()) == (model != "scored")
            pictures[model] = set(shown.locator("img").evaluate_all("all => all.map(e => e.src)"))
            if model == "tuned":
                assert "Value: 0.000\np001_left.jpg" in shown.locator("li").first.inner_text()
        assert len(pictures["unet"] | pictures["tuned"]) == 12
        assert pictures["scored"].isdisjoint(pictures["unet"])
        assert (
            figure(page, "with the lowest Dice score: cup")
            .or_(figure(page, "with the lowest Dice score: disc"))
            .locator("img")
            .count()
            == 6
        )


@pytest.mark.audit
def test_weights_and_binary_masks_with_no_photos_from_python(tmp_path):
    eyes = write_eyes(tmp_path, people=20).set_index("id")
    for path in [*tmp_path.glob("truth/*"), *tmp_path.glob("unet/*")]:
        is_empty = path.stem == "p000_left"  # in both masks, so it has a result but no score
        save(path, np.uint8(np.asarray(Image.open(path)) == 1) * (not is_empty))
    expected = dice_by_numpy(tmp_path, "unet").disc.dropna()
    audit = gaplens.run(
        eyes.assign(truth=f"{tmp_path}/" + eyes.pop("mask")).drop(columns="path"),
        f"masks:{tmp_path / 'unet'}",
        task="segmentation",
        label="truth",
        by="age",
        cluster="patient",
        weight="w",
        home=tmp_path / "home",
    )
    [overall] = audit.sql("from estimates where metric = 'dice' and level = 'all'").estimate
    assert overall == pytest.approx(np.average(expected, weights=eyes.w[expected.index]))
    assert "no_answer" not in set(audit.table("model_metrics").metric)


@pytest.mark.audit
def test_by_group_takes_scores_and_refuses_masks():
    generator = np.random.default_rng(0)
    scores = pd.DataFrame(generator.random((40, 2)), columns=["liver", "spleen"])
    scores.loc[:9, "spleen"] = np.nan
    scans = pd.DataFrame({"sex": [*"fm"] * 20})
    names = {"gaplens": gaplens, "scores": scores, "scans": scans}
    found = eval(manual.examples(PAGE, "python")[1], names)
    estimates = found.sql("from estimates where dimension = 'sex' order by level").estimate
    assert [*estimates] == pytest.approx([*scores.groupby(scans.sex).mean().mean(axis=1)])
    masks = np.zeros((40, 8, 8))
    with pytest.raises(InputError, match="cannot score masks"):
        gaplens.by_group(masks, masks, scans.sex, task="segmentation")


@pytest.mark.audit
def test_intervals_hold_where_a_few_structures_are_missed():
    accused, _, coverage = shares(50, "dice", missed=0.02, scans=1)
    assert accused <= 0.1
    assert coverage.mean() > 0.92


def scored(home, text, model=None, **dataset):
    (home / "scores.csv").write_text(text)
    return planned(home, ["a.png", "b.png"], {"outcomes": "scores.csv", **(model or {})}, **dataset)


def with_truths(home):
    for name in "ab":
        save(home / f"{name}.png", np.eye(4, dtype=np.uint8))
    return home


def test_scores_may_name_classes_by_value_and_lose_the_background(tmp_path):
    text = "id,class,Dice\na,0,0.99\na,1,0.5\na,cup,0.25\nb,1,0.75\n"
    audit = scored(with_truths(tmp_path), text, classes={"1": "disc", "2": "cup"})
    assert dice_of(audit) == {("a", "disc"): 0.5, ("a", "cup"): 0.25, ("b", "disc"): 0.75}
    assert scores_and_notes(audit)[1] == ["m has scores for the background, which are left out."]
    audit = scored(tmp_path, "id,dice\na,0.5\nb,\n", classes={"1": "disc"})
    assert dice_of(audit) == {("a", "disc"): 0.5}


@pytest.mark.parametrize(
    ("text", "model", "message"),
    [
        (
            "id,cup\na,91\n",
            {"metric": "dice"},
            "the dice of 'a' for 'cup' is 91.*divide them by 100",
        ),
        ("id,cup\na,-1\n", {"metric": "hd95", "lower_is_better": ["hd95"]}, "cannot be negative"),
        ("id,cup\na,1\n", {"metric": "dice", "lower_is_better": ["dice"]}, "higher is better"),
        ("id,cups\na,1\n", {"metric": "dice"}, "Did you mean 'cup'"),
        ("id,dice\na,1\n", {}, "one dice for each image, but the audit scores each class"),
    ],
)
def test_scores_that_cannot_be_right_are_refused(tmp_path, text, model, message):
    with pytest.raises(InputError, match=message):
        dice_of(scored(with_truths(tmp_path), text, model, classes={"1": "disc", "2": "cup"}))


@pytest.mark.audit
@pytest.mark.skipif(not ORGANS.exists(), reason="the organs' Dice scores are not here")
def test_published_organ_scores_need_only_settings(tmp_path):
    model = {"metric": "dice", "columns": {"image_id": "name"}}
    models = {n: model | {"outcomes": str(ORGANS / f"dsc_{n}.csv")} for n in ("ResEncL", "MedNeXt")}
    dataset = {"catalog": str(ORGANS / "metaTotalSeg.csv"), "task": "segmentation"}
    dataset["where"] = {"split": ["train", "val", "test"]}
    home = audited(configure(tmp_path, models, dataset=dataset, groups={"sex": "gender"}))
    found = dice(home, "ResEncL", "overall") | dice(home, "ResEncL", "sex")
    expected = {"all": 0.826644, "f": 0.818991, "m": 0.834613}
    assert {level: found[level] for level in expected} == pytest.approx(expected, abs=1e-6)
    assert column(home, "select distinct is_built_in from model_metrics") == [True]
