"""What the search for slices does before dbt: candidates, phrases, and a group from a file."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from benchmarks.planted import collection, rows_of, topic_images
from embeddings.vectors.blocks import unit
from gaplens.analysis.slices import propose
from gaplens.analysis.slices.vocabulary import phrase_vectors, vocabulary
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests import audits, catalogs


def proposed(vectors, labels, phrases=None):
    """The candidates, and each row's cells."""
    images = collection(vectors, labels)
    candidates, members = propose(images, images.clusters, 0, phrases)
    cells = np.array(members["candidates"].to_pylist())[np.argsort(rows_of(members["image_id"]))]
    return candidates.to_pandas().set_index("candidate"), cells


def test_candidates_do_not_depend_on_the_order_of_rows():
    generator = np.random.default_rng(0)
    vectors, labels, _ = topic_images(generator, 700, 5, 32, 3)
    order = generator.permutation(700)
    assert (proposed(vectors, labels)[1][order] == proposed(vectors[order], labels[order])[1]).all()


@pytest.mark.parametrize("topics", [2, 40])
def test_no_candidate_is_a_label(topics):
    vectors, labels, _ = topic_images(np.random.default_rng(0), 2000, topics, 32, 10)
    shares = pd.crosstab(proposed(vectors, labels)[1][:, -1], labels, normalize="index")
    assert shares.max(axis=None) < 1 / topics + 0.3


@pytest.mark.parametrize("count", [80, 700])
def test_equal_vectors_make_one_cell_at_each_size(count):
    candidates, cells = proposed(np.ones((count, 8)), np.arange(count) % 2)
    assert candidates.images.tolist() == [count] * cells.shape[1]


def test_a_look_is_described_by_its_own_phrase_alone():
    generator = np.random.default_rng(0)
    vectors, labels, topics = topic_images(generator, 1000, 3, 256, 6)
    phrases = dict(zip("abcdefgh", unit(generator.normal(size=(8, 256))), strict=True))
    vectors[:100] += 9 * phrases["c"]
    candidates, cells = proposed(vectors, labels, phrases | {"a label": topics[0]})
    assert list(candidates.phrases[np.bincount(cells[:100, 1]).argmax()]) == ["c"]


def planned(home, models=None, **sections):
    rows = "".join(f"{at},{at}.jpg,cat\n" for at in range(80))
    (home / "catalog.csv").write_text(f"id,path,label\n{rows}")
    sections["analysis"] = {"slices": True} | sections.get("analysis", {})
    audits.configure(home, models or {"m": {"image_vectors": "i", "text_vectors": "t"}}, **sections)
    return AuditPlan(Home(home), load_settings(home / "audit.toml"))


def phrases_of(audit):
    return vocabulary(audit.settings.analysis, audit.files)


def test_the_phrases_are_encoded_once(tmp_path, tiny_clip):
    audit = planned(tmp_path, {"m": {"source": tiny_clip}})
    first = phrase_vectors(audit.jobs["m"], phrases_of(audit))
    with patch("embeddings.models.loading.load", side_effect=AssertionError):
        again = phrase_vectors(audit.jobs["m"], phrases_of(audit))
    assert "a young child" in first
    np.testing.assert_array_equal([*first.values()], [*again.values()])


def test_a_users_vocabulary_replaces_the_built_in_one(tmp_path):
    audit = planned(tmp_path, analysis={"vocabulary": "words.csv"})
    (tmp_path / "words.csv").write_text('\ufeffPhrase\r\nfog\r\n"rain, heavy"\r\n fog\r\n', "utf-8")
    assert phrases_of(audit) == ["fog", "rain, heavy"]
    for text, message in [
        ("fog\nrain\n", "Write `phrase` above"),
        ("phrase\nfog\n" + "a" * 101, "row 3: give one phrase"),
        ("phrase\n" + "\n".join(f"look {at}" for at in range(1001)), "the limit is 1,000"),
    ]:
        (tmp_path / "words.csv").write_text(text)
        with pytest.raises(InputError, match=message):
            phrases_of(audit)
    assert phrases_of(planned(tmp_path, analysis={"vocabulary": False})) == []


def test_a_groups_file_is_joined_by_id(tmp_path):
    def catalog(text):
        (tmp_path / "light.csv").write_text(text)
        group = {"file": "light.csv", "column": "lux", "merge": {"dim": ["dark"]}}
        return planned(tmp_path, groups={"light": group}).catalog

    found = catalog("id,lux\n2.0,Dark\n0,bright\n0,bright\n99,dark\n")
    assert [level for level, *_ in catalogs.levels(found)[:3]] == ["bright", None, "dim"]
    assert "light.csv lacks 78 of the images, so they are (missing)." in found.notes
    assert "The catalog lacks 1 of the ids in light.csv. For example: '99'." in found.notes
    for text, message in [
        ("id,lux\n0,dark\n0,bright\n", "rows 2 and 3 give '0' different values"),
        ("id,lux\nx,dark\n", "has none of the catalog's ids"),
        ("id,lux\n,dark\n", "row 2: give an id"),
        ("id,light\n0,dark\n", "looked for lux"),
    ]:
        with pytest.raises(InputError, match=message):
            catalog(text)
