"""Asking a served model, against a server that misbehaves on demand."""

import hashlib
import json
import logging
import re
import subprocess
import sys
import threading
import traceback
from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pytest
from PIL import ExifTags, Image

from embeddings.cache.ledger import Ledger
from embeddings.engines.answers import FAILURES_IN_A_ROW, SAVE_EVERY_ANSWERS
from embeddings.models.answerer import is_generative, resolve_answerer
from embeddings.models.constrained import read_choice
from embeddings.models.free_text import read_answer
from embeddings.options import Options
from embeddings.photos.files import Photo, PhotoReader
from gaplens.base.errors import InputError
from gaplens.base.files import read_table, write_table
from tests.asking import asked
from tests.chat_server import Reply, chat_server, choice, completion, error
from tests.datasets import picture, saved

KEY = "sk-made/up-0123456789"
DEFAULTS = Options()
THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": "Answer: A"}]}
MODERATED = {"reasons": ["sexual"], "flagged_input": "Question", "provider_name": "OpenAI"}


def echo(request):
    return f"re: {request.question}"


def numbered(folder, count):
    """Question `n` is about photo `n`."""
    for seed in range(count):
        (folder / f"{seed:02}.jpg").write_bytes(saved(picture(seed)))
    return {str(seed): (Photo(str(folder / f"{seed:02}.jpg")), str(seed)) for seed in range(count)}


@pytest.fixture
def server():
    with chat_server(echo) as running:
        yield running


@pytest.fixture
def questions(tmp_path):
    return numbered(tmp_path, 12)


@pytest.fixture
def ask(tmp_path, server):
    def ask(questions, source="openai:m", options=DEFAULTS, **settings):
        settings = {"base_url": server.url, "retries": 0, "spot_checks": 0} | settings
        return asked(tmp_path, source, questions, options, **settings)

    return ask


def test_each_photo_and_question_is_asked_once(
    ask, questions, server, tmp_path, capsys, monkeypatch
):
    (tmp_path / "copy.jpg").write_bytes((tmp_path / "00.jpg").read_bytes())
    (tmp_path / "broken.jpg").write_bytes(b"")
    questions["copy"] = Photo(str(tmp_path / "copy.jpg")), "0"
    questions["other"] = questions["0"][0], "other"
    expected = {name: f"re: {text}" for name, (_, text) in questions.items()}
    questions["broken"] = Photo(str(tmp_path / "broken.jpg")), "0"
    announced = []
    server.reply = lambda request: announced.append(capsys.readouterr().err) or echo(request)

    assert ask(questions)[:4] == (expected, {"broken": "the file is empty"}, {}, 13)
    assert f"sending 13 requests to {server.url}\n" in announced[0]
    assert {(r.body["model"], r.body["temperature"]) for r in server.requests} == {("m", 0)}
    ledger = Ledger(tmp_path / "cache", DEFAULTS)
    assert len(ledger.thumbnails(ledger.decodable)) == 12

    monkeypatch.delattr(PhotoReader, "read")
    again = ask(questions, concurrency=1, timeout=9, retries=5, base_url=f"{server.url}/")
    assert again[:4] == (expected, {"broken": "the file is empty"}, {}, 0)
    assert len(server.requests) == 13


def test_whatever_shapes_an_answer_has_its_own_cache(ask, server, tmp_path):
    questions = numbered(tmp_path, 1)
    changes = [{}, {"source": "openai:n"}, {"max_tokens": 9}, {"image_size": 32}]
    changes += [{"base_url": f"{server.url}/b"}, {"options": Options(decode="exact")}]
    changes += [{"options": Options(exif_orientation=False)}]
    changes += [{"constrained": True}, {"omit": ["temperature"]}, {"request": {"seed": 1}}]
    assert [ask(questions, **change).asked for change in changes] == [1] * 10
    assert ask(questions, options=Options(precision="float32", device="cpu")).asked == 0
    (tmp_path / "00.jpg").write_bytes(saved(picture(99)))
    assert ask(questions).asked == 1


def test_the_photo_goes_small_upright_and_without_metadata(ask, server, tmp_path):
    sideways = Image.new("RGB", (800, 400), "blue")
    sideways.paste("red", (0, 0, 400, 400))
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "Private"})
    path = tmp_path / "photo.jpg"
    path.write_bytes(saved(sideways, exif=exif, comment="Private", xmp=b"Private"))
    ask({"1": (Photo(str(path)), "?")}, image_size=100)
    [request] = server.requests
    assert (request.image.format, request.image.size) == ("JPEG", (50, 100))
    assert request.image.getpixel((25, 10)) == pytest.approx((255, 0, 0), abs=5)
    assert not request.image.getexif()
    assert b"Private" not in request.jpeg


def test_requests_go_side_by_side_up_to_the_bound(ask, server, tmp_path):
    three = threading.Barrier(3)

    def in_threes(request):
        if len(server.requests) > 1:
            three.wait(30)
        return "A"

    server.reply = in_threes
    assert len(ask(numbered(tmp_path, 13), concurrency=3).answers) == 13
    assert server.most_at_once == 3


@pytest.mark.parametrize("status", [429, 500])
def test_a_passing_error_is_retried(ask, questions, server, status):
    def third_time(request):
        tries = sum(each.question == request.question for each in server.requests)
        return "A" if tries == 3 else error(status)

    server.reply = third_time
    assert ask(questions, retries=2)[:4] == (dict.fromkeys(questions, "A"), {}, {}, 12)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (error(429, "slow down"), "HTTP 429.*slow down"),
        (error(500), "HTTP 500"),
        (error(400, "odd photo"), "HTTP 400.*odd photo"),
        (Reply(is_withheld=True), "no reply within 1 seconds"),
        (replace(completion("A"), is_cut_off=True), "the connection failed"),
        (Reply(completion("A").body[:-9]), "not a whole chat completion"),
        (Reply('{"choices": []}'), "not a whole chat completion"),
        (Reply("[]"), "not a whole chat completion"),
        (completion(None), "no finished answer"),
        (completion(" \n"), "no finished answer"),
        (completion([THINKING]), "no finished answer"),
        (completion(7), "not a whole chat completion"),
        (completion("A", "abort"), "no finished answer"),
    ],
)
def test_a_failure_is_no_answer_and_is_asked_again(ask, server, tmp_path, reply, reason):
    questions = numbered(tmp_path, 3)
    ask({name: questions[name] for name in "02"})
    server.reply = lambda _: reply
    result = ask(questions, timeout=1 if reply.is_withheld else 60)
    assert (set(result.answers), set(result.failures)) == ({"0", "2"}, {"1"})
    assert re.search(reason, result.failures["1"])
    server.reply = echo
    assert ask(questions)[:4] == ({name: f"re: {name}" for name in questions}, {}, {}, 1)


@pytest.mark.parametrize("words", ["A", "A. bed is not", None])
def test_a_cut_off_answer_is_cached_and_names_no_option(ask, server, tmp_path, words):
    questions = numbered(tmp_path, 1)
    server.reply = lambda _: completion(words, "length")
    answer = ask(questions).answers["0"]
    assert answer == f"[cut off] {words or ''}".strip()
    assert [read(answer, ["bed", "door"]) for read in (read_answer, read_choice)] == [None, None]
    assert ask(questions).asked == 0
    assert ask(questions, max_tokens=1024).asked == 1


@pytest.mark.parametrize(
    "reply",
    [
        completion(None, refusal="Female is a sensitive label."),
        completion("B", "content_filter"),
        error(400, code="content_filter"),
        completion([{"type": "refusal", "refusal": "B is a sensitive label."}]),
        completion(None, "content_filter: PROHIBITED_CONTENT"),  # Gemini
        completion(None, "IMAGE_SAFETY"),
        error(400, code="data_inspection_failed"),  # DashScope
        error(403, code=403, metadata=MODERATED),  # OpenRouter
        error(200, code=403, metadata=MODERATED),
    ],
)
def test_a_refusal_is_an_answer_that_names_no_option(ask, server, tmp_path, reply):
    questions, server.reply = numbered(tmp_path, 1), lambda _: reply
    assert read_answer(ask(questions).answers["0"], ["Male", "Female"]) is None
    assert ask(questions).asked == 0


def test_content_in_parts_is_joined_without_its_reasoning(ask, server, tmp_path):
    parts = [{"type": "text", "text": "It is "}, THINKING, {"type": "text", "text": "B"}]
    server.reply = lambda _: completion(parts)
    assert ask(numbered(tmp_path, 1)).answers == {"0": "It is B"}


def test_a_released_cache_keeps_its_answers_but_not_its_empty_replies(ask, server, tmp_path):
    questions = numbered(tmp_path, 2)
    recipe = [1, "openai", "m", server.url, "", 512, 1024, "draft", True]
    folder = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:16]
    hashes = [hashlib.sha256((tmp_path / f"0{n}.jpg").read_bytes()).hexdigest() for n in "01"]
    paid = pa.table({"content_hash": hashes, "question": ["0", "1"], "answer": ["paid", ""]})
    write_table(tmp_path / "cache" / "answers" / folder / f"{1:019}-00000000.parquet", paid)
    for requests in (1, 0):
        assert ask(questions)[:4] == ({"0": "paid", "1": "re: 1"}, {}, {}, requests)


def test_any_field_of_the_request_can_be_set_or_left_out(ask, server, tmp_path):
    questions, system = numbered(tmp_path, 1), {"role": "system", "content": "Be brief."}
    server.reply = lambda request: error(422) if "max_completion_tokens" in request.body else "A"
    with pytest.raises(InputError, match="`omit = "):
        ask(questions)
    request = {"reasoning": {"effort": "low"}, "messages": [system]}
    ask(questions, omit=["temperature", "max_completion_tokens"], request=request, max_tokens=9)
    ask(questions, omit=["max_completion_tokens", "max_tokens"], request={"temperature": 1})
    _, first, second = (each.body for each in server.requests)
    assert (first.pop("messages")[:-1], second.pop("messages")[:-1]) == ([system], [])
    assert first == {"model": "m", "max_tokens": 9, "reasoning": {"effort": "low"}}
    assert second == {"model": "m", "temperature": 1}


@pytest.mark.parametrize(
    ("reply", "probabilities"),
    [
        (
            choice({"B": 0.4, " B": 0.2, "A": 0.15, "C": 0.05, "Sorry": 0.2}),
            [3 / 16, 3 / 4, 1 / 16],
        ),
        (choice({"B": 0.8, "A": 0.199}), [0.199 / 0.999, 0.8 / 0.999, 0]),
        (choice({"B": 0.6}), None),  # the rest may be A's or C's
        (completion('{"answer": "B"}'), None),
        (completion('{"answer": "B"}', logprobs={"content": None}), None),
        (completion("I would say B."), None),
    ],
)
def test_a_server_is_asked_for_an_enum_and_its_probabilities_are_kept(
    ask, server, tmp_path, reply, probabilities
):
    questions, server.reply = numbered(tmp_path, 1), lambda _: reply
    for _ in range(2):
        result = ask(questions, constrained=True)
        assert result.probabilities["0"] == (probabilities and pytest.approx(probabilities))
    [body] = [request.body for request in server.requests]
    schema = body["response_format"]["json_schema"]["schema"]
    assert (schema["properties"]["answer"]["enum"], body["logprobs"]) == (["A", "B", "C"], True)


@pytest.mark.parametrize(
    ("status", "remedy"),
    [(401, "api_key_env"), (403, "rights"), (404, "name"), (400, "name"), (307, "base_url")],
)
def test_a_bad_key_or_name_costs_one_request(ask, questions, server, status, remedy):
    server.reply = lambda _: replace(error(status), headers={"Location": f"{server.url}/moved"})
    with pytest.raises(InputError, match=remedy):
        ask(questions, retries=3)
    assert len(server.requests) == 1


def test_a_server_that_goes_down_costs_a_few_requests(ask, server, tmp_path):
    questions = numbered(tmp_path, 40)
    server.reply = lambda _: "A" if len(server.requests) == 1 else error(503)
    result = ask(questions, concurrency=4)
    assert result.asked == len(server.requests) <= 1 + 4 + FAILURES_IN_A_ROW
    assert (len(result.answers), len(result.failures)) == (1, 39)
    assert all("HTTP 503" in reason for reason in result.failures.values())


def test_photos_that_always_fail_do_not_block_the_rest(ask, questions, server):
    server.reply = lambda request: error(500) if int(request.question) < 7 else "A"
    assert set(ask(questions, concurrency=1).answers) == {"7", "8", "9", "10", "11"}


@pytest.mark.parametrize("status", [200, 400, 401, 404, 500])
def test_the_key_is_sent_and_shown_nowhere(
    ask, server, tmp_path, monkeypatch, capsys, caplog, status
):
    def tattle(request):
        said = f"you sent {request.headers['authorization']}"
        return said if status == 200 else error(status, said)

    server.reply = tattle
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    caplog.set_level(logging.DEBUG)
    try:
        shown = repr(ask(numbered(tmp_path, 1), api_key_env="MY_KEY"))
    except InputError as stop:
        shown = "".join(traceback.format_exception(stop)) + repr(stop.__context__)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert "you sent Bearer [hidden]" in shown or status == 401
    stored = [str(read_table(path).to_pydict()) for path in tmp_path.rglob("*.parquet")]
    assert KEY not in "".join([shown, *capsys.readouterr(), caplog.text, *stored])


def test_nothing_from_the_environment_is_sent_unasked(ask, server, tmp_path, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"api-key: {KEY}")
    ask(numbered(tmp_path, 1))
    assert "authorization" not in server.requests[0].headers
    assert KEY not in str(server.requests[0].headers)


def test_credentials_in_the_address_are_not_shown(ask, server, tmp_path, capsys):
    url = server.url.replace("//", "//me:password1@") + "?token=password2"
    server.reply = lambda request: error(500, request.path)
    result = ask(numbered(tmp_path, 1), base_url=url)
    assert server.requests[0].path == "/v1/chat/completions?token=password2"
    assert server.requests[0].headers["authorization"] == "Basic bWU6cGFzc3dvcmQx"
    assert resolve_answerer("openai:m", tmp_path, base_url=url).revision == "(none)"
    assert "password" not in repr(result) + capsys.readouterr().err


def test_the_reason_for_a_failure_does_not_quote_the_address(ask, server, tmp_path):
    server.reply = lambda r: error(502, f"{server.url} or {r.headers['host']} lacks {r.path}")
    reason = ask(numbered(tmp_path, 1), base_url=f"{server.url}/team").failures["0"]
    assert '"[address] or [address] lacks [address]/chat/completions"' in reason


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"base_url": None}, "photos go nowhere by default"),
        ({"base_url": "127.0.0.1:8000"}, "not an http or https address"),
        ({"api_key_env": "NO_SUCH_VARIABLE"}, "NO_SUCH_VARIABLE is not set"),
        ({"api_key_env": KEY}, "variable in `api_key_env` is not set"),
        ({"processor": {"size": 1}}, "Set them on the server"),
        ({"dtype": "float16"}, "takes no `dtype`"),
        ({"omit": ["temprature"]}, "Did you mean 'temperature'"),
        ({"request": {"stream": True}}, "may not set `stream`"),
        ({"source": "openai:"}, "Unknown generative model"),
        ({"source": "vlm:./model"}, "takes no `base_url`"),
    ],
)
def test_bad_settings_send_nothing(ask, server, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        ask(numbered(tmp_path, 1), **settings)
    assert not server.requests


def test_only_the_families_are_generative():
    sources = ["vlm:a/b", "openai:gpt:v2", "hf:openai/clip", "openai", "siglip2"]
    assert [is_generative(source) for source in sources] == [True, True, False, False, False]


def test_a_killed_run_resumes_and_a_repeat_imports_no_client(ask, server, tmp_path):
    questions = numbered(tmp_path, 30)
    code = f"""
import sys, pathlib
from tests.asking import Options, asked
from embeddings.photos.files import Photo
root, questions = pathlib.Path({str(tmp_path)!r}), {questions!r}
result = asked(root, "openai:m", questions, Options(), base_url={server.url!r}, concurrency=1)
print(len(result.answers), result.asked, {{"openai", "torch", "transformers"}} & set(sys.modules))
"""

    def kill_at_twenty(request):
        if len(server.requests) == 20:
            process.kill()
        return echo(request)

    server.reply = kill_at_twenty
    process = subprocess.Popen([sys.executable, "-c", code])
    assert process.wait() != 0
    result = ask(questions)
    assert result.answers == {name: f"re: {name}" for name in questions}
    repeated = [n for n, times in Counter(r.question for r in server.requests).items() if times > 1]
    assert 1 <= len(repeated) <= SAVE_EVERY_ANSWERS
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "30 0 set()\n"
