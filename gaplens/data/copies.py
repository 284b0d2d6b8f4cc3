"""Rows that show the very same photo. They are not independent, so dbt gives them one cluster."""

from collections import defaultdict
from collections.abc import Hashable

import pyarrow as pa

from gaplens.config import Dataset
from gaplens.data.clusters import has_no_clusters
from gaplens.data.photos import Photos

_SCHEMA = pa.schema({"image_id": pa.string(), "first_id": pa.string()})


def photo_copies(photos: Photos, dataset: Dataset, are_read: bool) -> pa.Table:
    """One row for each image that has no cluster and shares its photo, with the first id that has
    that photo. Photos are compared by content if a model has read them, and otherwise by path."""
    ids_by_photo: dict[Hashable, list[str]] = defaultdict(list)
    units = photos.catalog.usable_units
    unclustered = photos.catalog.photos_of(units.filter(units["cluster"].is_null()))
    if unclustered and not has_no_clusters(dataset):
        hashes = photos.known_hashes() if are_read else {}
        for image_id, photo in unclustered.items():
            ids_by_photo[hashes.get(image_id) or photo].append(image_id)
    copies = [sorted(ids) for ids in ids_by_photo.values() if len(ids) > 1]
    rows = [{"image_id": image_id, "first_id": ids[0]} for ids in copies for image_id in ids]
    return pa.Table.from_pylist(rows, _SCHEMA)
