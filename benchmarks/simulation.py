"""Thousands of simulated datasets through the product's own dbt models, in one build.

The datasets of a scenario share their units and groups, and each is a `model` of its own. Their
observations go in by the statistics' entrance.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import stats

from gaplens.warehouse.in_memory import statistics

RATE, MEAN = "rate", "mean"
TOLERANCE = 0.02


@dataclass
class Design:
    """Each image's level and cluster."""

    level: np.ndarray
    cluster: np.ndarray


def design(levels, clusters, is_spanning=False, size=20, seed=0):
    """`clusters` in each level, of unequal sizes around `size`. A spanning one is in all."""
    generator = np.random.default_rng([seed, levels, clusters])
    sizes = np.maximum(1, generator.lognormal(np.log(size), 0.5 * (size > 1), levels * clusters))
    cell = np.repeat(np.arange(levels * clusters), sizes.round().astype(int))
    return Design(cell // clusters, cell % clusters if is_spanning else cell)


def successes(generator, layout, rates, correlation, datasets):
    """Datasets by images of 0 and 1. A cluster's own rate is beta-distributed around its level's,
    and a cluster that is lucky in one level is as lucky in the others."""
    levels = layout.level.max() + 1
    chance = np.broadcast_to(rates, levels)[layout.level]
    if np.any(correlation):
        luck = generator.random((datasets, layout.cluster.max() + 1))
        scales = np.broadcast_to(1 / np.asarray(correlation) - 1, levels)[layout.level]
        cells, at = np.unique([layout.cluster, chance, scales], axis=1, return_inverse=True)
        cluster, rate, scale = cells
        chance = stats.beta.ppf(luck[:, cluster.astype(int)], rate * scale, (1 - rate) * scale)[
            :, at
        ]
    return (generator.random((datasets, len(layout.level))) < chance).astype(float)


def measurements(generator, layout, means, correlation, datasets):
    """Normal values of variance 1."""
    effects = generator.normal(size=(datasets, layout.cluster.max() + 1))[:, layout.cluster]
    noise = generator.normal(size=effects.shape)
    centre = np.broadcast_to(means, layout.level.max() + 1)[layout.level]
    return centre + np.sqrt(correlation) * effects + np.sqrt(1 - correlation) * noise


class Simulator:
    """Units in the levels of one dimension, `group`, for any number of runs on other outcomes.
    The levels are in order, and the last is the reference."""

    def __init__(self, layout: Design, with_overall=False):
        units, steps = np.arange(len(layout.level)), range(layout.level.max() + 1)
        groups = {"group": layout.level.astype(str)}
        levels = [{"dimension": "group", "level": str(step), "step": step} for step in steps]
        if with_overall:
            groups["overall"] = np.full(len(units), "all")
            levels.append({"dimension": "overall", "level": "all", "step": None})
        for at, level in enumerate(levels):
            level |= {"level_id": at, "dimension_id": [*groups].index(level["dimension"])}
            level |= {"is_missing": False, "is_reference": at == steps[-1]}
        self.given = {
            "int_units": {"unit_id": units, "cluster_id": layout.cluster},
            "int_unit_groups": {
                "unit_id": np.tile(units, len(groups)),
                "dimension": np.repeat([*groups], len(units)),
                "level": np.concatenate([*groups.values()]),
            },
            "int_levels": pa.Table.from_pylist(levels),
            "int_dimensions": {"dimension": ["group"], "is_lead": [True]},
            "stg_settings": {"min_clusters": [5], "tolerance": [TOLERANCE]},
        }

    def run(self, values, metric=RATE, in_pairs=False, wanted=("estimates", "disparities")):
        """`values` is datasets by units, and the tables' `model` is the dataset's number.

        With `in_pairs`, each odd dataset is compared with the even one before it.
        """
        model, unit = np.indices(values.shape, np.int32).reshape(2, -1)
        # Models are compared where they share a metric, so each pair has one of its own.
        metrics = range((len(values) + 1) // 2)
        described = {"is_rate": metric == RATE, "direction": "higher", "is_comparable": True}
        wanted = [*wanted, *["comparisons"] * in_pairs]
        with self.build(
            wanted,
            observations={
                "model": model,
                "prompt": pa.repeat("default", len(model)),
                "metric": model // 2,
                "unit_id": unit,
                "value": values.ravel(),
                "weight": np.ones(len(model)),
            },
            int_metrics=pa.Table.from_pylist(
                [{"metric": each, "aggregation": "mean", **described} for each in metrics]
            ),
        ) as database:
            return {
                name: database.sql(
                    f"select * replace (model::int as model) from {name} where dimension = 'group'"
                ).df()
                for name in wanted
            }

    def build(self, wanted, **given):
        tables = {name: pa.table(columns) for name, columns in (self.given | given).items()}
        return statistics(tables, wanted)


def run_studies(every, description):
    """A command that prints Markdown tables. A study yields its header, and then its rows."""
    studies = {study.__name__: study for study in every}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--datasets", type=int, default=1000, help="for each cell")
    parser.add_argument("--only", choices=studies, nargs="+", default=list(studies))
    arguments = parser.parse_args()
    for name in arguments.only:
        print(f"\n{' '.join(studies[name].__doc__.split())}\n")
        for at, row in enumerate(studies[name](arguments.datasets)):
            print(f"| {' | '.join(row)} |", flush=True)
            if at == 0:
                print("|" + " --- |" * len(row))
