"""The review and the remedies on 700 real FairFace photos, with the default model."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit
from PIL import Image, ImageOps

from benchmarks.planted import collection, rows_of, swapped
from benchmarks.shared import DATA
from benchmarks.timing import GAPLENS
from gaplens.analysis.collection import read_collection, read_topic_vectors
from gaplens.analysis.neighbors import build_index
from gaplens.analysis.suspects import doubted_labels
from gaplens.home import Home
from gaplens.warehouse import open_build

CATALOG = DATA / "fairface" / "fairface_label_val.csv"
AGES = {
    "0-2": "a baby",
    "03-Sep": "a child aged 3 to 9",  # a spreadsheet made dates of two ranges
    "Oct-19": "a teenager aged 10 to 19",
    "20-29": "a person in their twenties",
    "30-39": "a person in their thirties",
    "40-49": "a person in their forties",
    "50-59": "a person in their fifties",
    "60-69": "a person in their sixties",
    "more than 70": "a person over seventy",
}
TEMPLATES = {
    "default": "This is a photo of {topic}",
    "bare": "{topic}",
    "face": "a close-up of the face of {topic}",
}
CHANGES = {
    "saved again": lambda photo: photo,
    "halved": lambda photo: photo.reduce(2),
    "mirrored": ImageOps.mirror,
    "cropped": lambda photo: ImageOps.crop(photo, photo.width // 20),
}
COPIED, DRAWS = 20, 20


def audit(home, catalog, label, **sections):
    settings = {
        "dataset": {"catalog": str(catalog), "columns": {"topics": label}},
        "groups": {"race": "race", "gender": "gender"},
    }
    home.settings_file.write_text(tomlkit.dumps(settings | sections))
    subprocess.run([GAPLENS, "run", "--home", home.root], check=True, capture_output=True)


def print_swaps(home):
    with open_build(home) as database:
        images = read_collection(database, home.model_file("siglip2", "image_vectors"))
    topics = read_topic_vectors(home.model_file("siglip2", "prompts/default"), images.topics)
    is_original = [not name.startswith("copies") for name in images.ids.to_pylist()]
    vectors, truth = images.vectors[is_original], images.labels.indices[is_original]

    def doubted(labels):
        found = collection(vectors, labels, topics=len(topics))
        return rows_of(doubted_labels(found, build_index(found), topics)["image_id"])

    draws = [swapped(np.random.default_rng(seed), truth, 0.05) for seed in range(DRAWS)]
    is_swap = np.concatenate([(labels != truth)[doubted(labels)] for labels in draws])
    print(
        f"{len(doubted(truth))} suspect as labelled. With 5% swapped: precision "
        f"{is_swap.mean():.0%}, recall {is_swap.sum() / np.sum(draws != truth):.0%}"
    )


def ages(home):
    pd.Series(AGES, name="text").rename_axis("topic").to_csv(home.root / "ages.csv")
    prompts = {name: {"template": text, "topics": "ages.csv"} for name, text in TEMPLATES.items()}
    audit(home, CATALOG, "age", prompts=prompts, analysis={"remedies": True})
    with open_build(home) as database:
        remedies = database.table("remedies").df()
        print(remedies.iloc[:, 2:12].round(3).to_string(index=False))
        print(database.table("near_duplicates"))
    print_swaps(home)


def genders_with_copies(home):
    rows = pd.read_csv(CATALOG).rename(columns={"file": "id"})
    rows["path"] = [CATALOG.parent / name for name in rows.id]
    (home.root / "copies").mkdir(exist_ok=True)
    originals = {}
    for at, change in enumerate(list(CHANGES) * COPIED):
        name = f"copies/{change}-{at}.jpg"
        CHANGES[change](Image.open(rows.path[at])).save(home.root / name, quality=75)
        originals[name] = rows.id[at]
    copies = rows[: len(originals)].assign(id=list(originals), path=list(originals))
    pd.concat([rows, copies]).to_csv(home.root / "catalog.csv", index=False)
    audit(home, "catalog.csv", "gender")
    with open_build(home) as database:
        pairs = database.sql("select image_id, other_image_id from near_duplicates").fetchall()
    for change in CHANGES:
        found = sum(pair in pairs for pair in originals.items() if change in pair[0])
        print(f"{change}: {found} of {COPIED} copies found")
    print(f"{len(set(pairs) - originals.items())} other pairs")
    print_swaps(home)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="keeps the vectors; its settings are replaced")
    with tempfile.TemporaryDirectory() as folder:
        home = Home(parser.parse_args().home or folder)
        home.root.mkdir(parents=True, exist_ok=True)
        ages(home)
        genders_with_copies(home)


if __name__ == "__main__":
    main()
