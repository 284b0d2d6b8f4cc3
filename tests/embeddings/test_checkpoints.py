"""A model loads right or not at all, and keeps its vectors while it is the same model."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
import torch
from huggingface_hub import constants, hf_hub_download
from PIL import Image
from safetensors.torch import save_file

from benchmarks.random_models import save_open_clip
from embeddings.cache.shards import VectorCache, image_cache, text_cache
from embeddings.engines.local import ImageEmbedder
from embeddings.engines.texts import embed_prompts
from embeddings.models import loading
from embeddings.models.checkpoints import resolve
from embeddings.models.runner import Runner
from embeddings.options import Options
from embeddings.photos.files import Photo, stamp_photos
from gaplens.base.errors import InputError
from gaplens.base.files import read_table
from tests.releases import released_home

CPU = Options(device="cpu")
PROMPTS = {"bed": ["a bed"], "stove": ["a stove"]}
OLD, NEW = "a" * 40, "b" * 40


def files_of(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def folder(tiny_clip, tmp_path):
    return Path(shutil.copytree(tiny_clip.removeprefix("hf:"), tmp_path / "model"))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub on loopback and an empty cache. Every repository has the same commits and refs."""
    state = SimpleNamespace(commits={}, refs={"main": OLD}, withheld=set(), requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            parts = [unquote(part) for part in urlsplit(self.path).path.split("/")[1:]]
            kind, revision, *name = parts[4:] if parts[0] == "api" else parts[2:]
            commit = state.refs.get(revision, revision)
            files = state.commits[commit]
            oids = {file: hashlib.sha1(content).hexdigest() for file, content in files.items()}
            headers = {"X-Repo-Commit": commit}
            if kind == "revision":
                body = json.dumps({"id": "org/model", "sha": commit}).encode()
            elif kind == "tree":
                sizes = {file: len(content) for file, content in files.items()}
                tree = [
                    {"type": "file", "path": f, "size": sizes[f], "oid": oids[f]} for f in files
                ]
                body = json.dumps(tree).encode()
            elif name[0] in state.withheld:
                return self.send_error(403)
            else:
                body, headers["ETag"] = files[name[0]], oids[name[0]]
            self.send_response(200)
            for header, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(header, value)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield state
        server.shutdown()


@pytest.fixture
def architecture(monkeypatch, tmp_path):
    """Builds in a tiny open_clip architecture, with the tags of a real one, and saves weights."""
    import open_clip

    def build(like, **text):
        source = save_open_clip(tmp_path / "weights")
        config = json.loads((resolve(source).path / "open_clip_config.json").read_text())
        config["model_cfg"]["text_cfg"] |= text
        monkeypatch.setitem(open_clip.factory._MODEL_CONFIGS, "tiny", config["model_cfg"])
        tags = open_clip.pretrained._PRETRAINED.get(like, {})
        monkeypatch.setitem(open_clip.pretrained._PRETRAINED, "tiny", tags)
        model = open_clip.create_model("tiny", pretrained_text=False)
        save_file(model.state_dict(), tmp_path / "tiny.safetensors")
        return f"open_clip:tiny/{tmp_path / 'tiny.safetensors'}"

    return build


def test_a_folder_without_a_tokenizer_is_refused(folder, tmp_path):
    (folder / "tokenizer.json").rename(folder / "vocab.json")  # half of one: no merges.txt
    with pytest.raises(InputError, match="no tokenizer files"):
        resolve(f"hf:{folder}")
    source = save_open_clip(tmp_path / "open")
    config = {"model_cfg": {"text_cfg": {"hf_tokenizer_name": "org/words"}}}
    (tmp_path / "open" / "open_clip_config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="no tokenizer files"):
        resolve(source)


def test_topics_that_the_tokenizer_cannot_tell_apart_stop_the_run(tiny_clip, tmp_path):
    model = resolve(tiny_clip)
    alike = {"1": ["a bed", "bed!", "bed?"], "2": ["A  Bed"], "3": ["a \u5e8a"]}
    assert len(embed_prompts(tmp_path, model, CPU, alike)) == 3
    with pytest.raises(InputError, match="'a \u5e8a' and 'a \u9580' the same tokens"):
        embed_prompts(tmp_path, model, CPU, alike | {"4": ["a \u9580"]})


def test_vectors_cached_with_a_broken_tokenizer_are_made_again(tiny_clip, tmp_path):
    model = resolve(tiny_clip)
    text_cache(tmp_path / "old", model, CPU).add(["a bed", "a stove"], np.full((2, 16), 0.25, "f4"))
    np.testing.assert_array_equal(
        embed_prompts(tmp_path / "old", model, CPU, PROMPTS),
        embed_prompts(tmp_path / "new", model, CPU, PROMPTS),
    )


def test_only_the_models_own_files_make_its_revision(folder):
    revisions = [resolve(f"hf:{folder}").revision]
    for name in ("README.md", "LICENSE", "notes.txt", "plot.PNG", "trainer_state.json"):
        (folder / name).write_text("words")
    assert resolve(f"hf:{folder}").revision == revisions[0]
    for name in ("merges.txt", "config.json", "preprocessor_config.json", "own.py", "unknown.dat"):
        (folder / name).write_text(name)
        revisions.append(resolve(f"hf:{folder}").revision)
    assert len(set(revisions)) == 6


def test_a_format_1_cache_is_used_before_and_after_the_readme_changes(tmp_path, monkeypatch):
    home = released_home("format-1", tmp_path)
    [ledger] = home.glob("cache/photos/*/*.parquet")
    audited = [Path(path).name for path in read_table(ledger)["location"].to_pylist()]
    stamps, _ = stamp_photos(Photo(str(home / "photos" / name)) for name in audited)
    monkeypatch.delattr(Runner, "_encode")
    for _ in range(2):
        model = resolve("hf:./tiny", home)
        readings = ImageEmbedder(home / "cache", [model], CPU).embed(stamps)
        hashes = {each.content_hash for each in readings.values() if not each.fault}
        assert len(hashes) > 100
        assert hashes <= image_cache(home / "cache", model, CPU).known.keys()
        assert embed_prompts(home / "cache", model, CPU, {"bed": ["bed"]}).shape == (1, 16)
        (home / "tiny" / "README.md").write_text("Edited.")


def test_an_interrupted_download_is_finished_at_its_own_commit(hub, folder):
    hub.commits = {OLD: files_of(folder), NEW: {}}
    hub.withheld = {"tokenizer_config.json"}
    with pytest.raises(InputError, match="Could not download"):
        resolve("hf:org/model")
    hf_hub_download("org/model", "model.safetensors")
    hub.withheld, hub.refs["main"] = set(), NEW
    assert files_of(resolve("hf:org/model").path) == files_of(folder)
    hub.requests.clear()
    assert resolve("hf:org/model").revision == OLD
    assert not hub.requests


@pytest.mark.parametrize(
    "lacking",
    [None, "tokenizer.json", "preprocessor_config.json", "config.json", "model-2-of-2.safetensors"],
)
def test_what_another_program_downloaded_is_finished_only_if_it_lacks_a_file(hub, folder, lacking):
    files = hub.commits[OLD] = files_of(folder) | {"model.safetensors.index.json": b"{}"}
    files["model-1-of-2.safetensors"] = files.pop("model.safetensors")
    files["model-2-of-2.safetensors"] = b"the rest"
    for name in files.keys() - {lacking}:
        hf_hub_download("org/model", name)
    hub.requests.clear()
    assert files_of(resolve("hf:org/model").path) == files
    assert bool(hub.requests) == bool(lacking)


def test_the_refusal_of_pickles_names_a_way_that_works(hub, folder, tmp_path):
    pickled = files_of(folder)
    pickled["pytorch_model.bin"] = pickled.pop("model.safetensors")
    hub.commits, hub.refs["refs/pr/15"] = {OLD: pickled, NEW: files_of(folder)}, NEW
    way = "hf:openai/clip-vit-base-patch32@refs/pr/15"
    with pytest.raises(InputError, match=way):
        resolve("hf:openai/clip-vit-base-patch32")
    assert resolve(way).revision == NEW
    hub.requests.clear()
    assert len(embed_prompts(tmp_path, resolve(way), CPU, PROMPTS)) == 2
    assert not hub.requests


@pytest.mark.parametrize(
    ("like", "tag", "is_openais"),
    [
        ("ViT-B-16-SigLIP", "", False),
        ("ViT-L-14", "@laion2b_s32b_b82k", False),
        ("ViT-L-14", "@openai", True),
        ("ViT-B-32", "", True),
        ("one without tags", "", True),
    ],
)
def test_a_file_of_weights_gets_its_architectures_preprocessing(
    architecture, tmp_path, like, tag, is_openais
):
    model = resolve(architecture(like) + tag)
    halves = Image.new("RGB", (320, 32), "black")
    halves.paste("white", (0, 0, 80, 32))  # only squashing keeps this in view
    pixels = loading.load(model, CPU).encoder.prepare_image(halves)["pixels"]
    assert pixels[0, 0, 0, -1] == pytest.approx(-0.48145466 / 0.26862954 if is_openais else -1)
    assert (pixels[0, 0, 0, 0] > 0) == ("SigLIP" in like)

    recipe = ["open_clip", "tiny", None, model.revision, "auto", "draft", True]
    VectorCache(tmp_path / "images", recipe).add(["made with OpenAI's"], np.ones((1, 16), "f4"))
    assert bool(image_cache(tmp_path, model, CPU).known) == is_openais


@pytest.mark.parametrize(
    ("tag", "message"), [("", r"tiny\.safetensors@openai"), ("@opnai", "Did you mean 'openai'")]
)
def test_tags_that_disagree_are_asked_about(architecture, tag, message):
    with pytest.raises(InputError, match=message):
        resolve(architecture("ViT-L-14") + tag)


@pytest.mark.parametrize("has_tower", [False, True])
def test_open_clips_tokenizer_is_pinned_with_the_model(
    architecture, hub, folder, tmp_path, has_tower
):
    import open_clip
    import transformers

    tower = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 99}
    transformers.BertConfig(intermediate_size=16, **tower).save_pretrained(folder)
    hub.commits = {OLD: files_of(folder), NEW: files_of(folder)}
    names = ["hf_tokenizer_name"] + ["hf_model_name"] * has_tower
    source = architecture("", **dict.fromkeys(names, str(folder)))
    theirs = open_clip.create_model("tiny", str(tmp_path / "tiny.safetensors")).eval()
    with torch.no_grad():
        expected = theirs.encode_text(open_clip.get_tokenizer("tiny")(["a bed", "a stove"]), True)
    open_clip.factory._MODEL_CONFIGS["tiny"]["text_cfg"] |= dict.fromkeys(names, "org/words")

    before = resolve(source)
    hub.refs["main"] = NEW
    hub.requests.clear()
    actual = embed_prompts(tmp_path, resolve(source), CPU, PROMPTS)
    np.testing.assert_allclose(actual, expected, atol=1e-5)
    assert not hub.requests

    shutil.rmtree(tmp_path / "hub")
    after = resolve(source)
    assert not text_cache(tmp_path, after, CPU).known
    assert image_cache(tmp_path, after, CPU).folder == image_cache(tmp_path, before, CPU).folder
