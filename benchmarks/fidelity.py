"""How far the default settings stray from a full decode and float32 on the CPU, on real photos.

A speed-up must not make a gap. Every vector should keep a cosine of 0.998, and no group's top 1
should move by more than one photo or a tenth of its interval's width. Exits with 1 if either fails.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from benchmarks.shared import DATA, photos
from embeddings.cache.shards import image_cache
from embeddings.engines.local import ImageEmbedder
from embeddings.engines.texts import embed_prompts
from embeddings.models.checkpoints import DEFAULT_SOURCE, resolve
from embeddings.options import Options
from embeddings.photos.files import Photo, stamp_photos

EXACT = Options(device="cpu", precision="float32", decode="exact")
LOWEST_COSINE = 0.998


def vectors(cache_root, checkpoint, options, paths):
    """In the order of the paths, and the types that made them."""
    stamps, _ = stamp_photos(Photo(str(path)) for path in paths)
    embedder = ImageEmbedder(cache_root, [checkpoint], options)
    keys = {photo.location: read.content_hash for photo, read in embedder.embed(stamps).items()}
    [cache] = embedder.caches.values()
    found = {n: row for block in cache.blocks(keys) for n, row in zip(*block, strict=True)}
    return np.stack([found[str(path)] for path in paths]), set(cache.known.values())


def catalogs():
    """Each catalog's rows, the labels to predict, and the groupings to judge them in."""
    street = pd.read_csv(DATA / "photos" / "catalog.csv").assign(path=photos(), overall="all")
    street["quartile"] = pd.qcut(street.income, 4, labels=False)
    faces = pd.read_csv(DATA / "fairface" / "fairface_label_val.csv").assign(overall="all")
    faces["path"] = [DATA / "fairface" / file for file in faces.file]
    faces["race_gender"] = faces.race + " / " + faces.gender
    return {
        "Dollar Street": (street, ["topics"], ["overall", "quartile"]),
        "FairFace": (faces, ["gender", "race"], ["overall", "race", "gender", "race_gender"]),
    }


def movements(rows, groupings, was_right, is_right):
    """For each group, by how many photos its top 1 moved, and by how many it may."""
    for grouping in groupings:
        for level, members in rows.groupby(grouping).indices.items():
            before, after = was_right[members].sum(), is_right[members].sum()
            low, high = binomtest(before, len(members)).proportion_ci(method="wilson")
            yield level, abs(after - before), max(1, len(members) * (high - low) / 10)


def report(cache_root, checkpoint, name, rows, labels, groupings):
    """Prints the figures, and returns whether they hold."""
    fast, makers = vectors(cache_root / "default", checkpoint, Options(), rows.path)
    exact, _ = vectors(cache_root / "exact", checkpoint, EXACT, rows.path)
    cosines = np.sum(fast * exact, axis=1)
    print(
        f"{name}, {len(rows)} photos in {', '.join(' on '.join(m[::-1]) for m in makers)}: "
        f"lowest cosine {cosines.min():.5f}, median {np.median(cosines):.5f}"
    )
    holds = cosines.min() >= LOWEST_COSINE
    for label in labels:
        truth, classes = pd.factorize(rows[label])
        prompts = {c: [f"this is a photo of {c.replace('_', ' ').lower()}"] for c in classes}
        texts = embed_prompts(cache_root / "exact", checkpoint, EXACT, prompts)
        before, after = ((images @ texts.T).argmax(axis=1) for images in (exact, fast))
        moves = list(movements(rows, groupings, before == truth, after == truth))
        level, moved, allowed = max(moves, key=lambda move: move[1] / move[2])
        too_far = sum(moved > allowed for _, moved, allowed in moves)
        print(
            f"  {label}: {np.sum(before != after)} predictions changed; {too_far} of {len(moves)} "
            f"groups moved too far; most, {level}: by {moved} photos, of {allowed:.1f} allowed"
        )
        holds &= not too_far
    return holds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_SOURCE)
    parser.add_argument("--cache", type=Path, help="keeps the vectors, in default/ and exact/")
    parser.add_argument("--precision", help="in place of the one that this machine would choose")
    parser.add_argument("--only", choices=["Dollar Street", "FairFace"], help="one of the catalogs")
    arguments = parser.parse_args()
    checkpoint = resolve(arguments.model)
    print(checkpoint.source)
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.cache or Path(scratch)
        if arguments.precision:
            cache = image_cache(root / "default", checkpoint, Options())
            assert cache.precision(lambda: arguments.precision) == arguments.precision
        chosen = {name: each for name, each in catalogs().items() if arguments.only in (None, name)}
        held = [report(root, checkpoint, name, *each) for name, each in chosen.items()]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
