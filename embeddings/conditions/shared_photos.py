"""Lets threads that each want one photo under one condition share its decode."""

import threading
from collections.abc import Collection
from functools import lru_cache

from PIL.Image import Image

from embeddings.conditions.condition import Condition
from embeddings.options import Options
from embeddings.photos.decode import decode, photo_hash
from embeddings.photos.files import Photo, PhotoReader

_Decoded = tuple[str, dict[int, Image]]  # the file's hash, and the photo for each size


class SharedPhotos:
    """It holds one photo for each thread, so ask for a photo's conditions one after another."""

    def __init__(
        self, conditions: Collection[Condition], input_size: int, options: Options, threads: int
    ) -> None:
        self._sizes = {each: each.decode_size(input_size) for each in conditions}
        self._options, self._reader = options, PhotoReader()
        is_shared = len(conditions) > 1
        self._slot = lru_cache(threads if is_shared else 0)(_new_slot)

    def under(self, photo: Photo, condition: Condition) -> tuple[str, Image]:
        """The changed photo, after the key under which its results are cached."""
        lock, held = self._slot(photo)
        with lock:
            if not held:
                content, sizes = self._reader.read(photo), [*{*self._sizes.values()}]
                images = dict(zip(sizes, decode(content, sizes, self._options), strict=True))
                held.append((photo_hash(content), images))
        [(content_hash, images)] = held
        return condition.key(content_hash), condition.apply(images[self._sizes[condition]], photo)


def _new_slot(photo: Photo) -> "tuple[threading.Lock, list[_Decoded]]":
    return threading.Lock(), []
