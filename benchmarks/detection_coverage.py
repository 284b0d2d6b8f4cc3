"""How often a detector's intervals hold the truth, through the product's SQL, with crowded photos.

A photo has from 1 to 100 objects, most often a few, and a difficulty that all of them share.
"""

import argparse

import numpy as np
import pyarrow as pa
from scipy.special import expit

from benchmarks.simulation import Design, Simulator

AGGREGATIONS = {"detection_rate": "mean", "average_recall": "mean", "ap": "coco_ap"}


def drawn(generator, photos, thresholds):
    """Each object's photo and hits by IoU threshold; each detection's, ranked by score."""
    crowds = np.minimum(100, np.ceil(generator.lognormal(1, 1.2, photos))).astype(int)
    photo, ease = np.repeat(np.arange(photos), crowds), generator.normal(size=photos)
    quality = ease[photo] + generator.logistic(size=len(photo))
    hits = quality[:, None] > np.linspace(-1.5, 2, thresholds)
    false = np.repeat(np.arange(photos), generator.poisson(crowds * expit(-1 - ease)))
    found = np.flatnonzero(hits[:, 0])
    scores = np.r_[quality[found], -ease[false]] + generator.normal(size=len(found) + len(false))
    order = np.argsort(-scores)
    is_hit = np.r_[hits[found], np.zeros((len(false), thresholds), bool)][order]
    return photo, hits, np.r_[photo[found], false][order], is_hit


def true_figures(thresholds):
    photo, hits, _, is_hit = drawn(np.random.default_rng(1), 200_000, thresholds)
    areas = []
    for column in is_hit.T:
        precision = column.cumsum() / np.arange(1, len(column) + 1)
        best = np.r_[np.maximum.accumulate(precision[::-1])[::-1], 0]
        areas.append(best[np.searchsorted(column.cumsum() / len(photo), np.linspace(0, 1, 101))])
    return dict(zip(AGGREGATIONS, [hits[:, 0].mean(), hits.mean(), np.mean(areas)], strict=True))


def coverage(photos, datasets, thresholds=10):
    """Every dataset draws its own photos. Unit `100 * photo + n` is that photo's object n."""
    generator, parts = np.random.default_rng(photos), []
    for model in range(datasets):
        photo, hits, owner, is_hit = drawn(generator, photos, thresholds)
        units = 100 * photo + np.arange(len(photo)) - np.searchsorted(photo, photo)
        found = [[] for _ in range(photos)]
        for place, (at, row) in enumerate(zip(owner, is_hit.tolist(), strict=True)):
            found[at].append({"place": place, "is_hit": row})
        by_metric = [
            {"unit_id": units, "value": hits[:, 0].astype(float)},
            {"unit_id": units, "value": hits.mean(axis=1)},
            {"unit_id": 100 * np.arange(photos), "truth": np.bincount(photo), "detections": found},
        ]
        for metric, columns in zip(AGGREGATIONS, by_metric, strict=True):
            same = {"model": model, "prompt": "default", "metric": metric, "weight": 1.0}
            same |= {"topic": "face"} if "detections" in columns else {}
            count = len(columns["unit_id"])
            parts.append(pa.table(columns | {k: pa.repeat(v, count) for k, v in same.items()}))
    described = {"is_rate": True, "direction": "higher", "is_comparable": False}
    metrics = [{"metric": m, "aggregation": a, **described} for m, a in AGGREGATIONS.items()]
    metrics = [each | {"unit": "label" if each["metric"] == "ap" else "object"} for each in metrics]
    layout = Design(np.zeros(100 * photos, int), np.arange(100 * photos) // 100)
    with Simulator(layout).build(
        ["estimates"],
        observations=pa.concat_tables(parts, promote_options="permissive"),
        int_metrics=pa.Table.from_pylist(metrics),
    ) as database:
        sql = "select avg((? between ci_low and ci_high)::int) from estimates where metric = ?"
        return {
            metric: database.sql(sql, params=[float(truth), metric]).fetchall()[0][0]
            for metric, truth in true_figures(thresholds).items()
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs="+", default=[10, 30, 100])
    parser.add_argument("--datasets", type=int, default=1000)
    arguments = parser.parse_args()
    print("| photos | " + " | ".join(AGGREGATIONS) + " |")
    for photos in arguments.photos:
        found = coverage(photos, arguments.datasets)
        print(f"| {photos} | " + " | ".join(f"{each:.1%}" for each in found.values()) + " |")


if __name__ == "__main__":
    main()
