"""Scoring masks against MONAI: the same figures, the time, and the memory of many masks.

Times are CPU seconds, with one thread for both.
"""

import argparse
import resource
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image
from scipy import ndimage

from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import read_results
from gaplens.steps.settings import load_settings
from gaplens.tasks.segmentation.metrics import score_classes

TOLERANCE = 2.0
# The shape, the spacing, the number of classes, their size as a share of the side, and the pairs.
SCENES = {
    "512 by 512, 2 classes": ((512, 512), (1, 1), 2, 0.2, 30),
    "2048 by 1024, 19 classes": ((1024, 2048), (1, 1), 19, 0.15, 2),
    "MRI of 240 by 240 by 155, 3 classes": ((155, 240, 240), (1, 1, 1), 3, 0.15, 2),
    "CT of 512 by 512 by 100, 9 classes": ((100, 512, 512), (3, 0.8, 0.8), 9, 0.12, 1),
    "128 cubed, 1 class that fills it": ((128, 128, 128), (1, 1, 1), 1, 0.4, 2),
}
# The hardest case: the search for nearest points, which both leave to SciPy, takes longest.
POOR = "The same, predicted 15 voxels off and with specks"
SCENES[POOR] = SCENES["128 cubed, 1 class that fills it"]
SETTINGS = """
[dataset]
catalog = "catalog.csv"
task = "segmentation"
classes = { 1 = "a", 2 = "b" }
[groups]
site = "site"
[models.m]
masks = "predicted"
"""


def seeded_pair(generator, shape, classes, size):
    """Lumpy shapes. The prediction's are moved by a pixel or two, and have other small lumps."""
    masks = np.zeros((2, *shape), np.uint8)
    for number in range(1, classes + 1):
        radii = np.maximum(2, size * np.array(shape) * generator.uniform(0.4, 1, len(shape)))
        centre = generator.uniform(radii, shape - radii)
        lumps = generator.normal(0, 0.15, [6] * len(shape))
        box = tuple(
            slice(max(0, int(at - 1.3 * radius)), min(length, int(at + 1.3 * radius) + 1))
            for at, radius, length in zip(centre, radii, shape, strict=True)
        )
        for mask, error in zip(masks, (0, 1), strict=True):
            moved = centre + error * generator.normal(0, 1.5, len(shape))
            steps = zip(np.ogrid[box], moved, radii, strict=True)
            distance = sum(((grid - at) / radius) ** 2 for grid, at, radius in steps)
            own = lumps + error * generator.normal(0, 0.05, lumps.shape)
            rough = ndimage.zoom(own, np.divide(distance.shape, 6), order=1)
            mask[box][distance + rough < 1] = number
    return masks


def one_hot(masks, classes):
    """Each mask as MONAI takes it, without the background."""
    import torch

    return [torch.from_numpy(np.stack([m == c + 1 for c in range(classes)])[None]) for m in masks]


def monai_scores(truth, predicted, spacing, tolerance=TOLERANCE, has_all=True):
    """A row for each class: Dice, IoU, HD95 and surface Dice, or only Dice and HD95."""
    from monai import metrics

    pair, spacing = (predicted, truth), list(map(float, spacing))
    distance = {"include_background": True, "spacing": spacing}
    with warnings.catch_warnings(action="ignore"):
        columns = [
            metrics.compute_dice(*pair, ignore_empty=False),
            metrics.compute_hausdorff_distance(*pair, percentile=95, **distance),
        ]
        if has_all:
            tolerances = [tolerance] * truth.shape[1]
            columns.insert(1, metrics.compute_iou(*pair, ignore_empty=False))
            columns.append(metrics.compute_surface_dice(*pair, tolerances, **distance))
    return np.concatenate(columns).T


def least_time(function):
    times = []
    for _ in range(2):
        started = time.process_time()
        result = function()
        times.append(time.process_time() - started)
    return min(times), result


def speed():
    """Both start from arrays in memory. Making MONAI's one-hot tensors is not counted."""
    import torch

    torch.set_num_threads(1)
    print("| masks | gaplens | MONAI | ratio | ratio to its Dice and HD95 | largest difference |")
    print("|" + " --- |" * 6)
    for name, (shape, spacing, classes, size, pairs) in SCENES.items():
        generator, times, difference = np.random.default_rng(0), np.zeros(3), 0
        for _ in range(pairs):
            masks = seeded_pair(generator, shape, classes, size)
            if name == POOR:
                masks[1] = np.roll(masks[1], 15, axis=0) | (generator.random(shape) < 0.01)
            theirs = partial(monai_scores, *one_hot(masks, classes), spacing)
            ours = partial(score_classes, *masks, spacing, [TOLERANCE] * classes)
            runs = list(map(least_time, [ours, theirs, partial(theirs, has_all=False)]))
            times += [seconds / pairs for seconds, _ in runs]
            (_, found), (_, expected), _ = runs
            for number, scores in found.items():
                if np.isfinite(expected[number - 1]).all():
                    difference = max(difference, *abs(scores - expected[number - 1]))
        own, full, part = times
        print(
            f"| {name} | {own:.3f} s | {full:.3f} s | {full / own:.1f} | {part / own:.1f} "
            f"| {difference:.0e} |",
            flush=True,
        )


def write_home(home, count):
    """The masks are one pair, moved by another amount each time so that no two files are equal."""
    masks = seeded_pair(np.random.default_rng(0), (1024, 1024), 2, 0.15)
    for folder, mask in zip(["truth", "predicted"], masks, strict=True):
        (home / folder).mkdir()
        for at in range(count):
            moved = np.roll(mask, divmod(at, 50), (0, 1))
            Image.fromarray(moved).save(home / folder / f"{at}.png", compress_level=1)
    paths = [f"truth/{at}.png" for at in range(count)]
    pd.DataFrame({"mask": paths, "site": "north"}).to_csv(home / "catalog.csv", index=False)
    (home / "audit.toml").write_text(SETTINGS)


def score_home(home):
    """Prints the seconds and the peak memory of all that an audit does with its masks."""
    audit = AuditPlan(Home(home), load_settings(home / "audit.toml"))
    started = time.process_time()
    audit.catalog.sources()
    for rows, _ in read_results(audit.task, audit.jobs["m"]).values():
        list(rows)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{time.process_time() - started:.1f} s, {peak:.0f} MB")


def memory():
    """Each run is a process of its own. A decoded pair takes 2 MB."""
    print("\n| pairs of 1024 by 1024 | first run | again |\n| --- | --- | --- |")
    for count in (100, 1600, 6400):
        with TemporaryDirectory() as home:
            write_home(Path(home), count)
            command = [sys.executable, "-m", "benchmarks.segmentation", "--home", home]
            runs = [subprocess.check_output(command, text=True).strip() for _ in range(2)]
        print(f"| {count:,} | {' | '.join(runs)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["memory", "speed"])
    parser.add_argument("--home", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.home:
        score_home(arguments.home)
    else:  # memory comes first, since a child's peak starts from its parent's
        for study in (memory, speed):
            if arguments.only in (None, study.__name__):
                study()
