from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import JpegImagePlugin

from benchmarks.random_models import save_clip
from embeddings.engines.local import ImageEmbedder
from embeddings.models import loading
from embeddings.models.checkpoints import resolve
from embeddings.models.runner import Runner
from embeddings.options import Options
from embeddings.photos.files import Photo, PhotoReader, stamp_photos
from tests.datasets import picture, saved

CPU = Options(device="cpu")


def embed(root, paths, sources, options=CPU, engine=None):
    """For each source, the vectors in the order of `paths`, or None for a photo with a fault."""
    photos = [Photo(str(path)) for path in paths]
    embedder = ImageEmbedder(root, [resolve(source) for source in sources], options)
    readings = embedder.embed(stamp_photos(photos)[0], engine)
    hashes = {photo: reading.content_hash for photo, reading in readings.items()}
    found = [
        {
            photo: vector
            for block in cache.blocks(hashes)
            for photo, vector in zip(*block, strict=True)
        }
        for cache in embedder.caches.values()
    ]
    return [[vectors.get(photo) for photo in photos] for vectors in found]


def write_pictures(folder, count):
    paths = [folder / f"{seed:03}.jpg" for seed in range(count)]
    for seed, path in enumerate(paths):
        path.write_bytes(saved(picture(seed)))
    return paths


@pytest.fixture
def paths(tmp_path):
    return write_pictures(tmp_path, 10)


@pytest.fixture
def work(monkeypatch):
    """Counts what is read, decoded, encoded and loaded."""
    events = []

    def count(owner, name, what, amount=lambda *_: 1):
        original = getattr(owner, name)

        def counted(*arguments):
            events.extend([what] * amount(*arguments))
            return original(*arguments)

        monkeypatch.setattr(owner, name, counted)

    count(PhotoReader, "read", "read")
    count(JpegImagePlugin.JpegImageFile, "load_end", "decoded")
    count(Runner, "encode_images", "encoded", lambda _, prepared: len(prepared))
    count(loading, "_open", "loaded")

    def since_last_time():
        counts = Counter(events)
        events.clear()
        loading.unload_all()
        return counts

    since_last_time()
    return since_last_time


def test_three_models_share_one_read_and_one_decode(tmp_path, paths, tiny_clip, work):
    sources = [tiny_clip, save_clip(tmp_path / "b", 1), save_clip(tmp_path / "c", 2, size=48)]
    first = embed(tmp_path / "cache", paths, sources)
    assert work() == {"read": 10, "decoded": 10, "encoded": 30, "loaded": 3}
    assert np.array_equal(embed(tmp_path / "cache", paths, sources), first)
    assert work() == {}


def test_only_what_is_new_is_encoded(tmp_path, paths, tiny_clip, work):
    root = tmp_path / "cache"
    [before] = embed(root, paths[:9], [tiny_clip])
    work()
    paths[0].write_bytes(saved(picture(99), "PNG"))  # changed, and misnamed
    paths[1].touch()
    [after] = embed(root, paths, [tiny_clip])
    assert work()["encoded"] == 2
    assert not np.allclose(after[0], before[0])
    assert np.array_equal(after[1:9], before[1:])
    embed(root, paths, [tiny_clip, save_clip(tmp_path / "other", 1)])
    assert work() == {"read": 10, "decoded": 9, "encoded": 10, "loaded": 1}


@pytest.mark.parametrize("change", [{"decode": "exact"}, {"exif_orientation": False}])
def test_a_setting_that_shapes_vectors_has_its_own_cache(tmp_path, paths, tiny_clip, work, change):
    embed(tmp_path / "cache", paths, [tiny_clip])
    embed(tmp_path / "cache", paths, [tiny_clip], replace(CPU, **change))
    assert work()["encoded"] == 20


def test_new_weights_under_an_old_name_are_not_served_from_the_cache(tmp_path, paths):
    old, new = (embed(tmp_path / "c", paths, [save_clip(tmp_path / "m", seed)]) for seed in (1, 2))
    assert not np.allclose(old, new, atol=0.01)


def test_a_damaged_photo_is_tried_again_once_it_changes(tmp_path, paths, tiny_clip, work):
    whole = paths[3].read_bytes()
    paths[3].write_bytes(whole[:700])
    assert embed(tmp_path / "cache", paths, [tiny_clip])[0][3] is None
    work()
    assert embed(tmp_path / "cache", paths, [tiny_clip])[0][3] is None
    assert work() == {}
    paths[3].write_bytes(whole)
    assert embed(tmp_path / "cache", paths, [tiny_clip])[0][3] is not None


@pytest.mark.parametrize("seed", range(4))
def test_batches_shards_and_workers_change_no_vector(tmp_path, paths, tiny_clip, seed):
    batch, shard, workers = np.random.default_rng(seed).integers(1, [12, 12, 5]).tolist()
    options = replace(CPU, batch_size=batch, shard_size=shard, workers=workers)
    expected = embed(tmp_path / "plain", paths, [tiny_clip])
    np.testing.assert_allclose(
        embed(tmp_path / "c", paths, [tiny_clip], options), expected, atol=1e-6
    )
