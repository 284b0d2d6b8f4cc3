"""COCO catalogs and results, up to the matches. None of this needs dbt."""

import pytest

from gaplens.base.errors import InputError
from gaplens.steps.preflight import check_names
from gaplens.tasks.detection.tables import DETECTIONS, MATCHES
from tests import catalogs
from tests.plans import model_results
from tests.scenes import detected, evaluated, made_up, planned, recalls


@pytest.fixture
def truth():
    return made_up(30)


def matched(audit):
    return model_results(audit, "m")


def recalls_of(audit):
    rows = matched(audit)[MATCHES][0].to_pylist()
    usable = set(catalogs.usable(audit.catalog, "image_id"))
    return {row["image_id"]: row["recall"] for row in rows if row["image_id"] in usable}


@pytest.mark.parametrize("kind", ["bbox", "segm"])
def test_each_object_is_matched_as_by_pycocotools(tmp_path, truth, kind):
    results = detected(truth, with_masks=True)
    audit = planned(tmp_path, truth, results, {"detections": "results.json", "iou_type": kind})
    assert recalls_of(audit) == pytest.approx(recalls(evaluated(truth, results, kind)))


def test_every_annotation_is_usable_or_has_a_reason(tmp_path, truth):
    for each, change in zip(
        truth["annotations"],
        [{"iscrowd": 1}, {"image_id": 999}, {"category_id": 9}, {"bbox": [1, 2]}],
        strict=False,
    ):
        each.update(change)
    catalog = planned(tmp_path, truth).catalog
    reasons = [fault or why for fault, why in catalogs.each(catalog, "fault", "exclusion")]
    assert len(reasons) == len(truth["annotations"])
    for reason, word in zip(reasons, ["crowd", "'999'", "'9'", "bbox"], strict=False):
        assert word in reason
    assert {topic for [topic] in catalogs.usable(catalog, "topics")} == {"face", "hand, open"}


def test_groups_come_from_fields_attributes_and_joined_tables(tmp_path, truth):
    first, image = truth["annotations"][0], truth["annotations"][0]["image_id"]
    first.update(age="old", attributes={"skin": "V"})
    (tmp_path / "people.csv").write_text(
        f"filename,person_id,hair\n{image}.png,1,curly\nx,777,none"
    )
    (tmp_path / "sites.csv").write_text(f"image_id,site\n{image},north")
    groups = {name: name for name in ["age", "skin", "hair", "site", "light", "size"]}
    files = ["truth.json", "people.csv", "sites.csv"]
    catalog = planned(tmp_path, truth, groups=groups, catalog=files).catalog
    light = ["day", "night"][image % 2]
    assert catalogs.levels(catalog)[0] == ("old", "V", "curly", "north", light, first["bbox"][2])
    assert catalog.photo_dimensions == ["site", "light"]
    assert any("'777'" in note for note in catalog.notes)


def test_an_excluded_object_keeps_its_detection_from_counting_as_false(tmp_path, truth):
    truth["annotations"] = [each | {"iscrowd": 0} for each in truth["annotations"]]
    results = [each | {"score": 0.9, "segmentation": None} for each in truth["annotations"]]
    (tmp_path / "out.csv").write_text("object_id,reason\n1,blurred")
    audit = planned(tmp_path, truth, results, exclude="out.csv")
    assert catalogs.each(audit.catalog, "exclusion")[0] == "blurred"
    hits = [each[0] for each in matched(audit)[DETECTIONS][0]["is_hit"].to_pylist()]
    assert (hits.count(None), hits.count(False)) == (1, 0)


def test_samples_exclusions_and_where_take_whole_photos(tmp_path, truth):
    image = truth["annotations"][0]["image_id"]
    (tmp_path / "out.csv").write_text(f"image_id\n{image}")
    for dataset, count in [
        ({"sample": 10}, 10),
        ({"exclude": "out.csv"}, 29),
        ({"where": {"light": "day"}}, 15),
    ]:
        catalog = planned(tmp_path, truth, **dataset).catalog
        photos = catalog.sources()["annotated_photos"]["unit_id"].to_pylist()
        kept = [a for a in truth["annotations"] if f"photo/{a['image_id']}" in photos]
        assert len(photos) == count
        assert catalogs.usable(catalog, "image_id") == [
            str(each["id"]) for each in kept if not each["iscrowd"]
        ]


def test_no_photo_has_an_ap_where_only_some_kinds_of_people_are_chosen(tmp_path, truth):
    for where, expected in [({"skin": "V"}, []), ({"category": "face"}, ["overall"])]:
        photos = planned(tmp_path, truth, where=where).catalog.sources()["annotated_photos"]
        assert photos["dimensions"].to_pylist() == [expected] * 30


def test_a_cluster_holds_whole_photos(tmp_path, truth):
    catalog = planned(tmp_path, truth, columns={"cluster": "light"}).catalog
    assert set(catalog.table["cluster"].to_pylist()) == {"day", "night"}
    with pytest.raises(InputError, match="must hold whole photos"):
        _ = planned(tmp_path, truth, groups={"l": "light"}, columns={"cluster": "skin"}).catalog


def corners(each):
    x, y, width, height = each["bbox"]
    return {"bbox": [x, y, x + width, y + height]}


def centres(each):
    x, y, width, height = each["bbox"]
    return {"bbox": [x + width / 2, y + height / 2, width, height]}


def fractions(each):
    return {"bbox": [number / 160 for number in each["bbox"]]}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (corners, "results.json: the boxes look like corners, as"),
        (centres, "look like centres"),
        (fractions, "look like fractions"),
        (lambda each: {"image_id": f"x{each['image_id']}"}, "has the image_id 'x.*lacks"),
        (lambda each: {"category_id": each["category_id"] - 1}, "category_id '0'"),
        (lambda each: {"category_id": 4 - each["category_id"]}, "found as 'hand, open'"),
        (lambda each: {"category_id": 2}, "'face' is always found as 'never annotated"),
        (lambda each: {"score": None}, "detection 1 has no score"),
        (lambda each: {"score": 100 * each["score"]}, "Set the `threshold`"),
        (lambda each: {"segmentation": {"size": [160, 120], "counts": [19200]}}, "120 by 160"),
    ],
)
def test_misread_results_stop_the_run(tmp_path, truth, change, words):
    results = [each | change(each) for each in detected(truth)]
    with pytest.raises(InputError, match=words):
        matched(planned(tmp_path, truth, results))


def test_a_threshold_must_be_on_the_scale_of_the_scores(tmp_path, truth):
    results, model = detected(truth), {"detections": "results.json", "threshold": 50}
    with pytest.raises(InputError, match="threshold: 50 is not on the scale"):
        matched(planned(tmp_path, truth, results, model))
    in_percent = [each | {"score": 100 * each["score"]} for each in results]
    assert len(matched(planned(tmp_path, truth, in_percent, model))[DETECTIONS][0])


@pytest.mark.parametrize("change", [corners, centres, fractions])
def test_misread_annotations_stop_the_run(tmp_path, truth, change):
    results = detected(truth)
    truth["annotations"] = [each | change(each) for each in truth["annotations"]]
    with pytest.raises(InputError, match=f"truth.json: .*look like {change.__name__}.* annotation"):
        matched(planned(tmp_path, truth, results))


def test_a_label_map_renumbers_categories(tmp_path, truth):
    results = detected(truth)
    (tmp_path / "map.csv").write_text('topic,class\nface,0\n"hand, open",2')
    shifted = [each | {"category_id": each["category_id"] - 1} for each in results]
    model = {"detections": "results.json", "label_map": "map.csv"}
    found = recalls_of(planned(tmp_path, truth, shifted, model))
    assert found == pytest.approx(recalls(evaluated(truth, results)))


def test_a_model_must_suit_the_catalog(tmp_path, truth):
    with pytest.raises(InputError, match="finds no objects"):
        check_names(planned(tmp_path, truth, model={"predictions": "results.json"}))
    with pytest.raises(InputError, match="Give a COCO file"):
        check_names(planned(tmp_path, truth, catalog="table.csv"))
