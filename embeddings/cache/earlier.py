"""Finds the exact vectors in a cache that an earlier release filled, so that none is encoded again.

A vector is exact if the model ran in float32 on the fully decoded photo. Earlier releases did not
record the decoding, and the first did not record the precision either.
"""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from embeddings.cache.shards import Maker, VectorCache, images_encoded_with
from embeddings.errors import PhotoError
from embeddings.models import loading
from embeddings.models.checkpoints import Checkpoint
from embeddings.models.prepared import prepared_folder, remembered
from embeddings.options import Options
from embeddings.photos.decode import WHOLE, is_shrunk_by_draft, photo_hash
from embeddings.photos.files import Photo, PhotoReader
from embeddings.vectors.blocks import Matrix


def copy_exact_vectors(
    root: Path, checkpoint: Checkpoint, options: Options, photos: Collection[Photo]
) -> None:
    """Copies these photos' exact vectors from the model's other caches into its exact cache."""
    exact = images_encoded_with(root, checkpoint, options.exact)
    for other in (
        replace(options, precision="auto", decode="exact"),
        replace(options, precision="float32", decode="draft"),
        replace(options, precision="auto", decode="draft"),
    ):
        cache = images_encoded_with(root, checkpoint, other)
        keys = {key for key, maker in cache.known.items() if _may_be_exact(maker)}
        keys -= exact.known.keys()
        if keys:
            size = input_size(checkpoint, options) if other.decode == "draft" else WHOLE
            _copy(cache, exact, keys & _decoded_in_full(photos, size))


def input_size(checkpoint: Checkpoint, options: Options) -> int:
    """The side of the model's input in pixels. Only the first call on a machine loads the model."""
    return remembered(
        prepared_folder(checkpoint.identity) / "input-size",
        lambda: loading.load(checkpoint, options).encoder.input_size,
    )


def may_be_float16(vector: Matrix) -> bool:
    """Whether a unit vector is a multiple of one whose values all have float16's 11 bits. If it is
    not, the model did not run in float16."""
    values = np.sort(np.abs(vector.astype(np.float64)))[-32:]
    # Each row scales the values so that the largest has one of the 1,024 possible significands.
    scaled = np.outer(np.arange(1024, 2048), values / values[-1])
    significands = np.frexp(scaled)[0] * 2048
    return bool((np.abs(significands - significands.round()) < 0.01).all(axis=1).any())


def _may_be_exact(maker: Maker) -> bool:
    """On CUDA, earlier releases let torch round the float32 inputs of convolutions to TF32."""
    may_be_float32 = maker.precision in ("float32", "unknown") and maker.device != "cuda"
    return may_be_float32 and maker.decode == "unknown"


def _copy(source: VectorCache, target: VectorCache, keys: set[str]) -> None:
    for found, vectors in source.blocks({key: key for key in keys}):
        # The release that recorded no precision ran in float16 on CUDA and in float32 elsewhere.
        is_float32 = [
            source.known[key].precision == "float32" or not may_be_float16(vector)
            for key, vector in zip(found, vectors, strict=True)
        ]
        if any(is_float32):
            maker = Maker(source.known[found[0]].device, "float32", "exact")
            target.add(list(compress(found, is_float32)), vectors[is_float32], maker)


def _decoded_in_full(photos: Collection[Photo], size: int) -> set[str | None]:
    """The content hashes of the photos that draft decoding leaves at their full size."""
    with ThreadPoolExecutor() as pool:
        return set(pool.map(partial(_hash_if_whole, PhotoReader(), size), photos))


def _hash_if_whole(reader: PhotoReader, size: int, photo: Photo) -> str | None:
    try:
        content = reader.read(photo)
        return None if is_shrunk_by_draft(content, size) else photo_hash(content)
    except PhotoError:  # encoding it will report the fault
        return None
