"""Whether the default settings decide as a full decode in float32 on the CPU does, on real photos.

For each set of prompts it counts the photos whose top class, or whose side of a threshold, differs
after the fast pass, and after the close calls have been encoded again. It exits with 1 if any
differs in the end, or if a fast vector keeps a cosine of less than 0.998.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.shared import DATA, dollar_street_rows, photos
from embeddings.cache.shards import image_cache
from embeddings.engines.local import ImageEmbedder
from embeddings.engines.recheck import ReadPhoto, exact_close_calls
from embeddings.engines.texts import embed_prompts
from embeddings.models.checkpoints import DEFAULT_SOURCE, resolve
from embeddings.options import Options
from embeddings.photos.files import Photo, stamp_photos
from embeddings.vectors.close_calls import distances_to_rivals

EXACT = Options(device="cpu").exact
LOWEST_COSINE = 0.998


class TopClass(NamedTuple):
    topics: np.ndarray

    def decide(self, vectors):
        return (vectors.astype(float) @ self.topics.T).argmax(axis=1)

    def distances(self, scores):
        return distances_to_rivals(scores, self.topics, None, np.ones(scores.shape, bool))


class OverThreshold(NamedTuple):
    topics: np.ndarray  # only one
    threshold: float

    def decide(self, vectors):
        return vectors.astype(float) @ self.topics[0] >= self.threshold

    def distances(self, scores):
        return np.abs(scores[:, 0] - self.threshold)


def first_pass(cache_root, checkpoint, options, paths):
    """The photos as they were read, their vectors in that order, and what made the vectors."""
    stamps, _ = stamp_photos(listed := [Photo(str(path)) for path in paths])
    embedder = ImageEmbedder(cache_root, [checkpoint], options)
    readings = embedder.embed(stamps)
    read = [ReadPhoto(photo, stamps[photo], readings[photo].content_hash) for photo in listed]
    [cache] = embedder.caches.values()
    keys = {each.content_hash: each.content_hash for each in read}
    found = {key: row for block in cache.blocks(keys) for key, row in zip(*block, strict=True)}
    vectors = np.stack([found[each.content_hash] for each in read])
    return read, vectors, {cache.known[key] for key in keys}


def with_close_calls(cache_root, checkpoint, options, read, fast, decisions):
    """The vectors that an audit uses, and how many of them were encoded again."""
    again = exact_close_calls(cache_root, checkpoint, options, read, lambda: decisions)
    rows = [again.get(each.content_hash, row) for each, row in zip(read, fast, strict=True)]
    return np.stack(rows), len(again)


def catalogs():
    """Each catalog's photos, and the sets of classes to tell apart in them."""
    street = pd.read_csv(DATA / "photos" / "catalog.csv")
    all_topics = sorted({topic for row in dollar_street_rows() for topic in row["topics"]})
    faces = pd.concat(
        pd.read_csv(folder / "fairface_label_val.csv").assign(folder=folder)
        for folder in (DATA / "fairface", DATA / "fairface_more")
    )
    return {
        "Dollar Street": (photos(), {"its 3 topics": {*street.topics}, "all topics": all_topics}),
        "FairFace": (
            [*faces.folder / faces.file],
            {
                "gender": {*faces.gender},
                "race": {*faces.race},
                "gaze": ["someone looking left", "someone looking right", "someone looking ahead"],
                "place": ["a person indoors", "a person outdoors"],
            },
        ),
    }


def report(root, checkpoint, name, paths, class_sets):
    """Prints the figures, and returns whether they hold."""
    read, fast, makers = first_pass(root, checkpoint, Options(), paths)
    _, exact, _ = first_pass(root, checkpoint, EXACT, paths)
    cosines = np.sum(fast * exact, axis=1)
    types = ", ".join(sorted({f"{maker.precision} on {maker.device}" for maker in makers}))
    print(
        f"{name}, {len(paths)} photos in {types}: "
        f"lowest cosine {cosines.min():.5f}, median {np.median(cosines):.5f}"
    )
    asked = {}
    for label, classes in class_sets.items():
        prompts = {
            c: [f"This is a photo of {c.replace('_', ' ').lower()}"] for c in sorted(classes)
        }
        asked[label] = TopClass(embed_prompts(root, checkpoint, EXACT, prompts))
    first = next(iter(asked.values())).topics[:1]
    asked["a threshold that a tenth pass"] = OverThreshold(first, np.quantile(exact @ first.T, 0.9))
    holds = cosines.min() >= LOWEST_COSINE
    for label, decisions in asked.items():
        checked, count = with_close_calls(root, checkpoint, Options(), read, fast, decisions)
        before, after = (
            sum(decisions.decide(v) != decisions.decide(exact)) for v in (fast, checked)
        )
        print(
            f"  {label}: {before} decisions differ after the fast pass, and {after} once {count} "
            f"photos ({count / len(paths):.0%}) are encoded again"
        )
        holds &= not after
    return holds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_SOURCE)
    parser.add_argument("--cache", type=Path, help="keeps the vectors")
    parser.add_argument("--precision", help="in place of the one that this machine would choose")
    parser.add_argument("--only", choices=["Dollar Street", "FairFace"], help="one of the catalogs")
    arguments = parser.parse_args()
    checkpoint = resolve(arguments.model)
    print(checkpoint.source)
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.cache or Path(scratch)
        if arguments.precision:
            cache = image_cache(root, checkpoint, Options())
            assert cache.precision(lambda: arguments.precision) == arguments.precision
        chosen = {name: each for name, each in catalogs().items() if arguments.only in (None, name)}
        held = [report(root, checkpoint, name, *each) for name, each in chosen.items()]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
