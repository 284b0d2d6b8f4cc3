"""The report's examples: a class's true and predicted outlines, over the photo or the scan."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from numpy import asarray
from numpy.typing import NDArray

from embeddings.errors import PhotoError
from embeddings.masks.decode import Mask, from_nifti, open_nifti
from embeddings.options import usable_cores
from embeddings.photos.decode import decode
from embeddings.photos.files import PhotoReader
from embeddings.photos.frames import frame_of
from gaplens.base.errors import InputError
from gaplens.base.files import read_table
from gaplens.base.iterables import grouped
from gaplens.data.photos import Photos
from gaplens.tasks.segmentation.alignment import aligned, is_drawn_upright
from gaplens.tasks.segmentation.catalog import MaskCatalog
from gaplens.tasks.segmentation.drawing import LEGEND, outlined
from gaplens.tasks.segmentation.pairs import Prediction, class_numbers
from gaplens.tasks.segmentation.tables import PREDICTED_MASKS
from gaplens.tasks.segmentation.truths import Truths
from gaplens.tasks.task import Case, Overlays

# Examples are drawn until their masks have this many pixels together. That is about 25 CT scans.
_MOST_PIXELS = 2_000_000_000
_MOST_WORKERS = 4
Predictions = Mapping[tuple[str | None, str], Prediction]  # by model and image id


def outlines_for(photos: Photos) -> Overlays:
    assert isinstance(photos.catalog, MaskCatalog)
    if not (truths := photos.catalog.truths):
        return Overlays()
    rows = read_table(truths.home.source(PREDICTED_MASKS.name)).to_pylist()
    predictions = {(row["model"], row["image_id"]): Prediction.from_row(row) for row in rows}
    models = {row["model"] for row in rows}
    return Overlays(models, LEGEND, partial(_draw_all, photos, truths, predictions))


def _draw_all(
    photos: Photos, truths: Truths, predictions: Predictions, cases: Sequence[Case]
) -> dict[Case, bytes]:
    reads, kept, room = set(), [], _MOST_PIXELS
    for case in (each for each in cases if (each.model, each.image_id) in predictions):
        pair = case.model, case.image_id
        if pair not in reads and room > 0:
            reads.add(pair)
            room -= truths.measured[case.image_id].pixels
        if pair in reads:
            kept.append(case)
    draw = partial(_draw_image, photos, truths, predictions, PhotoReader())
    with ThreadPoolExecutor(min(usable_cores(), _MOST_WORKERS)) as pool:
        drawn = pool.map(draw, grouped((case.image_id, case) for case in kept).values())
        return {case: jpeg for each in drawn for case, jpeg in each.items()}


def _draw_image(
    photos: Photos, truths: Truths, predictions: Predictions, reader: PhotoReader, cases: list[Case]
) -> dict[Case, bytes]:
    """All cases are of one image, whose truth and photo are read once."""
    image_id, classes, drawn = cases[0].image_id, truths.classes, {}
    with suppress(InputError):  # a mask that has gone since it was scored is listed by name
        truth = truths.read(reader, image_id)
        backdrop = _backdrop(photos, reader, image_id, truth)
        for model, own in grouped((case.model, case) for case in cases).items():
            true, predicted = class_numbers(reader, classes, truth, predictions[model, image_id])
            for case in own:
                if case.topic in classes.names:
                    number = classes.names.index(case.topic) + 1
                    regions = true == number, predicted == number
                    drawn[case] = outlined(*regions, truth.spacing, backdrop)
    return drawn


def _backdrop(
    photos: Photos, reader: PhotoReader, image_id: str, truth: Mask
) -> NDArray[Any] | None:
    """The photo or the scan on the mask's pixels, or None if there is none that fits them."""
    if not (photo := photos.by_id.get(image_id)):
        return None
    try:
        content = reader.read(photo)
    except PhotoError:
        return None
    with suppress(Exception):  # decoders raise almost anything on damaged data
        if truth.nifti is not None:
            return aligned(truth, from_nifti(open_nifti(content), photo.location)).values
        is_upright = is_drawn_upright(truth, frame_of(content))
        options = replace(photos.options, decode="exact")
        if is_upright is not None:
            options = replace(options, exif_orientation=is_upright)
        [image] = decode(content, [0], options)
        if image.size == truth.values.shape[::-1]:
            return asarray(image)
    return None
