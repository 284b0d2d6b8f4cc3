"""The authors' published scores, on real Dollar Street metadata."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from benchmarks import seeded
from benchmarks.shared import DATA, dollar_street_rows
from embeddings.engines.texts import embed_sentences
from gaplens.config import Analysis
from gaplens.paper.analysis.analogies import analogy_tables
from tests import catalogs, manual, reference
from tests.audits import all_tables, audited, column, configure, query
from tests.datasets import needs_shared_data
from tests.weights import download_or_skip

pytestmark = needs_shared_data
BIG_G, B_32 = (str(DATA / "published" / f"scores_vit_{n}.csv") for n in ("bigg_14", "b_32"))
ANALOGIES = DATA / "published" / "analogy_name_similarities.parquet"


def by_quartile(home, expression):
    return column(
        home, f"select {expression} from score_by_quartile where model != 'm' order by quartile"
    )


@pytest.mark.audit
def test_vit_bigg_gives_the_papers_table_1_as_it_is_shown(tmp_path):
    home = audited(tmp_path, BIG_G, "--model", f"scores:{BIG_G}")
    assert column(home, "select income_up_to from quartiles")[:3] == [195, 685, 1998]
    assert by_quartile(home, "images") == [8921, 8858, 8788, 8786]
    assert by_quartile(home, "households") == [115, 105, 97, 82]
    assert by_quartile(home, "round(mean_score, 4)") == [0.3211, 0.3496, 0.3625, 0.3635]
    half_widths = by_quartile(home, "(ci_high - ci_low) / 2")
    assert half_widths == pytest.approx([0.00308, 0.00277, 0.00182, 0.00147], rel=0.01)
    assert column(home, "select round(rho, 4) from income_correlation") == [0.2785, 0.7704]
    assert query(home, "from recall_by_quartile") == []
    manual.assert_queries_give_what_is_shown("paper.md", home)


@pytest.fixture(scope="module")
def b_32(tmp_path_factory):
    """The published scores, seeded vectors `m` for the same rows, and the published analogies."""
    home = tmp_path_factory.mktemp("published")
    vectors = seeded.write_vectors(home, "m", dollar_street_rows(), 32, seeded.rising_with_income)
    models = {"b32": {"scores": B_32}, "m": vectors}
    # The authors give no neighbour's name, so each analogy gets a neighbour of its own.
    given = pd.read_parquet(ANALOGIES).assign(model="m", neighbor_topic=lambda t: t.index.map(str))
    given = given.assign(neighbor_country=given.country, neighbor_quartile=given.quartile)
    names = given.assign(other_topic=given.neighbor_topic, similarity=given.name_similarity)

    def published(*arguments):
        tables = analogy_tables(*arguments)
        schema = tables["visual_analogies"].schema
        rows = given.assign(similarity=1.0, prompt="default")
        return tables | {"visual_analogies": pa.Table.from_pandas(rows, schema)}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gaplens.paper.analysis.analogies.analogy_tables", published)
        patch.setattr(
            "gaplens.paper.analysis.analogies.topic_similarity",
            lambda *_: pa.table(names[["topic", "other_topic", "similarity"]]),
        )
        return audited(configure(home, models, dataset={"catalog": B_32}))


def test_the_authors_similarities_give_their_appearance_diversity(b_32):
    found = "select (quartile::varchar, round(dissimilar_share, 4)) from appearance_diversity"
    assert dict(column(b_32, found)) == {"poor": 0.4699, "rich": 0.3315}


@pytest.mark.audit  # no audit, but as slow as one
def test_the_default_topic_model_is_the_authors(tmp_path):
    given = pd.read_parquet(ANALOGIES).query("name_similarity < 0.9999")
    topics = sorted({topic for row in dollar_street_rows() for topic in row["topics"]})
    given = given[given.topic.isin(topics)]
    vectors = embed_sentences(tmp_path, download_or_skip(Analysis().topic_model), topics)
    ours = pd.DataFrame(vectors @ vectors.T, topics).loc[given.topic].to_numpy()
    is_matched = np.abs(ours - given.name_similarity.to_numpy()[:, None]).min(axis=1) < 1e-4
    assert is_matched.mean() > 0.85


def test_vit_b_32_and_its_counts(b_32):
    home = b_32
    assert column(home, "select income_up_to from quartiles")[:3] == [195, 670, 1963]
    assert by_quartile(home, "round(mean_score, 4)") == [0.2534, 0.2679, 0.2760, 0.2765]
    assert column(home, "select round(rho, 4) from income_correlation")[0] == 0.3041
    assert column(home, "select (topics, pairs) from dataset_summary") == [(265, 44_853)]


def test_splitting_on_every_comma_gives_the_authors_totals():
    catalog = catalogs.read(B_32, needs_photos=False, topic_separator=",")
    images = catalogs.usable(catalog, "image_id", "country", "income", "topics")
    pairs = pd.DataFrame(
        [(*image, topic) for *image, topics in images for topic in topics],
        columns=["id", "country", "income", "topic"],
    )
    pairs = pairs[~pairs.topic.isin(reference.SUBJECTIVE)]
    assert (pairs.topic.nunique(), len(pairs)) == (270, 45_615)
    cuts = np.quantile(pairs.drop_duplicates("id").income, [0.25, 0.5, 0.75])
    pairs["quartile"] = np.searchsorted(cuts, pairs.income)
    for key in ("quartile", "country"):
        published = pd.read_csv(DATA / "published" / f"forgotten_by_{key}.csv").iloc[:, 3]
        assert sorted(pairs[key].value_counts()) == sorted(published)


def test_every_recall_count_equals_numpys_at_full_size(b_32):
    rows = dollar_street_rows()
    tables, pairs = all_tables(b_32), reference.pairs(b_32, rows)
    assert (len(rows), len(pairs)) == (36_753, 44_853)
    for keys in (["quartile"], ["country"], ["topic"], ["topic", "quartile"]):
        reference.assert_recall(tables, pairs, keys)
    assert (tables["topic_spread"].quartiles == 4).sum() == 199
