import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from benchmarks.random_models import save_open_clip
from embeddings.engines.texts import embed_prompts
from embeddings.models import loading
from embeddings.models.checkpoints import SHORT_NAMES, resolve
from embeddings.options import Options
from embeddings.vectors.blocks import unit
from gaplens.base.errors import InputError
from tests.datasets import picture

CPU = Options(device="cpu")
TEXTS = ["a bed", "This is a photo of a stove"]
IMAGES = [picture(seed) for seed in range(5)]


def vectors(source, **permissions):
    runner = loading.load(resolve(source, **permissions), CPU)
    prepared = [runner.encoder.prepare_image(image) for image in IMAGES]
    return runner.encode_images(prepared), runner.encode_texts(TEXTS)


def assert_like_open_clip(source, name, pretrained=None):
    import open_clip

    model, _, transform = open_clip.create_model_and_transforms(name, pretrained)
    with torch.no_grad():
        images = model.eval().encode_image(torch.stack(list(map(transform, IMAGES))), True)
        texts = model.encode_text(open_clip.get_tokenizer(name)(TEXTS), True)
    for ours, theirs in zip(vectors(source), (images, texts), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.fixture
def own_copy(tiny_clip, tmp_path):
    return Path(shutil.copytree(tiny_clip.removeprefix("hf:"), tmp_path / "model"))


def test_an_open_clip_folder_gives_open_clips_own_vectors(tmp_path):
    assert_like_open_clip(save_open_clip(tmp_path), f"local-dir:{tmp_path}")


def test_the_papers_model_loads_by_its_short_name(tmp_path, monkeypatch):
    """With random weights standing where the hub's would be downloaded to."""
    import open_clip

    name, weights = "ViT-B-32-quickgelu", tmp_path / "open_clip_model.safetensors"
    save_file(open_clip.create_model(name).state_dict(), weights)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: tmp_path)
    assert_like_open_clip("vit-b-32", name, str(weights))
    loading.unload_all()
    weights.unlink()


def test_open_clip_knows_each_short_name():
    import open_clip

    names = [s.removeprefix("open_clip:") for s in SHORT_NAMES.values() if "open_clip" in s]
    assert len(names) == 3
    assert {tuple(name.split("/")) for name in names} <= set(open_clip.list_pretrained())


def test_a_transformers_folder_gives_transformers_own_vectors(tiny_clip):
    import transformers

    folder = tiny_clip.removeprefix("hf:")
    images = transformers.AutoImageProcessor.from_pretrained(folder)(IMAGES, return_tensors="pt")
    texts = transformers.AutoTokenizer.from_pretrained(folder)(
        TEXTS, padding=True, return_tensors="pt"
    )
    with torch.no_grad():
        output = transformers.AutoModel.from_pretrained(folder)(**images, **texts)
    for ours, theirs in zip(
        vectors(tiny_clip), (output.image_embeds, output.text_embeds), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_an_ensemble_is_the_mean_direction_of_its_texts(tiny_clip, tmp_path):
    texts = {"one": TEXTS[:1], "two": TEXTS[1:], "both": TEXTS}
    one, two, both = embed_prompts(tmp_path, resolve(tiny_clip), CPU, texts)
    np.testing.assert_allclose(both, unit(one + two), atol=1e-6)


@pytest.mark.parametrize(("library", "words_that_fit"), [("hf", 63), ("open_clip", 18)])
def test_a_prompt_that_would_be_cut_is_refused(tiny_clip, tmp_path, library, words_that_fit):
    checkpoint = resolve(tiny_clip if library == "hf" else save_open_clip(tmp_path / "model"))
    assert len(embed_prompts(tmp_path, checkpoint, CPU, {"t": ["a " * words_that_fit]})) == 1
    with pytest.raises(InputError, match="would cut off"):
        embed_prompts(tmp_path, checkpoint, CPU, {"t": ["a " * (words_that_fit + 1)]})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("siglip22", "Did you mean 'siglip2'"),
        ("hf:./nowhere", "No model at"),
        ("open_clip:ViT-B-33/openai", "no architecture"),
        ("open_clip:ViT-B-32/opnai", "one of its tags"),
        ("open_clip:ViT-B-32/openai", "ViT-B-32-quickgelu/openai"),
    ],
)
def test_an_unknown_model_comes_with_a_remedy(source, message):
    with pytest.raises(InputError, match=message):
        resolve(source)


def test_pickled_weights_load_only_when_allowed(tiny_clip, own_copy):
    torch.save(load_file(own_copy / "model.safetensors"), own_copy / "pytorch_model.bin")
    (own_copy / "model.safetensors").unlink()
    with pytest.raises(InputError, match="allow_pickle"):
        resolve(f"hf:{own_copy}")
    np.testing.assert_allclose(
        vectors(f"hf:{own_copy}", allow_pickle=True)[0], vectors(tiny_clip)[0]
    )


def test_a_models_own_code_does_not_run_unasked(own_copy, tmp_path):
    (own_copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((own_copy / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}
    (own_copy / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="trust_remote_code = true"):
        vectors(f"hf:{own_copy}")
    assert not (tmp_path / "ran").exists()


def test_running_out_of_memory_halves_the_batch(tiny_clip, monkeypatch):
    expected, _ = vectors(tiny_clip)
    loading.unload_all()
    model = loading.load(resolve(tiny_clip), CPU).encoder
    features, sizes = model.image_features, []

    def cramped(inputs):
        sizes.append(len(inputs["pixel_values"]))
        if sizes[-1] > 2:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return features(inputs)

    monkeypatch.setattr(model, "image_features", cramped)
    np.testing.assert_allclose(vectors(tiny_clip)[0], expected, atol=1e-6)
    assert sizes == [5, 2, 2, 1]
    loading.unload_all()


def test_embeddings_import_nothing_of_the_warehouse():
    code = (
        "import importlib, pkgutil, sys, embeddings\n"
        "for each in pkgutil.walk_packages(embeddings.__path__, 'embeddings.'):\n"
        "    importlib.import_module(each.name)\n"
        "print({'dagster', 'dagster_project', 'dbt', 'duckdb', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'torch'}\n"
