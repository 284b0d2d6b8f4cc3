"""Means of skewed values, such as counts of false detections, in levels of unequal size.

A small level often misses the rare large values, and then has both a low mean and a low variance.
"""

import numpy as np

from benchmarks.coverage import covers, either, listed
from benchmarks.simulation import MEAN, Design, Simulator, run_studies

SIZES = [(30, 90), (50, 1000), (30, 60, 120, 240, 480)]
# Each kind of value has its true mean, and a function that draws it.
KINDS = {
    "counts of 0.02": (0.02, lambda generator, shape: generator.poisson(0.02, shape)),
    "counts of 0.05": (0.05, lambda generator, shape: generator.poisson(0.05, shape)),
    "counts of 0.5": (0.5, lambda generator, shape: generator.poisson(0.5, shape)),
    "log-normal": (np.exp(0.5), lambda generator, shape: generator.lognormal(size=shape)),
}


def independent(sizes):
    """Each image's level, and a simulator in which each image is its own cluster."""
    level = np.repeat(np.arange(len(sizes)), sizes)
    layout = Design(level, np.arange(len(level)))
    return level, Simulator(layout)


def fair_shares(simulator, values, truth):
    """How often a level is `worse`, the disparity `differs`, and the first level is covered."""
    tables = simulator.run(values, MEAN, wanted=["estimates", "contrasts", "disparities"])
    rest = tables["contrasts"].query("against == '(rest)'")
    return (
        either(rest, rest.verdict == "worse").mean(),
        (tables["disparities"].verdict == "differs").mean(),
        covers(tables["estimates"].query("level == '0'"), truth).mean(),
    )


def fair_models(datasets):
    """How often a fair model has a level called `worse`, how often its disparity `differs`, and how
    often the smallest level's interval holds the truth."""
    yield ["images in the levels", *KINDS]
    for sizes in SIZES:
        level, simulator = independent(sizes)
        generator, cells = np.random.default_rng(sizes), []
        for truth, draw in KINDS.values():
            values = draw(generator, (datasets, len(level))).astype(float)
            cells.append(listed(fair_shares(simulator, values, truth)))
        yield [", ".join(map(str, sizes)), *cells]


if __name__ == "__main__":
    run_studies([fair_models], __doc__)
