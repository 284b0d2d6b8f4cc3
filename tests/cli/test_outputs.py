"""The terminal, the cards and the Dagster UI, on audits that other tests share."""

import json
import re
from contextlib import chdir
from importlib.metadata import version

import dagster as dg
import duckdb
import pandas as pd
import pytest
from huggingface_hub import ModelCard

from gaplens.home import Home
from gaplens.running.summary import summaries, summary_html
from tests import manual
from tests.audits import column, query
from tests.pages import packed

OWN = "(model, prompt) = ('tiny', 'default')"
INTERNAL = r"--\w|`|\[analysis\]|\b(?:topics?|levels?|dimensions?|thin|contrasts?|warehouse)\b"


def card_of(home, model):
    return ModelCard.load(home / "report" / "cards" / f"{model}.md")


def one_line(text):
    return " ".join(text.split())


def test_every_place_shows_the_same_answer(built):
    answer = column(built, f"select sentence from findings where section = 'answer' and {OWN}")
    with dg.DagsterInstance.from_config(str(built / ".gaplens" / "dagster")) as instance:
        event = instance.get_latest_materialization_event(dg.AssetKey("report"))
        messages = [each.message for each in instance.all_logs(event.run_id)]
    places = [
        summaries(Home(built)).verbose,
        summary_html(Home(built)).replace("&#x27;", "'"),
        card_of(built, "tiny").text,
        json.dumps(packed(built)["tables"]["findings"]),
        event.asset_materialization.metadata["finding"].value,
        " ".join(messages[-10:]),
    ]
    assert [answer[0] in one_line(text) for text in places] == [True] * 6


@pytest.mark.usefixtures("built", "scored")
@pytest.mark.parametrize("audit", ["built", "scored"])
def test_each_question_has_one_to_three_sentences_from_a_table(request, audit):
    home = request.getfixturevalue(audit)
    counts = "select section, count(*) as n from findings where model is not null group by model, 1"
    sizes = query(home, counts)
    assert {row["section"] for row in sizes} >= {"answer", "who", "surely", "why", "data", "next"}
    assert max(row["n"] for row in sizes) == 3
    assert set(column(home, "select source from findings")) <= set(column(home, "show tables"))


def test_the_terminal_fits_a_screen_and_counts_what_it_leaves_out(built_copy):
    with duckdb.connect(built_copy / "warehouse.duckdb") as database:
        notes = "select format('Note {} {}.', n, repeat('is long ', 30)) from range(30) as t (n)"
        database.sql(f"insert into audit_notes {notes}")
    short, verbose = summaries(Home(built_copy))
    [first] = column(built_copy, "select sentence from findings where position = 1")
    assert one_line(short).startswith(first)
    assert 20 < len(short.splitlines()) <= 32
    left_out = verbose.count("Note: ") - short.count("Note: ")
    assert f"{left_out} more notes." in short
    assert "Note 29 is long" in verbose


def test_a_card_holds_the_warehouses_figures(built):
    card = json.loads((built / "report" / "cards" / "tiny.json").read_text())
    expected = query(built, "select * exclude (model) from recall_by_quartile where model = 'tiny'")
    assert card["results"]["recall_by_quartile"] == expected
    for table in ("contrasts", "trends"):
        own = f"select * exclude (model) from {table} where model = 'tiny' and topic is null"
        assert card["results"][table] == query(built, own) != []
        exported = pd.read_csv(built / "report" / "data" / "tiny" / f"{table}.csv")
        assert list(exported.verdict) == column(
            built, f"select verdict from ({own}) where prompt = 'default'"
        )
    assert card["exclusions"] == {"photo": 1, "subjective": 24}
    text, figure = card_of(built, "tiny").text, "{estimate:.1%} ({ci_low:.1%} to {ci_high:.1%})"
    [overall] = query(built, f"from estimates where {OWN} and (metric, level) = ('top1', 'all')")
    assert f"| top-1 accuracy | {figure.format(**overall)} |" in text
    of_poor = f"where {OWN} and (metric, level) = ('recall', 'poor')"
    [poor] = query(built, f"from estimates {of_poor}")
    [contrast] = query(built, f"from contrasts {of_poor} and topic is null")
    gap = "{:+.1f} ({:+.1f} to {:+.1f})".format(
        *(100 * contrast[key] for key in ("difference", "ci_low", "ci_high"))
    )
    assert f"| {figure.format(**poor)} | {contrast['verdict']}: {gap} |" in text
    facts = [card["revision"], card["dataset"]["catalog_hash"], "This is a photo of"]
    facts += ["Task: image classification", f"{card['date']}, with gaplens {version('gaplens')}"]
    facts += ["1 whose photo cannot be read and 24 with only subjective labels"]
    assert [fact for fact in facts if fact not in text] == []


@pytest.mark.usefixtures("built", "scored")
@pytest.mark.parametrize(("audit", "model"), [("built", "tiny"), ("scored", "recipe")])
def test_a_card_has_no_internal_word_and_the_hub_reads_its_figures(request, audit, model):
    home = request.getfixturevalue(audit)
    card = card_of(home, model)
    assert re.findall(INTERNAL, card.text.replace("---", "")) == []
    assert card.data.model_name == model
    estimates = {
        (row["metric"], f"{row['dimension']}={row['level']}"): row["estimate"]
        for row in query(home, "from estimates where (model, prompt) = (?, 'default')", model)
    }
    assert len(card.data.eval_results) >= 2
    for each in card.data.eval_results:
        expected = estimates[each.metric_type, each.dataset_config or "overall=all"]
        assert each.metric_value == pytest.approx(expected, rel=1e-5)


def test_the_manuals_recipe_adds_the_results_to_a_card(built, tmp_path):
    (tmp_path / "README.md").write_text("---\nlicense: mit\n---\n# Mine\n")
    [recipe] = manual.examples("cards.md", "python")
    audited = repr(str(built / "report" / "cards" / "tiny.md"))
    with chdir(tmp_path):
        exec(recipe.replace('"audit/report/cards/candidate.md"', audited), {})
    merged = ModelCard.load(tmp_path / "README.md")
    assert (merged.data.license, merged.text.split()[:2]) == ("mit", ["#", "Mine"])
    assert merged.data.eval_results == card_of(built, "tiny").data.eval_results
