"""Rows that show the very same photo. They are not independent, so dbt gives them one cluster."""

from collections import defaultdict
from collections.abc import Hashable

import pyarrow as pa

from gaplens.config import Dataset
from gaplens.data.clusters import has_no_clusters
from gaplens.data.photos import Photos

_SCHEMA = pa.schema({"image_id": pa.string(), "first_id": pa.string()})


def photo_copies(photos: Photos, dataset: Dataset, are_read: bool) -> pa.Table:
    """If no model reads the photos, only their paths can tell which are the same."""
    ids_by_photo: dict[Hashable, list[str]] = defaultdict(list)
    unclustered = [entry for entry in photos.catalog.usable if entry.photo and not entry.place]
    if unclustered and not has_no_clusters(dataset):
        hashes = photos.known_hashes() if are_read else {}
        for entry in unclustered:
            ids_by_photo[hashes.get(entry.image_id) or entry.photo].append(entry.image_id)
    copies = [sorted(ids) for ids in ids_by_photo.values() if len(ids) > 1]
    rows = [{"image_id": image_id, "first_id": ids[0]} for ids in copies for image_id in ids]
    return pa.Table.from_pylist(rows, _SCHEMA)
