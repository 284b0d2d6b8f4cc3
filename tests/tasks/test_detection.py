"""Audits of detectors, against pycocotools: the manual's example, and WIDER FACE."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from benchmarks.detection import WIDER, write_audit
from benchmarks.detection_coverage import coverage
from gaplens.config import Gate
from gaplens.gate import gate
from gaplens.home import Home
from gaplens.tasks.detection.tables import MATCHES
from gaplens.warehouse import open_warehouse
from tests import manual
from tests.audits import assert_skips_change_nothing, audited, column, configure, query
from tests.pages import choose, figure, report_page, unfold
from tests.plans import model_results
from tests.scenes import HEIGHT, WIDTH, detected, evaluated, made_up, planned, recalls, save

TRUTH = made_up(300)
RESULTS = {"yolo": detected(TRUTH), "masks": detected(TRUTH, seed=1, with_masks=True)}
RESULTS["masks"] += RESULTS["masks"][:1] * 120  # more false detections than COCO's cap allows
KINDS = {"yolo": "bbox", "masks": "segm"}
THRESHOLDS = {"yolo": 0.5, "masks": 0.4}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("detection")
    save(home, annotations=TRUTH, results=RESULTS["yolo"], masks=RESULTS["masks"])
    for image in TRUTH["images"][:100]:
        Image.new("RGB", (WIDTH, HEIGHT), "grey").save(home / image["file_name"])
    [settings] = manual.examples("detection.md", "toml")
    masks = f'[models.masks]\ndetections = "masks.json"\nthreshold = {THRESHOLDS["masks"]}'
    (home / "audit.toml").write_text(f"{settings}{masks}\n[report]\nphotos = true")
    return audited(home, report=True)


def figures(home, model, level):
    sql = "select metric, estimate from estimates where model = ? and level = ?"
    return {row["metric"]: row["estimate"] for row in query(home, sql, model, level)}


def test_skipping_models_changes_no_table(home, tmp_path):
    assert_skips_change_nothing(home, tmp_path)


@pytest.mark.parametrize("model", KINDS)
@pytest.mark.parametrize("level", ["all", "night"])
def test_figures_equal_those_of_pycocotools(home, model, level):
    images = [each["id"] for each in TRUTH["images"] if level in ("all", each["light"])]
    expected = evaluated(TRUTH, RESULTS[model], KINDS[model], images).stats[[0, 1, 8]]
    found = figures(home, model, level)
    assert [found["ap"], found["ap50"], found["average_recall"]] == pytest.approx(expected, 1e-9)


def test_a_group_of_objects_has_recall_but_no_ap(home):
    shares = recalls(evaluated(TRUTH, RESULTS["yolo"]))
    darker = pd.DataFrame(
        {"category": each["category_id"], "recall": shares[str(each["id"])]}
        for each in TRUTH["annotations"]
        if "V" in each["attributes"].get("skin", "") and not each["iscrowd"]
    )
    found = figures(home, "yolo", "darker")
    assert found.keys() == {"detection_rate", "average_recall"}
    assert found["average_recall"] == pytest.approx(darker.groupby("category").recall.mean().mean())


@pytest.mark.parametrize("model", KINDS)
def test_false_detections_are_those_that_pycocotools_leaves_unmatched(home, model):
    evaluation = evaluated(TRUTH, RESULTS[model], KINDS[model], most=1000)
    light = pd.Series({each["id"]: each["light"] for each in TRUTH["images"]})
    counts, annotated = pd.Series(0, light.index), {a["category_id"] for a in TRUTH["annotations"]}
    for cell in filter(None, evaluation.evalImgs):
        if cell["aRng"] == evaluation.params.areaRng[0] and cell["category_id"] in annotated:
            is_false = (cell["dtMatches"][0] == 0) & (cell["dtIgnore"][0] == 0)
            counts[cell["image_id"]] += (
                is_false & (np.array(cell["dtScores"]) >= THRESHOLDS[model])
            ).sum()
    sql = """
        select photos.image_id, value from outcomes join photos on outcomes.image_id = unit_id
        where metric = 'false_detections' and model = ?
    """
    assert {int(r["image_id"]): r["value"] for r in query(home, sql, model)} == counts.to_dict()
    for level, own in [("all", counts), *counts.groupby(light)]:
        assert figures(home, model, level)["false_detections"] == pytest.approx(own.mean())


def test_a_perfect_detector_finds_all_of_a_crowd_and_only_recall_is_capped(tmp_path):
    boxes = [[20 * (at % 15), 20 * (at // 15), 10, 10] for at in range(150)]
    faces = [{"image_id": 1, "category_id": 1, "bbox": box} for box in boxes]
    truth = {
        "images": [{"id": 1, "file_name": "1.png"}],
        "categories": [{"id": 1, "name": "face"}],
        "annotations": [
            face | {"id": at + 1, "area": 100, "iscrowd": 0, "skin": "I"}
            for at, face in enumerate(faces)
        ],
    }
    results = [face | {"score": 0.6 + at / 1000} for at, face in enumerate(faces)]
    audit = planned(tmp_path, truth, results)
    found = model_results(audit, "m")[MATCHES][0].to_pydict()
    assert found["score"] == [each["score"] for each in results]
    expected = recalls(evaluated(truth, results))
    assert dict(zip(found["image_id"], found["recall"], strict=True)) == expected
    assert sum(expected.values()) == 100
    assert audit.task.scoring.distorted_metrics(audit.catalog) == ["ap"]


@pytest.mark.audit
def test_a_perfect_detector_is_not_accused_of_the_ap_that_the_cap_costs_it(tmp_path):
    photos = [{"id": at, "file_name": f"{at}.png", "scene": "ab"[at % 2]} for at in range(20)]
    faces = [
        {"image_id": photo, "category_id": 1, "bbox": [20 * (at % 15), 20 * (at // 15), 10, 10]}
        for photo in range(20)
        for at in range([3, 170][photo % 2])
    ]
    truth = {"images": photos, "categories": [{"id": 1, "name": "face"}]}
    truth["annotations"] = [face | {"id": at + 1, "area": 100} for at, face in enumerate(faces)]
    save(tmp_path, truth=truth, results=[face | {"score": 0.9} for face in faces])
    models = {"m": {"detections": "results.json"}}
    configure(tmp_path, models, dataset={"catalog": "truth.json"}, groups={"scene": "scene"})
    worse = "select (metric, is_sure) from contrasts where verdict = 'worse' and topic is null"
    found = dict(column(audited(tmp_path), worse))
    assert "ap" in found
    assert not any(found.values())


def test_false_detections_come_last_and_are_compared(home):
    order = column(home, "select metric from model_metrics where model = 'yolo' order by position")
    assert order == ["detection_rate", "average_recall", "ap", "ap50", "false_detections"]
    sql = "select difference from comparisons where (model, metric, level) = (?, ?, 'all')"
    [row] = query(home, sql, "masks", "false_detections")
    old, new = (figures(home, model, "all")["false_detections"] for model in KINDS)
    assert row["difference"] == pytest.approx(new - old)
    card = (home / "report" / "cards" / "yolo.md").read_text(encoding="utf-8")
    assert f"| number of false detections per photo | {old:.3f} (" in card


def test_the_page_shows_the_photos_with_the_most_false_detections(browser, home):
    sql = """
        select file_name from outcomes join photos on outcomes.image_id = unit_id
        where (model, metric) = ('yolo', 'false_detections') order by value desc limit 1
    """
    [worst] = column(home, sql)
    level = next(each["light"] for each in TRUTH["images"] if each["file_name"] == worst)
    choice = f"#model=yolo&metric=false_detections&dimension=light&level={level}"
    with report_page(browser, home, choice=choice) as page:
        unfold(page)
        shown = figure(page, "Photos with the highest number of false detections")
        assert shown.locator("img").first.get_attribute("alt") == f"Enlarge {worst}"
        assert "photos counted" in page.inner_text("main")
        assert "undefined" not in page.inner_text("main")
        choose(page, dimension="skin")
        assert "counted only for groups of photos" in page.inner_text("main")


def test_a_gap_that_is_all_size_is_explained(home):
    [row] = query(home, manual.examples("detection.md", "sql")[1])
    assert (row["worst_level"], row["best_level"]) == ("darker", "lighter")
    assert row["ci_low"] < 0 < row["ci_high"] < row["gap"]


def test_the_manuals_queries_give_what_is_shown(home):
    manual.assert_queries_give_what_is_shown("detection.md", home)


def test_objects_and_photos_are_counted_apart(home):
    crowds = sum(each["iscrowd"] for each in TRUTH["annotations"])
    objects = len(TRUTH["annotations"]) - crowds
    [counts] = query(home, "from dataset_summary")
    assert (counts["images"], counts["excluded"], counts["photos"]) == (objects, crowds, 300)
    assert column(home, "select count(*) from image_groups group by dimension") == [objects] * 3
    assert column(home, "select distinct is_fault from excluded_images") == [False]
    page = (home / "report" / "index.html").read_text(encoding="utf-8")
    assert f"{objects:,} objects of 2 labels, from 300 photos" in page
    assert "/9j/" in page  # a JPEG


def test_the_gate_gives_the_same_across_homes(home):
    policy = Gate(metric=["ap", "detection_rate"], by=["light"], rule="every")
    with open_warehouse(Home(home)) as one, open_warehouse(Home(home)) as other:
        within, across = (gate((one, each), "yolo", "masks", policy) for each in (one, other))
    for ours, theirs in zip(within.checks, across.checks, strict=True):
        assert ours.verdict == theirs.verdict
        for name in ["difference", "ci_low"]:
            expected = {row["level"]: row[name] for row in ours.rows}
            assert len(expected) == 3
            assert {row["level"]: row[name] for row in theirs.rows} == pytest.approx(expected)


@pytest.mark.audit
def test_intervals_cover_with_crowded_photos():
    found = coverage(photos=30, datasets=1000)
    assert min(found.values()) >= 0.93, found


@pytest.mark.audit
@pytest.mark.skipif(not WIDER.exists(), reason="WIDER FACE is not beside the checkout")
def test_wider_face_has_the_figures_of_pycocotools(tmp_path):
    home = audited(write_audit(tmp_path))
    found = figures(home, "yolo", "all")
    overall = [found["ap"], found["ap50"], found["average_recall"]]
    assert overall == pytest.approx([0.359940, 0.634415, 0.398224], abs=1e-6)
    rates = [figures(home, "yolo", level)["detection_rate"] for level in ["I", "VI"]]
    # From a greedy matching in NumPy of all detections. COCO's cap gives 0.917690 and 0.862306.
    assert rates == pytest.approx([0.919314, 0.864028], abs=1e-6)
    sql = """
        select count(*), any_value(estimate) from objects
        join image_groups as groups on object_id = groups.image_id
        join estimates using (dimension, level)
        where dimension = 'type' and level = ? and metric = 'average_recall'
    """
    reference = pd.read_csv(WIDER / "reference_pycocotools_by_skin.csv")
    for level, *expected in reference[["perceived_skin", "faces", "AR100"]].to_numpy():
        [row] = query(home, sql, level.replace("(none)", "(missing)"))
        if level == "(none)":  # the file counts a face of negative area, which COCO ignores
            count, recall = expected
            expected = [count - 1, recall * count / (count - 1)]
        np.testing.assert_allclose([*row.values()], expected, atol=1e-6)
    sql = "select worst_level, best_level from held_equal_gaps where held_equal = 'size' and "
    assert [*query(home, sql + "dimension = 'skin'")[0].values()] == ["darker", "lighter"]
