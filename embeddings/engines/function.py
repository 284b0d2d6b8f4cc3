"""Photos through the user's function, into its cache."""

import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple, NoReturn

from PIL.Image import Image
from tqdm import tqdm

from embeddings.cache.masks import MaskCache
from embeddings.cache.outputs import OutputCache
from embeddings.conditions.condition import CLEAN, Condition, changed_photos
from embeddings.errors import PhotoError
from embeddings.models.function import Predict, described
from embeddings.models.masks import MASK_FORM, as_mask
from embeddings.models.outputs import (
    BOXES_FORM,
    Output,
    Scores,
    ShapeError,
    as_boxes,
    as_output,
    form_of,
    per_photo,
    row_of,
)
from embeddings.options import Options, usable_cores
from embeddings.photos.decode import photo_hash
from embeddings.photos.files import Photo, PhotoReader
from embeddings.photos.frames import Frame, Size, frame_of
from gaplens.base.errors import InputError, some

SAVE_EVERY_SECONDS = 30


class Job(NamedTuple):
    image_id: str
    photo: Photo
    content_hash: str  # under a condition, its key for the changed photo
    condition: Condition = CLEAN

    @property
    def name(self) -> str:
        under = f" under the condition {self.condition.name!r}" if self.condition.name else ""
        return f"{self.image_id!r}{under}"


class Spatial(NamedTuple):
    """A kind of output that has places in the photo."""

    # Takes what was returned for a photo, its frame, and the size at which it was shown.
    read: Callable[[Any, Frame, Size], Any]
    form: str  # what the function must return, for messages


BOXES, MASKS = Spatial(as_boxes, BOXES_FORM), Spatial(as_mask, MASK_FORM)


@dataclass
class Caller:
    """Threads decode ahead. The function runs in the caller's thread, one batch at a time."""

    title: str  # how messages name the function
    cache: OutputCache | MaskCache
    options: Options
    batch_size: int
    image_size: int | None  # if None, the function gets photos at full size
    width: int | None  # the number of classes that the settings name, if any
    spatial: Spatial | None = None  # if None, it gives labels or scores
    _views: dict[Job, tuple[Frame, Size]] = field(default_factory=dict)  # for photos in progress

    def fill(self, predict: Predict, jobs: list[Job]) -> None:
        unsaved: dict[str, Any] = {}
        saved_at = time.monotonic()
        try:
            with (
                tqdm(total=len(jobs), desc="  photos", unit="photo", mininterval=1, delay=3) as bar,
                closing(self._decoded(jobs)) as decoded,
            ):
                while batch := dict(islice(decoded, self.batch_size)):
                    for job, item in self._call(predict, batch):
                        unsaved[job.content_hash] = self._checked(job, item, unsaved)
                    is_due = time.monotonic() - saved_at > SAVE_EVERY_SECONDS
                    if is_due or len(unsaved) >= self.options.shard_size:
                        self.cache.add(unsaved)
                        unsaved, saved_at = {}, time.monotonic()
                    bar.update(len(batch))
        finally:  # an error, or Ctrl-C, keeps what is finished
            self.cache.add(unsaved)

    def _decoded(self, jobs: list[Job]) -> Generator[tuple[Job, Image], None, None]:
        """Jobs for one photo must be neighbours. They share one decode."""
        reader, waiting = PhotoReader(), ([*own] for _, own in groupby(jobs, attrgetter("photo")))
        options = self.options if self.image_size else replace(self.options, decode="exact")

        def read(own: list[Job]) -> list[tuple[Job, Image]]:
            first, views = own[0], [(job.condition, self.image_size or 0) for job in own]
            try:
                content = reader.read(first.photo)
                if first.condition.key(photo_hash(content)) != first.content_hash:
                    raise PhotoError("it has changed")
                shown = [
                    *zip(own, changed_photos(first.photo, content, views, options), strict=True)
                ]
            except PhotoError as error:
                raise InputError(
                    f"The photo {first.image_id!r} could be read a moment ago, but now {error}. "
                    "Run again."
                ) from error
            for job, image in shown:
                if self.spatial:
                    self._views[job] = frame_of(content), image.size
                image.info.clear()  # or a library that honours EXIF would turn it a second time
            return shown

        width = math.ceil(self.batch_size / len({job.condition for job in jobs}))
        ahead: deque[Future[list[tuple[Job, Image]]]] = deque()
        with ThreadPoolExecutor(min(width, options.workers or usable_cores())) as pool:
            while True:
                ahead.extend(
                    [pool.submit(read, own) for own in islice(waiting, width - len(ahead))]
                )
                if not ahead:
                    return
                yield from ahead.popleft().result()

    def _call(self, predict: Predict, batch: Mapping[Job, Image]) -> Iterator[tuple[Job, Any]]:
        ids = some(job.name for job in batch)
        try:
            items = per_photo(predict(list(batch.values())), len(batch))
        except ShapeError as error:
            self._stop(f"returned {error}, given {ids}")
        except (Exception, SystemExit) as error:
            if len(batch) == 1:
                self._stop(f"failed on the photo {ids}: {described(error)}", error)
            for job, image in batch.items():  # to find the photo at fault
                yield from self._call(predict, {job: image})
            self._stop(
                f"failed on the photos {ids} together, though on none alone: {described(error)}",
                error,
                "Correct it, or set `batch_size = 1` for the model.",
            )
        yield from zip(batch, items, strict=True)

    def _checked(self, job: Job, item: Any, unsaved: Mapping[str, Output]) -> Any:
        try:
            if self.spatial:
                return self.spatial.read(item, *self._views.pop(job))
            output = as_output(item)
            form = form_of(output)
            first: Any = next(iter((self.cache.known or unsaved).values()), output)
            if form != form_of(first):
                raise ShapeError(f"{form}, after {form_of(first)} for other photos")
            is_row = isinstance(output, Scores) and output.classes is None
            if is_row and self.width and form != row_of(self.width):
                raise ShapeError(f"{form}, but `classes` names {self.width:,}")
        except ShapeError as error:
            self._stop(f"returned, for the photo {job.name}, {error}")
        return output

    def _stop(self, what: str, cause: BaseException | None = None, remedy: str = "") -> NoReturn:
        remedy = remedy or (
            "Correct it, or leave the photo out with `exclude` under [dataset]."
            if cause
            else "For each image of the list, it must return "
            + (f"{self.spatial.form}." if self.spatial else "a label or probabilities by label.")
        )
        kept = (
            "What it has finished is kept for as long as its `revision` stays."
            if self.cache.is_kept
            else "With a `revision`, what it has finished would be kept."
        )
        raise InputError(f"{self.title} {what}.\n{remedy} {kept}") from cause
