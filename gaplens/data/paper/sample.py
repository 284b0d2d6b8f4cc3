"""A seeded sample, spread over incomes, households and topics."""

import random
from collections import Counter, deque

import numpy as np
import pyarrow as pa

from gaplens.data.arrays import with_columns
from gaplens.data.rows import without_faults

_PHOTOS_CONSIDERED = 200  # in each turn of a household


def mark_sample(rows: pa.Table, size: int, seed: int) -> pa.Table:
    """Draws `size` of the rows that have no fault, as many from each quarter of the incomes, and
    marks the others that have no fault as outside the sample."""
    sound = without_faults(rows).select(
        ["catalog_row", "image_id", "country", "cluster", "income", "topics"]
    )
    sound = with_columns(sound, {"rank": sound["income"].fill_null(0)})
    sound = sound.sort_by([("rank", "ascending"), ("image_id", "ascending")])
    generator = random.Random(seed)
    is_outside, drawn = rows["fault"].is_null().to_numpy().copy(), 0
    for quarter in range(4):
        order = list(range(len(sound) * quarter // 4, len(sound) * (quarter + 1) // 4))
        generator.shuffle(order)
        shuffled = sound.take(np.array(order, np.int64))
        chosen = _draw(shuffled, size * (quarter + 1) // 4 - drawn, size)
        is_outside[shuffled["catalog_row"].to_numpy()[chosen]] = False
        drawn += len(chosen)
    return with_columns(rows, {"is_outside_sample": pa.array(is_outside)})


def _draw(rows: pa.Table, count: int, sample_size: int) -> list[int]:
    """The positions of up to `count` rows. Households take turns, and each gives the photo whose
    topic has been drawn least so far. A photo with no topic comes last."""
    countries, clusters, incomes, topics = (
        rows[name].to_pylist() for name in ("country", "cluster", "income", "topics")
    )
    homes: dict[object, list[int]] = {}
    for at, (country, cluster, income) in enumerate(zip(countries, clusters, incomes, strict=True)):
        homes.setdefault((country, cluster or income), []).append(at)
    turns, seen, chosen = deque(homes.values()), Counter[str](), list[int]()

    def times_drawn(at: int) -> int:
        return min((seen[topic] for topic in topics[at]), default=sample_size)

    while turns and len(chosen) < count:
        home = turns.popleft()
        pick = min(home[:_PHOTOS_CONSIDERED], key=times_drawn)
        home.remove(pick)
        chosen.append(pick)
        seen.update(topics[pick])
        if home:
            turns.append(home)
    return chosen
