"""How often the intervals of AUROC, average precision and F1 are right, by the product's own SQL.

Scores are binormal: a positive's is higher by a shift that gives the wanted AUROC. A patient's
images share some of their luck, both in having the label and in how well they are scored.
"""

from itertools import product
from math import sqrt

import numpy as np
import pyarrow as pa
from scipy import integrate, stats

from benchmarks.simulation import Design, Simulator, design, measurements, run_studies

DECIDED = {"f1"}


def shift_for(auroc):
    return sqrt(2) * stats.norm.ppf(auroc)


def true_value(metric, auroc, prevalence):
    shift = shift_for(auroc)

    def rates(threshold):
        hits = prevalence * stats.norm.sf(threshold - shift)
        return hits, hits + (1 - prevalence) * stats.norm.sf(threshold)

    if metric == "f1":
        hits, selected = rates(shift / 2)
        return 2 * hits / (prevalence + selected)
    if metric == "average_precision":
        return integrate.quad(
            lambda at: np.divide(*rates(at)) * stats.norm.pdf(at - shift), shift - 8, shift + 8
        )[0]
    return auroc


def draw_truths(generator, layout, prevalence, datasets):
    latent = measurements(generator, layout, 0, 0.3, datasets)
    return (latent < stats.norm.ppf(np.asarray(prevalence)[layout.level])).astype(float)


def draw_noise(generator, layout, truth):
    """A hard patient's positives score low, and the negatives high."""
    return measurements(generator, layout, 0, 0.3, len(truth)) * (2 * truth - 1)


def judge(simulator, truth, score, aggregation, wanted, labels=1, runs=1, in_pairs=False):
    """Rows of the arrays are, from the slowest: dataset, side of a pair, run and label. A table's
    `model` counts datasets and sides."""
    row, unit = np.indices(truth.shape, np.int32).reshape(2, -1)
    series, sides = np.arange(len(truth) // labels), 1 + in_pairs
    model, count = row // labels, len(series) // runs
    metric = model // runs // sides
    observed = {"model": model + count * (runs > 1), "metric": metric, "topic": row % labels}
    observed |= {"unit_id": unit, "truth": truth.ravel(), "score": score.ravel()}
    table = pa.table(observed | {"prompt": pa.repeat("default", len(row))})
    if aggregation in DECIDED:
        table = table.filter((truth + score).ravel() > 0)
    described = {"is_rate": True, "direction": "higher", "is_comparable": True, "unit": "label"}
    metrics = [{"metric": at, "aggregation": aggregation, **described} for at in {*metric.tolist()}]
    given = {"observations": table, "int_metrics": pa.Table.from_pylist(metrics)}
    if runs > 1:
        given["replicates"] = {"model": series // runs, "run": series + count}
    with simulator.build(wanted, **given) as database:
        query = "select * replace (model::int as model) from {} where model::int < {}"
        return [database.sql(query.format(name, count)).df() for name in wanted]


def covered(rows, truth):
    rows = rows[~rows.is_thin_evidence]
    return f"{((rows.ci_low <= truth) & (truth <= rows.ci_high)).mean():.1%}"


def estimates(datasets):
    """Coverage of a level's figure, at a prevalence of 30% and of 5%. Each cell lists AUROCs of
    0.75, 0.9 and 0.97. F1's threshold is midway between the classes."""
    names = ["auroc", "average_precision", "f1"]
    yield ["patients, prevalence", *names]
    aurocs, generator = np.array([0.75, 0.9, 0.97]), np.random.default_rng(0)
    for clusters, size, prevalence in [(20, 3, 0.3), (100, 1, 0.3), (100, 3, 0.05), (600, 2, 0.05)]:
        layout = design(len(aurocs), clusters, size=size)
        simulator, shift = Simulator(layout), shift_for(aurocs)[layout.level]
        truth = draw_truths(generator, layout, [prevalence] * 3, datasets)
        score, cells = shift * truth + draw_noise(generator, layout, truth), []
        for name in names:
            given = (score >= shift / 2).astype(float) if name in DECIDED else score
            [rows] = judge(simulator, truth, given, name, ["estimates"])
            cells.append(
                ", ".join(
                    covered(rows[rows.level == str(at)], true_value(name, auroc, prevalence))
                    for at, auroc in enumerate(aurocs)
                )
            )
        yield [f"{clusters} of about {size}, {prevalence:.0%}", *cells]


def comparisons(datasets):
    """Coverage of two models' paired difference in AUROC. Their scores correlate at 0.7."""
    pairs = np.array([(0.75, 0.75), (0.85, 0.9), (0.97, 0.94)])
    yield ["patients, prevalence", *(f"{old} to {new}" for old, new in pairs)]
    generator = np.random.default_rng(1)
    for clusters, size, prevalence in [(20, 3, 0.3), (100, 3, 0.05), (200, 2, 0.3)]:
        layout = design(len(pairs), clusters, size=size)
        truth = draw_truths(generator, layout, [prevalence] * 3, datasets)
        common, *own = (draw_noise(generator, layout, truth) for _ in range(3))
        scores = [
            shift_for(aurocs)[layout.level] * truth + sqrt(0.7) * common + sqrt(0.3) * noise
            for aurocs, noise in zip(pairs.T, own, strict=True)
        ]
        both = np.stack(scores, axis=1).reshape(2 * datasets, -1)
        asked = Simulator(layout), truth.repeat(2, axis=0), both, "auroc", ["comparisons"]
        rows = judge(*asked, in_pairs=True)[0].query("model % 2 == 1")
        cells = [covered(rows[rows.level == str(at)], b - a) for at, (a, b) in enumerate(pairs)]
        yield [f"{clusters} of about {size}, {prevalence:.0%}", *cells]


def contrasts(datasets):
    """How often any level is called `worse` in AUROC when all are at 0.85, and how often the first
    is when it is at 0.7. Seeds differ from level to level by a standard deviation of 0.03."""
    yield ["patients in the levels", "prevalences", "figure", "fair", "one level lower"]
    groups = [([100, 100], [0.1, 0.5]), ([40, 80, 160, 320], [0.3] * 4)]
    groups += [([40, 80, 160, 320], [0.5, 0.05, 0.3, 0.1])]
    figures = {"one label": (1, 1), "mean of 3 labels": (3, 1), "mean of 3 seeds": (1, 3)}
    generator = np.random.default_rng(2)
    for (patients, prevalences), (figure, (labels, runs)) in product(groups, figures.items()):
        if figure != "one label" and prevalences != groups[-1][1]:
            continue
        cluster = design(1, sum(patients), size=2).cluster
        layout, cells = Design(np.searchsorted(np.cumsum(patients), cluster, "right"), cluster), []
        for first in (0.85, 0.7):
            truth = draw_truths(generator, layout, prevalences, datasets * labels)
            common = draw_noise(generator, layout, truth).repeat(runs, axis=0)
            truth = truth.repeat(runs, axis=0)
            luck = generator.normal(0, 0.03 * (runs > 1), (len(truth), len(patients)))
            aurocs = np.where(layout.level == 0, first, 0.85) + luck[:, layout.level]
            noise = sqrt(0.7) * common + sqrt(0.3) * draw_noise(generator, layout, truth)
            asked = truth, shift_for(aurocs) * truth + noise, "auroc", ["contrasts"], labels, runs
            [rows] = judge(Simulator(layout), *asked)
            worse = rows.query("topic.isna() and against == '(rest)' and verdict == 'worse'")
            found = worse if first == 0.85 else worse[worse.level == "0"]
            cells.append(f"{found.model.nunique() / datasets:.1%}")
        listed = (", ".join(f"{each:g}" for each in values) for values in (patients, prevalences))
        yield [*listed, figure, *cells]


if __name__ == "__main__":
    run_studies([estimates, comparisons, contrasts], __doc__)
