"""How often the product's 95% intervals cover the truth, how often it claims a gap where there is
none, and how often it finds one that is there."""

from itertools import product

import numpy as np
from scipy import stats

from benchmarks.simulation import MEAN, Simulator, design, measurements, run_studies, successes

RATES, CORRELATIONS = (0.03, 0.13, 0.5), (0, 0.05, 0.15)
LAYOUTS = {"nested": False, "spanning": True}
_GAPS = ["contrasts", "disparities", "trends"]
_ROWS_AT_ONCE = 6_000_000


def covers(table, truth):
    return (table.ci_low <= truth + 1e-12) & (truth - 1e-12 <= table.ci_high)


class Bench:
    """One catalog, and a generator of its own."""

    def __init__(self, datasets, levels, clusters, is_spanning=False, size=20):
        self.layout, self.datasets = design(levels, clusters, is_spanning, size), datasets
        self.simulator = Simulator(self.layout)
        self.generator = np.random.default_rng([levels, clusters, is_spanning, size])

    def rates(self, rates, correlation):
        return lambda count: successes(self.generator, self.layout, rates, correlation, count)

    def means(self, means, correlation):
        return lambda count: measurements(self.generator, self.layout, means, correlation, count)

    def shares(self, draws, judge, **options):
        """For each draw, the means over its datasets of what `judge(tables, at)` returns."""
        draws = list(draws)
        step = _ROWS_AT_ONCE // (len(self.layout.level) * len(draws)) // 2 * 2
        found = [[] for _ in draws]
        for done in range(0, self.datasets, max(2, step)):
            count = min(max(2, step), self.datasets - done)
            tables = self.simulator.run(np.concatenate([draw(count) for draw in draws]), **options)
            for at, results in enumerate(found):
                own = {name: t[t.model // count == at] for name, t in tables.items()}
                results.append(np.column_stack(judge(own, at)))
        return np.array([np.concatenate(results).mean(axis=0) for results in found])


def rate_coverage(datasets):
    """Four levels. A level's coverage: for a rate, the lowest over the three correlations."""
    yield ["clusters in a level", *(f"{rate:.0%}" for rate in RATES), "a mean"]
    cells = list(product(RATES, CORRELATIONS))
    for clusters, layout in product((5, 10, 20, 60), LAYOUTS):
        bench = Bench(datasets // 2, 4, clusters, LAYOUTS[layout])
        rates = bench.shares(
            (bench.rates(*cell) for cell in cells),
            lambda tables, at: [covers(tables["estimates"], cells[at][0])],
        )
        means = bench.shares(
            [bench.means(0, 0.15)], lambda tables, _: [covers(tables["estimates"], 0)], metric=MEAN
        )
        lowest = [*rates.reshape(len(RATES), -1).min(axis=1), means.item()]
        yield [f"{clusters}, {layout}", *(f"{share:.1%}" for share in lowest)]
    bench = Bench(datasets // 2, 4, 100, size=1)
    rates = bench.shares(
        (bench.rates(rate, 0) for rate in RATES),
        lambda tables, at: [covers(tables["estimates"], RATES[at])],
    )
    yield ["100 independent images", *(f"{share:.1%}" for share in rates.ravel()), ""]


def either(table, holds):
    """For each dataset, whether that holds in any of its rows."""
    return holds.groupby(table.model).any()


def gaps(datasets):
    """How often a fair model has any level called `worse` than the rest, or a disparity that
    `differs`; and how often each finds a level that the model fails. Correlations are 0.1, or if
    uneven 0.3 in every fourth level and 0.01 in the rest. The ideal is a test of all pairs that
    knows the true variances."""
    fair = "3%, 13%, 50%, 97%, uneven, a mean, 0 or 100"
    yield [
        *["levels", "clusters in a level", f"fair, `worse`: {fair}", f"fair, `differs`: {fair}"],
        *(f"80% but one level {low}%: `worse`, `differs` (ideal)" for low in (65, 50)),
        *["fair, at most: `worse` than a reference, a trend", "covered: contrasts, gap"],
    ]
    for levels, (clusters, layout) in product(
        (2, 7, 60), [(5, "nested"), (20, "nested"), (20, "spanning")]
    ):
        count, size = (datasets, 20) if levels < 60 else (datasets * 2 // 5, 8)
        bench = Bench(count, levels, clusters, LAYOUTS[layout], size)
        unfair = [np.array([low] + [0.8] * (levels - 1)) for low in (0.65, 0.5)]
        uneven = np.where(np.arange(levels) % 4, 0.01, 0.3)
        draws = [*(bench.rates(rate, 0.1) for rate in [*RATES, 0.97]), bench.rates(0.5, uneven)]
        truths = [0] * len(draws) + [*map(np.ptp, unfair)]
        draws += [bench.rates(rates, 0.1) for rates in unfair]
        found = bench.shares(draws, _judge_gaps(truths), wanted=_GAPS)
        lumpy = bench.rates(0.9, 0.1)
        draws = [bench.means(0, 0.1), lambda count, lumpy=lumpy: 100 * lumpy(count)]
        means = bench.shares(draws, _judge_gaps([0, 0]), metric=MEAN, wanted=_GAPS)
        false, true = np.concatenate([found[:-2], means]), found[-2:]
        yield [
            *[str(levels), f"{clusters}, {layout}", listed(false[:, 0]), listed(false[:, 1])],
            *(
                f"{row[2]:.0%}, {row[1]:.0%} ({_ideal_power(bench, rates, 0.1):.0%})"
                for row, rates in zip(true, unfair, strict=True)
            ),
            *[listed(false[:, 3:5].max(axis=0)), listed(true[:, 5:].min(axis=0))],
        ]


def independent_gaps(datasets):
    """The same for independent images, at 93% in all levels or all but one."""
    yield ["levels", "images in a level", "fair: `worse`, `differs`", "one level", "found by each"]
    for levels, images, low in [(2, 100, 0.83), (7, 100, 0.83), (14, 50, 0.76)]:
        bench = Bench(datasets, levels, images, size=1)
        draws = [bench.rates(rates, 0) for rates in (0.93, [low] + [0.93] * (levels - 1))]
        false, true = bench.shares(draws, _judge_gaps([0, 0.93 - low]), wanted=_GAPS)
        yield [str(levels), str(images), listed(false[:2]), f"{low:.0%}", listed(true[2:0:-1])]


def _judge_gaps(truths):
    """`truths` has, for each draw, how far its first level lies below the others."""

    def judge(tables, at):
        contrasts, gap, trend = (tables[name] for name in _GAPS)
        rest, reference = (contrasts[(contrasts.against == "(rest)") == is_] for is_ in (1, 0))
        first = rest[rest.level == "0"]
        return [
            either(rest, rest.verdict == "worse"),
            either(gap, gap.verdict == "differs"),
            either(first, first.verdict == "worse"),
            either(reference, reference.verdict == "worse"),
            either(trend, trend.verdict != "cannot tell"),
            either(first, covers(first, -truths[at])),
            either(gap, covers(gap, truths[at])),
        ]

    return judge


def listed(shares):
    return ", ".join(f"{share:.1%}" for share in shares)


def _ideal_power(bench, rates, correlation):
    layout, levels = bench.layout, len(rates)
    members = np.eye(levels)[layout.level] / np.bincount(layout.level)
    means = bench.rates(rates, correlation)(1000) @ members
    covariance = np.cov(means.T)
    variances = np.add.outer(*[covariance.diagonal()] * 2) - 2 * covariance + np.eye(levels)
    z = np.abs(means[:, :, None] - means[:, None, :]) / np.sqrt(variances)
    return np.mean(z.max(axis=(1, 2)) > stats.norm.isf(0.05 / (levels * (levels - 1))))


def comparisons(datasets):
    """Four levels. The candidate repeats the baseline's result on 70% of the photos."""
    cases = {
        "all alike": ([0.5] * 4, [0.5] * 4),
        "one worst level": ([0.3, 0.6, 0.7, 0.7], [0.5, 0.6, 0.7, 0.7]),
        "worst levels differ": ([0.3, 0.9, 0.9, 0.9], [0.9, 0.1, 0.9, 0.9]),
        "rare": ([0.03] * 4, [0.13] * 4),
    }
    yield ["clusters in a level", *(f"{case}: a level, the worst" for case in cases)]
    for clusters, layout in product((5, 20, 60), LAYOUTS):
        bench = Bench(2 * datasets, 4, clusters, LAYOUTS[layout])

        def pairs(old, other, bench=bench):
            def draw(count):
                baseline, fresh = (bench.rates(rates, 0.1)(count // 2) for rates in (old, other))
                candidate = np.where(bench.generator.random(fresh.shape) < 0.7, baseline, fresh)
                return np.stack([baseline, candidate], axis=1).reshape(count, -1)

            return draw

        def judge(tables, at):
            old, other = map(np.array, list(cases.values())[at])
            new, table = 0.7 * old + 0.3 * other, tables["comparisons"].query("model % 2 == 1")
            level, worst = (table[table.level == name] for name in ("0", "(worst)"))
            return [covers(level, new[0] - old[0]), covers(worst, new.min() - old.min())]

        found = bench.shares((pairs(*case) for case in cases.values()), judge, in_pairs=True)
        yield [f"{clusters}, {layout}", *(f"{level:.1%}, {worst:.1%}" for level, worst in found)]


def gate(datasets):
    """Four levels at 90%. The candidate loses some of the baseline's successes in the first level,
    and nothing elsewhere; with churn it also redraws 30% of all results. Correlations are 0.1.
    `--rule every` should seldom pass a loss of the tolerance, and seldom call it worse."""
    cases = {
        "tolerance 0.02, no churn": (0.02, 0, None),
        "tolerance 0.02": (0.02, 0.3, None),
        "tolerance 0.1": (0.1, 0.3, None),
        "errors times 1.5": (0.05, 0.3, 1.5),
    }
    yield ["clusters in a level", *(f"{case}: passes, worse" for case in cases)]
    shapes = [(c, name, 20) for c in (5, 20, 60) for name in LAYOUTS] + [(500, "nested", 1)]
    for clusters, layout, size in shapes:
        bench = Bench(2 * datasets, 4, clusters, LAYOUTS[layout], size)

        def pairs(loss, churn, _, bench=bench):
            def draw(count):
                old, fresh = (bench.rates(0.9, 0.1)(count // 2) for _ in range(2))
                lost = bench.rates(loss / 0.9, 0.1)(count // 2) * (bench.layout.level == 0)
                new = np.where(bench.generator.random(old.shape) < churn, fresh, old) * (1 - lost)
                return np.stack([old, new], axis=1).reshape(count, -1)

            return draw

        def judge(tables, at):
            tolerance, _, ratio = list(cases.values())[at]
            rows = tables["comparisons"].query("model % 2 == 1 and level != '(worst)'")
            # Only the first level need pass here, so this bounds the whole rule's share from above.
            first = rows[rows.level == "0"]
            if ratio:
                passes, fails = first.ratio_ci_high <= ratio, rows.ratio_ci_low > ratio
            else:
                passes, fails = first.gate_ci_low >= -tolerance, rows.gate_ci_high < -tolerance
            return [either(first, passes), either(rows, fails)]

        draws = (pairs(*case) for case in cases.values())
        found = bench.shares(draws, judge, in_pairs=True, wanted=[])
        yield [f"{clusters}, {layout if size > 1 else 'independent images'}", *map(listed, found)]


if __name__ == "__main__":
    run_studies([rate_coverage, gaps, independent_gaps, comparisons, gate], __doc__)
