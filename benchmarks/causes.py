"""How often the tables of causes are right, on simulated datasets run through the dbt models."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import stats

from benchmarks.seeded import write_catalog
from benchmarks.simulation import Design, design, successes
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import Settings
from gaplens.steps.sources import source_tables
from gaplens.warehouse.in_memory import InMemory

TOPICS = np.array(list("abcde"))
TOLERANCE = 0.1
SURE = ["remains", "partly explained", "appears", "reversed"]
LAYOUTS = {
    "2 levels of 6 clusters": design(2, 6),
    "2 levels of 30 clusters": design(2, 30),
    "2 levels, 30 spanning clusters": design(2, 30, is_spanning=True),
    "7 levels of 20 clusters": design(7, 20, size=10),
    "2 levels of 1,000 independent images": design(2, 1000, size=1),
    "40 levels of 25 independent images": design(40, 25, size=1),
}


def built(folder: Path, catalog: pd.DataFrame, sources: dict, tables: list[str]):
    """These tables, where `sources` stand in for what Python would write."""
    rows = catalog.assign(id=catalog.index, topics=catalog.topics.map(list)).to_dict("records")
    write_catalog(folder / "catalog.csv", rows)
    settings = {"dataset": {"catalog": "catalog.csv"}, "groups": {"group": "group"}}
    settings["models"] = {"unread": {"predictions": "none.csv"}}  # the default model needs photos
    checked = Settings.model_validate(settings | {"analysis": {"tolerance": TOLERANCE}})
    audit = AuditPlan(Home(folder), checked)
    given = source_tables(checked, audit.task, audit.scope, audit.jobs)
    given |= {name: pa.table(frame) for name, frame in sources.items()}
    warehouse = InMemory({f"parquet.{name}": table for name, table in given.items()})
    return [warehouse.execute(f"from {name} where dimension = 'group'").df() for name in tables]


def long(values: np.ndarray, row: str, cell: str) -> pd.DataFrame:
    """Datasets by images, as one row for each of the two."""
    dataset, image = np.indices(values.shape).reshape(2, -1)
    names = np.arange(max(values.shape)).astype(str).astype(object)
    return pd.DataFrame({row: names[dataset], "image_id": names[image], cell: values.ravel()})


def explanations(folder: Path, layout: Design, datasets: int) -> dict[str, float]:
    """The first level's photos are blurrier and darker, by 1.2 standard deviations."""
    generator = np.random.default_rng(0)
    images, clusters, is_first = len(layout.level), layout.cluster.max() + 1, layout.level == 0

    def of_cluster(*shape):
        return generator.normal(size=(*shape, clusters))[..., layout.cluster]

    blur, dark = 0.4 * of_cluster(2) + 0.9 * generator.normal(size=(2, images)) + 1.2 * is_first
    measures = {"sharpness": -blur, "brightness": -dark, "resolution": of_cluster().round()}
    quality = pd.DataFrame(measures).reset_index(names="catalog_row")
    blur, dark = stats.norm.cdf([blur - 0.6, dark - 0.6])
    errors = {
        "fair": np.full(images, 0.3),
        "rare": np.full(images, 0.04),
        "blur": 0.15 + 0.7 * blur,
        "both": 0.15 + 0.35 * (blur + dark),
        "own": 0.2 + 0.25 * is_first,
    }
    error = np.repeat(list(errors.values()), datasets, axis=0)
    luck = 2 * stats.norm.cdf(of_cluster(len(error))) - 1
    is_wrong = generator.random(error.shape) < error + luck * error.min(axis=1, keepdims=True)
    # Half of a cluster's mistakes go its own way, so that confusions are clustered too.
    habit = generator.integers(1, len(TOPICS), (len(error), clusters))[:, layout.cluster]
    chance = generator.integers(1, len(TOPICS), error.shape)
    shift = is_wrong * np.where(generator.random(error.shape) < 0.5, habit, chance)
    topic = generator.integers(len(TOPICS), size=images)
    held, within, confusions = built(
        folder,
        pd.DataFrame({"group": layout.level, "cluster": layout.cluster, "topics": TOPICS[topic]}),
        {
            "imported_predictions": long(
                TOPICS[(topic + shift) % len(TOPICS)], "model", "predicted"
            ),
            "measured_quality": quality.melt("catalog_row", None, "measure", "number"),
        },
        ["held_equal_gaps", "gaps_within", "particular_confusions"],
    )

    def share(table, scenario, condition):
        """Of the scenario's datasets, those with such a row."""
        models = table.query(condition).model.astype(int)
        return models[models // datasets == list(errors).index(scenario)].nunique() / datasets

    for table in (held, within):
        # The first level is part of any other's rest, by about its share of it.
        others = images - np.bincount(layout.level)[table.worst_level.astype(int)]
        table["truth"] = 0.25 * np.where(table.worst_level == "0", 1, -is_first.sum() / others)
    missed = "(ci_low > truth or ci_high < truth)"
    sharp, all_three = "held_equal == 'sharpness' and ", "held_equal == 'photo quality' and "
    fair = {
        "a held gap": (held, "verdict != 'cannot tell'"),
        "a gap within": (within, "verdict != 'cannot tell'"),
        "a particular confusion": (confusions, "is_particular"),
    }
    is_sure, is_explained = f"verdict in {SURE}", "verdict == 'explained'"
    return {
        **{
            f"fair: {name}": max(share(table, scenario, claim) for scenario in ("fair", "rare"))
            for name, (table, claim) in fair.items()
        },
        "all blur: a gap is left": share(held, "blur", sharp + is_sure),
        "all blur: explained": share(held, "blur", sharp + is_explained),
        "blur and dark: a gap is left": share(held, "both", all_three + is_sure),
        "blur and dark: explained": share(held, "both", all_three + is_explained),
        "own: explained by anything": share(held, "own", is_explained),
        "own: a gap is left": share(held, "own", sharp + is_sure),
        "own: held gap covered": 1 - share(held, "own", sharp + missed),
        "own: gaps within covered": 1 - share(within, "own", missed),
    }


def two_models(folder: Path, layout: Design, correlation: float, shortfall: float, datasets: int):
    """Each dataset is a metric. Model a is short in the first level. Model b is short nowhere,
    and where a is not short, they agree on 60% of the photos or more."""
    generator = np.random.default_rng(len(layout.level))
    other, b = np.split(successes(generator, layout, 0.75, correlation, 2 * datasets), 2)
    a = np.where(generator.random(b.shape) < 0.6, b, other)
    a *= generator.random(b.shape) >= (layout.level == 0) * shortfall / 0.75
    outcomes = [long(v, "metric", "value").assign(model=m) for m, v in {"a": a, "b": b}.items()]
    tables = built(
        folder,
        pd.DataFrame({"group": layout.level, "cluster": layout.cluster, "topics": "a"}),
        {"imported_outcomes": pd.concat(outcomes).assign(direction="higher", position=1)},
        ["data_needed", "disparities", "comparisons"],
    )
    return [table[table.model == "a"] for table in tables]


def settled(folder: Path, question: str, datasets: int, levels=2, correlation=0.1, **shape):
    """What pilots of 15 clusters a level typically ask for, and how often that many settle it."""
    pilot = design(levels, 15, **shape)
    needed, _, _ = two_models(folder, pilot, correlation, 0, min(datasets, 100))
    level = {"disparity": "none", "comparison": "0", "gate": "(worst)"}[question]
    size = int(needed[needed.level.fillna("none") == level].clusters_per_level.median())
    shortfall = 0 if question == "gate" else TOLERANCE
    full = design(levels, size, **shape)
    _, gaps, comparisons = two_models(folder, full, correlation, shortfall, datasets)
    rows = comparisons[comparisons.level == level]
    hits = {
        "disparity": gaps.verdict == "differs",
        "comparison": rows.verdict == "worse",
        "gate": rows.ci_low >= -TOLERANCE,
    }
    return size, hits[question].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=400)
    parser.add_argument("--part", choices=["explanations", "sizes"])
    arguments = parser.parse_args()
    shapes = {
        "2 levels, clusters of 10": {"size": 10},
        "2 levels, spanning clusters": {"size": 10, "is_spanning": True},
        "4 levels, clusters of 10": {"size": 10, "levels": 4},
        "2 levels, independent images": {"size": 1, "correlation": 0},
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, layout in LAYOUTS.items() if arguments.part != "sizes" else []:
            shares = explanations(Path(folder), layout, arguments.datasets)
            print(name, *(f"  {k}: {v:.1%}" for k, v in shares.items()), sep="\n", flush=True)
        for name, shape in shapes.items() if arguments.part != "explanations" else []:
            for question in ("disparity", "comparison", "gate"):
                size, share = settled(Path(folder), question, arguments.datasets, **shape)
                print(f"{name}, {question}: {size} clusters settle {share:.0%}", flush=True)


if __name__ == "__main__":
    main()
