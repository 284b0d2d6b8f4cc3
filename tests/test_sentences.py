"""The topic model."""

import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from embeddings.engines.texts import embed_sentences
from embeddings.models.checkpoints import resolve
from embeddings.vectors.blocks import unit
from gaplens.base.errors import InputError

MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"
# How the vectors of sentence-transformers 6.3 begin.
EXPECTED = {
    "bed": [0.048731, 0.016235, -0.018524, 0.028551],
    "a toilet": [0.020655, 0.062156, -0.024049, 0.016953],
    "Stove/hob": [-0.064172, 0.087915, -0.068506, 0.018311],
}


def with_module(folder, kind, config):
    """The default model with one more module, in a folder of its own."""
    shutil.copytree(resolve(MINILM).path, folder)
    modules = json.loads((folder / "modules.json").read_text())
    (folder / "modules.json").write_text(json.dumps([*modules, {"type": kind, "path": "3"}]))
    (folder / "3").mkdir()
    (folder / "3" / "config.json").write_text(json.dumps(config))
    return folder


def test_the_default_model_gives_its_own_librarys_vectors(tmp_path):
    actual = embed_sentences(tmp_path, resolve(MINILM), list(EXPECTED))
    np.testing.assert_allclose(actual[:, :4], list(EXPECTED.values()), atol=2e-6)


def test_a_dense_layer_is_applied(tmp_path):
    folder = with_module(tmp_path / "m", "Dense", {"activation_function": "torch.nn.Tanh"})
    weights = {"linear.weight": 9 * torch.eye(4, 384), "linear.bias": torch.full([4], 0.1)}
    save_file(weights, folder / "3" / "model.safetensors")
    actual = embed_sentences(tmp_path, resolve(f"hf:{folder}"), list(EXPECTED))
    expected = unit(np.tanh(9 * np.array(list(EXPECTED.values())) + 0.1))
    np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_a_module_that_would_be_skipped_is_refused(tmp_path):
    folder = with_module(tmp_path / "m", "sentence_transformers.models.LSTM", {})
    with pytest.raises(InputError, match=r"its LSTM module .*\n.*`topic_model`"):
        embed_sentences(tmp_path, resolve(f"hf:{folder}"), ["bed"])
