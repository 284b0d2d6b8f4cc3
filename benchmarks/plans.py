"""Whether the sizes that `gaplens plan` and `data_needed` give have the promised power."""

import numpy as np
import pandas as pd
import pyarrow as pa

import gaplens
from benchmarks import audits
from benchmarks.simulation import Design, run_studies, successes

_MOST_VALUES = 1_000_000  # in one batch of datasets
GAPS = [
    {"rate": 0.9, "gap": 0.05, "groups": 7},
    {"rate": 0.9, "gap": 0.05, "groups": 2},
    {"rate": 0.7, "gap": 0.2, "groups": 4},
    {"rate": 0.98, "gap": 0.06, "groups": 14},
    {"rate": 0.05, "gap": 0.1, "groups": 3, "power": 0.95},
    {"rate": 0.9, "gap": 0.1, "groups": 5, "power": 0.5},
    {"rate": 0.9, "gap": 0.1, "groups": 4, "dimensions": 4},
    {"rate": 0.9, "gap": 0.1, "groups": 4, "per_cluster": 5},
    {"rate": 0.9, "gap": 0.1, "groups": 2, "per_cluster": 4, "correlation": 0.5},
    {"rate": 0.8, "gap": 0.15, "groups": 4, "per_cluster": 20, "correlation": 0.05},
    {"rate": 0.9, "gap": 0.1, "groups": 4, "per_cluster": 10, "correlation": 0},
    {"rate": 0.9, "gap": 0.2, "groups": 3, "per_cluster": 20},
    {"rate": 0.9, "gap": 0.3, "groups": 3, "per_cluster": 10, "correlation": 0.05},
]
TOLERANCES = [
    {"rate": 0.9, "tolerance": 0.05, "groups": 4},
    {"rate": 0.9, "tolerance": 0.02, "groups": 2, "disagreement": 0.02},
    {"rate": 0.7, "tolerance": 0.1, "groups": 7, "power": 0.9},
    {"rate": 0.98, "tolerance": 0.02, "groups": 2},
    {"rate": 0.9, "tolerance": 0.08, "groups": 3, "per_cluster": 5},
]
LIMITS = [
    {"rate": 0.93, "required": 0.9, "groups": 4},
    {"rate": 0.98, "required": 0.9, "groups": 7},
    {"rate": 0.02, "required": 0.05, "groups": 2, "power": 0.9},
    {"rate": 0.9, "required": 0.8, "groups": 3, "per_cluster": 5},
    {"rate": 0.9, "required": 0.8, "groups": 3, "per_cluster": 10, "correlation": 0.02},
    {"rate": 0.95, "required": 0.9, "groups": 2, "per_cluster": 3, "correlation": 0.4},
    {"rate": 0.7, "required": 0.6, "groups": 6, "per_cluster": 8, "correlation": 0.1},
    {"rate": 0.03, "required": 0.1, "groups": 4, "per_cluster": 15},
]
# A pilot's clusters in each of two levels, the photos of each, and the two models' disagreement.
PILOTS = [
    *[(100, 1, 0.01), (300, 1, 0.005), (1000, 1, 0.005), (300, 1, 0.02), (100, 1, 0.05)],
    *[(100, 1, 0.18), (30, 5, 0.01), (100, 5, 0.005), (30, 5, 0.05)],
]
TOLERANCE = 0.02  # an audit's default


def planned(plan):
    """The catalog of a test set of the planned size, and each image's level in its first
    dimension. Any other dimension deals the same clusters into as many levels."""
    asked, generator = plan.assumed, np.random.default_rng(0)
    cluster = np.arange(plan.people).repeat(int(asked["per_cluster"]))
    catalog, level = audits.Catalog(cluster, 0), np.arange(plan.people) // plan.people_per_group
    for at in range(asked["dimensions"]):
        catalog.groups[f"d{at}"] = (generator.permutation(level) if at else level)[cluster]
    return catalog, Design(level[cluster], cluster)


def gap_found(plan, generator, datasets):
    """For each dataset, whether the first level has a sure gap."""
    (catalog, layout), asked = planned(plan), plan.assumed
    rates = np.full(asked["groups"], max(asked["rate"], 1 - asked["rate"]))
    rates[0] -= asked["gap"]
    right = successes(generator, layout, rates, asked["correlation"], datasets)
    query = "select is_sure from contrasts where dimension = 'd0' and level = '0'"
    with audits.built(catalog, [audits.observed("top1", value=right)], ["contrasts"]) as built:
        return built.sql(query).df().is_sure.tolist()


def comparison_passed(plan, generator, datasets):
    """For each pair of equally good models, whether every level's bound is within the tolerance."""
    (catalog, layout), asked = planned(plan), plan.assumed
    rate, independent = asked["rate"], 2 * asked["rate"] * (1 - asked["rate"])
    old, new = (successes(generator, layout, rate, asked["correlation"], datasets) for _ in "ab")
    new = np.where(generator.random(new.shape) < asked["disagreement"] / independent, new, old)
    query = f"""
        select min(gate_ci_low) >= -{asked["tolerance"]} as passes from int_paired_differences
        where series_id > baseline_series_id group by series_id
    """
    with _compared(catalog, old, new, "int_paired_differences") as built:
        return built.sql(query).df().passes.tolist()


def _compared(catalog, old, new, table, where=True):
    """A database in which each dataset of `new` is compared with the same one of `old`."""
    both, where = np.concatenate([old, new]), np.tile(np.broadcast_to(where, old.shape), (2, 1))
    observations = audits.observed("top1", where, value=both)
    # Series are numbered from 1 in the order of their names, and only these pairs are compared.
    names = np.char.zfill(observations["model"].to_numpy().astype(str), 6)
    observations, ids = observations.set_column(0, "model", [names]), 1 + np.arange(len(both))
    contests = {
        "series_id": ids,
        "baseline_series_id": np.roll(ids, len(old)),
        "is_identical": ids < 0,
    }
    return audits.built(catalog, [observations], [table], int_contests=pa.table(contests))


def after_pilot(clusters, per_cluster, disagreement, datasets):
    """Each pilot of two equally good models asks `data_needed` for the size of its first level, and
    a new test set of that size is drawn. Returns the median size, how often a true loss of the
    tolerance is then found, and how often an equally good model passes the gate there."""
    generator = np.random.default_rng(clusters)

    def first_level(sizes, levels, loss, table):
        cluster = np.arange(levels * sizes.max()).repeat(per_cluster)
        catalog, layout = audits.Catalog(cluster, 0), Design(cluster % levels, cluster)
        catalog.groups["d0"], correlation = layout.level, 0.15 * (per_cluster > 1)
        old, new = (successes(generator, layout, 0.9, correlation, len(sizes)) for _ in "ab")
        new = np.where(generator.random(new.shape) < disagreement / 0.18, new, old)
        new *= generator.random(new.shape) >= loss / 0.9
        query = f"from {table} where (dimension, level) = ('d0', '0') and model > baseline_model"
        with _compared(catalog, old, new, table, cluster < levels * sizes[:, None]) as built:
            return built.sql(query).df()

    asked = first_level(np.full(datasets, clusters), 2, 0, "data_needed")
    sizes = asked.clusters_per_level.to_numpy(int)
    batches = np.array_split(np.sort(sizes), 1 + 2 * per_cluster * sizes.sum() // _MOST_VALUES)
    worse, same = (
        pd.concat(first_level(each, 1, loss, "comparisons") for each in batches)
        for loss in (TOLERANCE, 0)
    )
    passes = same.gate_ci_low >= -TOLERANCE
    return np.median(sizes), (worse.verdict == "worse").mean(), passes.mean()


def requirement_met(plan, generator, datasets):
    """For each dataset, whether every level's interval is on the right side of the limit."""
    (catalog, layout), asked = planned(plan), plan.assumed
    values = successes(generator, layout, asked["rate"], asked["correlation"], datasets)
    limit = asked["required"]
    test = f"min(ci_low) >= {limit}" if limit < asked["rate"] else f"max(ci_high) <= {limit}"
    with audits.built(catalog, [audits.observed("top1", value=values)], ["estimates"]) as built:
        return (
            built.sql(f"select {test} as passes from estimates group by model").df().passes.tolist()
        )


def power(succeeds, plan, datasets):
    generator, at_once = np.random.default_rng(plan.photos), max(1, _MOST_VALUES // plan.photos)
    sizes = (min(at_once, datasets - done) for done in range(0, datasets, at_once))
    return np.mean([each for size in sizes for each in succeeds(plan, generator, size)])


def _rows(succeeds, questions, datasets):
    yield ["arguments", "photos for each group", "promised", "simulated"]
    for question in questions:
        plan = gaplens.plan(**question)
        flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in question.items())
        shares = plan.assumed["power"], power(succeeds, plan, datasets)
        yield [f"`{flags}`", f"{plan.per_group:,}", *(f"{share:.0%}" for share in shares)]


def gaps(datasets):
    """How often an audit finds a sure gap for the one group that is behind."""
    return _rows(gap_found, GAPS, datasets)


def comparisons(datasets):
    """How often an equally good candidate is within the tolerance in every group."""
    return _rows(comparison_passed, TOLERANCES, datasets)


def requirements(datasets):
    """How often a model meets a requirement in every group."""
    return _rows(requirement_met, LIMITS, datasets)


def pilots(datasets):
    """How often the size that `data_needed` gives after a pilot settles a comparison."""
    yield ["clusters", "photos in each", "disagreement", "median size", "loss found", "gate passed"]
    for clusters, per_cluster, disagreement in PILOTS:
        size, *shares = after_pilot(clusters, per_cluster, disagreement, datasets)
        given = [str(clusters), str(per_cluster), f"{disagreement:.1%}"]
        yield [*given, f"{size:,.0f}", *(f"{share:.0%}" for share in shares)]


if __name__ == "__main__":
    run_studies([gaps, comparisons, requirements, pilots], __doc__)
