"""`precision = "auto"`, on whatever CPU: each test says which type is the fastest."""

import os
import subprocess
import sys
import timeit
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from benchmarks.random_models import save_clip
from embeddings.cache.shards import Maker, image_cache
from embeddings.models import devices, loading, precisions, prepared
from embeddings.models.checkpoints import resolve
from embeddings.models.transformers_encoder import TransformersEncoder
from embeddings.options import Options, Threads
from tests.audits import query
from tests.embeddings.test_image_cache import embed, write_pictures

CPU = torch.device("cpu")
AUTO = Options(device="cpu")
EXACT = replace(AUTO, precision="float32")
needs_int8 = pytest.mark.skipif(not precisions.can_run("int8", CPU), reason="no OpenVINO")


@pytest.fixture
def fastest(monkeypatch, own_cache):
    def make(*ranked):
        loading.unload_all()
        monkeypatch.setattr(precisions, "fast_precisions", lambda *_: ranked)

    monkeypatch.setattr("embeddings.models.runner.SMALL_TOWER", 0)
    yield make
    loading.unload_all()


@pytest.fixture(scope="session")
def wide_clip(tmp_path_factory):
    """Wide enough for groups of channels."""
    sizes = {"hidden_size": 128, "intermediate_size": 256, "image_size": 32, "patch_size": 8}
    vision = sizes | {"num_hidden_layers": 2, "num_attention_heads": 2}
    return save_clip(tmp_path_factory.mktemp("wide"), vision=vision)


def types(root, source):
    return {maker.precision for maker in image_cache(root, resolve(source), AUTO).known.values()}


@pytest.mark.parametrize(
    ("bfloat16", "int8", "expected"),
    [
        (1.8, 0.4, ["int8"]),
        (0.2, 0.4, ["bfloat16", "int8"]),
        (0.38, 0.4, ["int8", "bfloat16"]),  # a near tie
        (0.7, 0.9, ["bfloat16"]),
        (9, 0.9, []),
    ],
)
def test_a_cpus_types_are_those_that_are_clearly_faster(tmp_path, bfloat16, int8, expected):
    seconds = {"float32": 1, "bfloat16": bfloat16, "int8": int8}
    for _ in range(2):  # the second time, nothing is left to time
        found = precisions.fast_precisions(
            CPU, ["int8", "bfloat16"], lambda each, _: seconds.pop(each), Threads(), tmp_path / "m"
        )
        assert found == expected


@pytest.mark.parametrize(("cost", "expected"), [(0.5, "bfloat16"), (2, "float32"), (9, "float32")])
def test_it_is_the_model_that_is_timed(tiny_clip, monkeypatch, own_cache, cost, expected):
    """On a clock that only the model moves, by `cost` for a picture in bfloat16 and by 1 else."""
    features, ticks = TransformersEncoder.image_features, []

    def costly(encoder, inputs):
        pixels = inputs["pixel_values"]
        ticks.append(len(pixels) * (cost if pixels.dtype == torch.bfloat16 else 1))
        return features(encoder, inputs)

    monkeypatch.setattr(TransformersEncoder, "image_features", costly)
    monkeypatch.setattr("timeit.repeat", partial(timeit.repeat, timer=lambda: sum(ticks)))
    monkeypatch.setattr("embeddings.models.runner.SMALL_TOWER", 0)
    loading.unload_all()
    assert loading.load(resolve(tiny_clip), AUTO).choose_precision(Threads()) == expected
    assert 4 * 9 not in ticks  # one slow picture rules a type out
    loading.unload_all()


@needs_int8
def test_int8_is_converted_once_for_all_homes(tmp_path, wide_clip, fastest, monkeypatch, own_cache):
    paths = write_pictures(tmp_path, 3)

    def vectors(home):
        fastest("int8")
        found = embed(tmp_path / home, paths, [wide_clip], AUTO)
        assert types(tmp_path / home, wide_clip) == {"int8"}
        return found

    first = vectors("first")
    [weights] = own_cache.rglob("*.bin")
    weights.write_bytes(weights.read_bytes()[:1000])
    np.testing.assert_allclose(vectors("after damage"), first, atol=1e-6)
    monkeypatch.setattr("torch.jit.trace", None)
    np.testing.assert_allclose(vectors("kept"), first, atol=1e-6)


def test_a_later_home_checks_the_fast_type_against_the_kept_exact_vectors(
    tiny_clip, fastest, monkeypatch
):
    features, ran = TransformersEncoder.image_features, set()

    def choice(harm):
        def watched(encoder, inputs):
            found = features(encoder, inputs)
            ran.add(found.dtype)
            return found if found.dtype == torch.float32 else found + harm

        ran.clear()
        fastest("bfloat16")
        monkeypatch.setattr(TransformersEncoder, "image_features", watched)
        return loading.load(resolve(tiny_clip), AUTO).choose_precision(Threads()), ran

    assert choice(harm=0) == ("bfloat16", {torch.float32, torch.bfloat16})
    assert choice(harm=0) == ("bfloat16", {torch.bfloat16})
    assert choice(harm=0.2) == ("float32", {torch.bfloat16})


def test_only_the_latest_models_stay_prepared(own_cache):
    folders = [prepared.prepared_folder((number,)) for number in range(prepared.MOST_MODELS + 2)]
    for number, folder in enumerate(folders):
        prepared.keep(folder / "graph", lambda into: (into / "file").touch())
        os.utime(folder, (number, number))
    assert [folder.exists() for folder in folders] == [False] * 2 + [True] * prepared.MOST_MODELS


@pytest.mark.parametrize("precision", ["bfloat16", pytest.param("int8", marks=needs_int8)])
def test_the_fastest_type_makes_faithful_vectors_and_exact_texts(
    tmp_path, wide_clip, fastest, precision
):
    fastest(precision)
    paths = write_pictures(tmp_path, 7)
    [exact], [fast] = (embed(tmp_path, paths, [wide_clip], each) for each in (EXACT, AUTO))
    assert types(tmp_path, wide_clip) == {precision}
    assert 0.998 <= np.sum(np.multiply(exact, fast), axis=1).min() < 1 - 1e-6
    texts = [loading.load(resolve(wide_clip), o).encode_texts(["a bed"]) for o in (AUTO, EXACT)]
    np.testing.assert_array_equal(*texts)


@needs_int8
def test_int8_survives_a_few_huge_channels_and_ignores_a_tokens_neighbours():
    from embeddings.models import int8
    from embeddings.models.compiled import compile_graph, openvino, ops

    def product(rows, weights):
        given = ops.parameter([-1, *rows.shape[1:]], np.float32)
        graph = openvino.Model([ops.matmul(given, weights.astype("f4"), False, True)], [given])
        int8.quantize(graph)
        return compile_graph(graph, Threads(), is_int8=True)(rows)

    random = np.random.default_rng(0)
    rows, weights = random.normal(size=(2, 50, 256)).astype("f4"), random.normal(size=(128, 256))
    rows[..., ::64] *= 40
    weights[:, ::64] /= 40
    actual, expected = product(rows, weights), rows @ weights.T
    # Rounding the rows as they are, with the same groups, gives an error of 0.09.
    assert np.linalg.norm(actual - expected) / np.linalg.norm(expected) < 0.05
    np.testing.assert_allclose(product(rows[:1], weights), actual[:1], atol=1e-4)


@needs_int8
def test_a_model_that_int8_does_not_suit_gets_the_next_type(tmp_path, tiny_clip, fastest, capsys):
    fastest("int8", "bfloat16")
    embed(tmp_path, write_pictures(tmp_path, 2), [tiny_clip], AUTO)
    assert types(tmp_path, tiny_clip) == {"bfloat16"}
    assert "does not run in int8: most of its weights" in capsys.readouterr().err


@needs_int8
def test_openvino_cannot_load_its_telemetry(tmp_path):
    (tmp_path / "openvino_telemetry.py").write_text("print('loaded'); raise ImportError")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    said = [
        subprocess.check_output([sys.executable, "-c", f"import {name}"], env=environment)
        for name in ("openvino", "embeddings.models.int8")
    ]
    assert [b"loaded" in each for each in said] == [True, False]


@pytest.mark.parametrize("harm", [0.2, float("inf")])
def test_a_model_that_it_would_harm_stays_exact(tmp_path, tiny_clip, fastest, monkeypatch, harm):
    fastest("bfloat16")
    features = TransformersEncoder.image_features

    def fragile(encoder, inputs):
        found = features(encoder, inputs)
        return found if found.dtype == torch.float32 else found + harm

    monkeypatch.setattr(TransformersEncoder, "image_features", fragile)
    paths = write_pictures(tmp_path, 4)
    exact, auto = (embed(tmp_path, paths, [tiny_clip], each) for each in (EXACT, AUTO))
    np.testing.assert_allclose(auto, exact, atol=1e-6)
    assert types(tmp_path, tiny_clip) == {"float32"}


@pytest.mark.parametrize(("first", "then"), [("float32", "bfloat16"), ("bfloat16", "float32")])
def test_new_photos_are_encoded_as_the_others_were(tmp_path, tiny_clip, fastest, first, then):
    paths = write_pictures(tmp_path, 4)
    for precision, count in [(first, 2), (then, 4)]:
        fastest(precision)
        embed(tmp_path, paths[:count], [tiny_clip], AUTO)
    assert types(tmp_path, tiny_clip) == {first}


def test_a_cache_of_int8_goes_on_where_there_is_none(tmp_path, tiny_clip, fastest, monkeypatch):
    fastest()
    monkeypatch.setattr(precisions, "find_spec", lambda _: None)
    image_cache(tmp_path, resolve(tiny_clip), AUTO).precision(lambda: "int8")
    embed(tmp_path, write_pictures(tmp_path, 2), [tiny_clip], AUTO)
    assert types(tmp_path, tiny_clip) == {"float32"}


def test_an_earlier_releases_cache_goes_on_in_float32(tmp_path, tiny_clip, fastest):
    fastest("bfloat16")
    image_cache(tmp_path, resolve(tiny_clip), AUTO).add(["old"], np.ones((1, 16), "f4"), Maker())
    embed(tmp_path, write_pictures(tmp_path, 2), [tiny_clip], AUTO)
    assert types(tmp_path, tiny_clip) == {"unknown", "float32"}


def test_the_warehouse_says_what_made_the_vectors(built):
    [record] = built.glob(".gaplens/cache/images/*/precision.txt")
    device = devices.pick_devices("auto")[0].type
    assert query(built, "select model, device, precision from models order by model") == [
        {"model": "tiny", "device": device, "precision": record.read_text()},
        {"model": "vendor", "device": None, "precision": None},
    ]
