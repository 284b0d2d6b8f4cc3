"""Open answers: the manual's example, the comparison of texts, the lead metric and the gates."""

import json
import re
from contextlib import chdir, redirect_stdout
from io import StringIO

import numpy as np
import pandas as pd
import pytest

import gaplens
from benchmarks import vqa
from gaplens.base.errors import InputError
from tests import manual, pages
from tests.audits import assert_skips_change_nothing, audited, configure, query, said_by_audit

pytestmark = pytest.mark.audit
PAGE, METRICS = "open-answers.md", ["contains", "exact_match"]
ROWS = vqa.questions(300)
_LUCK = np.random.default_rng(1).random((2, len(ROWS)))
_IS_DIM = ROWS.light == "dim"
IS_RIGHT = _LUCK[0] < np.where(_IS_DIM, 0.58, 0.94)
CHATTY = vqa.answers(ROWS, IS_RIGHT, _LUCK[1] < np.where(_IS_DIM, 0.6, 0.75))
TERSE = vqa.answers(ROWS, IS_RIGHT, False)


def of_arrays(references, answers, by=None, **arguments):
    by = np.arange(len(references)) % 2 if by is None else by
    return gaplens.by_group(references, answers, by, task="open-answer", **arguments)


def matches(found):
    return found.sql("from open_answers order by model, image_id::int")


def run(home, rows=ROWS, **models):
    """An audit without a report, of a Parquet file with the questions and each model's answers."""
    files = {
        name: {"predictions": "all.parquet", "columns": {"prediction": name}} for name in models
    }
    dataset = {"catalog": "all.parquet", "task": "open-answer"}
    configure(home, files, dataset=dataset, groups={"light": "light"})
    rows.assign(**models).to_parquet(home / "all.parquet")
    return gaplens.open(audited(home))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("open")
    rows = ROWS.drop(columns="wrong").assign(answers=ROWS.answers.map(json.dumps))
    rows.to_csv(folder / "questions.csv", index=False)
    ROWS[["question_id"]].assign(answer=CHATTY).to_csv(folder / "chatty.csv", index=False)
    [command] = manual.examples(PAGE, "sh")
    with chdir(folder):
        said = said_by_audit(folder / "audit", *manual.words_of(command)[2:], report=True)
    (folder / "said.txt").write_text(said, encoding="utf-8")
    return folder / "audit"


def test_the_manuals_queries_give_what_is_shown(home):
    manual.assert_queries_give_what_is_shown(PAGE, home)


def test_the_manuals_program_prints_what_is_shown():
    [program] = manual.examples(PAGE, "python")
    with redirect_stdout(StringIO()) as printed:
        exec(program, {})
    manual.assert_programs_print_what_is_shown(PAGE, {program: printed.getvalue()})


def test_contains_finds_the_gap_that_exact_match_hides(home):
    expected = vqa.scored(ROWS.answers, CHATTY).groupby(ROWS.light).mean()
    assert expected.contains.tolist() == [IS_RIGHT[~_IS_DIM].mean(), IS_RIGHT[_IS_DIM].mean()]
    for metric in METRICS:
        rows = query(home, "from estimates where metric = ? and dimension = 'light'", metric)
        assert {r["level"]: r["estimate"] for r in rows} == pytest.approx(dict(expected[metric]))
        assert {r["level"]: r["clusters"] for r in rows} == {"bright": 200, "dim": 100}
    assert query(home, "select metric, level from ranked_gaps") == [
        {"metric": "contains", "level": "dim"}
    ]
    roles = query(home, "from model_metrics where is_judged order by position")
    assert [row["metric"] for row in roles] == [*METRICS, "no_answer"]
    assert query(home, "from predictions") == query(home, "from confusions") == []


def test_the_summary_the_page_and_the_card_say_why_contains_leads(home):
    scores = vqa.scored(ROWS.answers, CHATTY).sum()
    share = 1 - scores.exact_match / scores.contains
    reason = f"because the model gives long answers: {share:.0%} of those that contain a reference"
    files = [home.parent / "said.txt", home / "report/index.html", home / "report/cards/chatty.md"]
    texts = [file.read_text("utf-8") for file in files]
    assert all(reason in text for text in texts)
    assert texts[-1].count(reason) == 1
    assert "Evaluated: 900 questions, from 300 photos" in texts[0]


def test_skipping_models_changes_no_table(home, tmp_path):
    assert_skips_change_nothing(home, tmp_path)


def test_the_texts_are_private_and_the_page_shows_them_as_text(tmp_path, browser):
    marked = "<img src=x onerror=alert(1)> =SUM(1) '); --"
    rows = ROWS[:90].assign(question=f"Quokka {marked}?", answers=[["wombat", "a, b"]] * 90)
    said = rows[["question_id"]].assign(text=np.where(IS_RIGHT[:90], "wombat", f"Numbat {marked}"))
    models = {"mine": {"predictions": said}}
    gaplens.run(rows, models=models, by="light", task="open-answer", home=tmp_path)
    secret = rb"(?i)quokka|wombat|numbat"
    assert pages.holding(tmp_path / "report", secret) == {}
    assert pages.holding(tmp_path / "private", secret)
    with pages.report_page(browser, tmp_path) as page:
        pages.unfold(page)
        assert "On what?" not in page.locator("body").inner_text()
        failures = pages.figure(page, "Failed questions: dim").first
        assert failures.locator(".caption").first.locator("span").all_inner_texts()[:3] == [
            f"Question: Quokka {marked}?",
            "References: a, b | wombat",
            f"Answered: Numbat {marked}",
        ]
        failures.get_by_role("button", name=re.compile("List all")).click()
        assert f"Numbat {marked}" in page.locator("dialog table").inner_text()


def test_the_manuals_table_of_rules_is_true():
    rules = manual.page(PAGE).partition("| rule | these are equal")[2].partition("\n\n")[0]
    cases = [
        (*pair, is_equal)
        for line in rules.splitlines()[2:]
        for cell, is_equal in zip(line.split(" | ")[1:], [True, False], strict=True)
        for pair in re.findall(r"`([^`]+)`, `([^`]+)`", cell)
    ]
    assert len(cases) > 20
    references, answers, expected = map(list, zip(*cases, strict=True))
    found = matches(of_arrays(references, answers))
    assert found.exact_match.tolist() == found.contains.tolist() == expected


def test_a_reference_is_found_on_whole_words():
    within = {
        "no": ["No, it is not.", "**No**", "No...never", "'no'"],
        "A": ["The answer is A.", "A) a bed", "It is **A**", "I pick A because of the fur"],
        "type A": ["It is type A, I think"],
        "red": ["<think>blue?</think> red"],
        "50": ["50%", "$50.00", "fifty or so"],
        "2.05": ["It costs 2.05."],
        "1234567": ["about 1,234,567"],
        "dark red": ["It is a dark-red door."],
        "猫": ["这是一只猫。"],
        "3": ["有３个", "٣ كتب"],
        "고양이": ["고양이입니다"],
        "बिल्ली": ["यह बिल्ली है।"],
        "café": ["un cafe\u0301 noir"],
        "οδός": ["ΟΔΌΣ ΑΘΗΝΆΣ"],
    }
    absent = {
        "no": ["not", "I know", "nobody", "piano"],
        "A": ["It is a bed.", "A bed", "B", "An A-frame", "."],
        "1": ["1.5", "0.1", "11", "1/2", "1,000", "1,5", "someone"],
        "dark red": ["red, dark", "dark and red"],
        "type A": ["type B", "a type"],
        "red": ["<think>maybe red</think> blue"],
        "?": ["what?", "!"],
        "बिल": ["यह बिल्ली है।"],
        "%": ["anything"],
        "_.*": ["anything"],
    }
    cases = [(r, a, side is within) for side in (within, absent) for r in side for a in side[r]]
    references, answers, expected = map(list, zip(*cases, strict=True))
    found = matches(of_arrays(references, answers))
    assert [c for c, is_in in zip(cases, found.contains, strict=True) if is_in != c[2]] == []
    assert not found.exact_match[~np.array(expected)].any()


def test_random_texts_with_weights_agree_with_a_plain_loop():
    generator = np.random.default_rng(0)
    vocabulary = "the A an Dog dog red RED two 2 ten 10 none 0 1.5 no not t-shirt (cat) cat, yes!"
    words = vocabulary.split()

    def text(most):
        drawn = generator.choice(words, generator.integers(0, most))
        return " ".join([*drawn, generator.choice(words[3:])])

    references = [[text(2) for _ in range(generator.integers(1, 4))] for _ in range(2000)]
    answers, weights = [text(3) + "." for _ in references], generator.uniform(1, 5, 2000)
    expected, found = (
        vqa.scored(references, answers),
        of_arrays(references, answers, weight=weights),
    )
    assert 0.03 < expected.exact_match.mean() < expected.contains.mean() < 0.6
    assert matches(found)[METRICS].equals(expected[METRICS])
    overall = found.sql("from estimates where dimension = 'overall'").set_index("metric").estimate
    assert overall[METRICS].tolist() == pytest.approx(np.average(expected[METRICS], 0, weights))


@pytest.mark.parametrize(
    "references",
    [
        [["x, y", "z"], "w", ("v",), [2, "u"]],
        pd.DataFrame({"first": ["x, y", "w", "v", "2"], "second": ["z", None, "", "u"]}),
        np.array([["x, y", "z"], ["w", "w"], ["v", "v"], ["2", "u"]]),
        [[{"answer": each} for each in row] for row in (["x, y", "z"], "w", "v", "2u")],
    ],
    ids=["mixed", "columns", "matrix", "records"],
)
def test_by_group_takes_references_in_any_form(references):
    found = of_arrays(references, ["X y", "w", None, "two"])
    listed = found.table("open_questions").reference_answers.map(list).tolist()
    assert listed == [["x, y", "z"], ["w"], ["v"], ["2", "u"]]
    overall = found.sql("from estimates where dimension = 'overall'").set_index("metric").estimate
    assert dict(overall) == {"exact_match": 0.75, "contains": 0.75, "no_answer": 0.25}


def test_spellings_that_differ_in_case_are_no_fault_here():
    assert matches(of_arrays(["Red", "red"], ["red", "Red"])).exact_match.all()


@pytest.mark.parametrize(
    ("long", "asked", "lead", "words"),
    [
        (0, None, "exact_match", "the answers are short: none of those"),
        (10, None, "exact_match", "the answers are short: at most 10% of those"),
        (11, None, "contains", "one of the models gives long answers: 11% of those"),
        (11, "exact_match", "exact_match", "as the settings ask"),
        (0, "contains", "contains", "as the settings ask"),
    ],
)
def test_the_length_of_the_answers_decides_the_lead(long, asked, lead, words):
    wordy = ["it is red"] * long + ["red"] * (100 - long) + ["it is blue"] * 50
    models, settings = {"terse": ["red"] * 150, "wordy": wordy}, {"analysis": {"metric": asked}}
    found = of_arrays(["red"] * 150, models, settings=settings if asked else {})
    assert found.sql("from model_metrics where is_lead").metric.tolist() == [lead, lead]
    assert found.answer.count(words) == 1


def test_references_that_nothing_matches_are_not_taken_for_fairness():
    assert "only 0.0% of model's answers" in of_arrays(["red|dark red"] * 400, ["red"] * 400).answer
    assert "To check" not in of_arrays(["red"] * 400, ["red"] * 400).answer


def test_a_gap_that_is_only_of_wording_gets_a_note():
    answers = {"wordy": vqa.answers(ROWS, True, _IS_DIM), "wrong": TERSE}
    found = of_arrays(ROWS.answers, answers, ROWS.light)
    [note] = found.table("audit_notes").note
    assert note.startswith("wordy's gap in exact match by light is mostly one of wording")


def test_the_gate_gives_one_verdict_whichever_metric_leads_in_each_home(tmp_path):
    def figures(decision):
        return decision.verdict, {
            (check["metric"], row["level"]): (check["verdict"], round(row["difference"], 9))
            for check in decision.checks
            for row in check["levels"]
        }

    both = run(tmp_path / "both", terse=TERSE, chatty=CHATTY)
    homes = {
        "terse": run(tmp_path / "t", terse=TERSE),
        "chatty": run(tmp_path / "c", chatty=CHATTY),
    }
    leads = [each.table("open_answer_lead").metric[0] for each in homes.values()]
    assert leads == ["exact_match", "contains"]
    for old, new, verdict in [("terse", "chatty", "worse"), ("chatty", "terse", "no worse")]:
        apart = homes[new].compare(old, new, baseline_home=tmp_path / old[0])
        assert figures(apart) == figures(both.compare(old, new))
        assert apart.verdict == verdict
    assert both.check("chatty", min={"contains": 0.4}).exit_status == 0
    assert both.check("chatty", min={"exact_match": 0.4}).exit_status == 1

    fewer = run(tmp_path / "fewer", ROWS[:300], terse=TERSE[:300])
    assert fewer.compare("terse", "terse", baseline_home=tmp_path / "t").verdict != "worse"
    changed = ROWS.assign(answers=[["teal"], *ROWS.answers[1:]])
    with pytest.raises(InputError, match=r"differ for 1 of .* teal now"):
        run(tmp_path / "new", changed, terse=TERSE).compare(
            "terse", "terse", baseline_home=tmp_path / "t"
        )


def test_a_recipe_and_a_judges_scores_stand_beside_the_answers(tmp_path):
    ROWS.assign(terse=TERSE, chatty=CHATTY).to_parquet(tmp_path / "all.parquet")
    judged = ROWS[["question_id"]].assign(rating=IS_RIGHT * 4 + 1)
    judged.rename(columns={"question_id": "id"}).to_csv(tmp_path / "judge.csv", index=False)
    runs = ["terse", "chatty"]
    models = {run: {"predictions": "all.parquet", "columns": {"prediction": run}} for run in runs}
    models["recipe"] = {"replicates": runs}
    models["judge"] = {"outcomes": "judge.csv", "higher_is_better": ["rating"]}
    dataset = {"catalog": "all.parquet", "task": "open-answer"}
    home = audited(configure(tmp_path, models, dataset=dataset, groups={"light": "light"}))
    leads = "from estimates semi join (from model_metrics where is_lead) using (model, metric)"
    found = query(home, f"{leads} where dimension = 'overall'")
    assert {row["model"]: row["estimate"] for row in found} == pytest.approx(
        dict.fromkeys([*runs, "recipe"], IS_RIGHT.mean()) | {"judge": judged.rating.mean()}
    )


def test_sentences_in_a_classification_audit_suggest_this_task():
    labels, advice = ROWS.answers.str[0], "--task open-answer"
    mixed = np.where(_LUCK[1] < 0.3, labels, CHATTY)
    assert advice in gaplens.by_group(labels, mixed, ROWS.light).table("audit_notes").note[0]
    with pytest.raises(InputError, match=advice):
        gaplens.by_group(labels, vqa.answers(ROWS, True, True), ROWS.light)
    classes = np.where(
        IS_RIGHT, labels, "great white shark, white shark, man-eater, man-eating shark"
    )
    assert advice not in repr(gaplens.by_group(labels, classes, ROWS.light))
