"""One photo, clean and under each condition, to let the reader judge how realistic those are."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from heapq import nsmallest

from embeddings.conditions.condition import CLEAN, Condition, changed_photos
from embeddings.errors import PhotoError
from embeddings.photos.decode import downscaled
from embeddings.photos.files import PhotoReader
from gaplens.data.photos import Photos
from gaplens.warehouse import Record

_LONGEST_SIDE = 320
_TRIES = 5


def changed_photo(photos: Photos, conditions: Sequence[Condition]) -> list[Record]:
    """The rows of the page's private table. The photo is picked by a hash of its id."""
    if not conditions:
        return []
    views = [(condition, _LONGEST_SIDE) for condition in [CLEAN, *conditions]]
    for image_id in nsmallest(_TRIES, photos.by_id, lambda each: sha256(each.encode()).digest()):
        with suppress(PhotoError):
            content = PhotoReader().read(photo := photos.by_id[image_id])
            images = changed_photos(photo, content, views, photos.options)
            jpegs = (base64.b64encode(downscaled(each, _LONGEST_SIDE)).decode() for each in images)
            return [
                {"condition": condition.name or None, "jpeg": jpeg}
                for (condition, _), jpeg in zip(views, jpegs, strict=True)
            ]
    return []
