"""Simulated audits of each task, through the product's SQL and into the sentences of the answer.

The datasets of a scenario share their units and groups, and each is a model of its own.
"""

import duckdb
import numpy as np
import pyarrow as pa
from scipy import stats

from gaplens.paper.report import study
from gaplens.report.findings import answer
from gaplens.report.findings.facts import Facts
from gaplens.warehouse import table_names
from gaplens.warehouse.compiled import relations
from gaplens.warehouse.dbt_project import PACKAGED_PROJECT
from gaplens.warehouse.empty import empty_query
from gaplens.warehouse.in_memory import statistics

# The last dimension has levels of very unequal size, of which some are thin.
LEVELS = [[1] * 14, [1] * 2, [1] * 7, [3, 2, 1], [1] * 4, [40, 30, 15, 8, 3, 2, 1, 1]]
PUBLISHED = ["model_metrics", "estimates", "contrasts", "trends", "disparities", "ranked_gaps"]
_SEED = f"read_csv('{PACKAGED_PROJECT / 'seeds' / 'metrics.csv'}')"
# The tables of an audit that the answer reads, and that do not come from the statistics.
_REST_OF_THE_WAREHOUSE = """
    create or replace table dataset_summary as
        select 'image' as unit_noun, 'cluster' as cluster_noun, 5 as min_households;
    create or replace table audit_settings as
        select 'dataset.task' as setting, '"classification"' as value;
    create or replace table levels as from int_levels;
    create or replace table dimensions as from int_dimensions;
"""


class Catalog:
    """Each unit's cluster, and its level in each dimension. A cluster lies in one level of each."""

    def __init__(self, cluster, dimensions, seed=0):
        generator, count = np.random.default_rng(seed), cluster.max() + 1
        self.cluster, self.people = cluster, None
        self.groups = {}
        for at, shares in enumerate(LEVELS[:dimensions]):
            ends = np.cumsum(shares) / np.sum(shares)
            level = np.searchsorted(ends, (np.arange(count) + 0.5) / count)
            self.groups[f"d{at}"] = generator.permutation(level)[cluster]

    def luck(self, generator, datasets, correlation):
        """Datasets by units: standard normal values, of which a cluster's share `correlation`."""
        shared = generator.normal(size=(datasets, self.cluster.max() + 1))[:, self.cluster]
        noise = generator.normal(size=shared.shape)
        return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * noise

    def tables(self):
        units = np.arange(len(self.cluster))
        groups = self.groups | {"overall": np.full(len(units), "all")}
        levels = [
            {"dimension_id": at, "dimension": name, "level": str(level), "label": f"{name}.{level}"}
            for at, (name, column) in enumerate(groups.items())
            for level in np.unique(column)
        ]
        for at, level in enumerate(levels):
            level |= {"level_id": at, "position": at, "is_missing": False, "is_reference": False}
        dimensions = [
            {"dimension": name, "position": at, "is_lead": at == 0, "is_built_in": False}
            for at, name in enumerate(self.groups)
        ]
        tables = {
            "int_units": pa.table({"unit_id": units, "cluster_id": self.cluster}),
            "int_unit_groups": pa.table(
                {
                    "unit_id": np.tile(units, len(groups)),
                    "dimension": np.repeat([*groups], len(units)),
                    "level": np.concatenate([each.astype(str) for each in groups.values()]),
                }
            ),
            "int_levels": pa.Table.from_pylist(levels),
            "int_dimensions": pa.Table.from_pylist(dimensions),
            "stg_settings": pa.table({"min_clusters": [5]}),
        }
        return tables | ({"int_cluster_people": self.people} if self.people else {})


def observed(metric, where=None, topic=None, **columns):
    """Observations from arrays of datasets by units. `where` picks the units that count."""
    shape = np.broadcast_shapes(*(np.shape(each) for each in columns.values()))
    kept = np.broadcast_to(True if where is None else where, shape)
    model, unit = np.nonzero(kept)
    same = {"prompt": "default", "metric": metric, "weight": 1.0} | (
        {"topic": topic} if topic else {}
    )
    return pa.table(
        {"model": model, "unit_id": unit}
        | {name: np.broadcast_to(each, shape)[kept].astype(float) for name, each in columns.items()}
        | {name: pa.repeat(value, len(model)) for name, value in same.items()}
    )


def clusters(units, is_clustered):
    """Of 1 to 9 units each, or of one."""
    sizes = np.random.default_rng(units).integers(1, 10 if is_clustered else 2, units)
    return np.repeat(np.arange(units), sizes)[:units]


def classification(generator, datasets, dimensions, is_clustered, first=0.93, has_positive=True):
    """700 images, or 2,100 in clusters, at 93%. `first` is that of the first of 14 levels."""
    catalog = Catalog(clusters(2100 if is_clustered else 700, is_clustered), dimensions)
    accuracy = np.where(catalog.groups["d0"] == 0, first, 0.93)
    is_right = catalog.luck(generator, datasets, 0.3) < stats.norm.ppf(accuracy)
    observations = [observed("top1", value=is_right)]
    if has_positive:
        truth = generator.random(is_right.shape) < 0.5
        observations += [
            observed("true_positive_rate", truth, value=is_right),
            observed("false_positive_rate", ~truth, value=~is_right),
        ]
    return catalog, observations


def multi_label(generator, datasets, dimensions, is_clustered):
    """1,000 images with four labels, of which the rarest is absent from some levels."""
    catalog, observations = Catalog(clusters(1000, is_clustered), dimensions), []
    hardness = catalog.luck(generator, datasets, 0.3)
    for label, (prevalence, shift) in enumerate([(0.4, 2), (0.2, 1.5), (0.1, 2.5), (0.03, 1)]):
        truth = catalog.luck(generator, datasets, 0.3) < stats.norm.ppf(prevalence)
        noise = 0.6 * hardness + 0.8 * catalog.luck(generator, datasets, 0.3)
        score = shift * truth + noise * (2 * truth - 1)
        common = {"topic": f"label {label}", "truth": truth}
        observations += [
            observed("auroc", score=score, **common),
            observed("true_positive_rate", truth, value=score > shift / 2, **common),
            observed("false_positive_rate", ~truth, value=score > shift / 2, **common),
        ]
    return catalog, observations


def detection(generator, datasets, dimensions, is_clustered):
    """600 photos with 1 to 30 objects each, in groups of photos. A cluster has several photos."""
    crowds = np.minimum(30, np.ceil(np.random.default_rng(0).lognormal(0.5, 1, 600))).astype(int)
    photos = len(crowds)
    photo = np.r_[np.arange(photos), np.repeat(np.arange(photos), crowds)]  # photos, then objects
    catalog = Catalog(clusters(photos, is_clustered)[photo], dimensions)
    is_photo = np.arange(len(photo)) < photos
    ease = catalog.luck(generator, datasets, 0.3)[:, photo]
    is_found = ease + generator.logistic(size=ease.shape) > -1.5
    false = generator.poisson(np.exp(-1 - 0.5 * ease))
    observations = [
        observed("detection_rate", ~is_photo, value=is_found),
        observed("false_detections", is_photo, value=false),
    ]
    for model in range(datasets):
        hits = photo[is_found[model] & ~is_photo]
        owner = np.r_[hits, np.repeat(np.arange(photos), false[model, :photos])]
        is_hit = np.arange(len(owner)) < len(hits)
        found = [[] for _ in range(photos)]
        for place, at in enumerate(np.argsort(-1.5 * is_hit + generator.normal(size=len(owner)))):
            found[owner[at]].append({"place": place, "is_hit": [bool(is_hit[at])]})
        table = observed("ap", topic="face", truth=crowds[None]).drop_columns("model")
        table = table.append_column("model", pa.repeat(np.int64(model), photos))
        observations.append(table.append_column("detections", pa.array(found)))
    return catalog, observations


def pairs(generator, datasets, dimensions, is_clustered):
    """3,000 pairs, half of one person. Clustered, 420 people are each in about ten pairs; else
    every pair has people of its own. The two people of a pair are in the same groups."""
    count = 3000
    is_same, design = np.arange(count) % 2 == 0, np.random.default_rng(0)
    people = 2 * np.arange(count)[:, None] + np.arange(2)
    if is_clustered:  # 140 sets of three people
        three = design.permuted(np.tile(np.arange(3), (count, 1)), axis=1)[:, :2]
        people = 3 * design.integers(0, 140, count)[:, None] + three
    people[is_same, 1] = people[is_same, 0]
    catalog = Catalog(people[:, 0] // (3 if is_clustered else 2), dimensions)
    dyads, catalog.cluster = np.unique(np.sort(people), axis=0, return_inverse=True)
    members = np.unique(np.c_[np.arange(len(dyads)).repeat(2), dyads.ravel()], axis=0)
    catalog.people = pa.table([*members.T], ["cluster_id", "person_id"])
    effects = generator.normal(size=(datasets, people.max() + 1))[:, people].sum(axis=2)
    luck = 0.4 * effects + 0.8 * generator.normal(size=effects.shape)
    return catalog, [
        observed("false_non_match_rate", is_same, value=luck > 1.7),
        observed("false_match_rate", ~is_same, value=luck > 2),
    ]


def built(catalog, observations, wanted=PUBLISHED, **given):
    """A database in memory with the `wanted` tables, and what else the answer reads."""
    observations = pa.concat_tables(observations, promote_options="permissive")
    # As in `described_metrics`: a metric whose observations have a truth is a mean over labels.
    has_truth = "count(truth) > 0" if "truth" in observations.column_names else "false"
    metrics = duckdb.sql(
        f"""
        select * replace (if(is_by_label, 'label', unit) as unit), priority as position,
            true as is_built_in
        from {_SEED}
        inner join (select metric, {has_truth} as is_by_label from observations group by all)
            using (metric)
        """
    ).to_arrow_table()
    tables = catalog.tables() | {"observations": observations, "int_metrics": metrics} | given
    database = statistics(tables, [*wanted, "int_levels", "int_dimensions", "metrics"])
    present = table_names(database.execute(_REST_OF_THE_WAREHOUSE))
    for name, relation in relations().items():
        if relation.is_published and name not in present:
            database.execute(f"create table {name} as {empty_query(relation.columns)}")
    return database


def answers(catalog, observations, **given):
    """For each dataset in turn, the sentences of its answer."""
    with built(catalog, observations, **given) as database:
        facts = Facts(database, study)
        variants = sorted((m for m in facts.metrics if m["is_lead"]), key=lambda m: int(m["model"]))
        return [[said.sentence for said in answer.of_model(facts, each)] for each in variants]
