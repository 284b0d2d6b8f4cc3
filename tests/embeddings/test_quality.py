"""Measuring a photo's resolution, brightness and sharpness, and keeping them in the ledger."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter
from scipy.ndimage import uniform_filter1d

from benchmarks import seeded
from embeddings.options import Options
from embeddings.photos.decode import decode
from embeddings.photos.quality import SIDE, Quality, measure
from gaplens.base.files import read_table, write_table
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests import datasets
from tests.audits import configure
from tests.embeddings.test_image_cache import embed, work  # noqa: F401


def scene(seed, size=(1600, 1200)):
    """Detail at every scale, as in a photo."""
    random = np.random.default_rng(seed)
    layers = [
        Image.fromarray(random.integers(0, 256, (3 * n, 4 * n), np.uint8)).resize(size)
        for n in (2, 8, 32, 128)
    ]
    return Image.fromarray(np.mean(layers, axis=0).astype(np.uint8)).convert("RGB")


def test_the_measures_are_mean_luma_and_one_minus_the_blur_effect():
    pixels = np.random.default_rng(0).integers(0, 256, (SIDE // 2, SIDE, 3), np.uint8)
    pixels = uniform_filter1d(pixels, 3, axis=1)
    luma, effects = pixels @ [0.299, 0.587, 0.114], []
    for rows in (luma, luma.T):
        steps = np.abs(np.diff(rows, axis=0))[4:-4]
        blurred = np.abs(np.diff(uniform_filter1d(rows, 9, axis=0), axis=0))[4:-4]
        effects.append(np.minimum(steps, blurred).sum() / steps.sum())
    expected = (2.5, luma.mean() / 255, 1 - max(effects))
    assert measure(Image.fromarray(pixels), 2_500_000) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(2))
def test_sharpness_follows_blur_and_not_light_size_or_decoding(seed):
    photo = scene(seed)
    [draft] = decode(datasets.saved(photo), [224], Options())
    assert draft.size == (800, 600)
    sharpness = measure(photo, 1).sharpness
    dark = ImageEnhance.Brightness(photo).enhance(0.3)
    for alike in (draft, dark, photo.resize((640, 480)), photo.rotate(90, expand=True)):
        assert measure(alike, 1).sharpness == pytest.approx(sharpness, abs=0.02)
    blurred = [measure(draft.filter(ImageFilter.GaussianBlur(r)), 1).sharpness for r in (3, 9)]
    assert sharpness - 0.1 > blurred[0] > blurred[1] + 0.1


@pytest.mark.parametrize("size", [(1, 1), (5000, 1), (3, 900), (300, 200)])
def test_a_flat_photo_of_any_shape_has_no_sharpness(size):
    assert measure(Image.new("RGB", size, (51,) * 3), 1)[1:] == pytest.approx((0.2, 0))


def audit_of(home, source):
    rows = datasets.households(count=2)
    seeded.write_catalog(home / "catalog.csv", rows)
    datasets.write_photos(home, rows)
    (home / rows[0]["path"]).write_bytes(b"")
    (home / rows[1]["path"]).unlink()
    (home / rows[2]["path"]).write_bytes(datasets.saved(scene(0)))
    configure(home, {"m": source})
    return AuditPlan(Home(home), load_settings(home / "audit.toml")), rows[2:]


def test_an_older_ledger_is_filled_in_only_when_asked(tmp_path, tiny_clip, work):  # noqa: F811
    audit, rows = audit_of(tmp_path, {"source": tiny_clip})
    paths = [tmp_path / row["path"] for row in rows]
    embed(audit.home.cache, paths, [tiny_clip])
    in_passing = audit.photos.quality(read_missing=False)
    assert in_passing.keys() == {row["id"] for row in rows}
    exact = measure(Image.open(paths[0]), 1600 * 1200)
    assert in_passing[rows[0]["id"]] == pytest.approx(exact, abs=0.01)

    for shard in audit.home.cache.glob("photos/*/*.parquet"):
        write_table(shard, read_table(shard).drop_columns(list(Quality._fields)))
    work()
    embed(audit.home.cache, paths, [tiny_clip])
    assert (audit.photos.quality(read_missing=False), work()) == ({}, {})
    assert audit.photos.quality(read_missing=True) == in_passing
    assert work() == {"read": 7, "decoded": 6}
    embed(audit.home.cache, paths, [tiny_clip])
    assert (audit.photos.quality(read_missing=True), work()) == (in_passing, {})


def test_a_generative_audit_is_measured_without_torch(tmp_path):
    audit_of(tmp_path, {"source": "vlm:never-loaded"})
    code = (
        "import sys, pathlib\n"
        "from gaplens.steps.settings import load_settings\n"
        "from gaplens.steps.plan import AuditPlan, Home\n"
        "home = pathlib.Path(sys.argv[1])\n"
        "audit = AuditPlan(Home(home), load_settings(home / 'audit.toml'))\n"
        "found = audit.photos.quality(True)\n"
        "print(len(found), 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "6 False\n"
