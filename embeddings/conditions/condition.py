"""One change at one strength, and the photos that it makes. No changed photo is ever stored."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PIL.Image import Image

from embeddings.conditions.change import change_named
from embeddings.options import Options
from embeddings.photos.decode import WHOLE, decode
from embeddings.photos.files import Photo
from gaplens.base.errors import InputError


class Condition(NamedTuple):
    name: str = ""
    change: str = ""  # a key of `CHANGES`
    strength: Any = None
    identity: str = ""  # all that decides its photos

    def key(self, content_hash: str) -> str:
        """The key under which results for the changed photo are cached, as if it were a file."""
        if not self.change:
            return content_hash
        return hashlib.sha256(f"{content_hash} {self.identity}".encode()).hexdigest()

    def decode_size(self, input_size: int) -> int:
        """The size to decode a photo for, if a model with this input size is to see it changed."""
        least = change_named(self.change).least_side(self.strength) if self.change else 0
        return WHOLE if least is None else max(input_size, least)

    def apply(self, image: Image, photo: Photo) -> Image:
        """`photo` is where the image came from, for messages."""
        if not self.change:
            return image
        try:
            return change_named(self.change).apply(image, self.strength)
        except InputError as error:
            where = f"{photo.location} under the condition {self.name!r}"
            raise InputError(f"Cannot put {where}: {error}") from error


CLEAN = Condition()


def find_condition(name: str, change: str, strength: Any, base: Path) -> Condition:
    """A path in the strength starts from `base`."""
    if not (code_file := change_named(change).code_file):
        return Condition(name, change, strength, f"{change} {float(strength)}")
    file, function = code_file(strength, base), strength.rpartition(":")[2]
    if not file.is_file():
        raise InputError(f"There is no file at {file}. Correct {name} under [conditions].")
    code = hashlib.sha256(file.read_bytes()).hexdigest()
    return Condition(name, change, f"{file}:{function}", f"{change} {code} {function}")


def changed_photos(
    photo: Photo, content: bytes, views: Sequence[tuple[Condition, int]], options: Options
) -> Iterator[Image]:
    """The photo for each condition and model's input size. It is decoded at once, and only once at
    each scale. Each change is made only when its photo is asked for, since photos can be large."""
    sizes = [condition.decode_size(size) for condition, size in views]
    return _changed(photo, views, decode(content, sizes, options))


def _changed(
    photo: Photo, views: Sequence[tuple[Condition, int]], decoded: list[Image]
) -> Iterator[Image]:
    made = None
    for (condition, _), image in zip(views, decoded, strict=True):
        if made != (condition, image.size):  # neighbours that need the same photo share it
            made, changed = (condition, image.size), condition.apply(image, photo)
        yield changed
