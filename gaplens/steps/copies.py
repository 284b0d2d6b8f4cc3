"""Rows that show the very same photo. They are not independent, so dbt gives them one cluster."""

from collections import defaultdict
from collections.abc import Hashable

import pyarrow as pa

from embeddings.cache.ledger import Ledger
from gaplens.base.files import write_table
from gaplens.catalog.clusters import has_no_clusters
from gaplens.plan import AuditPlan

_SCHEMA = pa.schema({"image_id": pa.string(), "first_id": pa.string()})


def write_photo_copies(audit: AuditPlan) -> None:
    ids_by_photo: dict[Hashable, list[str]] = defaultdict(list)
    unclustered = [entry for entry in audit.catalog.usable if entry.photo and not entry.place]
    if unclustered and not has_no_clusters(audit.settings.dataset):
        hashes = _content_hashes(audit)
        for entry in unclustered:
            ids_by_photo[hashes.get(entry.photo) or entry.photo].append(entry.image_id)
    copies = [sorted(ids) for ids in ids_by_photo.values() if len(ids) > 1]
    rows = [{"image_id": image_id, "first_id": ids[0]} for ids in copies for image_id in ids]
    write_table(audit.home.source("photo_copies"), pa.Table.from_pylist(rows, _SCHEMA))


def _content_hashes(audit: AuditPlan) -> dict[Hashable, str | None]:
    """Where no model reads the photos, only their paths tell which are the same."""
    if not audit.needs_photos:
        return {}
    readings = Ledger(audit.home.cache, audit.settings.embedding.options).readings
    stamped = audit.photo_stamps[0].items()
    return {key[0]: readings[key].content_hash for key in stamped if key in readings}
