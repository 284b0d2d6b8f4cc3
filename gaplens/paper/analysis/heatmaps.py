"""Visual similarity of every cell with every other, for a chosen few and for whole countries."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from embeddings.vectors.blocks import unit
from gaplens.config import Report
from gaplens.data.names import clean_topic
from gaplens.data.paper import INCOME_BINS
from gaplens.paper.analysis.cells import (
    CELL_KEYS,
    cell_means,
    find_cells,
    for_model,
    renamed,
    side_by_side,
)
from gaplens.warehouse import Database


def heatmap_tables(
    database: Database, image_vectors: Mapping[str, Path], chosen: Report
) -> dict[str, pa.Table]:
    topics, countries = _choose(database, chosen)
    is_chosen = pc.field("topic").isin(pa.array(topics, pa.string()))
    is_chosen &= pc.field("country").isin(pa.array(countries, pa.string()))
    return {
        "cell_similarity": _similarities(database, image_vectors, CELL_KEYS, is_chosen),
        "country_similarity": _similarities(
            database, image_vectors, ["country", INCOME_BINS], pc.scalar(True)
        ),
    }


def _choose(database: Database, chosen: Report) -> tuple[list[str], list[str]]:
    """The user's names; else three countries that span the most incomes, and four topics that
    fill the most of their cells."""
    ranked = database.sql(
        f"""
        select country from images where country is not null group by country
        order by
            count(distinct {INCOME_BINS}) filter (where {INCOME_BINS} in ('poor', 'rich')) desc,
            count(*) desc, country
        """
    ).fetchall()
    named = {clean_topic(name) for name in chosen.countries}
    countries = [c for (c,) in ranked if clean_topic(c) in named] or [c for (c,) in ranked[:3]]
    fullest = database.execute(
        f"""
        select topic from image_topics inner join images using (image_id)
        where list_contains(?, country) group by topic
        order by count(distinct (country, {INCOME_BINS})) desc, count(*) desc, topic limit 4
        """,
        [countries],
    ).fetchall()
    return [clean_topic(name) for name in chosen.topics] or [t for (t,) in fullest], countries


def _similarities(
    database: Database, image_vectors: Mapping[str, Path], keys: list[str], is_kept: pc.Expression
) -> pa.Table:
    def table(model: str, path: Path | None) -> pa.Table:
        cells = find_cells(database, keys, path)
        kept = cells.table.append_column("at", pa.array(np.arange(len(cells.table)))).filter(
            is_kept
        )
        cells.table, cells.members = kept, cells.members[kept["at"].to_numpy()]
        means = cell_means(cells, path)
        one, other = np.indices((len(means), len(means))).reshape(2, -1)
        cosines = (unit(means) @ unit(means).T).ravel().astype(np.float64)
        names = kept.select(keys)
        pairs = [names.take(one), renamed(names.take(other), "other_")]
        return for_model(model, side_by_side(*pairs, pa.table({"similarity": cosines})))

    parts = [table(model, path) for model, path in image_vectors.items()]
    return pa.concat_tables([table("", None), *parts])
