"""Made-up COCO files, and what pycocotools makes of them."""

import copy
import io
import json
from contextlib import redirect_stdout

import numpy as np
from pycocotools import mask as masks
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests.audits import configure

WIDTH, HEIGHT = 160, 120


def made_up(photos=120, seed=0):
    """Triangles of two categories, with crowds and empty photos. Skin V and VI are the smaller."""
    generator = np.random.default_rng(seed)
    images, annotations = [], []
    for image in generator.permutation(photos).tolist():
        size = {"width": WIDTH, "height": HEIGHT}
        light = ["day", "night"][image % 2]
        images.append({"id": image, "file_name": f"{image}.png", "light": light, **size})
        for _ in range(generator.integers(0, 12)):
            skin = str(generator.choice(["I", "II", "V", "VI", ""]))
            side = generator.uniform(10, 30 if "V" in skin else 45)
            box = np.round([*generator.uniform(0, 70, 2), side, side]).tolist()
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image,
                    "category_id": int(generator.choice([1, 1, 3])),
                    "bbox": box,
                    "area": side * side / 2,
                    "segmentation": triangle(box),
                    "iscrowd": int(generator.random() < 0.05),
                    "attributes": {"skin": skin} if skin else {},
                }
            )
    names = {1: "Face", 2: "never annotated", 3: "hand, open"}
    categories = [{"id": key, "name": name} for key, name in names.items()]
    return {"images": images, "annotations": annotations, "categories": categories}


def detected(truth, seed=0, with_masks=False):
    """It misses small objects, repeats itself, sees things, and gives many tied scores."""
    generator, results = np.random.default_rng(seed), []

    def add(image, category, box, score):
        found = {"image_id": image, "category_id": category, "bbox": box, "score": round(score, 1)}
        if with_masks:
            shape = masks.merge(masks.frPyObjects(triangle(box), HEIGHT, WIDTH))
            found["segmentation"] = shape | {"counts": shape["counts"].decode()}
        results.append(found)

    for each in truth["annotations"]:
        for _ in range(generator.binomial(2, min(1, each["bbox"][2] / 40))):
            box = (each["bbox"] + generator.integers(-2, 3, 4)).tolist()
            add(each["image_id"], each["category_id"], box, generator.uniform(0.3, 1))
    for at, image in enumerate(truth["images"]):
        for _ in range(generator.integers(0, 3) if at else 400):
            box = [*generator.integers(0, 90, 2).tolist(), 20, 20]
            add(image["id"], int(generator.integers(1, 4)), box, generator.uniform(0, 0.7))
    return results


def triangle(box):
    x, y, width, height = box
    return [[x, y, x + width, y, x, y + height]]


def evaluated(truth, results, kind="bbox", images=None, most=100):
    with redirect_stdout(io.StringIO()):
        known = COCO()
        known.dataset = copy.deepcopy({"info": {}, **truth})
        known.createIndex()
        evaluation = COCOeval(known, known.loadRes(copy.deepcopy(results)), kind)
        evaluation.params.imgIds = images or evaluation.params.imgIds
        evaluation.params.maxDets = [1, 10, most]
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation


def recalls(evaluation):
    """By annotation id: the share of IoU thresholds at which pycocotools matches it."""
    cells = [c for c in evaluation.evalImgs if c and c["aRng"] == evaluation.params.areaRng[0]]
    return {
        str(key): (cell["gtMatches"][:, at] > 0).mean()
        for cell in cells
        for at, key in enumerate(cell["gtIds"])
        if not cell["gtIgnore"][at]
    }


def save(home, **files):
    home.mkdir(exist_ok=True)
    for name, content in files.items():
        (home / f"{name}.json").write_text(json.dumps(content))


def planned(home, truth, results=(), model=None, groups=None, sections=None, **dataset):
    """The audit's inputs, read as a run reads them, with no run."""
    save(home, truth=truth, results=results)
    models = {"m": model or {"detections": "results.json"}}
    dataset = {"catalog": "truth.json"} | dataset
    configure(home, models, dataset=dataset, groups=groups or {"skin": "skin"}, **sections or {})
    return AuditPlan(Home(home), load_settings(home / "audit.toml"))
