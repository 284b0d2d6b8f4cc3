"""The metrics of masks, against MONAI and against cases that can be worked out by hand."""

import numpy as np
import pytest

from benchmarks.segmentation import monai_scores, one_hot, seeded_pair
from gaplens.tasks.segmentation.metrics import score_classes


@pytest.mark.parametrize(
    ("shape", "spacing"),
    [
        ((70, 90), (1, 1)),
        ((70, 90), (0.4, 1.3)),
        ((24, 40, 48), (1, 1, 1)),
        ((14, 40, 48), (3, 0.8, 0.6)),
        ((2, 40, 48), (5, 1, 1)),
    ],
)
def test_the_scores_are_monais(shape, spacing):
    generator, compared = np.random.default_rng(shape), 0
    for tolerance in (0, 1, 2, 2.4):
        depth = max(shape[0], 8)
        masks = seeded_pair(generator, (depth, *shape[1:]), 3, 0.25)[:, depth - shape[0] :]
        masks[0, -1:, :6], masks[1, -1:, :9] = 1, 1  # a part that touches the image's edge
        masks[1][generator.random(shape) < 0.002] = 2  # specks far from the truth
        found = score_classes(*masks, spacing, [tolerance] * 3)
        for number, expected in enumerate(monai_scores(*one_hot(masks, 3), spacing, tolerance), 1):
            if (masks == number).reshape(2, -1).any(axis=1).all():
                assert found[number] == pytest.approx(expected, rel=1e-5, abs=1e-6)
                compared += 1
    assert compared >= 4


def test_a_class_in_one_mask_fails_wholly_and_one_in_neither_is_left_out():
    truth, predicted = np.zeros((2, 30, 20), np.uint8)
    truth[2:5, 2:5], predicted[10:12, 10:12] = 1, 3
    failed = (0, 0, 50, 0)  # the image is 30 by 40 at this spacing
    assert score_classes(truth, predicted, (1, 2), [2] * 3) == {1: failed, 3: failed}
    assert score_classes(0 * truth, 0 * truth, (1, 2), [2] * 3) == {}


def test_a_distance_equal_to_the_tolerance_is_within_it_in_single_precision():
    truth, predicted = np.zeros((2, 1, 9), np.uint8)
    truth[0, 1], predicted[0, 6] = 1, 1
    [scores] = score_classes(truth, predicted, (1, float(np.float32(0.4))), [2]).values()
    assert (scores.hd95, scores.surface_dice) == (pytest.approx(2), 1)
