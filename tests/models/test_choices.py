"""An audit of a served model beside an encoder, and the questions that both get."""

import re
from collections import Counter
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

from benchmarks.seeded import write_catalog, write_vectors
from gaplens.cli import main
from gaplens.models.questions import draw_options
from tests import manual, reference
from tests.audits import all_tables, audited, configure, quickly, up_to_dbt
from tests.chat_server import chat_server, completion, error
from tests.datasets import households, without

TOPICS = ["bed", "door", "lamp", "plate", "roof", "stove"]
ROWS = without(households(20, TOPICS), "income", "region")
ROWS[0]["topics"] = ["bed", "door"]
FAILING = [10, 40, 70]
CUT_OFF, CUT_OFF_ANSWER = 12, "[cut off] Answer: A"
KEY = "sk-a-secret-that-must-stay-one"


def reply(request):
    """A photo's width tells which it is. The model is right, save that it refuses Corin's."""
    if request.image.width - 20 == CUT_OFF:
        return completion("Answer: A", "length")
    row = ROWS[request.image.width - 20]
    options = dict(re.findall(r"^([A-Z])\. (.+)$", request.question, re.M))
    [letter] = [letter for letter, topic in options.items() if topic in row["topics"]]
    return "I cannot help with that." if row["country"] == "Corin" else f" Answer: {letter}"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The tables of a run in which three requests fail, and the next run's sources and requests."""
    home = tmp_path_factory.mktemp("choices")
    write_catalog(home / "catalog.csv", ROWS)
    (home / "photos").mkdir()
    for at, row in enumerate(ROWS):
        Image.new("RGB", (20 + at, 20)).save(home / row["path"])

    def flaky(request):
        failure = error(500, f"{KEY} broke {server.url}")
        return failure if request.image.width - 20 in FAILING else reply(request)

    with chat_server(flaky) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("MY_KEY", KEY)
        served = {"source": "openai:any", "base_url": server.url, "api_key_env": "MY_KEY"}
        models = {"served": served | {"retries": 0}, "m": write_vectors(home, "m", ROWS, 8)}
        analysis = {"choices": 4, "question": "Which one?\n{options}"}
        first = all_tables(audited(configure(home, models, analysis=analysis), report=True))
        leaks = [p for p in home.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]
        assert leaks == []
        passed_on = [table.to_csv().encode() for table in first.values()]
        passed_on += [p.read_bytes() for p in (home / "report").rglob("*") if p.is_file()]
        assert not any(urlsplit(server.url).netloc.encode() in each for each in passed_on)
        server.reply, server.requests = reply, []
        assert (quickly(home), server.requests) == (2, [])
        [revision] = first["models"].query("model == 'served'").revision
        models["served"] |= {"revision": revision, "spot_checks": 0}
        configure(home, models, analysis=analysis)
        return home, first, up_to_dbt(home), server.requests


def test_the_manuals_queries_give_what_is_shown(runs):
    manual.assert_queries_give_what_is_shown("generative.md", runs[0])


def test_a_failed_request_is_no_wrong_answer_and_only_it_is_asked_again(runs):
    _, first, sources, requests = runs
    assert first["excluded_images"].empty
    assert list(first["missing_results"].unit_id) == [ROWS[at]["id"] for at in FAILING]
    assert first["missing_results"].reason.str.contains("request failed.*HTTP 500").all()
    assert not any(KEY in table.to_csv() for table in first.values())
    assert sorted(request.image.width - 20 for request in requests) == FAILING
    assert requests[0].question.startswith("Which one?\nA. ")
    assert pd.read_parquet(sources / "absent_results.parquet").empty


def test_refusals_are_wrong_and_count_by_group(runs):
    home, tables, _, _ = runs
    found = tables["estimates"].query("model == 'served' and dimension == 'country'")
    assert found.pivot(index="metric", columns="level", values="estimate").T.to_dict() == {
        "choice": {"Arvia": 1, "Belmar": 1, "Corin": 0},
        "no_answer": pytest.approx({"Arvia": 1 / 42, "Belmar": 1 / 42, "Corin": 1}),
    }
    words = tables["predictions"].query("model == 'served'").answer
    assert set(words) == {
        "I cannot help with that.",
        CUT_OFF_ANSWER,
        *(f" Answer: {x}" for x in "ABCD"),
    }
    assert list(tables["rankings"].metric) == ["choice", "choice"]
    assert main(["compare", "m", "served", "--home", str(home)]) == 1
    assert "Which one?" in (home / "report" / "cards" / "served.md").read_text()


def test_unread_answers_that_differ_by_group_get_a_warning(runs):
    [note] = [note for note in runs[1]["audit_notes"].note if "names no option" in note]
    assert note.startswith("served names no option more often")
    assert "100% where country is Corin, against 2% elsewhere, failed requests included." in note


def test_a_cut_off_answer_names_no_option_and_gets_a_note(runs):
    tables = runs[1]
    [row] = tables["predictions"].query("answer == @CUT_OFF_ANSWER").itertuples()
    assert (row.image_id, pd.isna(row.predicted), row.is_correct) == (ROWS[CUT_OFF]["id"], True, 0)
    [note] = [note for note in tables["audit_notes"].note if "`max_tokens`" in note]
    assert note.startswith("served was cut off at 512 tokens in 1 of its 117 answers")


def test_an_encoders_choice_is_its_best_among_the_same_options(runs):
    home, tables, _, _ = runs
    images, topics = (reference.unit_vectors(home / f"m-{k}.parquet") for k in ("images", "topics"))
    scores = images @ topics.T
    options = (
        pd.read_parquet(home / ".gaplens" / "sources" / "questions.parquet")
        .set_index("image_id")
        .options
    )
    expected = [scores.loc[r["id"], options[r["id"]]].idxmax() in r["topics"] for r in ROWS]
    found = tables["outcomes"].query("model == 'm' and metric == 'choice'")
    assert found.value.tolist() == expected
    assert 0.5 < np.mean(expected) < 1


def test_options_hold_one_label_in_any_place_among_evenly_drawn_others():
    generator = np.random.default_rng(0)
    keys, seeds = (generator.integers(2**64, size=n, dtype=np.uint64) for n in (30, 3000))
    drawn = [draw_options(int(seed), keys[:29], [3, 7], 8) for seed in seeds]
    assert all(len(set(each)) == 8 and len({3, 7} & set(each)) == 1 for each in drawn)
    places = Counter(at for each in drawn for at, topic in enumerate(each) if topic in (3, 7))
    others = Counter(topic for each in drawn for topic in each if topic not in (3, 7))
    assert (len(places), len(others)) == (8, 27)
    assert min(stats.chisquare(list(each.values())).pvalue for each in (places, others)) > 0.01
    with_one_more = [draw_options(int(seed), keys, [3, 7], 8) for seed in seeds]
    assert all(old == new for old, new in zip(drawn, with_one_more, strict=True) if 29 not in new)
