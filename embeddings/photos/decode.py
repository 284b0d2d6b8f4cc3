"""A photo's bytes to upright 8-bit RGB, or the reason why not."""

import hashlib
import io
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from embeddings.errors import PhotoError
from embeddings.options import Options
from gaplens.base.errors import first_line

MAX_PIXELS = 250_000_000
THUMBNAIL_SIZE = 192
WHOLE = MAX_PIXELS  # as an input size, it has the photo decoded at its full size
BACKGROUND = "white"
DAMAGED = "the file is damaged"
# Raising this has the photos read again that were turned down as damaged, and all TIFF files.
DECODER_VERSION = 3

SUFFIXES = {
    *[".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif"],
    *[".tif", ".tiff", ".bmp", ".gif"],
}
_FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF"]
# Within a JPEG's pixel data, only a restart marker or a stuffed zero may follow FF.
_END_OF_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_WHITE_IS_ZERO = 0
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener(thumbnails=False)
# Pillow refuses at twice this number, wherever in a file the size is declared, and warns below it.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
# Photo editors write megabytes of XMP. The limit on all of a file's text still holds.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", module=r"PIL\.(Tiff|Jpeg)ImagePlugin")  # about broken EXIF


def photo_hash(content: bytes) -> str:
    """The key under which a photo's results are cached, which is the SHA-256 of its file. A 16-bit
    WhiteIsZero TIFF gets another, because earlier releases cached results for its negative."""
    digest = hashlib.sha256(content)
    with suppress(Exception):  # decoders raise almost anything on damaged data
        if content.startswith(b"II") and _is_read_as_negative(_open(content)):
            digest.update(b"WhiteIsZero")
    return digest.hexdigest()


def decode(content: bytes, input_sizes: Sequence[int], options: Options) -> list[Image.Image]:
    """One image for each model's input size, or for `WHOLE`. Sizes that need the same scale share
    one decode."""
    if not content:
        raise PhotoError("the file is empty")
    ImageFile.LOAD_TRUNCATED_IMAGES = False  # some libraries turn it on, which fills in grey
    try:
        try:
            return _decode(content, input_sizes, options)
        except OSError:
            if (trimmed := _without_trailer(content)) is None:
                raise
            return _decode(trimmed, input_sizes, options)
    except Image.DecompressionBombError as error:
        raise PhotoError(f"the photo has more than {MAX_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise PhotoError("the file is not an image in a known format") from error
    except (PhotoError, MemoryError):
        raise
    except Exception as error:  # decoders raise almost anything on damaged data
        raise PhotoError(f"{DAMAGED}: {first_line(error)}") from error


def _decode(content: bytes, input_sizes: Sequence[int], options: Options) -> list[Image.Image]:
    decoded: dict[tuple[int, int], Image.Image] = {}
    images = []
    for size in input_sizes:
        image = _open(content)
        draft = image.draft(None, _draft_size(size)) if options.decode == "draft" else None
        scale = image.size
        if scale not in decoded:
            decoded[scale] = _load(image, draft[1] if draft else None, options.exif_orientation)
        images.append(decoded[scale])
    return images


def _open(content: bytes) -> ImageFile.ImageFile:
    return Image.open(io.BytesIO(content), formats=_FORMATS)


def _draft_size(input_size: int) -> tuple[int, int]:
    """A JPEG decodes far faster at 1/2, 1/4 or 1/8 scale. At twice the input size, the model's own
    resize still does the filtering."""
    return 2 * input_size, 2 * input_size


def is_shrunk_by_draft(content: bytes, input_size: int) -> bool:
    """Whether draft decoding gives less than the full photo. Only the header is read."""
    try:
        image = _open(content)
    except Exception as error:  # decoders raise almost anything on damaged data
        raise PhotoError(f"{DAMAGED}: {first_line(error)}") from error
    full_size = image.size
    image.draft(None, _draft_size(input_size))
    return image.size != full_size


def _without_trailer(content: bytes) -> bytes | None:
    """Some phones put their own data where a JPEG's end marker belongs. Cut off there, with no
    marker added, the file decodes only if every pixel is in it."""
    file = io.BytesIO(content)
    if Image.open(file, formats=_FORMATS).format not in ("JPEG", "MPO"):
        return None
    end = _END_OF_SCAN.search(content, file.tell())
    return end and content[: end.start()] + bytes(8)  # the decoder looks a few bytes ahead


def original_pixels(content: bytes) -> int:
    """The number of pixels, from the header of a photo that is known to decode."""
    width, height = _open(content).size
    return width * height


def thumbnail(image: Image.Image) -> bytes:
    small = image.reduce(max(1, max(image.size) // (THUMBNAIL_SIZE + THUMBNAIL_SIZE // 2)))
    small.thumbnail((THUMBNAIL_SIZE, THUMBNAIL_SIZE), Image.Resampling.BILINEAR)
    return _bare_jpeg(small, quality=75)


def downscaled(image: Image.Image, longest_side: int) -> bytes:
    """The JPEG that a generative model is shown, whether it runs here or is served."""
    small = image.copy()
    small.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    return _bare_jpeg(small, quality=95)


def _bare_jpeg(image: Image.Image, quality: int) -> bytes:
    """Encodes the pixels without metadata, since EXIF could tell where a family lives."""
    image.info.clear()
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def _load(
    image: Image.Image, box: tuple[float, float, float, float] | None, apply_orientation: bool
) -> Image.Image:
    image.load()
    turn = None
    if apply_orientation:
        with suppress(Exception):  # broken EXIF must not cost the photo
            turn = _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    rgb = _to_rgb(image)
    if box and box[2:] != rgb.size:  # a draft's last row and column are partly padding
        rgb = rgb.resize(rgb.size, Image.Resampling.LANCZOS, box)
    return rgb if turn is None else rgb.transpose(turn)


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        return _from_deep_grey(image)
    if image.has_transparency_data:
        background = Image.new("RGBA", image.size, BACKGROUND)
        return Image.alpha_composite(background, image.convert("RGBA")).convert("RGB")
    return image if image.mode == "RGB" else image.convert("RGB")


def _is_read_as_negative(image: Image.Image) -> bool:
    """Pillow inverts a TIFF that is saved as WhiteIsZero only if it has 8 bits or fewer."""
    meaning = getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation)
    return meaning == _WHITE_IS_ZERO and image.mode.startswith("I")


def _from_deep_grey(image: Image.Image) -> Image.Image:
    """Scales 12-bit or 16-bit grey to 8 bits. Pillow would clip everything above 255 to white."""
    levels = np.asarray(image)
    if image.mode == "F" or levels.min() < 0 or levels.max() > 0xFFFF:
        raise PhotoError("its pixels have no fixed range: save it with 8 or 16 bits a channel")
    # A 12-bit TIFF comes in the same mode as a 16-bit one, with its values as they are.
    is_12_bit = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample) == (12,)
    grey = (levels >> (4 if is_12_bit else 8)).astype(np.uint8)
    if _is_read_as_negative(image):
        grey = ~grey
    if "transparency" in image.info:
        grey[levels == image.info["transparency"]] = 255
    return Image.fromarray(grey).convert("RGB")
