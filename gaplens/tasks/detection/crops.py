"""An object as the report shows it: cut from its upright photo, with its box drawn."""

from collections.abc import Collection
from dataclasses import replace

from PIL import Image, ImageDraw

from embeddings.errors import PhotoError
from embeddings.photos.decode import THUMBNAIL_SIZE, decode, thumbnail
from embeddings.photos.files import PhotoReader, stamp_photos
from embeddings.photos.frames import Box, frame_of
from gaplens.base.iterables import grouped
from gaplens.data.photos import Photos
from gaplens.tasks.detection.catalog import CocoCatalog
from gaplens.tasks.detection.coco.views import annotated_view

_CONTEXT = 1.8  # a crop's side, in its box's longer sides
_LEAST_SIDE = 24


def object_crops(catalog_photos: Photos, object_ids: Collection[str]) -> dict[str, bytes | None]:
    """A JPEG of each object, or None if its photo cannot be read. Each photo is decoded once."""
    assert isinstance(catalog_photos.catalog, CocoCatalog)
    truth, options = catalog_photos.catalog.truth, catalog_photos.options
    by_photo = grouped((a.image_id, a) for a in truth.annotations if a.object_id in object_ids)
    photos = {key: catalog_photos.by_id[objects[0].object_id] for key, objects in by_photo.items()}
    present, reader = stamp_photos(photos.values())[0], PhotoReader()
    crops: dict[str, bytes | None] = {o.object_id: None for each in by_photo.values() for o in each}
    for key in (key for key in by_photo if photos[key] in present):
        try:
            content = reader.read(photos[key])
            [image] = decode(content, [0], replace(options, decode="exact", exif_orientation=True))
        except PhotoError:
            continue
        frame = frame_of(content)
        view = annotated_view(frame, truth.size_of(key), truth.boxes[key], options.exif_orientation)
        for each in by_photo[key]:
            if each.box:
                box = frame.moved(each.box, view.is_upright, view.size, True, image.size)
                crops[each.object_id] = thumbnail(_crop(image, box))
    return crops


def _crop(image: Image.Image, box: Box) -> Image.Image:
    x, y, width, height = box
    side = min(max(_CONTEXT * max(width, height), _LEAST_SIDE), max(image.size))
    across, down = min(side, image.width), min(side, image.height)
    left = min(max(0, x + (width - across) / 2), image.width - across)
    top = min(max(0, y + (height - down) / 2), image.height - down)
    scale = THUMBNAIL_SIZE / side
    size = max(1, round(across * scale)), max(1, round(down * scale))
    right, bottom = min(image.width, left + across), min(image.height, top + down)
    crop = image.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom))
    x, y = (x - left) * scale, (y - top) * scale
    corners = x, y, x + max(0, width) * scale, y + max(0, height) * scale
    for colour, thickness in [("black", 3), ("yellow", 2)]:  # seen on any background
        ImageDraw.Draw(crop).rectangle(corners, outline=colour, width=thickness)
    return crop
