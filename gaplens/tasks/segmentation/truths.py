"""The true masks of the usable rows: their hashes, and the size of each class in them."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from math import prod
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from embeddings.masks.decode import Mask, decode_mask
from embeddings.masks.files import content_hashes, name_of, read_bytes
from embeddings.photos.files import Photo, PhotoReader
from gaplens.base.errors import InputError, counted, for_example, some
from gaplens.data.arrays import count_values
from gaplens.home import Home
from gaplens.tasks.segmentation.caches import size_cache
from gaplens.tasks.segmentation.classes import Classes


class Measured(NamedTuple):
    sizes: list[float]  # the area or volume of each class, in the units of the file's spacing
    pixels: int  # in the whole mask
    has_spacing: bool


class Truths:
    """Nothing is read until it is asked for."""

    def __init__(
        self, files: Mapping[str, Photo], stamps: Mapping[Photo, str], classes: Classes, home: Home
    ) -> None:
        """`files` are by image id, as are the properties."""
        self.files, self.classes, self.home = files, classes, home
        self._stamps = {file: stamps[file] for file in files.values()}

    def read(self, reader: PhotoReader, image_id: str) -> Mask:
        file = self.files[image_id]
        return decode_mask(read_bytes(reader, file), name_of(file), self.classes.has_colours)

    @cached_property
    def hashes(self) -> dict[str, str]:
        by_file = content_hashes(self.home.cache, self._stamps)
        return {image_id: by_file[file] for image_id, file in self.files.items()}

    @cached_property
    def measured(self) -> dict[str, Measured]:
        """This reads every new mask, and so finds a bad one before any model is run."""
        ids = {content: image_id for image_id, content in self.hashes.items()}
        cache = size_cache(self.home.cache, self.classes)
        values = cache.values(ids, partial(self._measure, PhotoReader()))
        found = {image_id: Measured(*values[content]) for image_id, content in self.hashes.items()}
        if found and not any(any(each.sizes) for each in found.values()):
            raise InputError(
                f"None of the true masks, such as {name_of(next(iter(self.files.values())))}, has "
                f"a pixel of {' or '.join(map(repr, self.classes.names[:5]))}. Check `classes` and "
                "`ignore` under [dataset]. Masks of 0 and 255 need neither."
            )
        return found

    def notes(self) -> Iterator[str]:
        measured = self.measured
        totals = map(sum, zip(*(each.sizes for each in measured.values()), strict=True))
        pairs = zip(self.classes.names, totals, strict=True)
        if absent := [name for name, total in pairs if not total]:
            yield (
                f"No true mask has {some(map(repr, absent))}. A model scores 0 wherever it "
                "predicts such a class, and is not scored on it elsewhere. Check `classes` under "
                "[dataset]."
            )
        without = [image_id for image_id, each in measured.items() if not each.has_spacing]
        if 0 < len(without) < len(measured):
            yield (
                f"{counted(len(without), 'true mask')} of {len(measured):,} give no spacing, so "
                "their distances and sizes are in pixels, and are averaged with others that are "
                "not. Dice and IoU are not affected." + for_example(without, 3)
            )

    def _measure(self, reader: PhotoReader, image_id: str) -> Measured:
        mask = self.read(reader, image_id)
        numbers = pa.array(self.classes.of_truth(mask).ravel())
        counts = count_values(numbers.filter(pc.not_equal(numbers, pa.scalar(0, numbers.type))))
        sizes = [counts[at] * prod(mask.spacing) for at in range(1, self.classes.ignored)]
        has_spacing = mask.nifti is not None or {*mask.spacing} != {1}
        return Measured(sizes, mask.values.size, has_spacing)
