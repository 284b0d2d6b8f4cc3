"""Coverage, false alarms and power where sampling weights vary twentyfold.

Each dataset draws its clusters' weights anew. Three levels get two models: a fair one, and one that
agrees with it on most images but is worse in the first level, most of all where weights are large.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import stats

from benchmarks.coverage import covers, either, listed
from benchmarks.simulation import Simulator, design, measurements, run_studies

LEVELS, FOLD = 3, 20
METRICS = ["rate", "mean", "auroc"]
LAYOUTS = {"200 images": (200, 1), "60 clusters of about 5": (60, 5)}
# How much harder the images with the largest weight are, in standard deviations.
RELATIONS = {"unrelated": 0.0, "heavy are harder": 0.8, "light are harder": -0.8}
_CUT, _SEPARATION, _CORRELATION, _AGREEMENT, _LOSS = 1.3, 2.0, 0.3, 0.9, 0.6


class Scheme(NamedTuple):
    """A cluster's weight is `FOLD` to the power of one of `heaviness`, times its level's factor."""

    heaviness: np.ndarray
    factors: tuple[float, ...] = (1,) * LEVELS


SCHEMES = {
    "equal": Scheme(np.zeros(1)),
    "from 1 to 20": Scheme(np.linspace(0, 1, 20)),
    "half at 20": Scheme(np.arange(2.0)),
    "a tenth at 20": Scheme(np.eye(10)[0]),
    "levels at 1, 5 and 20": Scheme(np.zeros(1), (1, 5, FOLD)),
    "those times 1 to 20": Scheme(np.linspace(0, 1, 20), (1, 5, FOLD)),
}


class Shares(NamedTuple):
    estimates: float  # covered
    contrasts: float  # covered in all levels at once
    comparisons: float  # covered
    false_alarms: float  # of the fair model, in any level
    power: float  # the other model's first level is found


def hardness(heaviness, level, slope, is_unfair):
    return slope * heaviness + is_unfair * (level == 0) * _LOSS * (1 + heaviness) / 1.5


def true_figures(metric, scheme, slope, is_unfair):
    """Each level's figure in the population."""
    hard = hardness(scheme.heaviness, np.arange(LEVELS)[:, None], slope, is_unfair)
    figures = {
        "rate": stats.norm.cdf(_CUT - hard),
        "mean": -hard,
        "auroc": stats.norm.cdf((_SEPARATION - hard) / np.sqrt(2)),
    }
    return np.average(figures[metric], axis=1, weights=FOLD**scheme.heaviness)


def draw(generator, layout, metric, scheme, slope, datasets):
    """The columns of the observations, as datasets by models by images."""

    def luck():
        return measurements(generator, layout, 0, _CORRELATION, datasets)[:, None]

    clusters = generator.choice(scheme.heaviness, (datasets, 1, layout.cluster.max() + 1))
    heaviness, fair = clusters[:, :, layout.cluster], luck()
    noise = np.hstack([fair, _AGREEMENT * fair + np.sqrt(1 - _AGREEMENT**2) * luck()])
    hard = hardness(heaviness, layout.level, slope, np.arange(2)[:, None])
    if metric == "auroc":
        truth = luck() < stats.norm.ppf(0.3)
        columns = {"truth": truth, "score": np.where(truth, _SEPARATION - hard - noise, noise)}
    else:
        columns = {"value": hard + noise < _CUT if metric == "rate" else -hard - noise}
    weights = FOLD**heaviness * np.array(scheme.factors)[layout.level]
    columns |= {"weight": 1, "sample_weight": weights}
    return {name: np.broadcast_to(each, noise.shape) for name, each in columns.items()}


def results(simulator, metric, columns):
    """`estimates`, `contrasts` and `comparisons`. The odd models are the unfair ones."""
    datasets, _, units = columns["weight"].shape
    model, unit = np.indices((2 * datasets, units), np.int32).reshape(2, -1)
    # Models are compared where they share a metric, so each dataset has one of its own.
    ids = {"model": model, "metric": model // 2, "unit_id": unit}
    described = {"is_rate": metric != "mean", "direction": "higher", "is_comparable": True}
    described["aggregation"] = "auroc" if metric == "auroc" else "mean"
    wanted = ["estimates", "contrasts", "comparisons"]
    with simulator.build(
        wanted,
        observations=ids
        | {"prompt": pa.repeat("default", len(model))}
        | {name: each.ravel().astype(float) for name, each in columns.items()},
        int_metrics=pa.Table.from_pylist([{"metric": at, **described} for at in range(datasets)]),
    ) as database:
        query = "select * replace (model::int as model, level::int as level) from {} where {}"
        conditions = ["true", "against = '(rest)'", "model::int % 2 = 1 and level != '(worst)'"]
        return [
            database.sql(query.format(name, f"not is_thin_evidence and {condition}")).df()
            for name, condition in zip(wanted, conditions, strict=True)
        ]


def simulate(datasets, layout, metric, scheme, slope):
    """The `Shares` of one scenario. `layout` is a level's clusters, and their typical size."""
    clusters, size = layout
    units, generator = design(LEVELS, clusters, size=size), np.random.default_rng(layout)
    simulator = Simulator(units)
    columns = draw(generator, units, metric, scheme, slope, datasets)
    estimates, contrasts, comparisons = results(simulator, metric, columns)
    truths = np.array([true_figures(metric, scheme, slope, is_unfair) for is_unfair in (0, 1)])
    others = (1 - np.eye(LEVELS)) * np.bincount(units.level) * scheme.factors
    gaps = truths - truths @ others.T / others.sum(axis=1)
    fair, unfair = (contrasts[contrasts.model % 2 == at] for at in (0, 1))
    return Shares(
        covers(estimates, truths[estimates.model % 2, estimates.level]).mean(),
        1 - either(unfair, ~covers(unfair, gaps[1, unfair.level])).mean(),
        covers(comparisons, (truths[1] - truths[0])[comparisons.level]).mean(),
        either(fair, fair.verdict == "worse").mean(),
        either(unfair, (unfair.verdict == "worse") & (unfair.level == 0)).mean(),
    )


def twentyfold(datasets):
    """Each cell lists a rate, a mean and an AUROC. Coverage is the lowest, and false alarms are the
    highest, of three relations between the weights and the errors. Power is their mean."""
    covered = [f"covered: {name}" for name in Shares._fields[:3]]
    yield ["a level has", "weights", *covered, "fair: `worse`", "unfair: found"]
    for layout, (name, scheme) in product(LAYOUTS, SCHEMES.items()):
        slopes = RELATIONS.values() if scheme.heaviness.any() else [0.0]
        found = np.array(
            [
                [simulate(datasets, LAYOUTS[layout], each, scheme, s) for each in METRICS]
                for s in slopes
            ]
        ).T
        cells = [*found[:3].min(axis=2), found[3].max(axis=1), found[4].mean(axis=1)]
        yield [layout, name, *map(listed, cells)]


def few_heavy(datasets):
    """Coverage of estimates and false alarms, where a level has only a few heavy clusters and those
    are harder. Each cell lists a rate, a mean and an AUROC."""
    yield ["a level has", "heavy, on average", "covered: estimates", "fair: `worse`"]
    for name, layout, one_in in [("200 images", (200, 1), 50), ("20 clusters", (20, 5), 10)]:
        scheme, slope = Scheme(np.eye(one_in)[0]), RELATIONS["heavy are harder"]
        found = [simulate(datasets, layout, each, scheme, slope) for each in METRICS]
        cells = [each.estimates for each in found], [each.false_alarms for each in found]
        yield [name, str(layout[0] // one_in), *map(listed, cells)]


if __name__ == "__main__":
    run_studies([twentyfold, few_heavy], __doc__)
