"""Near duplicates: pairs of images whose vectors are almost the same."""

from dataclasses import replace

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gaplens.analysis.collection import Collection, Indices
from gaplens.analysis.neighbors import NEIGHBORS, PARTS_SEARCHED, Index, nearest
from gaplens.base.files import read_table
from gaplens.home import Home

SCHEMA = pa.schema(
    {
        **dict.fromkeys(["image_id", "other_image_id"], pa.string()),
        **dict.fromkeys(["similarity", "threshold"], pa.float64()),
    }
)
_SHARE_OF_USUAL_DISTANCE, _LOWEST_THRESHOLD = 1 / 3, 0.9
_SAMPLE, _PARTS_SEARCHED = 200, 3
# A burst is a run of near-identical shots, such as video frames. Its images are very close to each
# other, and the next nearest image is several times as far away.
_LARGEST_BURST, _WIDEST_BURST, _LEAP_AFTER_A_BURST = 256, 0.02, 5


def duplicate_threshold(index: Index) -> float:
    """The cosine from which two images count as near duplicates.

    Models have different scales, and some give any two faces a cosine of 0.8. So the threshold is
    set from the median distance of an image to its tenth neighbour, or to the first one outside its
    burst.
    """
    sample = np.arange(len(index.rows))[:_SAMPLE]
    point, _, cosine = nearest(index, sample, PARTS_SEARCHED)
    if not len(point):  # all are in one cluster
        point, _, cosine = nearest(index, sample, PARTS_SEARCHED, in_own_too=True)
    is_last = np.diff(point, append=-1) != 0
    distances = np.maximum(1 - cosine[is_last], _past_bursts(index, sample)[point[is_last]])
    usual = float(np.median(distances)) if len(distances) else 0
    return min(1, max(_LOWEST_THRESHOLD, 1 - _SHARE_OF_USUAL_DISTANCE * usual))


def _past_bursts(index: Index, sample: Indices) -> np.ndarray:
    """For each sampled point in a burst of over ten images, the distance to the first image outside
    the burst; and 0 for other points. The distance is capped, so that isolated bursts do not loosen
    the threshold for images that merely look alike."""
    unclustered = replace(index, clusters=np.arange(len(index.rows)))
    point, _, cosine = nearest(unclustered, sample, PARTS_SEARCHED, count=_LARGEST_BURST)
    past = np.zeros(len(sample))
    for at in sample:
        distances = 1 - cosine[point == at][NEIGHBORS - 1 :]
        inside, outside = distances[:-1], distances[1:]
        is_edge = (inside <= _WIDEST_BURST) & (outside >= _LEAP_AFTER_A_BURST * inside)
        past[at] = outside[is_edge].max(initial=0)
    return past.clip(max=_WIDEST_BURST / _SHARE_OF_USUAL_DISTANCE)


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
            # Many images may share one vector. Pair each image with only a few of them, chosen from
            # as many clusters as possible, so that the number of pairs stays linear.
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


def read_copies(home: Home, model: str, images: Collection) -> tuple[Indices, Indices]:
    """The pairs of near duplicates that the review found, as two arrays of row numbers in
    `images`."""
    pairs = read_table(home.table("near_duplicates")).filter(pc.field("model") == model)
    one, other = (
        pc.index_in(pairs[side], images.ids).to_numpy() for side in ("image_id", "other_image_id")
    )
    return one, other
