"""Real data that is not ours to ship. It is read in place, from a folder beside the checkout."""

import csv
import math
import re
from pathlib import Path

from PIL import Image

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def dollar_street_rows():
    """The 36,753 rows of the published B/32 scores, parsed without the product's reader."""
    with (DATA / "published" / "scores_vit_b_32.csv").open(encoding="utf-8") as file:
        return [
            {
                "id": row["id"],
                "topics": sorted({t.strip().lower() for t in re.split(r",(?! )", row["topics"])}),
                "country": row["country.name"],
                "income": float(row["income"]),
            }
            for row in csv.DictReader(file)
        ]


def photos():
    with (DATA / "photos" / "catalog.csv").open(encoding="utf-8") as file:
        return [DATA / "photos" / row["imageRelPath"] for row in csv.DictReader(file)]


def originals():
    """The twelve that were not resized: 9 to 24 megapixels."""
    return [path for path in photos() if math.prod(Image.open(path).size) > 8_000_000]


def published_matches():
    """The photos that match just one row of the published B/32 scores by country, income and
    topic, with its `score`. The rows name no file, so a few are of another photo."""
    import pandas as pd

    key = ["country.name", "income", "topics"]
    ours = pd.read_csv(DATA / "photos" / "catalog.csv").assign(path=photos())
    theirs = pd.read_csv(DATA / "published" / "scores_vit_b_32.csv")
    ours["topics"], theirs["topics"] = ours.topics.str.lower(), theirs.topics.str.lower()
    theirs = theirs.assign(income=theirs.income.round().astype(int), score=theirs["CLIP score"])
    return ours.merge(theirs.drop_duplicates(key, keep=False)[[*key, "score"]], on=key)
