"""Small photos for the report: from the cache, or read now if no model has read them."""

from collections.abc import Collection, Sequence
from functools import cached_property

from embeddings.engines.local import ImageEmbedder
from embeddings.photos.files import Photo, stamp_photos
from gaplens.data.photos import Photos
from gaplens.report.private import file_name
from gaplens.tasks.task import Case, Overlays, Task


class Thumbnails:
    def __init__(self, task: Task, photos: Photos) -> None:
        self._task, self._source = task, photos
        self._found: dict[str, bytes | None] = {}

    def of(self, image_ids: Collection[str]) -> dict[str, bytes]:
        """JPEGs, for those of the images whose photo can be read."""
        photos = self._source.by_id
        if new := {i: photos[i] for i in image_ids if i in photos and i not in self._found}:
            crops = self._task.crops(self._source, new)  # for units that are parts of a photo
            whole = {i: photo for i, photo in new.items() if i not in crops}
            readings = self._embedder.embed(stamp_photos(whole.values())[0])
            hashes = {i: readings[p].content_hash or "" for i, p in whole.items() if p in readings}
            by_hash = self._embedder.ledger.thumbnails(set(hashes.values()))
            made = {**crops, **{i: by_hash.get(each) for i, each in hashes.items()}}
            self._found |= {image_id: made.get(image_id) for image_id in new}
        return {i: jpeg for i in image_ids if (jpeg := self._found.get(i))}

    def of_cases(self, cases: Sequence[Case]) -> dict[Case, bytes]:
        """Like `of`, but a case with a model shows that model's result. The order is kept."""
        plain = self.of([case.image_id for case in cases if not case.model])
        drawn = self.overlays.draw([case for case in cases if case.model])
        found = {c: drawn.get(c) if c.model else plain.get(c.image_id) for c in cases}
        return {case: jpeg for case, jpeg in found.items() if jpeg}

    @cached_property
    def overlays(self) -> Overlays:
        return self._task.overlays(self._source)

    def file_name(self, image_id: str) -> str:
        """The photo's file name if it is a file or a tar's member, and otherwise the image's id."""
        photo = self._photos.get(image_id)
        if photo and (not photo.column or "." in photo.column):
            return file_name(photo.column or photo.location)
        return image_id or "(no id)"

    @cached_property
    def _embedder(self) -> ImageEmbedder:
        return self._source.reader()

    @cached_property
    def _photos(self) -> dict[str, Photo]:
        """The photos of all rows, usable or not."""
        return self._source.catalog.photos_of(self._source.catalog.table)
