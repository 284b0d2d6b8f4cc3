import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from embeddings.vectors.blocks import unit
from gaplens.cli import main
from gaplens.paper.analysis.analogies import nearest_cells
from tests import reference
from tests.audits import all_tables, audited, seeded_audit
from tests.datasets import households

TOPICS = ["backyard", "bed", "couch", "sofa", "toilet"]
ROWS = households(36, TOPICS, ["China", "India", "Nigeria"], copies=2)
ROWS[0]["topics"] = ["backyard", "bed"]
KEYS = ["topic", "country", "quartile"]
NAME_VECTORS = unit(np.eye(5) + np.outer([0, 0, 3, 3, 0], np.ones(5)))  # couch is like sofa


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = seeded_audit(tmp_path_factory.mktemp("analogies"), ROWS)
    cells = reference.pairs(home, ROWS).groupby(KEYS).id.agg(list)
    planted = cells["toilet", "Nigeria", "poor"] + cells["backyard", "China", "rich"]
    vectors = pd.read_parquet(home / "m-images.parquet")
    vectors["embedding"] = [v + 5 * (i in planted) for i, v in vectors.itertuples(index=False)]
    vectors.to_parquet(home / "m-images.parquet")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gaplens.paper.analysis.analogies._BLOCK_CELLS", 7)
        patch.setattr(
            "dagster_project.assets.paper.topic_name_vectors", lambda *_: (TOPICS, NAME_VECTORS)
        )
        return audited(home)


@pytest.fixture(scope="module")
def expected(home):
    vectors = reference.unit_vectors(home / "m-images.parquet")
    cells = reference.pairs(home, ROWS).groupby(KEYS).id.agg(set).to_dict()
    means = {cell: vectors.loc[list(ids)].mean().to_numpy() for cell, ids in cells.items()}
    means = {cell: mean / np.linalg.norm(mean) for cell, mean in means.items()}
    rows = []
    for cell, ids in cells.items():
        others = [(means[cell] @ means[other], other) for other in cells if not ids & cells[other]]
        for rank, (cosine, other) in enumerate(sorted(others, reverse=True)[:10], 1):
            rows.append((*cell, rank, *other, cosine))
    return pd.DataFrame(
        rows, columns=[*KEYS, "rank", *(f"neighbor_{k}" for k in KEYS), "similarity"]
    )


def test_neighbours_equal_numpys(home, expected):
    found = all_tables(home)["visual_analogies"].merge(expected, on=list(expected.columns[:-1]))
    assert len(found) == len(expected) == 600
    np.testing.assert_allclose(found.similarity_x, found.similarity_y, atol=1e-5)


@pytest.mark.parametrize("count", [1, 4, 50])
def test_tied_neighbours_come_in_the_order_of_the_cells(monkeypatch, count):
    monkeypatch.setattr("gaplens.paper.analysis.analogies._BLOCK_CELLS", 12)
    means = np.eye(8, dtype=np.float32)[np.random.default_rng(0).integers(8, size=count)]
    order = np.argsort(2 * np.eye(count) - means @ means.T, kind="stable")[:, : min(10, count - 1)]
    assert [*nearest_cells(means, sparse.eye_array(count, format="csr"))[2]] == [*order.flat]


@pytest.mark.parametrize(
    ("table", "keys"), [("", ["quartile"]), ("_by_topic", ["topic", "quartile"])]
)
def test_diversity_equals_numpys(home, expected, table, keys):
    topic, neighbor = (expected[c].replace("couch", "sofa") for c in ("topic", "neighbor_topic"))
    shares = expected.assign(share=topic != neighbor).groupby(keys).share.mean()
    found = all_tables(home)[f"appearance_diversity{table}"].set_index(keys).dissimilar_share
    assert found.to_dict() == pytest.approx(shares.to_dict())


def test_the_planted_analogy_is_told_in_a_sentence(home, capsys):
    arguments = ["Toilet", "--country", "nigeria", "--quartile", "poor", "--home", str(home)]
    assert main(["analogies", *arguments]) == 0
    first = capsys.readouterr().out.splitlines()[1]
    assert "toilet in poor Nigeria looks like backyard in rich China" in first


def test_an_unknown_topic_gets_a_suggestion(home, capsys):
    assert main(["analogies", "toilett", "--home", str(home)]) == 2
    assert "Did you mean 'toilet'" in capsys.readouterr().err
