"""How often `gaplens check` fails a model that just meets its requirements, passes one that just
misses them, and finds a group that misses them by far.

Each dataset is one column of outcomes in a real audit, and is judged as `gaplens check` judges it.
No two models share a column, since an audit would then spend its time comparing them. An audit's
datasets share their images and groups.
"""

from dataclasses import dataclass
from itertools import product
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import stats

import gaplens
from benchmarks import audits
from benchmarks.simulation import run_studies
from gaplens.config import Requirements
from gaplens.gate.requirements import judge
from gaplens.home import Home
from gaplens.warehouse.migration import open_migrated

_AT_ONCE = 200  # datasets in one audit
_COLUMNS = 50  # the most that one file of outcomes may have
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
        if self.setting == "max_ratio":  # no level is better than 90% right
            errors = 0.1 * np.where(is_first, max(1, first * self.bound), 1)
        return (luck > stats.norm.ppf(errors)).astype(float)

    def requirements(self, metric):
        if self.setting == "max_ratio":
            return Requirements(max_ratio=self.bound, metric=[metric])
        return Requirements(**{self.setting: {metric: self.bound}})


CASES = [
    Case("accuracy of at least 90%", "min", 0.9),
    Case("accuracy of at least 99%", "min", 0.99),
    Case("mean absolute error of at most 8", "max", 8, is_rate=False),
    Case("at most 1.25 times the rest's errors", "max_ratio", 1.25),
    Case("at most the rest's errors", "max_ratio", 1),
]


def _model(generator, catalog, is_first, scenarios):
    """The settings of a model that has a metric for each case and truth in `scenarios`."""
    lucks = catalog.luck(generator, len(scenarios), _CORRELATION)
    outcomes = {
        metric: case.values(luck, is_first, *truth)
        for (metric, (case, truth)), luck in zip(scenarios.items(), lucks, strict=True)
    }
    return {
        "outcomes": pd.DataFrame(outcomes).rename_axis("id"),
        "higher_is_better": [name for name, (case, _) in scenarios.items() if case.is_rate],
        "lower_is_better": [name for name, (case, _) in scenarios.items() if not case.is_rate],
    }


def simulated(datasets, images, is_clustered, dimensions, truths, cases=CASES):
    """For each case and truth, the share of each verdict. A truth is the pair `first` and `others`
    of `Case.values`, where the first level is that of the last dimension."""
    catalog = audits.Catalog(audits.clusters(images, is_clustered), max(dimensions) + 1)
    groups = {f"d{at}": catalog.groups[f"d{at}"] for at in dimensions}
    is_first = groups[f"d{dimensions[-1]}"] == 0
    rows = pd.DataFrame(groups | {"person": catalog.cluster, "label": "x"}).rename_axis("id")
    generator = np.random.default_rng([images, is_clustered, *dimensions])
    verdicts = {scenario: [] for scenario in product(cases, truths)}
    waiting = [scenario for scenario in verdicts for _ in range(datasets)]
    for start in range(0, len(waiting), _AT_ONCE):
        batch = {f"m{at}": each for at, each in enumerate(waiting[start : start + _AT_ONCE])}
        names = list(batch)
        model_of = {name: f"model{at // _COLUMNS}" for at, name in enumerate(names)}
        models = {
            model_of[names[at]]: _model(
                generator, catalog, is_first, {name: batch[name] for name in names[at:][:_COLUMNS]}
            )
            for at in range(0, len(names), _COLUMNS)
        }
        with TemporaryDirectory() as home:
            audit = gaplens.run(
                rows,
                models,
                by=list(groups),
                cluster="person",
                settings={"analysis": {"topic_model": False, "slices": False}},
                home=home,
            )
            with open_migrated(Home(audit.home)) as database:
                for metric, (case, truth) in batch.items():
                    result = judge(database, model_of[metric], case.requirements(metric))
                    verdicts[case, truth].append(result.verdict)
    return {
        scenario: {verdict: np.mean(np.array(found) == verdict) for verdict in _VERDICTS}
        for scenario, found in verdicts.items()
    }


def at_the_limit(datasets):
    """How often a model fails that exactly meets the requirement, in 30 levels of five dimensions.
    Every level is at the limit, except that under a ratio of 1.25 only one is."""
    yield ["requirement", "700 independent images", "2,100 images in clusters"]
    found = [
        simulated(datasets, images, is_clustered, range(5), [(1, 1)])
        for images, is_clustered in [(700, False), (2100, True)]
    ]
    for case in CASES:
        yield [case.name, *(f"{each[case, (1, 1)]['worse']:.1%}" for each in found)]


def one_level(datasets):
    """4,000 images in clusters, in four levels. Three have half the errors that are allowed, or
    under a ratio are 90% right. The fourth has this multiple of the errors that are allowed, though
    under a ratio never fewer than the others."""
    wanted = {0.5: "no worse", 1.01: "no worse", 1.5: "worse", 2: "worse"}
    words = {"no worse": "passes", "worse": "fails"}
    yield ["requirement", *(f"{first:g}: {words[verdict]}" for first, verdict in wanted.items())]
    cases = [case for case in CASES if case.bound != 1]
    found = simulated(datasets, 4000, True, [4], [(f, 0.5) for f in wanted], cases)
    for case in cases:
        yield [case.name, *(f"{found[case, (f, 0.5)][v]:.1%}" for f, v in wanted.items())]


if __name__ == "__main__":
    run_studies([at_the_limit, one_level], __doc__)
