"""Made-up photos of optic discs and their cups, with true and predicted masks."""

import numpy as np
import pandas as pd
from PIL import Image

from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import read_results
from gaplens.steps.settings import load_settings
from gaplens.tasks.segmentation.tables import MASK_SCORES
from tests.audits import configure

SIDE = 96


def disc(centre, radius, cup):
    """The disc is 1, and its cup is 2."""
    distances = np.hypot(*(np.indices((SIDE, SIDE)) - np.reshape(centre, (2, 1, 1))))
    return (distances < radius).astype(np.uint8) + (distances < cup)


def save(path, values, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = values if isinstance(values, Image.Image) else Image.fromarray(values)
    image.save(path, **options)


def write_eyes(folder, people=120):
    """Two eyes for each person. Children's discs are smaller. `unet` misplaces every outline by
    about two pixels, and `tuned` by about one, whoever is in the photo."""
    generator, rows = np.random.default_rng(0), []
    for person in range(people):
        age = "child" if person % 2 else "adult"
        size = generator.uniform(10, 26) if age == "child" else generator.uniform(14, 30)
        camera, weight = generator.choice(["handheld", "desk"]), generator.choice([1, 3])
        for side in ("left", "right"):
            name, centre = f"p{person:03}_{side}", generator.uniform(36, 60, 2)
            radius = size * generator.uniform(0.95, 1.05)
            truth = disc(centre, radius, radius / 2)
            save(folder / f"truth/{name}.png", truth)
            colours = np.array([[150, 60, 35], [215, 140, 80], [245, 215, 160]], np.uint8)
            save(folder / f"photos/{name}.jpg", colours[truth])
            for model, error in [("unet", 2), ("tuned", 1)]:
                moved = centre + generator.normal(0, error, 2)
                save(folder / f"{model}/{name}.png", disc(moved, radius, radius / 2))
            paths = f"photos/{name}.jpg", f"truth/{name}.png"
            rows.append((name, *paths, f"p{person:03}", age, camera, weight))
    eyes = pd.DataFrame(rows, columns=["id", "path", "mask", "patient", "age", "camera", "w"])
    eyes.to_csv(folder / "eyes.csv", index=False)
    return eyes


def planned(home, masks, model=None, photos=None, sections=None, **dataset):
    """The plan of an audit of these true masks, whose ids are a, b, c and so on."""
    catalog = pd.DataFrame({"id": list("abcdefgh")[: len(masks)], "mask": masks, "site": "north"})
    catalog = catalog.assign(path=photos) if photos else catalog
    catalog.to_csv(home / "catalog.csv", index=False)
    configure(
        home,
        {"m": model or {"masks": "predicted"}},
        dataset={"task": "segmentation", **dataset},
        groups={"site": "site"},
        **sections or {},
    )
    return replanned(home)


def replanned(home):
    return AuditPlan(Home(home), load_settings(home / "audit.toml"))


def scores_and_notes(audit, name="m"):
    """Each value by image id, class and metric."""
    rows, notes = read_results(audit.task, audit.jobs[name])[MASK_SCORES]
    rows = rows if isinstance(rows, list) else [row for part in rows for row in part.to_pylist()]
    return {(row["image_id"], row["topic"], row["metric"]): row["value"] for row in rows}, notes


def dice_of(audit, name="m"):
    """Each Dice score by image id and class."""
    scores, _ = scores_and_notes(audit, name)
    return {key[:2]: value for key, value in scores.items() if key[2] == "dice"}
