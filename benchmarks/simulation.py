"""Thousands of simulated datasets through the product's own dbt models, in one build.

The datasets of a scenario share one catalog, and each is a `model` of its own. Their outcomes go
straight into dbt's database, and dbt builds the statistics from there.
"""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from scipy import stats

from benchmarks.seeded import write_catalog
from gaplens.home import Home
from gaplens.plan import AuditPlan
from gaplens.settings import Settings
from gaplens.steps.answers import write_answers
from gaplens.steps.imports import IMPORTS, write_imported
from gaplens.steps.measures import write_measured_quality
from gaplens.steps.questions import write_questions
from gaplens.steps.rejections import write_rejected_rows
from gaplens.steps.scores import write_score_matrix
from gaplens.steps.sources import write_sources
from gaplens.warehouse import open_build
from gaplens.warehouse.dbt_runs import raise_on_failure, run_dbt

RATE, MEAN = "top1", "score"
_GROUPS = ["+int_dimensions", "+int_metrics"]
_ESTIMATES = [
    "int_outcomes",
    "int_series",
    "int_cluster_sums",
    "int_cells",
    "int_estimates",
    "estimates",
]
_DISPARITIES = ["int_influences", "int_level_covariances", "int_widest_differences", "disparities"]
_COMPARISONS = ["int_paired_differences", "int_worst_differences", "comparisons"]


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


def write_empty_sources(home: Home, **sections):
    """What dbt reads, for the home's catalog with its column `group`, and no model."""
    settings = {"dataset": {"catalog": "catalog.csv"}, "groups": {"group": "group"}, **sections}
    audit = AuditPlan(home, Settings.model_validate(settings).model_copy(update={"models": {}}))
    for kind in IMPORTS:
        write_imported(audit, kind)
    for write in (write_sources, write_questions, write_answers, write_rejected_rows):
        write(audit)
    write_score_matrix(audit)
    write_measured_quality(audit)


class Simulator:
    """A home whose groups are built once, for any number of runs on other outcomes."""

    def __init__(self, folder: Path, layout: Design):
        self.home = Home(folder)
        rows = [
            {"id": at, "topics": ["any"], "group": level, "cluster": cluster}
            for at, (level, cluster) in enumerate(zip(layout.level, layout.cluster, strict=True))
        ]
        write_catalog(folder / "catalog.csv", rows)
        write_empty_sources(self.home)
        self.build(_GROUPS)

    def run(self, values, metric=RATE, in_pairs=False):
        """`values` is datasets by images, and the tables' `model` is the dataset's number.

        With `in_pairs`, each odd dataset is compared with the even one before it.
        """
        model, image = np.indices(values.shape, np.int32).reshape(2, -1)
        outcomes = pa.table({"model": model, "image": image, "value": values.ravel()})
        with duckdb.connect(self.home.build_database) as database:
            database.register("simulated", outcomes)
            database.execute(
                "create or replace table int_metric_values as select model::varchar as model, "
                "'default' as prompt, ? as metric, image::varchar as image_id, "
                "null::varchar as topic, value from simulated",
                [metric],
            )
        self.build(_ESTIMATES + _DISPARITIES)
        if in_pairs:
            with duckdb.connect(self.home.build_database) as database:
                database.execute(
                    "create or replace table int_contests as select one.series_id, "
                    "other.series_id as baseline_series_id, false as is_identical "
                    "from int_series as one inner join int_series as other "
                    "on xor(one.model::int, 1) = other.model::int"
                )
            self.build(_COMPARISONS)
        with open_build(self.home) as database:
            return {
                name: database.sql(
                    f"select * replace (model::int as model) from {name} where dimension = 'group'"
                ).df()
                for name in ["estimates", "disparities", *["comparisons"] * in_pairs]
            }

    def build(self, models):
        arguments = ["build", "--no-write-json", "--indirect-selection=empty", "--select", *models]
        raise_on_failure(run_dbt(self.home, *arguments))
