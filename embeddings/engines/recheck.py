"""Encodes the close calls of a fast pass again, in float32 and from a full decode."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from embeddings.cache.earlier import input_size
from embeddings.cache.ledger import Ledger
from embeddings.cache.shards import Maker, VectorCache, image_cache
from embeddings.conditions.condition import CLEAN, Condition
from embeddings.engines.local import Engine, ImageEmbedder
from embeddings.models.checkpoints import Checkpoint
from embeddings.options import Options
from embeddings.photos.files import Photo
from embeddings.vectors.blocks import Matrix
from embeddings.vectors.close_calls import Numbers, close_calls, drift_sizes, risks
from gaplens.base.errors import InputError

# The drift is first measured on this many photos of each precision and way of decoding.
SAMPLE_SIZE = 16


class ReadPhoto(NamedTuple):
    """A photo that the fast pass has read."""

    photo: Photo
    stamp: str
    content_hash: str  # under a condition, its key for the changed photo


class Decisions(Protocol):
    """All that is decided from the scores of some images."""

    @property
    def topics(self) -> Matrix:
        """The vector of each column of the scores."""

    def __bool__(self) -> bool:
        """Whether anything is decided at all."""

    def distances(self, scores: Matrix) -> Numbers:
        """How far each image's vector is from changing a decision."""


def exact_close_calls(
    root: Path,
    checkpoint: Checkpoint,
    options: Options,
    images: Sequence[ReadPhoto],
    find_decisions: Callable[[], Decisions],
    engine: Engine | None = None,
    condition: Condition = CLEAN,
) -> dict[str, Matrix]:
    """The exact vectors that the decisions need, by content hash. `images` are the rows of the
    scores. Which photos are chosen does not depend on what is cached already."""
    fast = image_cache(root, checkpoint, options)
    keys = [image.content_hash for image in images]
    maker_of = _makers(root, checkpoint, options, {key: fast.known[key] for key in keys})
    makers = [maker_of[key] for key in keys]
    if all(maker.is_exact for maker in makers) or not (decisions := find_decisions()):
        return {}
    by_key = {image.content_hash: image for image in images}
    embedder = ImageEmbedder(root, [checkpoint], options.exact, conditions=[condition])
    scores = _looked_up(fast, keys, lambda vectors: vectors @ decisions.topics.T)
    kinds = {kind: [maker == kind for maker in makers] for kind in {*makers} if not kind.is_exact}
    drifts: dict[Maker, list[Matrix]] = {kind: [] for kind in kinds}
    exact: dict[str, Matrix] = {}
    # The lowest hashes are a random sample that no order of the catalog can change.
    wanted = [
        key
        for kind in kinds
        for key in sorted(key for key in by_key if maker_of[key] == kind)[:SAMPLE_SIZE]
    ]
    # Each round measures more drifts, and may move a threshold that was set for a target rate.
    while wanted:
        vectors = _encode(embedder, [by_key[key] for key in wanted], engine)
        for key, vector, before in zip(wanted, vectors, _looked_up(fast, wanted), strict=True):
            exact[key] = vector
            drifts[maker_of[key]].append(vector - before)
        is_exact = np.array([key in exact for key in keys])
        scores[is_exact] = [exact[key] for key in keys if key in exact] @ decisions.topics.T
        distances, risk = decisions.distances(scores), np.zeros(len(keys))
        for kind, is_of_kind in kinds.items():
            is_open = is_of_kind & ~is_exact
            sizes = drift_sizes(np.stack(drifts[kind]), decisions.topics)
            risk[is_open] = risks(distances[is_open], sizes)
        wanted = sorted({keys[at] for at in close_calls(risk)})
    return exact


def _makers(
    root: Path, checkpoint: Checkpoint, options: Options, recorded: dict[str, Maker]
) -> dict[str, Maker]:
    """Homes of format 2 do not record how a photo was decoded. One that is too small for draft
    decoding was decoded in full, so its float32 vector is exact and is not encoded again."""
    unsure = {
        k: m for k, m in recorded.items() if (m.precision, m.decode) == ("float32", "unknown")
    }
    if not unsure:
        return recorded
    size = input_size(checkpoint, options)
    qualities, smallest_draft = Ledger(root, options).qualities, (4 * size) ** 2 / 1e6
    return recorded | {
        key: maker._replace(decode="exact")
        for key, maker in unsure.items()
        if key in qualities and qualities[key].resolution < smallest_draft
    }


def _encode(embedder: ImageEmbedder, images: list[ReadPhoto], engine: Engine | None) -> Matrix:
    # A few photos are not worth starting a cluster's workers.
    engine = engine if len(images) > embedder.options.shard_size else None
    readings = embedder.embed({image.photo: image.stamp for image in images}, engine)
    [cache] = embedder.caches.values()
    for image in images:
        if image.content_hash not in cache.known:
            reason = readings[image.photo].fault or "it has changed during this run"
            raise InputError(
                f"{image.photo.location} could not be read a second time: {reason}. Run it again "
                "to resume."
            )
    return _looked_up(cache, [image.content_hash for image in images])


def _looked_up(
    cache: VectorCache, keys: list[str], reduce: Callable[[Matrix], Matrix] = lambda each: each
) -> Matrix:
    """Returns a row for each key, in order. `reduce` is applied to one block at a time."""
    blocks = cache.blocks({str(at): key for at, key in enumerate(keys)})
    places, parts = zip(*((names, reduce(vectors)) for names, vectors in blocks), strict=True)
    return np.concatenate(parts)[np.argsort(np.concatenate(places).astype(int))]
