"""The catalog's photos: which are there, what they contain, and which cannot be used."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from embeddings.cache.ledger import Ledger
from embeddings.engines.local import Engine, ImageEmbedder
from embeddings.options import Options
from embeddings.photos.files import Photo, stamp_photos
from embeddings.photos.quality import Quality
from gaplens.data.catalog import Catalog


class Contents(NamedTuple):
    """What reading the photos found, by image id."""

    hashes: dict[str, str]  # for each photo that could be read
    faults: dict[str, str]  # why each other one could not


class Photos:
    """The photos of the usable rows. Nothing is looked at until it is asked for."""

    def __init__(self, catalog: Catalog, cache: Path, options: Options) -> None:
        self.catalog, self.cache, self.options = catalog, cache, options

    @property
    def by_id(self) -> dict[str, Photo]:
        return self.catalog.photos

    @cached_property
    def _stamped(self) -> tuple[dict[Photo, str], dict[Photo, str]]:
        return stamp_photos(self.by_id.values())

    @property
    def stamps(self) -> dict[Photo, str]:
        """For each photo that is there, a stamp that changes when its file does."""
        return self._stamped[0]

    @property
    def absent(self) -> dict[str, str]:
        """Why each of the other photos is not there, by image id."""
        reasons = self._stamped[1]
        return {key: reasons[photo] for key, photo in self.by_id.items() if photo in reasons}

    def read(self, embedder: ImageEmbedder, engine: Engine | None = None) -> Contents:
        """Reads the photos that the embedder's ledger or caches lack."""
        found = Contents({}, self.absent)
        readings = embedder.embed(self.stamps, engine)
        for image_id, photo in self.by_id.items():
            if reading := readings.get(photo):
                if reading.fault:
                    found.faults[image_id] = reading.fault
                elif reading.content_hash:
                    found.hashes[image_id] = reading.content_hash
        return found

    @cached_property
    def contents(self) -> Contents:
        """The photos' hashes and faults, for models that decode the photos themselves."""
        return self.read(self.reader())

    def reader(self, needs_quality: bool = False) -> ImageEmbedder:
        """An embedder with no model, which only hashes and measures photos."""
        return ImageEmbedder(self.cache, [], self.options, needs_quality=needs_quality)

    def known_hashes(self) -> dict[str, str | None]:
        """The content hash of each photo that has been read, or None if it had a fault."""
        readings = Ledger(self.cache, self.options).readings
        keys = {key: (photo, self.stamps.get(photo, "")) for key, photo in self.by_id.items()}
        return {key: readings[each].content_hash for key, each in keys.items() if each in readings}

    def quality(self, read_missing: bool) -> dict[str, Quality]:
        """Each photo's resolution, brightness and sharpness, by image id. With `read_missing`,
        the photos that were never measured are decoded now."""
        reader = self.reader(needs_quality=True)
        if read_missing:
            reader.embed(self.stamps)
        found = {photo: reader.ledger.quality(photo, stamp) for photo, stamp in self.stamps.items()}
        return {key: quality for key, photo in self.by_id.items() if (quality := found.get(photo))}
