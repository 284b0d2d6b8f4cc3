"""What each of the catalog's photos turns out to be."""

from typing import NamedTuple

from embeddings.engines.local import Engine, ImageEmbedder
from gaplens.plan import AuditPlan


class Photos(NamedTuple):
    """Each by image id."""

    hashes: dict[str, str]
    faults: dict[str, str]


def absent_photos(audit: AuditPlan) -> dict[str, str]:
    absent = audit.photo_stamps[1]
    return {image_id: absent[photo] for image_id, photo in audit.photos.items() if photo in absent}


def read_photos(audit: AuditPlan, embedder: ImageEmbedder, engine: Engine | None = None) -> Photos:
    """Reads those that the embedder's ledger or caches lack."""
    found = Photos({}, absent_photos(audit))
    readings = embedder.embed(audit.photo_stamps[0], engine)
    for image_id, photo in audit.photos.items():
        if reading := readings.get(photo):
            if reading.fault:
                found.faults[image_id] = reading.fault
            elif reading.content_hash:
                found.hashes[image_id] = reading.content_hash
    return found
