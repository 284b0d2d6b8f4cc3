"""The outputs of the user's function for the catalog's photos, from its cache or by calling it."""

from collections.abc import Callable, Mapping

from embeddings.engines.function import Caller, Job
from embeddings.engines.local import ImageEmbedder
from embeddings.models.function import FoundFunction, Predict, load_function
from embeddings.models.outputs import Output
from embeddings.photos.files import stamp_photos
from gaplens.base.errors import InputError, section_of
from gaplens.data.photos import Contents
from gaplens.steps.plan import AuditPlan
from gaplens.steps.rejections import require_few_faults
from gaplens.steps.sources import evaluated_ids

_PROBES = 8


class Calls:
    """One for each function in a run, so that it is loaded once and sees each photo once."""

    def __init__(
        self, audit: AuditPlan, name: str, load: Callable[[int], Predict], caller: Caller
    ) -> None:
        """`load` is told how many photos wait."""
        self._audit, self._name, self._load, self.caller = audit, name, load, caller
        self._predict: Predict | None = audit.functions.get(name)
        self.called = 0

    def probes(self) -> list[Output]:
        """For a few photos, of as many labels as there are."""
        audit = self._audit
        by_label = {tuple(entry.topics): entry.image_id for entry in audit.catalog.usable}
        spread = [*audit.photos][:: max(1, len(audit.photos) // _PROBES)]
        ids = [*dict.fromkeys([*by_label.values(), *spread])][:_PROBES]
        photos = {image_id: audit.photos[image_id] for image_id in ids if image_id in audit.photos}
        readings = _reader(audit).embed(stamp_photos(photos.values())[0])
        hashes = {
            image_id: reading.content_hash
            for image_id, photo in photos.items()
            if (reading := readings.get(photo)) and reading.content_hash and not reading.fault
        }
        return list(self._outputs(hashes).values())

    def outputs(self) -> dict[str, Output]:
        """By image id, for each usable photo that the audit evaluates."""
        require_few_faults(self._audit, self._audit.photo_set.absent)
        (hashes, faults), wanted = usable_photos(self._audit), evaluated_ids(self._audit)
        require_few_faults(self._audit, faults)
        if self.caller.finds_boxes:
            wanted = frozenset(entry.image_id for entry in self._audit.catalog.usable_photos)
        found = self._outputs({key: each for key, each in hashes.items() if key in wanted})
        self._predict = self._audit.functions.get(self._name)  # frees what the file loaded
        return found

    def _outputs(self, hashes: Mapping[str, str]) -> dict[str, Output]:
        known, photos = self.caller.cache.known, self._audit.photos
        jobs = {
            each: Job(key, photos[key], each) for key, each in hashes.items() if each not in known
        }
        if jobs:
            self._predict = self._predict or self._load(len(jobs))
            self.caller.fill(self._predict, sorted(jobs.values(), key=lambda job: job.photo))
            self.called += len(jobs)
        return {image_id: known[each] for image_id, each in hashes.items()}


def function_to_call(
    audit: AuditPlan, name: str, found: FoundFunction, is_kept: bool, photos: int
) -> Predict:
    if found.path:
        return load_function(found.source, found.path, found.name)
    why = (
        f"its cache lacks {photos:,} of the photos"
        if is_kept
        else "without a `revision` its results are not kept"
    )
    raise InputError(
        f"{name} is a callable that was given to `gaplens.run` in Python. The home "
        f"cannot hold it, and {why}.\nGive it to `gaplens.run` again. Or save it in a file "
        f'and set `source = "python:FILE:NAME"`, or remove {section_of(name)}, in '
        f"{audit.home.settings_file}."
    )


def usable_photos(audit: AuditPlan) -> Contents:
    return audit.photo_set.contents


def _reader(audit: AuditPlan) -> ImageEmbedder:
    return ImageEmbedder(audit.home.cache, [], audit.settings.embedding.options)
