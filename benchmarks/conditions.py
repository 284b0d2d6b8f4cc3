"""Conditions: how often an equal harm is called unequal, and how often a greater one is found."""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import stats

from benchmarks import audits
from benchmarks.simulation import run_studies
from gaplens.steps.conditions.pairing import DATASET, RESULTS, paired_influences
from gaplens.warehouse.in_memory import statistics

_AT_ONCE = 100
CLEAN = 0.93
HARMS = {"none": 0.93, "slight": 0.91, "strong": 0.75, "severe": 0.5}  # the accuracy under each


def effects(catalog, clean, changed):
    """The table `condition_effects`. `clean` is a list of observations, and `changed` has such a
    list for each condition."""

    def entrance(observations, names):
        with audits.built(catalog, observations, names) as database:
            return {name: database.table(name).to_arrow_table() for name in names}

    given = entrance(clean, [*DATASET, *RESULTS, "stg_settings", "int_metric_roles"])
    judged = given["int_metrics"]["metric"].to_pylist()
    rows = [
        paired_influences(name, given, entrance(each, RESULTS), judged)
        for name, each in changed.items()
    ]
    given |= {
        "analysis.tried_conditions": pa.table({"condition": [*changed]}),
        "analysis.condition_influences": pa.concat_tables(rows),
    }
    with statistics(given, ["condition_effects"]) as database:
        return database.table("condition_effects").df()


def simulated(datasets, dimensions, layout, accuracies, seed=0):
    """`accuracies` has, for each condition, a function from the catalog to each unit's accuracy.
    A photo that is hard when clean tends to be hard under a condition too."""
    generator, found = np.random.default_rng([seed, dimensions]), []
    catalog = audits.Catalog(audits.clusters(*layout[:2]), dimensions)
    if layout[2]:  # each cluster is in both levels of the second dimension
        catalog.groups["d1"] = np.arange(len(catalog.cluster)) % 2
    for done in range(0, datasets, _AT_ONCE):
        count = min(_AT_ONCE, datasets - done)
        luck = catalog.luck(generator, count, 0.3)
        clean = [audits.observed("top1", value=luck < stats.norm.ppf(CLEAN))]
        changed = {}
        for name, accuracy in accuracies.items():
            own = 0.95 * luck + np.sqrt(1 - 0.95**2) * catalog.luck(generator, count, 0.3)
            changed[name] = [audits.observed("top1", value=own < stats.norm.ppf(accuracy(catalog)))]
        rows = effects(catalog, clean, changed)
        found.append(rows.assign(model=rows.model.astype(int) + done))
    return pd.concat(found)


LAYOUTS = {
    "700 independent": (700, False, False),
    "2,100 in clusters": (2100, True, False),
    "2,100 in clusters that span levels": (2100, True, True),
}


def equal_shares(datasets, dimensions, layout, harms=HARMS):
    """The share of audits with an unequal effect, and the lowest coverage of a change under any
    condition."""
    accuracies = {name: lambda _, rate=rate: rate for name, rate in harms.items()}
    rows = simulated(datasets, dimensions, layout, accuracies)
    unequal = rows[rows.verdict.isin(["worse", "better"])].model.nunique() / datasets
    solid = rows[~rows.is_thin_evidence]
    truth = solid.condition.map(harms) - CLEAN
    is_covered = (solid.ci_low <= truth) & (truth <= solid.ci_high)
    return unequal, is_covered.groupby([solid.condition, solid.dimension]).mean().min()


def equal_harm(datasets):
    """Every group has 93% on the clean photos, and then 93%, 91%, 75% or 50%. How often an audit
    calls some effect unequal; and the lowest coverage of a change, over conditions and
    dimensions."""
    yield ["images", "one condition, 2 dimensions", "four conditions, 6 dimensions"]
    for name, layout in LAYOUTS.items():
        found = [
            equal_shares(datasets, 2, layout, {"strong": HARMS["strong"]}),
            equal_shares(datasets, 6, layout),
        ]
        yield [name, *(f"{unequal:.1%}; {covered:.1%}" for unequal, covered in found)]


def unequal_harm(datasets):
    """A condition takes one of two groups from 93% to 80%, and the other to 90%. How often that is
    found, beside three harmless conditions and with two dimensions."""
    yield ["images", "found"]
    accuracies = {name: lambda _: CLEAN for name in "abc"}
    accuracies["harm"] = lambda catalog: np.where(catalog.groups["d1"] == 0, 0.8, 0.9)
    for name, layout in LAYOUTS.items():
        rows = simulated(datasets, 2, layout, accuracies)
        own = rows.query("condition == 'harm' and dimension == 'd1' and level == '0'")
        yield [name, f"{(own.verdict == 'worse').mean():.1%}"]


if __name__ == "__main__":
    run_studies([equal_harm, unequal_harm], __doc__)
