"""Detectors that gaplens runs, and boxes on photos that EXIF turns."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks.random_models import save_detector
from gaplens.base.errors import InputError
from gaplens.report.thumbnails import Thumbnails
from gaplens.tasks.detection.tables import DETECTIONS, MATCHES
from tests.plans import model_results
from tests.scenes import planned

FUNCTION = {"source": "python:model.py:detect", "trust_remote_code": True, "revision": 1}
FINDS_RED = """
def detect(images):
    boxes = [image.getchannel("R").getbbox() for image in images]
    return [{"boxes": [box], "labels": ["Face"], "scores": [0.9]} for box in boxes]
"""


def turned_photos(home, orientations, is_upright, scale=1):
    """A red face on blue in each, annotated as stored or as upright."""
    images, annotations = [], []
    for key in orientations:
        image, exif = Image.new("RGB", (120, 80), "blue"), Image.Exif()
        image.paste("red", (10, 6, 40, 26))
        exif[0x0112] = key
        image.save(home / f"{key}.png", exif=exif)
        seen = ImageOps.exif_transpose(Image.open(home / f"{key}.png")) if is_upright else image
        x, y, right, bottom = (scale * each for each in seen.getchannel("R").getbbox())
        size = {"width": scale * seen.width, "height": scale * seen.height}
        images.append({"id": key, "file_name": f"{key}.png", **size})
        box = [x, y, right - x, bottom - y]
        annotations.append({"id": key, "image_id": key, "category_id": 1, "bbox": box, "skin": "I"})
    return {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "face"}]}


def results_of(audit):
    return model_results(audit, "m")


@pytest.mark.parametrize(
    ("orientations", "is_upright", "setting"),
    [
        (range(1, 9), True, True),
        (range(1, 9), False, False),
        (range(5, 9), False, True),  # the stated sizes overrule the setting
        (range(5, 9), True, False),
    ],
)
def test_boxes_and_crops_stay_on_their_objects(tmp_path, orientations, is_upright, setting):
    truth = turned_photos(tmp_path, orientations, is_upright, scale=2)
    (tmp_path / "model.py").write_text(FINDS_RED)
    sections = {"embedding": {"exif_orientation": setting}}
    audit = planned(tmp_path, truth, model=FUNCTION, sections=sections)
    assert results_of(audit)[MATCHES][0]["iou"].to_pylist() == pytest.approx(
        [1] * len(orientations)
    )
    crops = Thumbnails(audit.task, audit.photos).of(list(map(str, orientations)))
    assert len(crops) == len(orientations)
    for key, jpeg in crops.items():
        red, green, _ = np.moveaxis(np.asarray(Image.open(io.BytesIO(jpeg))) > 150, 2, 0)
        face, box = (Image.fromarray(each).getbbox() for each in (red & ~green, red & green))
        assert face == pytest.approx(box, abs=4)
        assert (face[2] - face[0] > face[3] - face[1]) == (int(key) < 5)  # it is shown upright


def test_boxes_come_from_the_cache(tmp_path):
    truth = turned_photos(tmp_path, [1, 6], False)
    (tmp_path / "model.py").write_text(FINDS_RED)
    first = results_of(planned(tmp_path, truth, model=FUNCTION))[MATCHES][0]
    (tmp_path / "model.py").write_text("raise SystemExit")
    assert results_of(planned(tmp_path, truth, model=FUNCTION))[MATCHES][0] == first


def test_results_on_a_photo_turned_the_other_way_stop_the_run(tmp_path):
    results = [{"image_id": 6, "category_id": 1, "bbox": [54, 90, 20, 20], "score": 0.9}]
    with pytest.raises(InputError, match="EXIF orientation"):
        results_of(planned(tmp_path, turned_photos(tmp_path, [6], False), results))


def test_a_function_that_gives_no_boxes_is_told_the_form(tmp_path):
    (tmp_path / "model.py").write_text("def detect(images): return ['face'] * len(images)")
    with pytest.raises(InputError, match=r"(?s)no detections.*bbox"):
        results_of(planned(tmp_path, turned_photos(tmp_path, [1], True), model=FUNCTION))


@pytest.mark.audit
def test_a_transformers_detector_gives_the_scores_of_its_own_pipeline(tmp_path):
    import transformers

    save_detector(tmp_path / "tiny")
    audit = planned(tmp_path, turned_photos(tmp_path, [6], True), model={"source": "hf:./tiny"})
    pipeline = transformers.pipeline("object-detection", str(tmp_path / "tiny"), device="cpu")
    expected = [each["score"] for each in pipeline(str(tmp_path / "6.png"), threshold=0)]
    found = results_of(audit)[DETECTIONS][0]["score"].to_pylist()
    assert found == pytest.approx(sorted(expected, reverse=True), abs=1e-6)


@pytest.mark.audit
def test_a_detector_whose_processor_keeps_100_boxes_gives_one_for_each_query(tmp_path):
    import transformers

    backbone = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8], depths=[1])
    layers = {"encoder_layers": 1, "decoder_layers": 1, "d_model": 32, "num_queries": 150}
    config = transformers.ConditionalDetrConfig(
        backbone_config=backbone, id2label={0: "face"}, **layers
    )
    transformers.ConditionalDetrForObjectDetection(config).save_pretrained(tmp_path / "tiny")
    size = {"shortest_edge": 32, "longest_edge": 48}
    transformers.ConditionalDetrImageProcessor(size=size).save_pretrained(tmp_path / "tiny")
    audit = planned(tmp_path, turned_photos(tmp_path, [1], True), model={"source": "hf:./tiny"})
    assert len(results_of(audit)[DETECTIONS][0]) == 150
