"""These need only torch, transformers and `embeddings/`, and skip without an accelerator."""

import numpy as np
import pytest
import torch

from benchmarks.fidelity import TopClass, first_pass, with_close_calls
from benchmarks.random_models import (
    save_clip,
    save_detector,
    save_timm,
    save_vit_classifier,
    save_vlm,
)
from embeddings.models import loading
from embeddings.models.checkpoints import resolve
from embeddings.models.classifier_checkpoints import resolve_classifier
from embeddings.models.detector import load_detector, resolve_detector
from embeddings.options import Options, Threads
from embeddings.photos.files import Photo
from embeddings.vectors.blocks import unit
from tests.asking import asked
from tests.datasets import picture
from tests.embeddings.test_image_cache import CPU, embed, write_pictures

HAS = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
needs = {name: pytest.mark.skipif(not HAS[name], reason=f"no {name} device") for name in HAS}
each_device = pytest.mark.parametrize("device", [pytest.param(d, marks=needs[d]) for d in HAS])


@each_device
def test_the_accelerator_is_picked_with_its_precision(tiny_clip, device):
    runner = loading.load(resolve(tiny_clip), Options())
    assert next(runner.encoder.model.parameters()).device.type == device
    assert runner.choose_precision(Threads()) == ("float16" if device == "cuda" else "float32")


@each_device
def test_vectors_match_the_cpus(tmp_path, tiny_clip, device):
    paths = write_pictures(tmp_path, 150)
    [expected] = embed(tmp_path / "cpu", paths, [tiny_clip], CPU)
    [actual] = embed(tmp_path / "gpu", paths, [tiny_clip], Options(device=device))
    assert np.sum(np.multiply(actual, expected), axis=1).min() >= 0.998
    texts = [
        loading.load(resolve(tiny_clip), o).encode_texts(["a bed"])[0] for o in (CPU, Options())
    ]
    assert texts[0] @ texts[1] >= 0.998


@needs["cuda"]
def test_a_batch_too_large_for_the_gpu_is_halved(tiny_clip, monkeypatch):
    runner = loading.load(resolve(tiny_clip), Options())
    features, memory = runner.encoder.image_features, torch.cuda.mem_get_info()[1]

    def greedy(inputs):
        if len(inputs["pixel_values"]) > 4:
            torch.empty(2 * memory, dtype=torch.uint8, device="cuda")
        return features(inputs)

    monkeypatch.setattr(runner.encoder, "image_features", greedy)
    assert len(runner.encode_images([runner.encoder.prepare_image(picture(0))] * 16)) == 16
    loading.unload_all()


@each_device
@pytest.mark.parametrize("save", [save_timm, save_vit_classifier])
def test_a_classifiers_logits_equal_the_cpus(tmp_path, save, device):
    checkpoint = resolve_classifier(save(tmp_path / "model", list("abcdefgh")))
    paths = write_pictures(tmp_path, 64)
    _, expected, _ = first_pass(tmp_path / "cpu", checkpoint, CPU, paths)
    _, actual, _ = first_pass(tmp_path / "gpu", checkpoint, Options(device=device), paths)
    assert loading.load(checkpoint, Options(device=device)).device.type == device
    assert actual == pytest.approx(expected, abs=1e-5)


@needs["cuda"]
def test_close_calls_in_float16_end_as_on_the_cpu(tmp_path):
    checkpoint = resolve(save_clip(tmp_path / "model", vision={}))
    paths = write_pictures(tmp_path, 1000)
    _, exact, _ = first_pass(tmp_path / "cpu", checkpoint, CPU.exact, paths)
    read, fast, _ = first_pass(tmp_path / "gpu", checkpoint, Options(), paths)
    # Each of 300 topics is a mixture of three photos, so many photos lie between two topics.
    best = TopClass(unit(exact[np.random.default_rng(0).integers(0, 1000, (300, 3))].mean(axis=1)))
    checked, count = with_close_calls(tmp_path / "gpu", checkpoint, Options(), read, fast, best)
    assert (best.decide(fast) != best.decide(exact)).any()
    assert (best.decide(checked) == best.decide(exact)).all()
    assert count < len(paths) / 2


@each_device
def test_a_detectors_boxes_match_the_cpus(tmp_path, device):
    source = save_detector(tmp_path)
    checkpoint = resolve_detector(source, tmp_path, allow_pickle=False, trust_remote_code=False)
    [expected], [actual] = (load_detector(checkpoint, on)([picture(0)]) for on in ("cpu", device))
    assert len(actual["boxes"]) == 5
    for name, tolerance in {"boxes": 0.05, "scores": 1e-3}.items():
        assert actual[name].cpu().numpy() == pytest.approx(expected[name].numpy(), abs=tolerance)


@each_device
@pytest.mark.parametrize("constrained", [False, True])
def test_a_generative_model_answers_as_on_the_cpu(tmp_path, device, constrained):
    source = save_vlm(tmp_path / "model")
    questions = {p.stem: (Photo(str(p)), "what") for p in write_pictures(tmp_path, 4)}

    def answers(on, **settings):
        settings |= {"max_tokens": 8, "constrained": constrained}
        return asked(tmp_path / on, source, questions, Options(device=on), **settings).answers

    assert answers(device, dtype="float32") == answers("cpu")
    assert answers(device).keys() == questions.keys()  # in 16 bits, random weights babble otherwise
