"""A mask's bytes to an array of whole numbers: PNG, TIFF or NIfTI."""

import gzip
import io
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from gaplens.base.errors import InputError, first_line

SUFFIXES = (".png", ".tif", ".tiff", ".bmp", ".gif", ".nii", ".nii.gz")
COLOUR = 1 << 24  # a colour's value is this plus its 0xRRGGBB, so that it differs from any number

_FORMATS = ["PNG", "TIFF", "BMP", "GIF"]
_GZIP, _JPEG = b"\x1f\x8b", b"\xff\xd8\xff"
_MILLIMETRES = {"meter": 1000.0, "micron": 0.001}  # in each other unit that NIfTI has


class Mask(NamedTuple):
    name: str  # what messages call it
    values: NDArray[Any]  # rows by columns, after the slices if it is a volume
    spacing: tuple[float, ...]  # for each axis of `values`; 1 if the file has none
    nifti: Any = None  # the nibabel image, which knows where the voxels lie
    orientation: int = 1  # the EXIF orientation, which has been applied

    @property
    def size(self) -> str:
        """As in `640 by 480`, with the width first."""
        return " by ".join(map(str, reversed(self.values.shape)))


def decode_mask(content: bytes, name: str, wants_colours: bool = False) -> Mask:
    """A palette gives its indices, unless `wants_colours`."""
    if content.startswith(_JPEG):
        raise InputError(f"{name} is a JPEG, which blurs a mask's values. Save the mask as PNG.")
    try:
        if image := open_nifti(content):
            mask = from_nifti(image, name)
        else:
            mask = _from_picture(content, name, wants_colours)
    except (InputError, MemoryError):
        raise
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a PNG, TIFF or NIfTI file. Save it as one.") from None
    except Exception as error:  # decoders raise almost anything on damaged data
        raise InputError(f"{name} is damaged: {first_line(error)}\nWrite it again.") from error
    return mask._replace(values=whole_numbers(mask.values, name))


def open_nifti(content: bytes) -> Any:
    """The nibabel image, or None if the content is of another format."""
    if content.startswith(_GZIP):
        content = gzip.decompress(content)
    is_first_version = content[344:348] == b"n+1\0"
    if not is_first_version and content[4:8] != b"n+2\0":
        return None
    import nibabel

    return (nibabel.Nifti1Image if is_first_version else nibabel.Nifti2Image).from_bytes(content)


def from_nifti(image: Any, name: str) -> Mask:
    """The axes are reversed, which puts the slices first and copies nothing. A volume of one
    slice is a plane."""
    from nibabel.affines import voxel_sizes

    axes = [axis for axis, length in enumerate(image.shape) if length > 1]
    if len(axes) < 2 or axes[-1] > 2:
        raise InputError(
            f"{name} has the shape {image.shape}, but a mask has two or three axes. Save one "
            "volume, with the number of its class in each voxel."
        )
    unit = _MILLIMETRES.get(image.header.get_xyzt_units()[0], 1.0)
    spacing = [unit * float(voxel_sizes(image.affine)[axis]) for axis in reversed(axes)]
    if not all(0 < step < np.inf for step in spacing):
        raise InputError(f"{name} has voxels of the size {spacing[::-1]}. Correct its affine.")
    return Mask(name, np.asanyarray(image.dataobj).squeeze().T, tuple(spacing), image)


def whole_numbers(values: NDArray[Any], name: str) -> NDArray[Any]:
    if values.dtype.kind == "b":
        return values.astype(np.uint8)  # not a view, since Pillow stores true as 255
    if values.dtype.kind in "iu":
        return values.astype(values.dtype.newbyteorder("="), copy=False)
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int32)
    if (is_odd := whole != values).any():
        raise InputError(
            f"{name} has the value {values[is_odd][0]:.6g}, which is no whole number. Give each "
            "pixel the number of its class: apply a threshold to probabilities, and resize a mask "
            "only by nearest neighbour."
        )
    return whole


def _from_picture(content: bytes, name: str, wants_colours: bool) -> Mask:
    """A TIFF with several pages is a volume."""
    image = Image.open(io.BytesIO(content), formats=_FORMATS)
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    steps = _imagej_spacing(image)
    pages = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
    planes = []
    for page in pages:
        ImageOps.exif_transpose(page, in_place=True)
        planes.append(_plane(page, name, wants_colours))
    if len({plane.shape for plane in planes}) > 1:
        raise InputError(f"{name} has pages of several sizes. Save only those at full size.")
    values = np.stack(planes) if planes[1:] else planes[0]
    return Mask(name, values, steps[-values.ndim :], None, orientation if orientation > 1 else 1)


def _imagej_spacing(image: Image.Image) -> tuple[float, ...]:
    """The size of a voxel, if ImageJ's tags give it. Any other resolution is meant for print."""
    tags = getattr(image, "tag_v2", {})
    stated = dict(re.findall(r"(\w+)=(.+)", str(tags.get(ExifTags.Base.ImageDescription))))
    across, down = tags.get(ExifTags.Base.XResolution), tags.get(ExifTags.Base.YResolution)
    if not (stated.keys() >= {"ImageJ", "unit"} and across and down):
        return 1.0, 1.0, 1.0
    return abs(float(stated.get("spacing", 1))), 1 / float(down), 1 / float(across)


def _plane(image: Image.Image, name: str, wants_colours: bool) -> NDArray[Any]:
    if len(image.getbands()) == 1 and not (image.mode == "P" and wants_colours):
        if image.mode == "P":
            _refuse_shuffled_greys(image, name)
        return np.asarray(image)
    red, green, blue, alpha = np.moveaxis(np.asarray(image.convert("RGBA")), 2, 0)
    values = red
    if not (np.array_equal(red, green) and np.array_equal(red, blue)):
        values = red.astype(np.int32) << 16 | green.astype(np.int32) << 8 | blue | COLOUR
    is_clear = alpha == 0
    if not is_clear.any():
        return values
    if (~is_clear & ((red | green | blue) == 0)).any():
        raise InputError(
            f"{name} has both black and transparent pixels, and either may be the background. "
            "Save it without transparency."
        )
    return np.where(is_clear, 0, values)


def _refuse_shuffled_greys(image: Image.Image, name: str) -> None:
    """A program that gives a grey mask a palette may put white first. Its indices would then swap
    the object and the background."""
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    used = palette[np.flatnonzero(image.histogram()[: len(palette)])]
    if (used == used[:, :1]).all() and (np.diff(used[:, 0]) < 0).any():
        raise InputError(
            f"{name} is grey, but its palette has a lighter grey before a darker one, so its "
            "indices and its colours disagree on the classes. Save it without a palette, as a "
            "greyscale PNG."
        )
