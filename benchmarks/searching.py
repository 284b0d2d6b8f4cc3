"""Simulated datasets through the product's own search for slices and intersections, in one build.

They share their images' labels, clusters and groups, and each is a `model` with its own vectors.
"""

import numpy as np
import pyarrow as pa

from benchmarks.planted import collection
from gaplens.analysis.per_model import stacked
from gaplens.analysis.slices import CANDIDATES, MEMBERS, propose
from gaplens.warehouse.in_memory import statistics


def search(labels, clusters, values, vectors=(), groups=None, is_rate=True):
    """A database with `kept_slices` and `slice_images` where `vectors` has a matrix for each of the
    first datasets, and with `intersections` where `groups` has each dimension's levels, from 0.
    `values` is datasets by images."""
    groups, units, sources = groups or {}, np.arange(len(labels)), {}
    proposed = []
    for each in vectors:
        images = collection(each, labels, clusters)
        proposed.append(propose(images, images.clusters, seed=0))
    for at, (name, schema) in enumerate([("candidates", CANDIDATES), ("members", MEMBERS)]):
        by_model = {str(model): tables[at] for model, tables in enumerate(proposed)}
        sources[f"analysis.slice_{name}"] = stacked(schema, by_model)
    parts = {"dimension": pa.array(groups, pa.string()), "parts": np.ones(len(groups), int)}

    model, unit = np.indices(values.shape, np.int32).reshape(2, -1)
    metric = {"metric": "m", "is_rate": is_rate, "direction": "higher", "unit": "image"}
    first = {"prompt": "default", "position": 1, "is_mean_of_outcomes": True, "is_replicate": False}
    first |= {"is_judged": True, "tolerance": 0.02}
    given = {
        **sources,
        "parquet.dimension_parts": parts,
        "observations": {
            "model": model,
            "prompt": pa.repeat("default", len(model)),
            "metric": pa.repeat("m", len(model)),
            "unit_id": unit,
            "value": values.ravel().astype(float),
            "weight": np.ones(len(model)),
        },
        "int_metrics": pa.Table.from_pylist([metric]),
        "model_metrics": pa.Table.from_pylist(
            [{"model": str(at), **metric, **first} for at in range(len(values))]
        ),
        "int_units": {"unit_id": units, "cluster_id": clusters},
        "int_own_topics": {"image_id": units.astype(str), "labels": labels[:, None].tolist()},
        "stg_settings": {"min_clusters": [5], "tolerance": [0.02]},
        **(_grouped(groups, units) if groups else {}),
    }
    wanted = ["slice_images"] * bool(proposed) + ["intersections"] * bool(groups)
    return statistics({name: pa.table(each) for name, each in given.items()}, wanted)


def _grouped(groups, units):
    levels = [(name, str(level)) for name, each in groups.items() for level in np.unique(each)]
    return {
        "int_unit_groups": {
            "unit_id": np.tile(units, len(groups)),
            "dimension": np.repeat([*groups], len(units)),
            "level": np.concatenate([*groups.values()]),
        },
        "int_levels": pa.Table.from_pylist(
            [
                {"level_id": at, "dimension": name, "level": level, "label": level}
                | {"is_missing": False}
                for at, (name, level) in enumerate(levels)
            ]
        ),
        "int_dimensions": {
            "dimension": [*groups],
            "position": np.arange(len(groups)),
            "levels": [len(np.unique(each)) for each in groups.values()],
        },
    }


def best_overlaps(database, looks):
    """For each dataset, the largest intersection over union of its look and a `worse` slice."""
    query = """
        select model::int, list(image_id::int) from slice_images
        semi join (from kept_slices where verdict = 'worse') using (model, slice)
        group by model, slice
    """
    best = np.zeros(len(looks))
    for model, rows in database.sql(query).fetchall():
        if model < len(looks):
            shared = looks[model][rows].sum()
            best[model] = max(best[model], shared / (len(rows) + looks[model].sum() - shared))
    return best
