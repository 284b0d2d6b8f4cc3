"""Pairs of images that are all but the same to a model."""

import duckdb
import numpy as np
import pyarrow as pa

from gaplens.analysis.collection import Collection
from gaplens.analysis.neighbors import NEIGHBORS, PARTS_SEARCHED, Index, nearest

SCHEMA = pa.schema(
    {
        **dict.fromkeys(["image_id", "other_image_id"], pa.string()),
        **dict.fromkeys(["similarity", "threshold"], pa.float64()),
    }
)
_SHARE_OF_USUAL_DISTANCE, _LOWEST_THRESHOLD = 1 / 3, 0.9
_SAMPLE, _PARTS_SEARCHED = 200, 3


def duplicate_threshold(index: Index) -> float:
    """Cosines have no common scale: to some models any two faces have 0.8. So it comes from how
    far the typical image is from its tenth neighbour, which a few copies do not change."""
    sample = np.arange(len(index.rows))[:_SAMPLE]
    point, _, cosine = nearest(index, sample, PARTS_SEARCHED)
    if not len(point):  # all are in one cluster
        point, _, cosine = nearest(index, sample, PARTS_SEARCHED, in_own_too=True)
    farthest = cosine[np.diff(point, append=-1) != 0]
    usual = 1 - float(np.median(farthest)) if len(farthest) else 0
    return min(1, max(_LOWEST_THRESHOLD, 1 - _SHARE_OF_USUAL_DISTANCE * usual))


def near_duplicates(images: Collection, index: Index) -> pa.Table:
    threshold, points = duplicate_threshold(index), np.arange(len(index.rows))
    point, neighbor, cosine = nearest(index, points, _PARTS_SEARCHED, threshold, in_own_too=True)
    shared = np.flatnonzero(np.bincount(images.twins) > 1)
    columns = [np.r_[point, shared], np.r_[neighbor, shared], np.r_[cosine, np.ones(len(shared))]]
    with duckdb.connect() as database:
        links = pa.table(columns, ["point", "neighbor", "similarity"])
        members = {"image_id": images.ids, "point": images.twins, "cluster": images.clusters}
        database.register("links", links)
        database.register("members", pa.table(members))
        pairs = database.sql(
            # A few examples stand for the images of one vector, from as many clusters as can be.
            """
            with turns as (
                select *, row_number() over (partition by point, cluster order by image_id) as turn
                from members
            ),
            examples as (
                select point as neighbor, image_id as example from turns
                qualify row_number() over (partition by point order by turn, image_id) <= $examples
            )
            select
                least(image_id, example), greatest(image_id, example),
                least(1, max(similarity)), $threshold
            from links inner join members using (point) inner join examples using (neighbor)
            where image_id != example group by 1, 2
            """,
            params={"examples": NEIGHBORS, "threshold": threshold},
        ).to_arrow_table()
    return pairs.rename_columns(SCHEMA.names).cast(SCHEMA)
