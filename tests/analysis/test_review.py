"""Suspect labels and near duplicates, on seeded vectors with no audit around them."""

import numpy as np
import pytest

from benchmarks.planted import collection, rows_of, swapped, topic_images
from gaplens.analysis.duplicates import near_duplicates
from gaplens.analysis.neighbors import NEIGHBORS, build_index, nearest
from gaplens.analysis.suspects import doubted_labels


def doubted(vectors, labels, directions, clusters=None):
    images = collection(vectors, labels, clusters)
    return rows_of(doubted_labels(images, build_index(images), directions)["image_id"])


def copies(vectors, clusters=None):
    images = collection(vectors, np.zeros(len(vectors), int), clusters)
    table = near_duplicates(images, build_index(images, part_size=64))
    return np.sort(np.column_stack([rows_of(table[side]) for side in (0, 1)]))


@pytest.mark.parametrize(("topics", "width", "strength"), [(2, 32, 3), (10, 64, 4), (20, 768, 6)])
def test_swapped_labels_are_found_and_few_others(topics, width, strength):
    generator = np.random.default_rng(topics)
    vectors, truth, directions = topic_images(generator, 2000, topics, width, strength)
    labels = swapped(generator, truth, 0.05)
    found = (labels != truth)[doubted(vectors, labels, directions)]
    assert min(found.mean(), found.sum() / 100) >= 0.8
    assert len(doubted(vectors, truth, directions)) <= 10
    assert len(doubted(vectors, generator.permutation(truth), directions)) <= 10


def test_neighbours_in_other_clusters_can_clear_a_label_and_those_in_its_own_cannot():
    generator = np.random.default_rng(0)
    vectors, labels, directions = topic_images(generator, 1000, 4, 64, 6)
    # Twenty things of topic 0 have a look of their own, which the model takes for topic 1.
    labels[:20] = 0
    vectors[:20] = generator.normal(size=(20, 64)) + 6 * directions[1] + generator.normal(size=64)
    assert len(doubted(vectors, labels, directions)) == 0
    one_home = np.maximum(np.arange(1000), 19) - 19
    assert {*doubted(vectors, labels, directions, one_home)} == {*range(20)}


def test_searching_every_part_is_exact_and_a_few_parts_nearly_so():
    vectors, labels, _ = topic_images(np.random.default_rng(0), 1500, 30, 32, 6)
    images = collection(vectors, labels, np.arange(1500) % 40)
    cosines = images.vectors @ images.vectors.T
    cosines[images.clusters[:, None] == images.clusters] = -1
    exact = np.argsort(-cosines, axis=1)[:, :NEIGHBORS].ravel()
    for part_size, parts, least in [(100, 15, 1), (30, 8, 0.95)]:
        _, found, _ = nearest(build_index(images, part_size), np.arange(1500), parts)
        assert (found.reshape(-1, NEIGHBORS, 1) == exact.reshape(-1, 1, NEIGHBORS)).any(
            axis=2
        ).mean() >= least


@pytest.mark.parametrize("shared", [0, 3], ids=["spread out", "all alike, as real vectors are"])
def test_copies_are_found_whatever_the_scale_of_the_cosines(shared):
    generator = np.random.default_rng(0)
    vectors = topic_images(generator, 1000, 4, 64, 3)[0] + shared
    assert len(copies(vectors)) == 0
    vectors[500:540] = vectors[:40] + np.linspace(0, 0.25, 40)[:, None] * generator.normal(size=64)
    for clusters in (None, np.arange(1000) % 10, np.zeros(1000, int)):
        assert sorted(copies(vectors, clusters).tolist()) == [[at, 500 + at] for at in range(40)]


def groups_of(generator, groups, size, spread, shared=0):
    """Rows in turn belong to one group, and differ from its centre by `spread`."""
    centres = generator.normal(size=(groups, 96)).repeat(size, axis=0)
    return centres + spread * generator.normal(size=centres.shape) + shared


@pytest.mark.parametrize("shared", [0, 10], ids=["spread out", "all alike"])
@pytest.mark.parametrize(("bursts", "size"), [(30, 11), (9, 25), (2, 40), (4, 200)])
def test_copies_are_found_when_every_image_is_in_a_burst(bursts, size, shared):
    vectors = groups_of(np.random.default_rng(size), bursts, size, 0.08, shared)
    rows = np.arange(len(vectors))
    for clusters in (None, rows % 7, 0 * rows):
        pairs = copies(vectors, clusters)
        assert {*pairs.flat} == {*rows}
        assert not np.ptp(pairs // size, axis=1).any()


@pytest.mark.parametrize(
    ("groups", "size", "spread", "shared"),
    [(9, 25, 0.25, 0), (9, 25, 0.7, 10), (2, 400, 0.08, 0)],
    ids=["tight classes", "all cosines are high", "too many for a burst"],
)
def test_look_alikes_are_no_burst(groups, size, spread, shared):
    assert len(copies(groups_of(np.random.default_rng(0), groups, size, spread, shared))) == 0


def test_bursts_make_no_copies_of_the_look_alikes_beside_them():
    generator = np.random.default_rng(0)
    vectors = np.r_[groups_of(generator, 10, 20, 0.05), groups_of(generator, 2, 30, 0.25)]
    assert {*copies(vectors).flat} == {*range(200)}


@pytest.mark.parametrize("jitter", [0, 1e-5])
def test_thousands_of_copies_give_few_pairs_that_leave_none_out(jitter):
    generator = np.random.default_rng(0)
    vectors = generator.normal(size=(5000, 32))
    vectors[:2000] = vectors[0] + jitter * vectors[:2000]
    clusters = np.maximum(np.arange(5000), 1998) - 1998  # one of the copies is in another
    pairs = copies(vectors, clusters)
    assert len(pairs) <= 2 * NEIGHBORS * 2000
    assert {*pairs[np.ptp(clusters[pairs], axis=1) > 0].flat} == {*pairs.flat} == {*range(2000)}


@pytest.mark.parametrize("count", [1, 2, 30])
def test_a_model_that_sees_no_difference_doubts_nothing(count):
    vectors, labels = np.ones((count, 8)), np.arange(count) % 2
    assert len(doubted(vectors, labels, np.eye(8, dtype=np.float32)[: labels.max() + 1])) == 0
    assert len({*copies(vectors).flat}) == count * (count > 1)
