"""The tables behind the heatmaps: the cosine of every pair of cells."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from embeddings.vectors.blocks import unit
from gaplens.config import Report
from gaplens.data.names import clean_topic
from gaplens.data.paper import INCOME_BINS
from gaplens.paper.analysis.cells import CELL_KEYS, cell_means, find_cells, for_model, pair_table
from gaplens.warehouse import Database


def heatmap_tables(
    database: Database, image_vectors: Mapping[str, Path], settings: Report
) -> dict[str, pa.Table]:
    """`cell_similarity` has the cells of a few topics and countries. In `country_similarity` a cell
    is all the photos of one country and quartile."""
    topics, countries = _topics_and_countries(database, settings)
    is_chosen = pc.field("topic").isin(pa.array(topics, pa.string()))
    is_chosen &= pc.field("country").isin(pa.array(countries, pa.string()))
    return {
        "cell_similarity": _similarities(database, image_vectors, CELL_KEYS, is_chosen),
        "country_similarity": _similarities(
            database, image_vectors, ["country", INCOME_BINS], pc.scalar(True)
        ),
    }


def _topics_and_countries(database: Database, settings: Report) -> tuple[list[str], list[str]]:
    """Those that the settings name. By default, three countries that have both poor and rich homes
    if possible, and the four topics that occur in the most of those countries' quartiles."""
    ranked = database.sql(
        f"""
        select country from images where country is not null group by country
        order by
            count(distinct {INCOME_BINS}) filter (where {INCOME_BINS} in ('poor', 'rich')) desc,
            count(*) desc, country
        """
    ).fetchall()
    named = {clean_topic(name) for name in settings.countries}
    countries = [c for (c,) in ranked if clean_topic(c) in named] or [c for (c,) in ranked[:3]]
    fullest = database.execute(
        f"""
        select topic from image_topics inner join images using (image_id)
        where list_contains(?, country) group by topic
        order by count(distinct (country, {INCOME_BINS})) desc, count(*) desc, topic limit 4
        """,
        [countries],
    ).fetchall()
    return [clean_topic(name) for name in settings.topics] or [t for (t,) in fullest], countries


def _similarities(
    database: Database, image_vectors: Mapping[str, Path], keys: list[str], is_kept: pc.Expression
) -> pa.Table:
    """For each model, a row for each ordered pair of the cells that `is_kept` selects."""

    def table(model: str, path: Path | None) -> pa.Table:
        cells = find_cells(database, keys, path)
        numbered = cells.table.append_column("at", pa.array(np.arange(len(cells.table))))
        kept = numbered.filter(is_kept)
        cells.table, cells.members = kept, cells.members[kept["at"].to_numpy()]
        means = cell_means(cells, path)
        one, other = np.indices((len(means), len(means))).reshape(2, -1)
        cosines = (unit(means) @ unit(means).T).ravel().astype(np.float64)
        pairs = pair_table(kept.select(keys), one, other, "other_")
        return for_model(model, pairs.append_column("similarity", pa.array(cosines)))

    parts = [table(model, path) for model, path in image_vectors.items()]
    # The empty table gives the result its columns even where no model has vectors.
    return pa.concat_tables([table("", None), *parts])
