"""Dice, IoU, HD95 and surface Dice of one pair of masks, as MONAI defines them."""

from collections.abc import Sequence
from math import hypot
from typing import Any, NamedTuple

import numpy as np
import scipy  # loads its parts on first use, so audits of other tasks do not wait for them
from numpy.typing import NDArray

Region = NDArray[np.bool_]
Box = tuple[slice, ...]
_ROUNDING = 1 + 1e-6  # files store their spacing in single precision


class Scores(NamedTuple):
    dice: float
    iou: float
    hd95: float
    surface_dice: float


def score_classes(
    truth: NDArray[Any],
    predicted: NDArray[Any],
    spacing: Sequence[float],
    tolerances: Sequence[float],
) -> dict[int, Scores]:
    """The scores of each class that is in either mask, by its number. The classes are numbered
    from 1, and each has a tolerance. Each is scored inside its own bounding box."""
    diagonal = hypot(*np.multiply(truth.shape, spacing))
    if (occupied := bounding_box(truth | predicted)) is None:
        return {}
    truth, predicted = truth[occupied], predicted[occupied]
    boxes = (scipy.ndimage.find_objects(each, len(tolerances)) for each in (truth, predicted))
    found = {}
    for number, (one, other, tolerance) in enumerate(zip(*boxes, tolerances, strict=True), 1):
        if one and other:
            box = tuple(map(_spanning, one, other))
            regions = truth[box] == number, predicted[box] == number
            found[number] = _score(*regions, spacing, tolerance)
        elif one or other:
            found[number] = Scores(0.0, 0.0, diagonal, 0.0)
    return found


def bounding_box(values: NDArray[Any]) -> Box | None:
    """The smallest box that holds all values other than 0, if there are any."""
    box: Box = ()
    for axis in range(values.ndim):
        others = tuple(each for each in range(values.ndim) if each != axis)
        [filled] = values[box].max(others).nonzero()
        if not len(filled):
            return None
        box += (slice(filled[0], filled[-1] + 1),)
    return box


def boundary(region: Region) -> Region:
    """The pixels of a region that share a side with a pixel outside it, or with the image's edge.
    This equals the region minus its binary erosion, which SciPy takes many times longer to find."""
    inner = (slice(1, -1),) * region.ndim
    interior = region[inner].copy()
    for axis in range(region.ndim):
        for side in (slice(None, -2), slice(2, None)):
            interior &= region[(*inner[:axis], side, *inner[axis + 1 :])]
    edge = region.copy()
    edge[inner] ^= interior
    return edge


def _spanning(one: slice, other: slice) -> slice:
    return slice(min(one.start, other.start), max(one.stop, other.stop))


def _score(truth: Region, predicted: Region, spacing: Sequence[float], tolerance: float) -> Scores:
    overlap = int(np.count_nonzero(truth & predicted))
    sizes = int(np.count_nonzero(truth) + np.count_nonzero(predicted))
    distances = _distances(boundary(truth), boundary(predicted), spacing)
    return Scores(
        dice=2 * overlap / sizes,
        iou=overlap / (sizes - overlap),
        hd95=max(float(np.percentile(each, 95)) for each in distances),
        surface_dice=float(np.mean(np.concatenate(distances) <= tolerance * _ROUNDING)),
    )


def _distances(one: Region, other: Region, spacing: Sequence[float]) -> list[NDArray[np.float64]]:
    """For each of two boundaries, the distance from each of its pixels to the other."""
    places = [np.flatnonzero(each) for each in (one, other)]
    points = [np.column_stack(np.unravel_index(each, one.shape)) * spacing for each in places]
    found = []
    for own, far, far_boundary in [(0, 1, other), (1, 0, one)]:
        distances = np.zeros(len(places[own]))
        is_apart = ~far_boundary.ravel()[places[own]]  # the others are at a distance of 0
        tree = scipy.spatial.KDTree(
            points[far], leafsize=32, balanced_tree=False, compact_nodes=False
        )
        distances[is_apart] = tree.query(points[own][is_apart])[0]
        found.append(distances)
    return found
