"""One audit with swapped labels, copied photos, and a level that the text vectors do not fit."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.planted import swapped, topic_images
from benchmarks.seeded import write_catalog
from embeddings.vectors.blocks import unit, write_blocks
from gaplens.home import Home
from tests import manual
from tests.audits import all_tables, assert_same_tables, audited, configure

COUNT, TOPICS = 1200, np.array(["bed", "door", "roof", "stove", "tap"])
SITES = np.array(["near", "middle", "far"])[np.arange(COUNT) // 10 % 3]
COPIES = {0: 1, 12: 15, 30: 60, 33: 93, 40: 700}  # the last three cross clusters
REVIEW = ["suspect_labels", "flagged_images", "flag_rates", "disparities_without_flagged"]
VECTORS = {"image_vectors": "images.parquet", "text_vectors": "topics.parquet"}


@pytest.fixture(scope="module")
def planted():
    generator = np.random.default_rng(0)
    vectors, truth, text = topic_images(generator, COUNT, len(TOPICS), 48, 4.5)
    elsewhere = unit(generator.normal(size=text.shape))
    vectors += 4.5 * (SITES == "far")[:, None] * (elsewhere - 0.9 * text)[truth]
    for original, copy in COPIES.items():
        vectors[copy], truth[copy] = vectors[original] + 0.01 * original % 0.2, truth[original]
    labels = np.where(SITES == "far", truth, swapped(generator, truth, 0.05))
    return unit(vectors), text, truth, labels


def prepare(home, planted, ids, order, **models):
    vectors, text, truth, labels = planted
    rows = [
        {"id": ids[at], "topics": [TOPICS[labels[at]]], "site": SITES[at], "cluster": ids[at // 10]}
        for at in order
    ]
    write_catalog(home / "catalog.csv", rows)
    write_blocks(home / "images.parquet", "image_id", [(list(ids[order]), vectors[order])])
    write_blocks(home / "topics.parquet", "topic", [(list(TOPICS), text)])
    # A second model, with no vectors, sides with the first three swapped labels.
    sides = np.isin(np.arange(COUNT), np.flatnonzero(labels != truth)[:3])
    given = pd.DataFrame({"id": ids, "prediction": TOPICS[np.where(sides, labels, truth)]})
    given.to_csv(home / "vendor.csv", index=False)
    models = {"m": VECTORS, "vendor": {"predictions": "vendor.csv"}, **models}
    return configure(home, models, groups={"site": "site"}, analysis={"remedies": True})


@pytest.fixture(scope="module")
def home(tmp_path_factory, planted):
    ids = np.array([f"{at:04}" for at in range(COUNT)])
    return audited(prepare(tmp_path_factory.mktemp("after"), planted, ids, np.arange(COUNT)))


@pytest.fixture(scope="module")
def tables(home):
    return all_tables(home)


def test_swapped_labels_are_suspect_unless_another_model_backs_them(tables, planted):
    *_, truth, labels = planted
    suspects, wrong = tables["suspect_labels"], np.flatnonzero(labels != truth)
    rows = suspects.image_id.astype(int)
    found = rows.isin(wrong)
    assert min(found.mean(), found.sum() / len(wrong)) >= 0.8
    assert not rows.isin(wrong[:3]).any()
    assert [*suspects.topic, *suspects.suggested] == [*TOPICS[labels[rows]], *TOPICS[truth[rows]]]
    assert len(tables["images"]) == COUNT


def test_copies_are_listed_with_their_cosine_and_whether_they_cross_clusters(tables, planted):
    pairs = tables["near_duplicates"].astype({"image_id": int, "other_image_id": int})
    assert dict(zip(pairs.image_id, pairs.other_image_id, strict=True)) == COPIES
    one, other = planted[0][pairs.image_id], planted[0][pairs.other_image_id]
    assert [*pairs.similarity] == pytest.approx((one * other).sum(axis=1), abs=1e-6)
    assert [*pairs.is_across_clusters] == [False, False, True, True, True]


def test_rates_and_gaps_without_flagged_images_are_those_of_the_outcomes(tables):
    outcomes = tables["outcomes"].query("model == 'm' and metric == 'top1'")
    flags = tables["flagged_images"].groupby("flag").image_id.agg(set)
    assert [len(ids) for ids in flags] == [10, 6, len(tables["suspect_labels"])]
    whole = tables["disparities"].set_index(["model", "metric"]).loc["m", "top1"]
    for flag, ids in flags.items():
        is_flagged = outcomes.image_id.isin(ids)
        rates = tables["flag_rates"].query("flag == @flag and dimension == 'site'")
        assert [*rates.rate] == pytest.approx([*is_flagged.groupby(SITES).mean()[rates.level]])
        assert (rates.ci_low <= rates.rate).all()
        assert (rates.rate < rates.ci_high).all()
        kept = outcomes.value[~is_flagged].groupby(SITES[~is_flagged]).mean()
        without = tables["disparities_without_flagged"].set_index(["model", "flag"]).loc["m", flag]
        assert (without.gap, without.gap_with) == pytest.approx((np.ptp(kept), whole.gap))
        assert 0 < without.ci_low < without.gap < without.ci_high


def test_a_remedy_wins_back_half_of_the_loss_and_before_is_the_audits_own_figure(tables):
    remedies = tables["remedies"]
    assert remedies.groupby("remedy").size().to_dict() == dict.fromkeys(
        ["adapted_vectors", "best_prompt", "label_bias"], 2 * 6
    )
    both = remedies.merge(tables["estimates"], on=["model", "metric", "dimension", "level"])
    assert [*both.before] == pytest.approx([*both.estimate])
    adapted = remedies.query("remedy == 'adapted_vectors' and metric == 'top1'")
    sites = adapted.query("dimension == 'site'").set_index("level")
    assert sites.difference["far"] > (sites.before["near"] - sites.before["far"]) / 2 > 0.2
    assert [*sites.verdict[["far", "(worst)"]]] == ["better", "better"]
    assert not remedies.query("remedy == 'best_prompt'")[["ci_low", "ci_high"]].any(axis=None)


def test_a_remedys_interval_is_paired_by_cluster_and_widened_for_the_folds(home, tables):
    outcomes = pd.read_parquet(home / ".gaplens/sources/tables/remedy_outcomes.parquet")
    hits = outcomes.pivot_table("hit", "cluster_id", "remedy")
    t = stats.t.ppf(0.975, len(hits) - 1)
    variance = 2 * stats.sem(hits.adapted_vectors - hits.none) ** 2 + (t / (COUNT + t * t)) ** 2
    row = tables["remedies"].set_index(["remedy", "metric", "level"]).sort_index()
    row = row.loc["adapted_vectors", "top1", "all"].squeeze()
    assert row.ci_high - row.difference == pytest.approx(t * np.sqrt(variance))


def test_the_manuals_lines_apply_an_exported_remedy(home, tables, planted):
    [code] = manual.examples("remedies.md", "python")
    vectors, _, truth, _ = planted
    for remedy, low, high in [("adapted_vectors", 0.85, 1), ("best_prompt", 0, 0.5)]:
        file = tables["remedies"].groupby("remedy").file.first()[remedy]
        names = {"image_vectors": 7 * vectors}
        exec(re.sub(r'"audit/remedies/.*?"', repr(str(home / file)), code), names)
        assert low <= (names["predicted"] == TOPICS[truth])[SITES == "far"].mean() <= high


def test_ids_and_order_decide_nothing_and_only_stale_remedies_go(tmp_path, planted, tables):
    generator = np.random.default_rng(1)
    ids = generator.permutation([f"{at:04}" for at in range(COUNT)])
    folder = tmp_path / "remedies"
    named, stale, own = "m/label_bias.parquet", "gone/best_prompt.parquet", "m/notes.parquet"
    for name in (named, stale, own):
        write_blocks(folder / name, "topic", [(list(TOPICS), planted[1])])
    Home(tmp_path).written.adopt([folder / named, folder / stale])
    before = (folder / named).read_bytes()
    model = VECTORS | {"text_vectors": f"remedies/{named}"}
    again = all_tables(
        audited(prepare(tmp_path, planted, ids, generator.permutation(COUNT), m=model))
    )

    assert (folder / named).read_bytes() == before
    assert [path.name for path in folder.iterdir()] == ["m"]
    assert len(list(folder.glob("m/*"))) == 4
    assert again["remedies"].query("remedy == 'label_bias'").file.isna().all()

    def comparable(found, names):
        kept = {name: found[name].replace({"image_id": names}) for name in [*REVIEW, "remedies"]}
        kept["remedies"] = kept["remedies"].drop(columns="file")
        return {name: t.sort_values([*t.columns], ignore_index=True) for name, t in kept.items()}

    original = {new: f"{at:04}" for at, new in enumerate(ids)}
    assert_same_tables(comparable(again, original), comparable(tables, {}))
