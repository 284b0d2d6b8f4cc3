"""Puts a prediction or a photo on the pixels of the true mask, or says why it cannot be done."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from embeddings.masks.decode import Mask, from_nifti
from embeddings.photos.frames import Frame
from gaplens.base.errors import InputError

_MOST_SHIFT = 0.1  # of a voxel, between the same corner of two volumes
_UNDONE_BY = {6: 8, 8: 6}  # every other EXIF orientation undoes itself


def aligned(truth: Mask, other: Mask) -> Mask:
    """The other mask, with its axes in the order and direction of the truth's."""
    if (truth.nifti is None) != (other.nifti is None):
        raise InputError(
            f"Only one of {other.name} and the true mask {truth.name} is NIfTI, so it is not known "
            "which of their axes belong together. Save both in one format."
        )
    turned = other if truth.nifti is None else _with_axes_of(truth, other)
    if turned.values.shape != truth.values.shape:
        remedy = "Resize it to the truth's size by nearest neighbour."
        if turned.values.shape == truth.values.shape[::-1]:
            remedy = "Its axes may be swapped, as when only one of the two follows a photo's EXIF."
            remedy += " Turn it as the truth is turned."
        raise InputError(
            f"{other.name} is {other.size}, but the true mask {truth.name} is {truth.size}. "
            + remedy
        )
    if truth.nifti is not None:
        _require_same_place(truth, turned)
    return turned


def require_same_orientation(truth: Mask, other: Mask) -> None:
    """An EXIF orientation in only one of two files may have been copied from the photo by accident,
    or lost from the other file."""
    if truth.orientation != other.orientation:
        raise InputError(
            f"{other.name} has the EXIF orientation {other.orientation}, and the true mask "
            f"{truth.name} has {truth.orientation}, so one may be turned against the other. Save "
            "both the same way up, without EXIF."
        )


def is_drawn_upright(truth: Mask, photo: Frame) -> bool | None:
    """Whether the mask belongs to its photo as EXIF turns it, or as it is stored. None means that
    nothing shows which."""
    if truth.orientation != 1 or not photo.is_turned:
        return True
    if photo.size(is_upright=True) == photo.size(is_upright=False):
        return None
    return truth.values.shape[::-1] == photo.size(is_upright=True)


def turned(values: NDArray[Any], photo: Frame, to_upright: bool) -> NDArray[Any]:
    """Turns pixels as the photo's EXIF says, or back again."""
    image, orientation = Image.fromarray(values), photo.orientation
    if not to_upright:
        orientation = _UNDONE_BY.get(orientation, orientation)
    image.getexif()[ExifTags.Base.Orientation] = orientation
    return np.asarray(ImageOps.exif_transpose(image))


def _with_axes_of(truth: Mask, other: Mask) -> Mask:
    from nibabel.orientations import io_orientation, ornt_transform

    ours, theirs = (io_orientation(each.nifti.affine) for each in (truth, other))
    if np.array_equal(ours, theirs) or np.isnan([ours, theirs]).any():
        return other
    image = other.nifti
    voxels = other.values.T.reshape(_volume_shape(other))
    image = type(image)(voxels, image.affine, image.header)
    return from_nifti(image.as_reoriented(ornt_transform(theirs, ours)), other.name)


def _require_same_place(truth: Mask, other: Mask) -> None:
    from nibabel.affines import apply_affine, voxel_sizes

    corners = list(product(*((0, length - 1) for length in _volume_shape(truth))))
    ours, theirs = (apply_affine(each.nifti.affine, corners) for each in (truth, other))
    shift = np.linalg.norm(ours - theirs, axis=1).max()
    if not shift <= _MOST_SHIFT * voxel_sizes(truth.nifti.affine).min():
        raise InputError(
            f"{other.name} and the true mask {truth.name} have different affines, which put their "
            f"voxels up to {shift:.3g} apart. If the arrays do match, save it with the truth's "
            "affine. Otherwise resample it onto the truth by nearest neighbour."
        )


def _volume_shape(mask: Mask) -> tuple[int, ...]:
    return (*mask.nifti.shape, 1)[:3]
