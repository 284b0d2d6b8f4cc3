"""Each photo's resolution, brightness and sharpness."""

from embeddings.engines.local import ImageEmbedder
from embeddings.photos.quality import Quality
from gaplens.plan import AuditPlan


def measured_quality(audit: AuditPlan, read_missing: bool) -> dict[str, Quality]:
    """By image id. `read_missing` decodes the photos that the ledger has no quality for, and loads
    no model. A photo that cannot be read is absent."""
    stamps, _ = audit.photo_stamps
    reader = ImageEmbedder(
        audit.home.cache, [], audit.settings.embedding.options, needs_quality=True
    )
    if read_missing:
        reader.embed(stamps)
    found = {photo: reader.ledger.quality(photo, stamp) for photo, stamp in stamps.items()}
    return {name: quality for name, photo in audit.photos.items() if (quality := found.get(photo))}
