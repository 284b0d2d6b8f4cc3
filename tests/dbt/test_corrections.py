"""Inputs that tempt an audit to invent a gap: ties, other scales, and scores that are shared."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.seeded import rising_with_income, write_catalog, write_vectors
from tests import reference
from tests.audits import all_tables, assert_same_tables, audited, configure
from tests.datasets import households

TOPICS = [f"topic {letter}" for letter in "abcdefgh"]
ROWS = households(40, TOPICS)  # their ids rise with income
for row in ROWS[::8]:
    row["topics"] = ["topic a", "topic b"] if row["income"] < 400 else ["topic a"]
for row in ROWS[4:8]:
    row["income"] = 9000  # one household, two incomes
SCORES = {
    row["id"]: 20 + 8 * np.log(row["income"]) - 30 * (len(row["topics"]) > 1) + at * 7 % 5
    for at, row in enumerate(ROWS)
}


def write_audit(home, rename=str, order=slice(None)):
    """`same` has one vector for all images, and `flat` one for all topics too. `coarse` has few."""
    write_catalog(home / "catalog.csv", [row | {"id": rename(row["id"])} for row in ROWS[order]])
    changes = {
        "same": lambda vectors: vectors[[0] * len(vectors)],
        "flat": lambda vectors: np.ones_like(vectors),
        "coarse": lambda vectors: np.where(vectors > 0, 1.0, -1.0),
    }
    models = {}
    for name, change in changes.items():
        models[name] = write_vectors(home, name, ROWS, 6, rising_with_income)
        for kind in ["images"] if name == "same" else ["images", "topics"]:
            table = pd.read_parquet(path := home / f"{name}-{kind}.parquet")
            table["embedding"] = list(change(np.stack(table.embedding)))
            if kind == "images":
                table["image_id"] = table.image_id.map(rename)
            table[order].to_parquet(path)
    lines = [f"{rename(image)},{score}\n" for image, score in SCORES.items()]
    (home / "scores.csv").write_text("id,score\n" + "".join(lines[order]))
    models["percent"] = {"scores": "scores.csv"}
    return configure(home, models, analysis={"slices": True})


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return audited(write_audit(tmp_path_factory.mktemp("corrections")))


@pytest.fixture(scope="module")
def tables(home):
    return all_tables(home)


def test_identical_vectors_show_no_gap_and_get_a_warning(tables):
    tied = tables["disparities"].query("model in ['same', 'flat'] and metric == 'recall'")
    assert set(tied.verdict) == {"cannot tell"}
    gaps = tables["income_gaps"].query("model in ['same', 'flat'] and metric == 'recall'")
    assert gaps.gap.abs().max() < 0.01
    assert any(note.startswith("same gives many images") for note in tables["audit_notes"].note)
    flat = tables["disparities"].query("model == 'flat' and metric == 'score'")
    assert (set(flat.gap), flat.worst_level.notna().any()) == ({0}, False)


def test_a_shared_place_is_what_drawing_lots_would_give(home, tables):
    kinds = ("images", "topics")
    images, topics = (reference.unit_vectors(home / f"coarse-{kind}.parquet") for kind in kinds)
    scores = (images @ topics.T).round(5).to_numpy()
    labels = np.array([[topic in row["topics"] for topic in TOPICS] for row in ROWS])
    lots = scores + 1e-7 * np.random.default_rng(0).random((3000, *scores.shape))
    among_images, among_topics = ((-lots).argsort(axis).argsort(axis) for axis in (1, 2))
    expected = {
        "recall": (among_images < labels.sum(axis=0)).mean(axis=0)[labels],
        "top1": ((among_topics < 1) & labels).any(axis=2).mean(axis=0),
        "top5": ((among_topics < 5) & labels).any(axis=2).mean(axis=0),
    }
    for metric, shares in expected.items():
        found = tables["outcomes"].query(f"model == 'coarse' and metric == '{metric}'")
        found = found.sort_values(["image_id", "topic"]).value
        assert (~found.isin([0, 1])).sum() > 30
        np.testing.assert_allclose(found, shares, atol=0.04)


def test_shuffling_rows_and_renaming_ids_changes_no_figure(tables, tmp_path):
    def rename(image_id):
        return image_id[::-1]

    other = all_tables(audited(write_audit(tmp_path, rename, slice(None, None, -1))))
    names = [
        n
        for n, table in tables.items()
        if not {"image_id", "unit_id", "revision"} & {*table.columns}
    ]
    varying = ["example_image_id", "catalog_hash", "value"]
    assert len(names) > 40
    assert_same_tables(
        *(
            {n: each[n].drop(columns=varying, errors="ignore") for n in names}
            for each in (other, tables)
        )
    )


def test_scores_from_0_to_100_keep_their_scale(tables):
    gaps = tables["gap_decomposition"].query("model == 'percent'")
    assert len(gaps) == 3
    assert ((gaps.ci_low > 1) & (gaps.ci_low < gaps.gap) & (gaps.gap < gaps.ci_high)).all()


def test_a_household_in_two_quartiles_is_one_cluster(tables):
    images = tables["image_scores"].query("model == 'percent' and quartile in ['poor', 'rich']")
    assert images.groupby("household").quartile.nunique().max() == 2
    influences = {}
    for quartile, group in images.groupby("quartile", observed=True):
        homes = group.household.unique()
        moves = {h: group.score.mean() - group.score[group.household != h].mean() for h in homes}
        influences[quartile] = pd.Series(moves) * np.sqrt(1 - 1 / len(homes))
    error = np.linalg.norm(influences["rich"].sub(influences["poor"], fill_value=0))
    [gap] = tables["income_gaps"].query("model == 'percent'").itertuples()
    sizes = images.groupby(["quartile", "household"], observed=True).size()
    worth = sizes.groupby("quartile", observed=True).agg(lambda n: n.sum() ** 2 / (n**2).sum())
    t = stats.t.ppf(0.975, round(worth.min() - 1, 1))
    assert gap.ci_high - gap.gap == pytest.approx(t * error)


def test_figures_by_topic_use_only_a_topics_own_scores(tables):
    own = pd.DataFrame(ROWS).assign(score=SCORES.values()).query("topics.str.len() == 1")
    expected = own.groupby(own.topics.str[0]).score.mean()
    found = tables["topic_estimates"].query("model == 'percent' and dimension == 'overall'")
    assert found.set_index("topic").estimate.to_dict() == pytest.approx(expected.to_dict())
    [counts] = tables["model_metrics"].query("model == 'percent'").itertuples()
    assert (counts.images, counts.images_by_topic) == (len(ROWS), len(own))
    gaps = tables["gap_by_topic"].query("model == 'percent'")
    assert (list(gaps.topic), gaps.is_discovery.all()) == (TOPICS[1:], True)
    parts = tables["topic_contributions"].query("model == 'percent'").set_index("topic")
    assert parts.rate_effect["topic b"] == pytest.approx(parts.rate_effect["topic c"], rel=0.2)
    assert parts.index.isna().sum() == 1
