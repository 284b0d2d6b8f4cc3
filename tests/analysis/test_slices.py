"""The search for slices and intersections, from the SQL's figures to the page and a saved group."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from benchmarks.searching import best_overlaps, search
from benchmarks.slices import EASY_TO_HARD, draw_vectors, layout, with_look
from embeddings.vectors.blocks import unit, write_blocks
from gaplens.api import Audit
from gaplens.base.errors import InputError
from gaplens.cli import main
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests import audits, catalogs
from tests.pages import report_page

IMAGES = layout(1)
LOOK, TWO_LOOKS, FAIR, ADDED, MULTIPLIED, CELL, HARD_LABEL = range(7)


@pytest.fixture(scope="module")
def searched():
    """One build, in which each of the cases above is a model."""
    generator, labels = np.random.default_rng(0), IMAGES.level
    vectors, look = with_look(generator, IMAGES, 7)
    second = ~look & (generator.random(len(look)) < 0.09)
    twice = vectors + second[:, None] * 7 * unit(generator.normal(size=vectors.shape[1]))
    a, b = generator.integers(2, size=(2, len(labels)))
    is_moved = (labels == 5) & (generator.random(len(labels)) < 0.7)  # into the cell
    a[is_moved], b[is_moved] = 1, 1
    chances = [
        EASY_TO_HARD[labels] - 0.4 * look,
        EASY_TO_HARD[labels] - 0.5 * (look | second),
        EASY_TO_HARD[labels],
        0.95 - 0.3 * a - 0.3 * b,
        special.expit(3.5 - 2 * a - 2 * b),
        0.95 - 0.4 * a * b,
        np.where(labels == 5, 0.05, 0.97),
    ]
    values = generator.random((len(chances), len(labels))) < np.array(chances)
    all_vectors = [vectors, twice, draw_vectors(generator, IMAGES, 0)[0]]
    groups = {"a": a, "b": b}
    with search(labels, IMAGES.cluster, values, all_vectors, groups) as database:
        yield (
            database,
            pd.DataFrame({"label": labels, "look": look, "second": second, **groups}),
            values,
        )


def test_planted_looks_are_found_once_each_and_a_hard_label_is_not(searched):
    database, images, _ = searched
    assert (best_overlaps(database, [images.look.to_numpy()] * 2) > 0.85).all()
    assert best_overlaps(database, [images.second.to_numpy()] * 2)[TWO_LOOKS] > 0.85
    query = "select model::int, count(*) from kept_slices where verdict = 'worse' group by all"
    assert dict(database.sql(query).fetchall()) == {LOOK: 1, TWO_LOOKS: 2}


def test_a_slice_is_set_against_the_rest_at_its_own_mix_of_labels(searched):
    database, images, values = searched
    row = database.sql(f"from kept_slices where model = '{LOOK}' and position = 1").df().iloc[0]
    query = f"select image_id::int as at from slice_images where model = '{LOOK}' and slice = ?"
    inside = images.index.isin(database.execute(query, [row.slice]).df()["at"])
    labels, right = images.label.to_numpy(), values[LOOK]
    weights = (np.bincount(labels[inside]) / np.bincount(labels[~inside]))[labels[~inside]]
    rates = np.array([right[inside].mean(), np.average(right[~inside], weights=weights)])
    assert [row.one_estimate, row.other_estimate] == pytest.approx(rates)

    trials = np.array([inside.sum(), weights.sum() ** 2 / (weights**2).sum()])
    angles, variances = (
        np.arcsin(np.sqrt((rates * trials + 3 / 8) / (trials + 3 / 4))),
        1 / (4 * trials + 2),
    )
    t = stats.t.isf(0.025 / 60, 8 * (inside.sum() - 1))
    moves = t * variances / np.sqrt(variances.sum()) * [1, -1]
    ends = [-np.diff(np.sin(angles + side * moves) ** 2)[0] for side in (-1, 1)]
    assert row.tests == 60
    assert [row.ci_low, row.ci_high] == pytest.approx(ends)


def test_only_a_cell_that_its_parts_and_its_labels_do_not_explain_is_reported(searched):
    database, images, values = searched
    [row] = database.table("intersections").df().itertuples()
    assert (int(row.model), row.level, row.other_level, row.tests) == (CELL, "1", "1", 4)
    by_label = images.assign(right=values[CELL]).groupby(["a", "b", "label"]).right
    cell, neither = (
        by_label.mean()[at, at] @ by_label.size()[1, 1] / row.observations for at in (1, 0)
    )
    one, other = (
        by_label.mean()[at, 1 - at] @ by_label.size()[1, 1] / row.observations for at in (1, 0)
    )
    assert row.estimate == pytest.approx(cell)
    assert row.expected == pytest.approx(min(one, other, one + other - neither), abs=0.02)
    assert row.is_label_mix_equal
    assert row.ci_high < 0


@pytest.fixture(scope="module")
def ungrouped(tmp_path_factory):
    """No group and no cluster. `guesses` has no vectors, fails a look, and fails 40 copies of one
    other photo. Returns the home, the look's ids and what the run printed."""
    home, generator = tmp_path_factory.mktemp("ungrouped"), np.random.default_rng(1)
    vectors, look = with_look(generator, IMAGES, 7)
    labels, copies = IMAGES.level.copy(), np.flatnonzero(~look)[:40]
    vectors[copies], labels[copies] = 3 * generator.normal(size=vectors.shape[1]), 0
    is_right = generator.random(len(look)) < 0.95 - 0.5 * look
    is_right[copies] = False
    ids, names = np.array([f"={at}" for at in range(len(look))]), np.array([*"abcdef"])
    table = pd.DataFrame({"image_id": ids, "label": names[labels], "site": IMAGES.cluster % 3})
    table.to_csv(home / "catalog.csv", index=False)
    guesses = pd.DataFrame({"image_id": ids, "predicted": names[labels - ~is_right]})
    guesses.to_csv(home / "guesses.csv", index=False)
    topics = unit(np.stack([vectors[labels == at].mean(axis=0) for at in range(len(names))]))
    write_blocks(home / "images.parquet", "image_id", [(ids.tolist(), unit(vectors))])
    write_blocks(home / "topics.parquet", "topic", [(names.tolist(), topics)])
    models = {
        "guesses": {"predictions": "guesses.csv"},
        "lender": {"image_vectors": "images.parquet", "text_vectors": "topics.parquet"},
    }
    audits.configure(home, models, analysis={"slices": True})
    return home, set(ids[look]), audits.said_by_audit(home, report=True)


def found_slice(home):
    [row] = audits.query(home, "from slices where model = 'guesses' and verdict = 'worse'")
    query = "select image_id from slice_images where model = 'guesses' and slice = ?"
    return row, {each["image_id"] for each in audits.query(home, query, row["slice"])}


def test_an_audit_with_no_group_finds_a_look_in_borrowed_vectors_and_not_the_copies(ungrouped):
    home, look, said = ungrouped
    row, members = found_slice(home)
    assert len(members & look) / len(members | look) > 0.85
    assert (row["vectors_of"], row["images"]) == ("lender", len(members))
    sentence = rf"On {len(members)} images that look alike \(a hint: .*?\), guesses's top-1 acc"
    assert re.search(sentence, said)
    assert "only slices are searched for. To compare groups too, name one with --by: 'site'" in said
    card = json.loads((home / "report/cards/guesses.json").read_text())
    assert re.search(sentence, card["finding"])
    assert card["results"]["slices"][0]["slice"] == row["slice"]


def test_the_page_shows_typical_photos_beside_the_rest(ungrouped, browser):
    home = ungrouped[0]
    row, members = found_slice(home)
    with report_page(browser, home, choice="#model=guesses") as page:
        shown = page.locator("#slices figure", has_text=f"The slice {row['slice']}")
        typical, rest = (
            set(each.locator(".caption span:last-child").all_text_contents())
            for each in shown.locator(".photos").all()
        )
    assert (len(typical), len(rest)) == (12, 6)
    assert typical <= members
    assert not rest & members


def test_a_saved_slice_is_a_group_and_replaces_nothing(ungrouped, capsys):
    home = ungrouped[0]
    row, members = found_slice(home)
    settings = home / "audit.toml"
    before = settings.read_text()
    assert main(["save", row["slice"], "look", "--home", str(home)]) == 0
    assert settings.read_text() == before

    grouped = home / "grouped.toml"
    grouped.write_text(f"{before}\n[groups]\n{capsys.readouterr().out.splitlines()[-1]}\n")
    catalog = AuditPlan(Home(home), load_settings(grouped)).catalog
    levels = dict(zip(catalogs.usable(catalog, "image_id"), catalogs.levels(catalog), strict=True))
    assert {image_id for image_id, level in levels.items() if level == ("in slice",)} == members
    assert set(levels.values()) == {("in slice",), ("rest",)}

    (mine := home / "slices/mine.parquet").write_text("mine")
    for arguments, message in [
        ((row["slice"], "look"), "is there already"),
        ((row["slice"], "mine"), "is there already"),
        ((row["slice"], "../up"), "cannot be saved as"),
        (("lender-999", "other"), "No slice is named"),
    ]:
        with pytest.raises(InputError, match=message):
            Audit(home).save_slice(*arguments)
    assert mine.read_text() == "mine"
