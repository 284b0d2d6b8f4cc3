"""Compresses a photo as a JPEG. Its blocks are of pixels, so this needs the photo's full size."""

import io

from PIL import Image

from embeddings.conditions.change import Change, is_within


def compress(image: Image.Image, quality: int) -> Image.Image:
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file).convert("RGB")


CHANGE = Change(
    compress,
    is_within(1, 100, is_whole=True),
    "a whole number from 1 to 100, such as 5 for heavy compression",
    "JPEG compression at quality {}",
    severity=lambda quality: -quality,
)
