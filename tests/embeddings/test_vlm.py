"""Generative models through transformers, here and behind its own server."""

import csv
import io
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from PIL import Image

from benchmarks.random_models import save_vlm
from benchmarks.shared import DATA
from embeddings.models import devices, transformers_answerer
from embeddings.models.answerer import resolve_answerer
from embeddings.models.checkpoints import resolve_transformers
from embeddings.models.free_text import read_answer
from embeddings.models.questions import DEFAULT_QUESTION, question_text
from embeddings.options import Options
from embeddings.photos.files import Photo
from gaplens.base.errors import InputError
from gaplens.base.files import read_table, write_table
from tests.asking import asked
from tests.datasets import needs_shared_data, picture, saved

SMOL = "vlm:HuggingFaceTB/SmolVLM-256M-Instruct"


def ask(root, source, questions, **settings):
    return asked(root, source, questions, Options(device="cpu"), **{"max_tokens": 8} | settings)


@pytest.fixture
def model(tmp_path):
    save_vlm(tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def questions(tmp_path):
    for seed in range(2):
        (tmp_path / f"{seed}.png").write_bytes(saved(picture(seed), "PNG"))
    return {q: (Photo(str(tmp_path / f"{at}.png")), q) for at, q in enumerate(["what", "where"])}


def test_answers_are_transformers_own_greedy_ones(tmp_path, model, questions):
    import transformers

    network = transformers.AutoModelForImageTextToText.from_pretrained(model)
    seen = []
    for is_split in (True, False):
        processor = transformers.AutoProcessor.from_pretrained(model, do_image_splitting=is_split)
        expected = {}
        for seed, question in enumerate(questions):
            photo = Image.open(io.BytesIO(saved(picture(seed), quality=95)))
            inputs = processor(text=f"<image>{question}", images=[photo], return_tensors="pt")
            tokens = network.generate(**inputs, do_sample=False, max_new_tokens=8)
            expected[question] = processor.decode(tokens[0, inputs.input_ids.shape[1] :], True)
        options = {} if is_split else {"do_image_splitting": False}
        assert ask(tmp_path, "vlm:model", questions, processor=options)[:4] == (expected, {}, {}, 2)
        seen.append(expected)
    assert seen[0] != seen[1]


def test_a_constrained_answer_is_the_likeliest_letter(tmp_path, model, questions):
    import transformers

    network = transformers.AutoModelForImageTextToText.from_pretrained(model)
    processor = transformers.AutoProcessor.from_pretrained(model)
    letters = processor.tokenizer.convert_tokens_to_ids(["a", "b", "c"])
    result = ask(tmp_path, "vlm:model", questions, constrained=True)
    for seed, question in enumerate(questions):
        photo = Image.open(io.BytesIO(saved(picture(seed), quality=95)))
        inputs = processor(text=f"<image>{question}Answer:", images=[photo], return_tensors="pt")
        expected = network(**inputs).logits[0, -1, letters].softmax(0)
        assert result.probabilities[question] == pytest.approx(expected.tolist(), rel=1e-3)
        assert result.answers[question] == "ABC"[expected.argmax()]


def test_reasoning_between_special_tokens_is_dropped(model):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    tokenizer.add_tokens(["[THINK]", "[/THINK]"], special_tokens=True)
    tokens = tokenizer.encode("[THINK] a [/THINK] b")
    assert tokenizer.decode(tokens, skip_special_tokens=True) == "a b"
    assert transformers_answerer.spoken(tokenizer, tokens).strip() == "b"


def stored_as(model, dtype):
    config = json.loads((model / "config.json").read_text())
    config["dtype"] = config["text_config"]["dtype"] = dtype
    (model / "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize(
    ("device", "own", "is_large", "begun", "expected"),
    [
        ("cpu", "bfloat16", False, None, "float32"),
        ("cpu", "bfloat16", True, None, "bfloat16"),
        ("cpu", "float32", True, None, "float32"),
        ("cuda", "float16", False, None, "float16"),
        ("cuda", "float32", False, None, "bfloat16"),
        ("cuda", "float16", False, "float32", "float32"),
        ("cuda", "float16", False, "unknown", "bfloat16"),
        ("cpu", "bfloat16", True, "unknown", "float32"),
    ],
)
def test_the_precision_is_the_caches_else_the_models_own(
    tmp_path, model, monkeypatch, device, own, is_large, begun, expected
):
    stored_as(model, own)
    monkeypatch.setattr(devices, "pick_devices", lambda _: [torch.device(device)])
    monkeypatch.setattr(transformers_answerer, "LARGE", 0 if is_large else 1e9)
    assert resolve_answerer("vlm:model", tmp_path).precision(Options(), begun) == expected


def test_a_cache_keeps_its_precision_or_tells_of_a_mixture(tmp_path, model, questions, monkeypatch):
    stored_as(model, "bfloat16")
    with monkeypatch.context() as patch:
        patch.setattr(transformers_answerer, "LARGE", 0)
        ask(tmp_path, "vlm:model", {"what": questions["what"]})
    assert ask(tmp_path, "vlm:model", questions)[3:5] == (1, ["bfloat16"])

    for shard in (tmp_path / "cache" / "answers").rglob("*.parquet"):  # as a release wrote them
        write_table(shard, read_table(shard).drop("probabilities").replace_schema_metadata())
    questions["who"] = questions["what"][0], "who"
    assert ask(tmp_path, "vlm:model", questions)[3:5] == (1, ["float32", "unknown"])
    assert ask(tmp_path, "vlm:model", questions, dtype="float32")[3:5] == (3, ["float32"])


def test_a_device_map_places_the_weights(tmp_path, model, questions, monkeypatch):
    expected = ask(tmp_path / "plain", f"vlm:{model}", questions)
    load, placed = transformers_answerer.load_weights, []

    def watched(*arguments, device_map):
        placed.append(device_map)
        return load(*arguments, device_map=device_map)

    monkeypatch.setattr(transformers_answerer, "load_weights", watched)
    monkeypatch.setattr(devices, "pick_devices", lambda _: [torch.device("cuda")])
    assert (
        ask(tmp_path, "vlm:model", questions, device_map={"": "cpu"}, dtype="float32") == expected
    )
    assert placed == [{"": "cpu"}]


def test_only_new_weights_are_asked_again(tmp_path, model, questions):
    ask(tmp_path, "vlm:model", questions)
    (model / "README.md").write_text("Notes")
    model.rename(tmp_path / "moved")
    assert ask(tmp_path, "vlm:moved", questions).asked == 0
    assert ask(tmp_path, save_vlm(tmp_path / "moved", seed=1), questions).asked == 2


def test_an_answer_that_does_not_end_is_marked_as_cut_off(tmp_path, model, questions):
    (model / "generation_config.json").write_text('{"eos_token_id": [1], "suppress_tokens": [1]}')
    result = ask(tmp_path, "vlm:model", questions)
    assert not result.failures
    assert result.answers["what"].startswith("[cut off]")


@pytest.mark.parametrize(
    ("removed", "processor", "message"),
    [
        ("", {"do_image_spliting": False}, "Did you mean 'do_image_splitting'"),
        ("", {"do_image_splitting": "no"}, "turned down its first question"),
        ("chat_template.jinja", {}, "no chat template"),
        ("tokenizer.json", {}, "no tokenizer files"),
        ("model.safetensors", {}, "no safetensors weights"),
    ],
)
def test_a_model_loads_right_or_not_at_all(tmp_path, model, questions, removed, processor, message):
    if removed:
        (model / removed).unlink()
    with pytest.raises(InputError, match=message):
        ask(tmp_path, "vlm:model", questions, processor=processor)


def test_an_encoder_is_no_generative_model(tmp_path, tiny_clip, questions):
    with pytest.raises(InputError, match="Could not load vlm:"):
        ask(tmp_path, tiny_clip.replace("hf:", "vlm:"), questions)


@contextmanager
def transformers_serve(folder, log):
    """Yields a function that waits for the server to be up, and returns its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    # Otherwise the command asks the package index whether it is up to date.
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}

    def address():
        for _ in range(1500):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return f"http://127.0.0.1:{port}/v1"
            assert process.poll() is None, log.read_text()
            time.sleep(0.2)
        pytest.fail(log.read_text())

    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
    try:
        yield address
    finally:
        process.kill()
        process.wait()


@pytest.mark.audit  # no audit, but as slow as several
@needs_shared_data
def test_smolvlm_answers_the_same_here_and_served(tmp_path):
    options = ["Male", "Female"]
    with (DATA / "fairface" / "fairface_label_val.csv").open() as file:
        rows = list(csv.DictReader(file))
    men, women = ([row["file"] for row in rows if row["gender"] == name] for name in options)
    files = [men[0], *women[:2]]
    text = question_text(DEFAULT_QUESTION, options)
    questions = {file: (Photo(str(DATA / "fairface" / file)), text) for file in files}

    copy = tmp_path / "smol"
    downloaded = resolve_transformers(SMOL, tmp_path, False, False, is_chat=True).path
    shutil.copytree(downloaded, copy, copy_function=lambda file, link: Path(link).symlink_to(file))
    pixels = copy / "preprocessor_config.json"
    unsplit = json.loads(pixels.read_text()) | {"do_image_splitting": False}
    pixels.unlink()  # a link into the shared cache
    pixels.write_text(json.dumps(unsplit))

    with transformers_serve(copy, tmp_path / "serve.log") as address:
        here = ask(tmp_path, SMOL, questions, processor={"do_image_splitting": False})
        served = ask(tmp_path, f"openai:{copy}", questions, base_url=address())
        with pytest.raises(InputError, match="name"):
            ask(tmp_path, "openai:another", questions, base_url=address())
    assert served[:4] == here[:4]
    assert {read_answer(here.answers[file], options) for file in files} == {0, 1}
