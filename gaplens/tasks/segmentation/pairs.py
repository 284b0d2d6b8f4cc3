"""A true and a predicted mask, as two arrays of class numbers on the same pixels."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from embeddings.masks.decode import Mask, decode_mask
from embeddings.masks.files import name_of, read_bytes
from embeddings.photos.files import Photo, PhotoReader
from embeddings.photos.frames import Frame
from gaplens.tasks.segmentation.alignment import (
    aligned,
    is_drawn_upright,
    require_same_orientation,
    turned,
)
from gaplens.tasks.segmentation.classes import Classes, Numbers


class Prediction(NamedTuple):
    """A predicted mask's file, and all else that is needed to read it."""

    model: str
    image_id: str
    file: Photo
    frame: Frame | None  # that of the photo, if gaplens showed it to the model
    is_upright: bool  # whether the model saw that photo as EXIF turns it
    own_numbers: str  # as JSON, the class number that each of the model's own classes counts as

    def as_row(self) -> dict[str, Any]:
        """A row of the table `predicted_masks`."""
        return self._asdict() | self.file._asdict() | {"frame": self.frame and [*self.frame]}

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        file = Photo(*(row[name] for name in Photo._fields))
        frame = row["frame"] and Frame(*row["frame"])
        return cls(
            row["model"], row["image_id"], file, frame, row["is_upright"], row["own_numbers"]
        )


def class_numbers(
    reader: PhotoReader, classes: Classes, truth: Mask, prediction: Prediction
) -> tuple[Numbers, Numbers]:
    """The pixels that the truth ignores are of the background in both."""
    own_numbers, frame = json.loads(prediction.own_numbers), prediction.frame
    name = name_of(prediction.file)
    if frame:
        name = f"The mask that {prediction.model} returned for {prediction.image_id!r}"
    wants_colours = classes.has_colours and not own_numbers
    mask = decode_mask(read_bytes(reader, prediction.file), name, wants_colours)
    if not frame:
        require_same_orientation(truth, mask)
    elif is_drawn_upright(truth, frame) not in (None, prediction.is_upright):
        mask = mask._replace(values=turned(mask.values, frame, not prediction.is_upright))
    mask = aligned(truth, mask)
    true = classes.of_truth(truth)
    predicted = classes.of_mapped(mask, own_numbers) if own_numbers else classes.of_prediction(mask)
    if classes.ignore is None:
        return true, predicted
    is_counted = true != classes.ignored
    return np.multiply(true, is_counted), np.multiply(predicted, is_counted)
