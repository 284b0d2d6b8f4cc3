"""COCO files and results as other tools write them: Ultralytics, CVAT, LVIS and merged exports."""

import copy
import random

import numpy as np
import pytest
from faster_coco_eval import COCO, COCOeval_faster
from faster_coco_eval import mask as masks

from gaplens.base.errors import InputError
from gaplens.tasks.detection.tables import DETECTIONS, MATCHES
from tests import catalogs
from tests.audits import audited, query
from tests.plans import model_results
from tests.scenes import HEIGHT, WIDTH, detected, evaluated, made_up, planned, recalls

MAPPED = {"detections": "results.json", "label_map": "map.csv"}


@pytest.fixture
def truth():
    return made_up(30)


@pytest.fixture
def results(truth):
    return detected(truth)


def recalls_of(audit):
    """The recall of each usable object, in the order of the file."""
    usable = set(catalogs.usable(audit.catalog, "image_id"))
    rows = model_results(audit, "m")[MATCHES][0].to_pylist()
    return [row["recall"] for row in rows if row["image_id"] in usable]


def expected(truth, results, kind="bbox"):
    shares = recalls(evaluated(truth, results, kind))
    return pytest.approx([shares[str(a["id"])] for a in truth["annotations"] if not a["iscrowd"]])


def name_files(truth, name_of):
    for image in truth["images"]:
        image["file_name"] = name_of(image["id"])


def other(image_id):
    """Another of the 30 ids, so that a join on it succeeds and is wrong."""
    return (image_id + 7) % 30


@pytest.mark.parametrize(
    ("annotated", "written"),
    [
        ("{n:04}.jpg", lambda n, _: {"image_id": n, "file_name": f"{n:04}.jpg"}),
        ("val/{n:04}.jpg", lambda n, _: {"image_id": n}),
        ("9{n}.jpg", lambda n, _: {"image_id": int(f"9{n}")}),
        ("val/a.v{n}.jpg", lambda n, _: {"image_id": f"a.v{n}"}),
        ("val\\a{n}.JPG", lambda n, _: {"image_id": f"a{n}.png"}),
        ("images/a{n}.jpg", lambda n, _: {"image_id": None, "file_name": f"C:\\val\\a{n}.jpg"}),
        ("{odd}/{half}.jpg", lambda n, _: {"file_name": f"/data/{n % 2}/{n // 2}.jpg"}),
        ("{odd}/{half}.jpg", lambda n, key: {"image_id": key, "file_name": f"{n // 2}.jpg"}),
        ("a{n}.jpg", lambda n, key: {"image_id": key, "file_name": f"renamed{n}.jpg"}),
        ("{n}.jpg", lambda _, key: {"image_id": key}),
    ],
)
def test_results_find_their_photos(tmp_path, truth, results, annotated, written):
    name_files(truth, lambda k: annotated.format(n=other(k), odd=other(k) % 2, half=other(k) // 2))
    given = [r | {"image_id": 0} | written(other(r["image_id"]), r["image_id"]) for r in results]
    assert recalls_of(planned(tmp_path, truth, given)) == expected(truth, results)


@pytest.mark.parametrize(
    ("annotated", "written", "words"),
    [
        ("{odd}/{half}.jpg", lambda n: {"image_id": n // 2}, "may be any of"),
        (
            "{odd}/{half}.jpg",
            lambda n: {"image_id": n // 2, "file_name": f"{n // 2}.jpg"},
            "any of",
        ),
        ("a/{n}.jpg", lambda n: {"image_id": 0, "file_name": f"{n % 2}/{n // 2}.jpg"}, "So may"),
        ("a{n}.jpg", lambda n: {"image_id": other(n), "file_name": f"b{n}.jpg"}, "'b.*lacks"),
    ],
)
def test_photos_that_cannot_be_told_stop_the_run(
    tmp_path, truth, results, annotated, written, words
):
    name_files(truth, lambda n: annotated.format(n=n, odd=n % 2, half=n // 2))
    given = [each | written(each["image_id"]) for each in results]
    with pytest.raises(InputError, match=words):
        recalls_of(planned(tmp_path, truth, given))


@pytest.mark.parametrize("seed", range(3))
def test_the_numbering_and_order_of_a_whole_results_file_change_nothing(
    tmp_path, truth, results, seed
):
    generator = random.Random(seed)
    results = [each | {"score": generator.random()} for each in results]
    image_ids, category_ids = generator.sample(range(30), 30), generator.sample(range(4), 4)
    names = {0: "unused", 1: "FACE", 2: "never annotated", 3: "Hand,_open"}
    whole = {
        "images": [each | {"id": image_ids[each["id"]]} for each in truth["images"]],
        "categories": [{"id": category_ids[key], "name": name} for key, name in names.items()],
        "annotations": [
            r
            | {"image_id": image_ids[r["image_id"]], "category_id": category_ids[r["category_id"]]}
            for r in results
        ],
    }
    for each in whole.values():
        generator.shuffle(each)
    assert recalls_of(planned(tmp_path, truth, whole)) == expected(truth, results)


def test_a_detection_may_name_its_category(tmp_path, truth, results):
    names = {each["id"]: each["name"] for each in truth["categories"]}
    for written in [
        lambda key: {"category_id": key - 1, "category_name": names[key]},
        lambda key: {"category_id": names[key]},
    ]:
        given = [each | written(each["category_id"]) for each in results]
        assert recalls_of(planned(tmp_path, truth, given)) == expected(truth, results)


def test_a_category_of_another_name_keeps_its_id_only_if_the_boxes_agree(tmp_path, truth, results):
    categories = [{"id": 1, "name": "face"}, {"id": 3, "name": "palm"}]
    whole = {"categories": categories, "annotations": results}
    assert recalls_of(planned(tmp_path, truth, whole)) == expected(truth, results)
    for each in results:
        each["bbox"] = [110, 5, 8, 8] if each["category_id"] == 3 else each["bbox"]
    with pytest.raises(InputError, match="3 is 'palm', but it is 'hand, open'"):
        recalls_of(planned(tmp_path, truth, whole))


def street(counts):
    """Objects that do not overlap, with this many in each category."""
    kinds = [key for key, count in enumerate(counts, 1) for _ in range(count)]
    shared = {"iscrowd": 0, "area": 900, "skin": "I"}
    return {
        "images": [{"id": at, "file_name": f"{at}.png"} for at in range(len(kinds))],
        "categories": [{"id": key, "name": name} for key, name in enumerate("abcde", 1)],
        "annotations": [
            {"id": at + 1, "image_id": at // 4, "category_id": key, **shared}
            | {"bbox": [40 * (at % 4), 50, 30, 30]}
            for at, key in enumerate(kinds)
        ],
    }


def calling(truth, call):
    return [
        each | {"category_id": call(each["category_id"], at), "score": 0.9}
        for at, each in enumerate(truth["annotations"])
    ]


@pytest.mark.parametrize(
    ("counts", "numbers", "words"),
    [
        ([400, 8, 6], [1, 3, 2], "'b' is always found as 'c'"),
        ([60, 30, 20, 20], [1, 3, 4, 5], "'b' is always found as 'c'"),
        ([300, 12], [1, 5], r"'b' is always found as 'e \(5\)'"),
        ([2, 1], [2, 1], "'a' is always found as 'b'"),
    ],
)
def test_renumbered_categories_stop_the_run_until_mapped(tmp_path, counts, numbers, words):
    truth = street(counts)
    results = calling(truth, lambda key, _: numbers[key - 1])
    with pytest.raises(InputError, match=f"{words}.*label_map"):
        recalls_of(planned(tmp_path, truth, results))
    rows = (f"{name},{number}" for name, number in zip("abcd", numbers, strict=False))
    (tmp_path / "map.csv").write_text("\n".join(["topic,class", *rows]))
    assert recalls_of(planned(tmp_path, truth, results, MAPPED)) == [1] * sum(counts)


@pytest.mark.parametrize(
    "call",
    [
        lambda key, at: key if key == 1 or at % 5 < 2 else 5 - key,  # b and c, more often than not
        lambda key, _: min(key, 2),  # it takes every c for a b
        lambda _, at: at % 3 + 1,  # it guesses
    ],
)
def test_a_detector_that_confuses_categories_is_scored(tmp_path, call):
    truth = street([40, 30, 90])
    results = calling(truth, call)
    assert recalls_of(planned(tmp_path, truth, results)) == expected(truth, results)


def test_two_categories_in_one_place_are_no_swap(tmp_path):
    truth = street([40])
    truth["annotations"] += [a | {"id": -a["id"], "category_id": 2} for a in truth["annotations"]]
    results = [each | {"score": 1 - each["category_id"] / 5} for each in truth["annotations"]]
    assert recalls_of(planned(tmp_path, truth, results)) == [1] * 80


@pytest.mark.parametrize("id_of", [lambda at: at % 7, lambda at: min(at, 50), lambda _: None])
def test_annotations_need_no_ids_of_their_own(tmp_path, truth, results, id_of):
    right = expected(truth, results)
    for at, each in enumerate(truth["annotations"]):
        each["id"] = id_of(at)
    truth["annotations"].append(truth["annotations"][-1])  # as in a file merged with itself
    audit = planned(tmp_path, truth, results)
    assert recalls_of(audit) == right
    assert any("id is repeated or missing" in note for note in audit.catalog.notes)


def test_a_table_cannot_name_an_id_that_annotations_share(tmp_path, truth):
    truth["annotations"][1]["id"] = 1
    (tmp_path / "out.csv").write_text("object_id\n5\n1")
    with pytest.raises(InputError, match="names the annotation 1, but several have that id"):
        _ = planned(tmp_path, truth, exclude="out.csv").catalog


def test_brush_masks_are_objects_or_crowds_as_the_setting_says(tmp_path, truth):
    results, brushed = detected(truth, with_masks=True), copy.deepcopy(truth)
    for at, each in enumerate(brushed["annotations"]):
        truth["annotations"][at]["iscrowd"], each["iscrowd"] = 0, int(at % 5 == 0)
        if each["iscrowd"]:
            pixels = masks.decode(masks.frPyObjects(each["segmentation"], HEIGHT, WIDTH)).ravel("F")
            edges = np.flatnonzero(np.diff(pixels, prepend=0, append=2))
            counts = np.diff(edges, prepend=0).tolist()
            each["segmentation"] = {"size": [HEIGHT, WIDTH], "counts": counts}
    with pytest.raises(InputError, match=r'CVAT.*iscrowd = "objects"'):
        _ = planned(tmp_path, brushed, results).catalog
    for setting, meant in [("objects", truth), ("crowds", brushed)]:
        audit = planned(tmp_path, brushed, results, iscrowd=setting)
        assert recalls_of(audit) == expected(meant, results, "segm")
    for each in brushed["annotations"][10:]:  # as few as in COCO
        each["iscrowd"] = 0
    assert recalls_of(planned(tmp_path, brushed, results)) == expected(brushed, results, "segm")
    brushed["annotations"][0]["attributes"] = {"occluded": False}
    with pytest.raises(InputError, match="CVAT"):
        _ = planned(tmp_path, brushed, results).catalog


def overall(home):
    rows = query(audited(home), "select metric, estimate from estimates where level = 'all'")
    return {row["metric"]: row["estimate"] for row in rows}


@pytest.mark.audit
def test_a_class_of_several_labels_finds_each_and_is_false_once(tmp_path):
    truth = street([20, 20])
    results = calling(truth, lambda *_: 7)
    results += [each | {"bbox": [0, 0, 9, 9], "score": 0.6} for each in results[:4]]
    (tmp_path / "map.csv").write_text("topic,class\na,7\nb,7")
    audit = planned(tmp_path, truth, results, MAPPED)
    assert len(model_results(audit, "m")[DETECTIONS][0]) == 2 * 44
    found = overall(tmp_path)
    assert (found["detection_rate"], found["ap"]) == (1, 1)
    assert found["false_detections"] == pytest.approx(4 / 40)


@pytest.mark.audit
def test_lvis_is_scored_by_its_own_rules(tmp_path):
    truth, generator = made_up(60), random.Random(0)
    truth["annotations"] = [
        each | {"iscrowd": 0}
        for each in truth["annotations"]
        if each["category_id"] == 1 or each["image_id"] % 2
    ]
    results = [each | {"score": generator.random()} for each in detected(truth)]
    for each in truth["categories"]:
        each["frequency"] = "f"
    for image in truth["images"]:
        present = {a["category_id"] for a in truth["annotations"] if a["image_id"] == image["id"]}
        image["neg_category_ids"] = [k for k in {1, 3} - present if generator.random() < 0.5]
        image["not_exhaustive_category_ids"] = [k for k in present if generator.random() < 0.3]
        image["coco_url"] = f"http://example.org/val2017/{image.pop('file_name')}"
    catalog = planned(tmp_path, truth, results).catalog
    assert "val2017/0.png" in catalog.sources()["annotated_photos"]["file_name"].to_pylist()

    def by_lvis(results, iou_thresholds=10):
        known = COCO(copy.deepcopy(truth))
        found = known.loadRes(copy.deepcopy(results))
        evaluation = COCOeval_faster(known, found, "bbox", lvis_style=True, extra_calc=True)
        evaluation.params.maxDets = [1000]
        evaluation.params.iouThrs = evaluation.params.iouThrs[:iou_thresholds]
        evaluation.params.areaRng = evaluation.params.areaRng[:1] * 4
        evaluation.run()
        return evaluation

    # LVIS's own code keeps a photo's best 300 as it loads results, and faster-coco-eval does not.
    results.sort(key=lambda each: -each["score"])
    by_photo = [[r for r in results if r["image_id"] == i["id"]] for i in truth["images"]]
    assert max(map(len, by_photo)) > 300
    capped = by_lvis([each for own in by_photo for each in own[:300]])
    false = [
        each
        for each in by_lvis(results, iou_thresholds=1).cocoDt.anns.values()
        if each.get("fp") and each["score"] >= 0.5 and not (each.get("drop") or each["lvis_mark"])
    ]
    found = overall(tmp_path)
    assert [found["ap"], found["ap50"]] == pytest.approx(capped.stats[:2], 1e-9)
    assert found["average_recall"] == pytest.approx(capped.stats[6], 1e-9)
    assert found["false_detections"] == pytest.approx(len(false) / 60)
