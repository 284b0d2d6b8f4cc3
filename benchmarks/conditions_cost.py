"""What four conditions cost, against one clean pass: for the photos alone, and for an audit."""

import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.shared import DATA, originals, photos
from benchmarks.timing import GAPLENS, seconds
from embeddings.conditions.condition import CLEAN, find_condition
from embeddings.engines.local import ImageEmbedder
from embeddings.models.checkpoints import resolve
from embeddings.options import Options
from embeddings.photos.files import Photo, stamp_photos

MODEL = "vit-b-32"
FOUR = {"exposure": -4, "blur": 0.02, "jpeg": 5, "resolution": 64}
FACES = DATA / "fairface" / "fairface_label_val.csv"


def passes(paths):
    """Seconds for a clean pass into an empty cache, and then for the conditions. The median of
    three, after one round that loads the model."""
    checkpoint, found = resolve(MODEL, Path()), []
    stamps, _ = stamp_photos(Photo(str(path)) for path in paths)
    changed = [find_condition(name, name, strength, Path()) for name, strength in FOUR.items()]
    for _ in range(4):
        with tempfile.TemporaryDirectory() as cache:
            found.append([])
            for conditions in ([CLEAN], changed):
                embedder = ImageEmbedder(
                    Path(cache), [checkpoint], Options(), conditions=conditions
                )
                start = time.perf_counter()
                embedder.embed(stamps)
                found[-1].append(time.perf_counter() - start)
    return pd.DataFrame(found[1:]).median().tolist()


def audits():
    """Seconds for the command in a new home, without and with the conditions."""
    command = [GAPLENS, "run", FACES, "--label", "gender", "--by", "race", "--model", MODEL]
    flags = [f"--condition={name}:{strength}" for name, strength in FOUR.items()]
    with tempfile.TemporaryDirectory() as folder:
        homes = [["--home", f"{folder}/clean"], ["--home", f"{folder}/changed", *flags]]
        return [seconds(*command, *each) for each in homes]


if __name__ == "__main__":
    faces = [FACES.parent / name for name in pd.read_csv(FACES).file[:200]]
    middling = [path for path in photos() if path not in originals()]
    cases = {
        "200 faces of 224 pixels": lambda: passes(faces),
        f"{len(middling)} photos of about a megapixel": lambda: passes(middling),
        f"{len(originals())} photos of 9 to 24 megapixels": lambda: passes(originals()),
        "the command on 700 faces, with the clean pass and the report": audits,
    }
    print("| photos | clean | four conditions | ratio |\n| --- | --- | --- | --- |")
    for name, measure in cases.items():
        clean, changed = measure()
        print(f"| {name} | {clean:.1f} | {changed:.1f} | {changed / clean:.1f} |", flush=True)
