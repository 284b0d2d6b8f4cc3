"""The review's index against faiss and usearch, on one thread and seeded vectors.

    pip install faiss-cpu usearch
    python -m benchmarks.neighbors 37000 gaplens faiss usearch

Each does a review's work: it builds an index, searches narrowly for a copy of every vector, and
widely for the ten nearest neighbours of a tenth of them.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from benchmarks.timing import cost
from embeddings.vectors.blocks import unit
from gaplens.analysis.neighbors import NEIGHBORS, PART_SIZE, PARTS_SEARCHED, build_index, nearest

WIDTH, TOPICS, KINDS_PER_TOPIC, CHECKED = 512, 265, 8, 500


def seeded_vectors(count):
    """A shared direction, topics of unequal size, kinds within them and noise, with variances that
    fall as 1 / rank. The last rows are near copies of the first."""
    generator = np.random.default_rng(0)

    def spread(rows):
        scales = np.arange(1, WIDTH + 1, dtype=np.float32) ** -0.5
        return generator.standard_normal((rows, WIDTH), np.float32) * scales

    topic = generator.choice(TOPICS, count, p=generator.dirichlet(np.ones(TOPICS)))
    kind = topic * KINDS_PER_TOPIC + generator.integers(KINDS_PER_TOPIC, size=count)
    vectors = spread(TOPICS)[topic] + 0.5 * spread(TOPICS * KINDS_PER_TOPIC)[kind] + spread(count)
    vectors[-CHECKED:] = vectors[:CHECKED] + 0.3 * spread(CHECKED)
    return unit(vectors + 4 * unit(generator.normal(size=(1, WIDTH))))


def gaplens(vectors, asking):
    rows = np.arange(len(vectors))
    index = build_index(SimpleNamespace(vectors=vectors, twins=rows, clusters=rows))
    point, neighbor, _ = nearest(index, rows, 3, at_least=0.9, in_own_too=True)
    copies = np.full(len(rows), -1)
    copied, first = np.unique(point, return_index=True)
    copies[copied] = neighbor[first]
    return copies, nearest(index, rows[:asking], PARTS_SEARCHED)[1].reshape(asking, -1)


def faiss(vectors, asking):
    """An inverted file, with as many parts as gaplens has and searches."""
    import faiss

    index = faiss.index_factory(WIDTH, f"IVF{len(vectors) // PART_SIZE},Flat")
    index.cp.max_points_per_centroid = index.cp.min_points_per_centroid
    index.train(vectors)
    index.add(vectors)
    index.nprobe = 3
    copies = index.search(vectors, 2)[1][:, 1]
    index.nprobe = PARTS_SEARCHED
    return copies, index.search(vectors[:asking], NEIGHBORS + 1)[1][:, 1:]


def usearch(vectors, asking):
    """An HNSW graph of the default size, searched less widely for the copies."""
    from usearch.index import Index

    index = Index(ndim=WIDTH, metric="ip", dtype="f32")
    index.add(None, vectors, threads=1)
    neighbors = index.search(vectors[:asking], NEIGHBORS + 1, threads=1).keys[:, 1:]
    index.expansion_search = 16
    return index.search(vectors, 2, threads=1).keys[:, 1], neighbors


def search(name, folder):
    vectors = np.load(folder / "vectors.npy")
    index = {"gaplens": gaplens, "faiss": faiss, "usearch": usearch}[name]
    start = time.process_time()
    copies, neighbors = index(vectors, max(CHECKED, len(vectors) // 10))
    seconds = time.process_time() - start
    np.savez(folder / "found", copies=copies, neighbors=neighbors, seconds=seconds)


def compare(count, names, folder):
    vectors = seeded_vectors(count)
    np.save(folder / "vectors", vectors)
    exact = np.array([np.argsort(-row)[1 : NEIGHBORS + 1] for row in vectors[:CHECKED] @ vectors.T])
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for name in names:
        command = [sys.executable, "-m", "benchmarks.neighbors", "search", name, folder]
        gigabytes = cost(*command).gigabytes
        with np.load(folder / "found.npz") as found:
            recall = (found["neighbors"][:CHECKED, :, None] == exact[:, None]).any(axis=1).mean()
            copies = (found["copies"][-CHECKED:] == np.arange(CHECKED)).mean()
            print(
                f"{name}: recall {recall:.1%}, copies {copies:.1%}, "
                f"{found['seconds']:.1f} CPU-seconds, {gigabytes:.2f} GB"
            )


if __name__ == "__main__":
    if sys.argv[1] == "search":
        search(sys.argv[2], Path(sys.argv[3]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            compare(int(sys.argv[1]), sys.argv[2:], Path(scratch))
