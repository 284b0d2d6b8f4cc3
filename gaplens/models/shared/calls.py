"""Calling a Python function on the catalog's photos, for those that its cache lacks."""

from collections.abc import Callable, Mapping
from typing import Any

from embeddings.engines import function as engine
from embeddings.models.function import Predict
from embeddings.photos.files import stamp_photos
from gaplens.models.job import Job

_PROBES = 8


class Calls:
    """A run keeps one for each function, so that it is loaded once and sees each photo once."""

    def __init__(self, caller: engine.Caller, load: Callable[[int], Predict]) -> None:
        """`load` returns the function. It is told how many photos are waiting for it."""
        self.caller, self._load = caller, load
        self._predict: Predict | None = None
        self.called = 0  # on how many photos, in this run

    def probes(self, job: Job) -> list[Any]:
        """The outputs for a few photos, chosen to have different labels."""
        every_photo = job.photos.by_id
        by_label = {tuple(topics): image_id for image_id, topics in job.scope.labels.items()}
        spread = [*every_photo][:: max(1, len(every_photo) // _PROBES)]
        ids = [*dict.fromkeys([*by_label.values(), *spread])][:_PROBES]
        photos = {image_id: every_photo[image_id] for image_id in ids if image_id in every_photo}
        readings = job.photos.reader().embed(stamp_photos(photos.values())[0])
        hashes = {
            image_id: reading.content_hash
            for image_id, photo in photos.items()
            if (reading := readings.get(photo)) and reading.content_hash and not reading.fault
        }
        return list(self._outputs(job, hashes).values())

    def outputs(self, job: Job) -> dict[str, Any]:
        """The output for each readable photo that the audit needs, by image id."""
        job.require_few_faults(job.photos.absent)
        hashes, faults = job.photos.contents
        job.require_few_faults(faults)
        wanted = job.scope.shown_ids
        found = self._outputs(job, {key: each for key, each in hashes.items() if key in wanted})
        self._predict = None  # frees the memory of whatever it loaded
        return found

    def _outputs(self, job: Job, hashes: Mapping[str, str]) -> dict[str, Any]:
        known, photos = self.caller.cache.known, job.photos.by_id
        waiting = {
            content: engine.Job(image_id, photos[image_id], content)
            for image_id, content in hashes.items()
            if content not in known
        }
        if waiting:
            self._predict = self._predict or self._load(len(waiting))
            self.caller.fill(self._predict, sorted(waiting.values(), key=lambda each: each.photo))
            self.called += len(waiting)
        return {image_id: known[content] for image_id, content in hashes.items()}
