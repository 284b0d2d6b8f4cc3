"""What the summary, the page, the cards and the gate say of an audit with sampling weights."""

import re
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest

import gaplens
from gaplens.home import Home
from gaplens.running.summary import summaries
from tests.audits import audited, configure
from tests.datasets import faces
from tests.pages import cells, figure, report_page

FACES = faces(old=0.6, new=0.7).assign(sample_weight=lambda rows: np.where(rows.age > 70, 9, 1))
BLACK = FACES.query("race == 'Black'")


def effective_size(rows):
    return round(rows.sample_weight.sum() ** 2 / (rows.sample_weight**2).sum())


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("weighted")
    FACES.to_csv(home / "catalog.csv", index=False)
    models = {
        name: {"predictions": "catalog.csv", "columns": {"prediction": name}}
        for name in ("old", "new")
    }
    configure(home, models, dataset={"columns": {"topics": "gender"}}, groups={"race": "race"})
    return audited(home, report=True)


def test_the_summary_and_the_card_name_the_column_once_and_give_effective_sizes(home):
    short, verbose = summaries(Home(home))
    card = (home / "report" / "cards" / "old.md").read_text()
    sentence = "weighted by the column 'sample_weight', which gives an effective sample size of"
    for text in (short, verbose, card.replace("\\_", "_")):
        words = " ".join(text.split())
        assert words.count(f"{sentence} {effective_size(FACES)}.") == 1
        assert re.search(r"images[ |]+effective size", words)
        assert re.search(rf"Black[ |]+{len(BLACK)}[ |]+{effective_size(BLACK)} ", words)
    assert "`weight = false`" in " ".join(verbose.split())


def test_the_page_gives_effective_sizes(browser, home):
    with report_page(browser, home) as page:
        shown = figure(page, "Every group by race")
        assert "effective size" in shown.locator("thead").text_content()
        sizes = {row[0]: row[-2:] for row in cells(shown)}
    assert sizes["Black"] == [str(len(BLACK)), str(effective_size(BLACK))]


def baseline(home, folder, script):
    shutil.copy(home / "warehouse.duckdb", folder)
    with duckdb.connect(folder / "warehouse.duckdb") as database:
        database.execute(script)
    return folder


def test_the_gate_is_weighted_in_one_home_and_across_homes(home, tmp_path):
    audit = gaplens.open(home)
    rescaled = baseline(home, tmp_path, "update observations set sample_weight = 7 * sample_weight")
    within, across = (audit.compare("old", "new", baseline_home=at) for at in (None, rescaled))
    pd.testing.assert_frame_equal(across.table, within.table, atol=1e-9)
    gain = 1 * (BLACK.new == BLACK.gender) - (BLACK.old == BLACK.gender)
    [row] = (row for row in within.levels if row["level"] == "Black")
    assert row["difference"] == pytest.approx(np.average(gain, weights=BLACK.sample_weight))


def test_the_gate_refuses_homes_whose_weights_differ(home, tmp_path):
    script = "update observations set sample_weight = 1;"
    script += "update dataset_summary set weight_column = null"
    words = "the baseline has none, and the candidate has those of the column 'sample_weight'"
    with pytest.raises(gaplens.InputError, match=words):
        gaplens.open(home).compare("old", "new", baseline_home=baseline(home, tmp_path, script))


@pytest.mark.audit
def test_rows_with_a_weight_of_zero_are_counted_once():
    weight = np.where(FACES.race == "Black", 0, 1)
    found = gaplens.by_group(FACES.gender, FACES.old, FACES.race, weight=weight).table("findings")
    [said] = found.sentence[found.sentence.str.startswith("Evaluated")]
    assert f"Excluded: {len(BLACK)} with a sampling weight of zero." in said
    assert said.count("weight of zero") == 1


@pytest.mark.audit
def test_the_gate_names_a_group_whose_weights_are_all_zero(tmp_path):
    weights = np.where(FACES.race == "Black", 0, 1)
    FACES.assign(sample_weight=weights).to_csv(tmp_path / "catalog.csv", index=False)
    models = {"old": {"predictions": "catalog.csv", "columns": {"prediction": "old"}}}
    configure(tmp_path, models, dataset={"columns": {"topics": "gender"}}, groups={"race": "race"})
    notes = " ".join(gaplens.open(audited(tmp_path)).check("old", min={"top1": 0.1}).notes)
    assert f"leaves out {len(BLACK)} rows. " in notes
    assert "Not judged, because all of their weights are zero: race = Black." in notes
