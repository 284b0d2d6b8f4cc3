"""The inputs of an audit of open answers: catalogs, files of answers, and models that are asked."""

from unittest.mock import patch

import pandas as pd
import pytest
from PIL import Image

from benchmarks.random_models import save_vlm
from benchmarks.seeded import write_catalog
from embeddings.models.free_text import CUT_OFF
from embeddings.models.transformers_answerer import TransformersAnswerer
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.preflight import check_names
from gaplens.steps.settings import load_settings
from gaplens.tasks.open_answer.references import references_of
from tests.audits import audited, configure, query
from tests.chat_server import chat_server, completion, error
from tests.datasets import households, write_photos
from tests.plans import planned, rows_and_notes

FILE = {"m": {"predictions": "m.csv"}}
TWO_PHOTOS = pd.DataFrame(
    {"image_id": [7, 7, 8], "question": ["Who?", "Where?", "Who?"], "answer": ["me", "here", "you"]}
)


def plan(home, catalog, answers=None, models=FILE, **dataset):
    if answers is not None:
        pd.DataFrame(answers).to_csv(home / "m.csv", index=False)
    return planned(home, pd.DataFrame(catalog), models, task="open-answer", **dataset)


def said(audit):
    rows = rows_and_notes(audit, "m")[0].to_pylist()
    return {row["image_id"]: row["predicted"] for row in rows}


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Paris,France", ["Paris,France"]),
        ("(1, 2)", ["(1, 2)"]),
        ("[x] marks,the spot", ["[x] marks,the spot"]),
        ('["b,c", "A", "A", "", null]', ["A", "b,c"]),
        ("""['b,c', "it's"]""", ["b,c", "it's"]),
        ("['red' 'dark red']", ["dark red", "red"]),
        ("[red, blue]", ["blue", "red"]),
        ("('red',)", ["red"]),
        ("[1.10, 2]", ["1.10", "2"]),
        ('[{"answer": "red", "answer_id": 1}]', ["red"]),
        ("[{'answer': 'red', 'sure': True}]", ["red"]),
        ({"answer": ["red", "blue"]}, ["blue", "red"]),
        (2.0, ["2"]),
        ("N/A", ["N/A"]),
        (" ", []),
        ("[]", []),
        ('["red", "bl', None),
        ("[{'answer': 'red'}, {'ans", None),
        ([{"text": "red"}], None),
    ],
)
def test_the_references_in_a_cell(cell, expected):
    assert references_of([[cell]], None) == [expected]


def test_references_come_from_several_columns_and_have_no_limits(tmp_path):
    many = [f"{at} {'long ' * 50}end" for at in range(5001)]
    catalog = {"id": range(5001), "one": many, "two": "null|-"}
    audit = plan(tmp_path, catalog, columns={"topics": ["one", "two"]}, topic_separator="|")
    assert audit.catalog.usable_units["reference_answers"].to_pylist() == [
        ["-", each, "null"] for each in many
    ]


def test_the_references_are_not_the_kind_of_question_but_may_be_the_folders_of_classes(tmp_path):
    with pytest.raises(InputError, match="has no column for topics"):
        _ = plan(tmp_path, {"id": [1], "topic": ["biology"]}).catalog
    for name in ["Cat", "Dog, large"]:
        (tmp_path / "pets" / name).mkdir(parents=True)
        Image.new("RGB", (8, 8)).save(tmp_path / "pets" / name / "1.jpg")
    configure(tmp_path, FILE, dataset={"catalog": "pets", "task": "open-answer"})
    catalog = AuditPlan(Home(tmp_path), load_settings(tmp_path / "audit.toml")).catalog
    assert catalog.usable_units["reference_answers"].to_pylist() == [["Cat"], ["Dog, large"]]


def test_a_row_without_whole_references_has_a_fault(tmp_path):
    audit = plan(tmp_path, {"id": [1, 2, 3], "answers": ["none", "", '["a", "b']})
    sound, blank, broken = audit.catalog.table["fault"].to_pylist()
    assert (sound, blank) == (None, "it has no reference answer")
    assert "not a whole list" in broken
    with pytest.raises(InputError, match=r"(?s)catalog.csv has no column .* with --label"):
        _ = plan(tmp_path, {"id": [1], "truth": ["x"]}).catalog


@pytest.mark.parametrize("photo", ["image_id", "path"])
@pytest.mark.parametrize("ids", [{}, {"id": [1, 2, 3]}, {"question_id": [1, 2, 3]}])
def test_the_questions_about_a_photo_are_one_cluster(tmp_path, photo, ids):
    catalog = plan(tmp_path, TWO_PHOTOS.rename(columns={"image_id": photo}).assign(**ids)).catalog
    assert catalog.usable_units["cluster"].to_pylist() == ["7", "7", "8"]
    assert (catalog.cluster_noun, catalog.notes) == ("photo", [])


def test_a_wider_cluster_wins_and_one_that_splits_a_photo_gets_a_note(tmp_path):
    rows = TWO_PHOTOS.assign(person_id="ana", writer=["a", "b", "b"])
    rows = pd.concat([rows, rows[2:].assign(image_id=9, person_id="bea")])
    assert plan(tmp_path, rows).catalog.table["cluster"].to_pylist() == [*["ana"] * 3, "bea"]
    [note] = plan(tmp_path, rows, columns={"cluster": "writer"}).catalog.notes
    assert "questions about 1 photo are in more than one cluster" in note
    assert plan(tmp_path, rows, columns={"cluster": False}).catalog.table["cluster"].null_count == 4


def test_without_question_ids_an_answer_is_matched_by_photo_and_question(tmp_path):
    answers = TWO_PHOTOS[::-1].assign(answer=["c", "b", "a"])
    audit = plan(tmp_path, TWO_PHOTOS, answers)
    assert [said(audit)[each] for each in audit.catalog.table["image_id"].to_pylist()] == [*"abc"]
    with pytest.raises(InputError, match=r"m\.csv does not say which one each row answers"):
        said(plan(tmp_path, TWO_PHOTOS, answers.drop(columns="question")))


@pytest.mark.parametrize("key", ["image_id", "id", "question_id"])
def test_answers_are_matched_by_the_catalogs_own_column_of_ids(tmp_path, key):
    answers = {
        "question_id": [1, 0],
        "id": [1, 0],
        "image_id": [1, 0],
        key: [0, 1],
        "text": [*"ab"],
    }
    assert said(plan(tmp_path, {key: [0, 1], "answer": "x"}, answers)) == {"0": "a", "1": "b"}


def test_a_file_is_read_as_typed(tmp_path):
    typed = ["None", "NA", "null", "-", "n/a", "0.50", "[0, 1]", 'Yes, "two"\nof them', " "]
    ids = range(len(typed))
    catalog = {"question_id": ids, "image_id": 5, "answer": "x"}
    audit = plan(tmp_path, catalog, {"question_id": ids, "image_id": 5, "mine": typed})
    assert list(said(audit).values()) == [*typed[:-1], None]


def test_a_copy_of_the_references_is_not_taken_for_the_answers(tmp_path):
    catalog = TWO_PHOTOS.assign(id=[1, 2, 3])
    with pytest.raises(InputError, match="'answer' repeats the references in every row"):
        said(plan(tmp_path, catalog, catalog.assign(llava="no")))
    assert set(said(plan(tmp_path, catalog, catalog.assign(response="no"))).values()) == {"no"}


def test_settings_and_models_for_labels_are_refused(tmp_path):
    with pytest.raises(InputError, match="has `threshold`, but an open answer is text"):
        said(plan(tmp_path, TWO_PHOTOS, TWO_PHOTOS, {"m": FILE["m"] | {"threshold": 0.5}}))
    with pytest.raises(InputError, match="Open answers come from a file of `predictions`"):
        check_names(plan(tmp_path, TWO_PHOTOS, models={"m": {"probabilities": "m.csv"}}))


REPLIES = {
    "plain": "Red.",
    "sentence": "The door is red.",
    "thinking": "<think>Red? No.</think> Blue",
    "cut": completion("red, or perhaps", "length"),
    "refused": completion(None, refusal="I will not say red."),
    "blank": completion(""),
    "down": error(500),
}


def on(server):
    return {"source": "openai:m", "base_url": server.url, "retries": 0, "revision": 1}


def asking(home, model, questions=REPLIES, analysis=None, **settings):
    """A home with each of these questions about each of six photos."""
    photos = households(3, ["bed", "door"])[:6]
    write_photos(home, photos)
    paths = pd.read_csv(write_catalog(home / "catalog.csv", photos)).filter(regex="(?i)path")
    rows = paths.assign(site=[*"ababab"], answer="red")
    rows = rows.merge(pd.DataFrame({"question": [*questions]}), "cross") if questions else rows
    rows.to_csv(home / "catalog.csv", index=False)
    sections = {"dataset": {"task": "open-answer"}, "groups": {"site": "site"}}
    return configure(home, {"m": model | settings}, analysis=analysis or {}, **sections)


def read(home):
    return rows_and_notes(AuditPlan(Home(home), load_settings(home / "audit.toml")), "m")[0]


@pytest.mark.audit
def test_a_served_model_is_asked_each_question_once(tmp_path):
    with chat_server(lambda request: REPLIES[request.question.split()[0]]) as server:
        home = audited(asking(tmp_path, on(server), spot_checks=0))
        suffix = "\nAnswer the question using a single word or phrase."
        assert sorted(r.question for r in server.requests) == sorted(
            q + suffix for q in [*REPLIES] * 6
        )
        rows = query(
            home,
            "select distinct question, exact_match, contains, normalised is null "
            "from open_answers join open_questions using (image_id)",
        )
        assert {tuple(row.values()) for row in rows} == {
            ("plain", True, True, False),
            ("sentence", False, True, False),
            ("thinking", False, False, False),
            *((question, False, False, True) for question in ["cut", "refused", "blank"]),
        }
        overall = query(home, "from estimates where dimension = 'overall'")
        assert {row["metric"]: row["estimate"] for row in overall} == pytest.approx(
            {"exact_match": 1 / 6, "contains": 2 / 6, "no_answer": 4 / 7}
        )
        assert {row["clusters"] for row in overall} == {6}

        server.requests, server.reply = [], lambda request: "red"
        audited(home)
        assert [request.question for request in server.requests] == ["down" + suffix] * 6
        assert query(home, "from missing_results") == []


def test_a_local_model_gives_its_own_words_and_is_not_asked_twice(tmp_path):
    source, questions = save_vlm(tmp_path / "model"), ["what", "where"]
    home = asking(tmp_path, {"source": source, "max_tokens": 3}, questions)
    rows = read(home)
    assert len(rows) == 12
    assert all(row["answer"] for row in rows)
    assert all((row["predicted"] is None) == row["answer"].startswith(CUT_OFF) for row in rows)
    with patch.object(TransformersAnswerer, "open", side_effect=AssertionError):
        assert read(home) == rows


def test_one_question_can_serve_for_every_photo(tmp_path):
    with chat_server(lambda request: "red") as server:
        read(asking(tmp_path, on(server), [], {"question": "What colour {is} it?"}))
        assert [request.question for request in server.requests] == ["What colour {is} it?"] * 6


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"questions": []}, "catalog.csv, row 2 has no question to ask"),
        ({"questions": ["Who?", ""]}, "catalog.csv, row 3 has no question to ask"),
        ({"analysis": {"question": "Be brief."}}, "own questions would not be asked"),
        ({"analysis": {"question": "{question} {options}"}}, "an open one has none"),
        ({"constrained": True}, "an open question has no options"),
    ],
)
def test_a_mistake_in_the_questions_costs_no_request(tmp_path, arguments, words):
    with chat_server(lambda request: "red") as server:
        with pytest.raises(InputError, match=words):
            read(asking(tmp_path, on(server), **arguments))
        assert server.requests == []


def test_a_spot_check_finds_a_changed_server_that_samples(tmp_path):
    with chat_server(lambda request: "red") as server:
        read(asking(tmp_path, on(server), ["One?", "Two?"]))
        server.reply = lambda request: f"<think>{len(server.requests)}</think>blue"
        with pytest.raises(InputError, match="may have changed"):
            read(asking(tmp_path, on(server), ["One?", "Two?", "Three?"], concurrency=1))
