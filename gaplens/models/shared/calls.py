"""Calling a Python function on the catalog's photos, for those that its cache lacks."""

from collections.abc import Callable, Mapping
from typing import Any

from embeddings.engines import function as engine
from embeddings.models.function import Predict
from embeddings.photos.files import stamp_photos
from gaplens.base.errors import and_cached
from gaplens.models.job import Job

_PROBES = 8


class Calls:
    """A run keeps one for each function, so that it is loaded once and sees each photo once."""

    def __init__(self, caller: engine.Caller, load: Callable[[int], Predict]) -> None:
        """`load` returns the function. It is told how many photos are waiting for it."""
        self.caller, self._load = caller, load
        self._predict: Predict | None = None
        self._called = 0  # on how many photos, since that was last announced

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

    def outputs(self, job: Job, verb: str = "run") -> dict[str, Any]:
        """The output for each readable photo that the audit needs, by image id. The `verb` is for
        the line of progress."""
        job.run.announce(f"{job.model.kind.capitalize()}: {job.name}")
        job.require_few_faults(job.photos.absent)
        hashes, faults = job.photos.contents
        job.require_few_faults(faults)
        wanted = job.scope.shown_ids
        found = self._outputs(job, {key: each for key, each in hashes.items() if key in wanted})
        self._predict = None  # frees the memory of whatever it loaded
        called, self._called = self._called, 0
        if job.condition.change and called:
            job.run.announce(f"  {verb} on {called:,} changed photos, for all conditions")
        else:
            job.run.announce(f"  {verb} on {called:,} photos{and_cached(called, len(found))}")
        return found

    def _outputs(self, job: Job, hashes: Mapping[str, str]) -> dict[str, Any]:
        known, photos = self.caller.cache.known, job.photos.by_id
        # The first job under a condition does the work for all, so that photos are decoded once.
        conditions = job.conditions if job.condition.change else [job.condition]
        waiting = {
            key: engine.Job(image_id, photos[image_id], key, condition)
            for image_id, content in hashes.items()
            for condition in conditions
            if (key := condition.key(content)) not in known
        }
        if waiting:
            self._predict = self._predict or self._load(len(waiting))
            self.caller.fill(self._predict, sorted(waiting.values(), key=lambda each: each.photo))
            self._called += len(waiting)
        return {image_id: known[job.condition.key(each)] for image_id, each in hashes.items()}
