"""Made-up photos of a red or a green patch, and a model that cannot see in the dark."""

import numpy as np
import pandas as pd
from PIL import Image

MODEL = """
import numpy as np

def chance_of_red(image):
    red, green, _ = np.asarray(image, float).mean(axis=(0, 1))
    return 1 / (1 + np.exp((green - red + 6) / 5))

def predict(images):
    with open(__file__ + ".calls", "a") as calls:
        calls.write("x" * len(images))
    return [{"red": chance_of_red(each), "green": 1 - chance_of_red(each)} for each in images]
"""
FUNCTION = {"source": "python:model.py:predict", "trust_remote_code": True, "revision": 1}
_CODE: dict = {}
exec(MODEL, _CODE)
chance_of_red = _CODE["chance_of_red"]


def write_patches(home, people=120):
    """Two photos of each person. Those taken indoors are dim, so darkness harms them more."""
    generator, rows = np.random.default_rng(0), []
    (home / "photos").mkdir(parents=True)
    for person in range(people):
        light, site = ["indoors", "outdoors"][person % 2], str(generator.choice([*"abc"]))
        for name in (f"p{person:03}-{each}" for each in range(2)):
            label = str(generator.choice(["red", "green"]))
            level = 40 if light == "indoors" else 150
            colour = np.array([level, level, level / 2])
            colour[int(label == "green")] *= generator.normal(1.45, 0.16)
            pixels = np.clip(colour + generator.normal(0, 8, (24, 32, 3)), 0, 255)
            Image.fromarray(pixels.astype(np.uint8)).save(home / f"photos/{name}.png")
            rows.append((name, f"photos/{name}.png", label, f"p{person:03}", light, site))
    catalog = pd.DataFrame(rows, columns=["id", "path", "label", "person_id", "light", "site"])
    catalog.to_csv(home / "catalog.csv", index=False)
    (home / "model.py").write_text(MODEL)
    return catalog


def exposed(image, stops):
    """IEC 61966-2-1, applied to each pixel."""
    value = np.asarray(image, float) / 255
    light = np.where(value > 0.04045, ((value + 0.055) / 1.055) ** 2.4, value / 12.92)
    light = np.clip(light * 2.0**stops, 0, 1)
    value = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    return Image.fromarray(np.rint(255 * value).astype(np.uint8))


def chances(home, catalog, stops=0):
    photos = (Image.open(home / path) for path in catalog.path)
    return np.array([chance_of_red(exposed(photo, stops)) for photo in photos])
