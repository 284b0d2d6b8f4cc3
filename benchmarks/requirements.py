"""How often `gaplens check` fails a model that just meets its requirements, passes one that just
misses them, and finds a group that misses them by far.

Each dataset is one model of a real audit, and is judged by `Audit.check`. An audit's datasets share
their images and groups.
"""

from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import gaplens
from benchmarks import audits
from benchmarks.simulation import run_studies

_AT_ONCE = 20  # models in one audit, whose cost grows with the square of their number
_CORRELATION = 0.3
_VERDICTS = ["no worse", "worse", "cannot tell"]


@dataclass(frozen=True)
class Case:
    """A requirement, and a truth that is given as a multiple of the errors that it allows."""

    name: str
    setting: str
    bound: float
    is_rate: bool = True

    def values(self, luck, is_first, first, others):
        """Each image's outcome, from standard normal `luck`. The first level has `first` times the
        errors that are allowed, and all other levels have `others` times as many."""
        factor = np.where(is_first, first, others)
        if not self.is_rate:  # exponential, as absolute errors often are
            return -self.bound * factor * stats.norm.logcdf(luck)
        errors = (1 - self.bound) * factor
        if self.setting == "max_ratio":  # the other levels are 90% right
            errors = 0.1 * np.where(is_first, first * self.bound, 1)
        return (luck > stats.norm.ppf(errors)).astype(float)

    def arguments(self, metric):
        if self.setting == "max_ratio":
            return {"max_ratio": self.bound, "metric": metric}
        return {self.setting: {metric: self.bound}}


CASES = [
    Case("accuracy of at least 90%", "min", 0.9),
    Case("accuracy of at least 99%", "min", 0.99),
    Case("mean absolute error of at most 8", "max", 8, is_rate=False),
    Case("at most 1.25 times the rest's errors", "max_ratio", 1.25),
    Case("at most the rest's errors", "max_ratio", 1),
]


def simulated(folder, datasets, images, is_clustered, dimensions, truths, cases=CASES):
    """For each case and truth, the share of each verdict. A truth is the pair `first` and `others`
    of `Case.values`, where the first level is that of the last dimension."""
    catalog = audits.Catalog(audits.clusters(images, is_clustered), max(dimensions) + 1)
    groups = {f"d{at}": catalog.groups[f"d{at}"] for at in dimensions}
    is_first = groups[f"d{dimensions[-1]}"] == 0
    rows = pd.DataFrame(groups | {"person": catalog.cluster, "label": "x"}).rename_axis("id")
    generator = np.random.default_rng([images, is_clustered, *dimensions])
    # Each case and truth is a metric of its own, so that one audit serves them all.
    scenarios = {f"s{a}_{b}": (c, t) for a, c in enumerate(cases) for b, t in enumerate(truths)}
    verdicts = {scenario: [] for scenario in scenarios.values()}
    for batch in range(ceil(datasets / _AT_ONCE)):
        models = {}
        for at in range(min(_AT_ONCE, datasets - batch * _AT_ONCE)):
            lucks = catalog.luck(generator, len(scenarios), _CORRELATION)
            outcomes = {
                metric: case.values(luck, is_first, *truth)
                for (metric, (case, truth)), luck in zip(scenarios.items(), lucks, strict=True)
            }
            models[f"m{at}"] = {
                "outcomes": rows[[]].assign(**outcomes),
                "higher_is_better": [m for m, (case, _) in scenarios.items() if case.is_rate],
                "lower_is_better": [m for m, (case, _) in scenarios.items() if not case.is_rate],
            }
        audit = gaplens.run(
            rows,
            models,
            by=list(groups),
            cluster="person",
            settings={"analysis": {"topic_model": False, "slices": False}},
            home=Path(folder) / f"{images}-{is_clustered}-{batch}",
        )
        for metric, (case, truth) in scenarios.items():
            results = (audit.check(model, **case.arguments(metric)) for model in models)
            verdicts[case, truth] += [result.verdict for result in results]
    return {
        scenario: {verdict: np.mean(np.array(found) == verdict) for verdict in _VERDICTS}
        for scenario, found in verdicts.items()
    }


def at_the_limit(folder, datasets):
    """How often a model fails that exactly meets the requirement, in 30 levels of five dimensions.
    Every level is at the limit, except that under a ratio of 1.25 only one is."""
    yield ["requirement", "700 independent images", "2,100 images in clusters"]
    found = [
        simulated(folder, datasets, images, is_clustered, range(5), [(1, 1)])
        for images, is_clustered in [(700, False), (2100, True)]
    ]
    for case in CASES:
        yield [case.name, *(f"{each[case, (1, 1)]['worse']:.1%}" for each in found)]


def one_level(folder, datasets):
    """4,000 images in clusters, in four levels. Three have half the errors that are allowed, or
    under a ratio are 90% right. The fourth has this multiple of the errors that are allowed."""
    wanted = {0.5: "no worse", 1.01: "no worse", 1.5: "worse", 2: "worse"}
    words = {"no worse": "passes", "worse": "fails"}
    yield ["requirement", *(f"{first:g}: {words[verdict]}" for first, verdict in wanted.items())]
    cases = [case for case in CASES if case.bound != 1]
    found = simulated(folder, datasets, 4000, True, [4], [(f, 0.5) for f in wanted], cases)
    for case in cases:
        yield [case.name, *(f"{found[case, (f, 0.5)][v]:.1%}" for f, v in wanted.items())]


if __name__ == "__main__":
    run_studies([at_the_limit, one_level], __doc__)
