"""A vector that an earlier release cached is not encoded again if it can be proved exact."""

import hashlib
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.random_models import save_vit_classifier
from embeddings.cache.earlier import may_be_float16
from embeddings.cache.shards import Maker, images_encoded_with
from embeddings.engines.local import ImageEmbedder
from embeddings.models.checkpoints import resolve
from embeddings.models.classifier_checkpoints import resolve_classifier
from embeddings.options import Options
from embeddings.photos.files import Photo, stamp_photos
from embeddings.vectors.blocks import unit
from tests.datasets import picture, saved

CPU = Options(device="cpu")
# Draft decoding shrinks only the last: a JPEG with both sides four times the model's input.
PHOTOS = {"small.jpg": (64, 48), "large.png": (600, 400), "narrow.jpg": (2000, 60)}
PHOTOS |= {"large.jpg": (600, 400)}
UNSHRUNK = {"small.jpg", "large.png", "narrow.jpg"}


def reused(folder, checkpoint, options, cached_with, maker, dtype=np.float32):
    """The photos whose planted vectors a pass takes from an earlier cache."""
    hashes = {}
    for seed, (name, size) in enumerate(PHOTOS.items()):
        content = saved(picture(seed, size), "PNG" if name.endswith("png") else "JPEG")
        (folder / name).write_bytes(content)
        hashes[name] = hashlib.sha256(content).hexdigest()
    planted = unit(np.random.default_rng(0).normal(size=(4, 99)).astype(dtype).astype(np.float32))
    images_encoded_with(folder, checkpoint, cached_with).add([*hashes.values()], planted, maker)
    embedder = ImageEmbedder(folder, [checkpoint], options)
    embedder.embed(stamp_photos(Photo(str(folder / name)) for name in PHOTOS)[0])
    [cache] = embedder.caches.values()
    found = {n: v for names, rows in cache.blocks(hashes) for n, v in zip(names, rows, strict=True)}
    assert found.keys() == PHOTOS.keys()
    return {
        name for name, was in zip(PHOTOS, planted, strict=True) if np.array_equal(found[name], was)
    }


@pytest.mark.parametrize(
    ("settings", "maker", "dtype", "expected"),
    [
        ({}, Maker("cpu", "float32"), np.float32, UNSHRUNK),
        ({"precision": "float32"}, Maker("cpu", "float32"), np.float32, UNSHRUNK),
        ({"decode": "exact"}, Maker("cpu", "float32"), np.float32, set(PHOTOS)),
        ({}, Maker("cpu", "int8"), np.float32, set()),
        ({}, Maker("cuda", "float32"), np.float32, set()),
        ({}, Maker(), np.float32, UNSHRUNK),
        ({}, Maker(), np.float16, set()),
    ],
)
def test_an_encoder_reuses_float32_vectors_of_a_full_decode(
    tmp_path, tiny_clip, settings, maker, dtype, expected
):
    cached_with = replace(CPU, **settings)
    assert reused(tmp_path, resolve(tiny_clip), CPU.exact, cached_with, maker, dtype) == expected


def test_a_classifier_does_so_under_the_default_settings(tmp_path):
    checkpoint = resolve_classifier(save_vit_classifier(tmp_path / "model", ["bed", "door"]))
    assert reused(tmp_path, checkpoint, CPU, CPU, Maker("cpu", "float32")) == UNSHRUNK


@pytest.mark.parametrize("width", [16, 768])
def test_a_unit_vector_shows_whether_the_model_ran_in_float16(width):
    random = np.random.default_rng(width)
    features = random.normal(size=(200, width)) * random.lognormal(0, 3, (200, 1))
    half = features.clip(-6e4, 6e4).astype(np.float16).astype(np.float32)
    assert all(map(may_be_float16, unit(half)))
    assert not any(map(may_be_float16, unit(features.astype(np.float32))))
