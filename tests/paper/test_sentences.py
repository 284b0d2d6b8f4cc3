"""The topic model."""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from safetensors.torch import load_file, save_file

from embeddings.engines.texts import embed_sentences
from embeddings.models.checkpoints import resolve
from embeddings.vectors.blocks import unit
from gaplens.base.errors import InputError
from tests.audits import seeded_audit
from tests.datasets import TOPICS, households

MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"
DENSE = {"in_features": 384, "out_features": 4, "activation_function": "torch.nn.Tanh"}
DENSE_WEIGHTS = {"linear.weight": 9 * torch.eye(4, 384), "linear.bias": torch.full([4], 0.1)}
RERUN = """
import sys
from pathlib import Path
from embeddings.engines.texts import embed_sentences
from embeddings.models.checkpoints import resolve

cache, source, *names = sys.argv[1:]
print(embed_sentences(Path(cache), resolve(source), names).tolist())
assert "torch" not in sys.modules
"""
AHEAD = """
import sys
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from gaplens.paper.analysis.topic_names import topic_name_vectors, topic_names_ahead

home = Home(sys.argv[1])
audit = AuditPlan(home, load_settings(home.settings_file))
arguments = audit.topic_model, sys.argv[2:], home.cache, audit.run
with topic_names_ahead(*arguments):
    print(topic_name_vectors(*arguments)[1].tolist())
assert "torch" not in sys.modules
"""


@pytest.fixture
def folder(tmp_path):
    """A copy of a small model."""
    return shutil.copytree(resolve(MINILM).path, tmp_path / "model")


def add_module(folder, kind, config):
    added = {"name": "3", "path": "3", "type": f"sentence_transformers.models.{kind}"}
    modules = json.loads((folder / "modules.json").read_text())
    (folder / "modules.json").write_text(json.dumps([*modules, added]))
    (folder / "3").mkdir()
    (folder / "3" / "config.json").write_text(json.dumps(config))


def embed(folder, names=("bed", "a toilet", "Stove/hob")):
    return embed_sentences(folder.parent / "cache", resolve(f"hf:{folder}"), names)


def released_cache(release, home):
    """The cache of names that a release wrote, and its names and vectors."""
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / f"{release}.tar.xz") as archive:
        shards = [each for each in archive if each.name.startswith("home/cache/sentences/")]
        archive.extractall(home, shards, filter="data")
    [shard] = home.rglob("*.parquet")
    names, vectors = pq.read_table(shard).to_pydict().values()
    return home / "home" / "cache", names, vectors


def rerun(cache, names):
    """The vectors, from a process that fails if it imports torch."""
    command = [sys.executable, "-c", RERUN, cache, MINILM, *names]
    return json.loads(subprocess.check_output(command))


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_a_releases_cache_is_used_without_torch(tmp_path, release):
    cache, names, vectors = released_cache(release, tmp_path)
    np.testing.assert_array_equal(rerun(cache, names), vectors)


def test_names_get_the_released_vectors_offline_and_a_rerun_imports_no_torch(tmp_path, monkeypatch):
    _, names, expected = released_cache("format-2", tmp_path)
    checkpoint, looked_up = resolve(MINILM), []
    monkeypatch.setattr("socket.getaddrinfo", lambda host, *_, **__: looked_up.append(host) or [])
    actual = embed_sentences(tmp_path / "new", checkpoint, names)
    assert looked_up == []
    np.testing.assert_allclose(actual, expected, atol=1e-6)
    np.testing.assert_array_equal(rerun(tmp_path / "new", names), actual)


def test_a_dense_layer_is_applied(folder):
    expected = unit(np.tanh(9 * embed(folder)[:, :4] + 0.1))
    add_module(folder, "Dense", DENSE)
    save_file(DENSE_WEIGHTS, folder / "3" / "model.safetensors")
    np.testing.assert_allclose(embed(folder), expected, atol=1e-5)


def test_a_pickled_dense_layer_is_refused(folder):
    add_module(folder, "Dense", DENSE)
    torch.save(DENSE_WEIGHTS, folder / "3" / "pytorch_model.bin")
    with pytest.raises(InputError, match="Dense module 3 has no safetensors"):
        embed(folder)


def test_a_pickled_transformer_is_refused_though_another_file_is_safetensors(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").rename(folder / "other.safetensors")
    with pytest.raises(InputError, match=r"no file named model\.safetensors"):
        embed(folder)


def test_a_module_of_another_kind_is_refused(folder):
    add_module(folder, "LSTM", {})
    with pytest.raises(InputError, match=r"its LSTM module .*\n.*`topic_model`"):
        embed(folder)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("modules.json", "sentence_transformers.models.Pooling", "own.Pooling"),
        ("config.json", '"bert"', '"own", "auto_map": {"AutoConfig": "own.Config"}'),
    ],
)
def test_a_models_own_code_is_not_run(folder, tmp_path, file, old, new):
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    (folder / file).write_text((folder / file).read_text().replace(old, new))
    with pytest.raises(InputError, match=r"(custom code|own\.Pooling).*\n.*`topic_model`"):
        embed(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.audit  # another process imports torch
def test_an_audit_of_files_gets_the_same_vectors_from_another_process(tmp_path):
    home = seeded_audit(tmp_path / "home", households(), analysis={"topic_model": MINILM})
    printed = subprocess.check_output([sys.executable, "-c", AHEAD, home, *sorted(TOPICS)])
    expected = embed_sentences(tmp_path / "cache", resolve(MINILM), sorted(TOPICS))
    np.testing.assert_allclose(json.loads(printed), expected, atol=1e-6)
