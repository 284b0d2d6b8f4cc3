"""How often a remedy is called `better` on labels that are pure noise.

The product's own code finds the copies and fits the remedies, and its own SQL judges them.
"""

import argparse
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.planted import collection, rows_of
from benchmarks.simulation import Design, Simulator
from embeddings.vectors.blocks import unit
from gaplens.analysis.duplicates import near_duplicates
from gaplens.analysis.fitting import REMEDIES
from gaplens.analysis.neighbors import build_index
from gaplens.analysis.per_model import stacked
from gaplens.analysis.trial import FITS, OUTCOMES, Trial

WIDTH = 32
EVEN, UNEVEN = [0.25] * 4, [0.7, 0.1, 0.1, 0.1]


class Scene(NamedTuple):
    levels: int
    clusters: int
    size: int  # of a cluster
    copies: int  # so many photos in a row are near copies, and share a label
    shares: list[float]  # of the labels

    @property
    def layout(self):
        cluster = np.arange(self.clusters).repeat(self.size)
        return Design(cluster * self.levels // self.clusters, cluster)


SCENES = {
    "independent photos": Scene(4, 400, 1, 1, EVEN),
    "each cluster is copies of one photo": Scene(4, 80, 6, 6, EVEN),
    "the same, with one label at 70%": Scene(4, 80, 6, 6, UNEVEN),
    "the same, with two labels at 90% and 10%": Scene(4, 80, 6, 6, [0.9, 0.1]),
    "copies, and no cluster column": Scene(4, 480, 1, 4, EVEN),
    "copies that cross clusters": Scene(4, 60, 10, 4, EVEN),
    "20 levels, two labels at 85% and 15%": Scene(20, 200, 3, 1, [0.85, 0.15]),
}


def noise_trial(generator, scene):
    """The model has a favourite label, and the vectors show the level. Neither tells a label."""
    layout, topics = scene.layout, len(scene.shares)
    photo = np.arange(len(layout.level)) // scene.copies
    looks = generator.normal(size=(scene.levels, WIDTH))[layout.level[:: scene.copies]]
    originals = generator.normal(size=looks.shape) + 0.5 * looks + generator.normal(size=WIDTH)
    vectors = originals[photo] + 0.05 * generator.normal(size=(len(photo), WIDTH))
    labels = generator.choice(topics, len(originals), p=scene.shares)[photo]
    images = collection(vectors, labels, layout.cluster, topics)
    pairs = near_duplicates(images, build_index(images))
    copies = tuple(pc.index_in(pairs[side], images.ids).to_numpy() for side in (0, 1))
    prompts = {name: unit(generator.normal(size=(topics, WIDTH))) for name in ("default", "other")}
    return Trial(images, prompts, layout.level[rows_of(images.ids)], copies, seed=0)


def judged(simulator, trials):
    """The table `remedies`, in which each trial is a model."""
    outcomes, fits = {}, {}
    for model, trial in enumerate(trials):
        results = {remedy: trial.judge(remedy) for remedy in ["none", *REMEDIES]}
        outcomes[str(model)] = pa.concat_tables(table for table, _ in results.values())
        rows = [{"remedy": name, "is_unchanged": same} for name, (_, same) in results.items()]
        fits[str(model)] = pa.Table.from_pylist(rows, FITS)
    sources = {
        "analysis.remedy_outcomes": stacked(OUTCOMES, outcomes),
        "analysis.remedy_fits": stacked(FITS, fits),
    }
    with simulator.build(["remedies"], **sources) as database:
        return database.table("remedies").df()


def share_of_datasets(table, holds):
    return holds.groupby(table.model).any().mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=200, help="for each row")
    datasets = parser.parse_args().datasets
    print("| labels are noise, and | any `better` | any interval above zero | covered |")
    print("| --- | --- | --- | --- |")
    for seed, (name, scene) in enumerate(SCENES.items()):
        generator = np.random.default_rng(seed)
        trials = (noise_trial(generator, scene) for _ in range(datasets))
        table = judged(Simulator(scene.layout, with_overall=True), trials)
        # Whatever the labels' shares, no classifier's mean per-class recall beats another's.
        fitted = table.query("metric != 'top1' and remedy != 'best_prompt' and level == 'all'")
        shares = [
            share_of_datasets(table, table.verdict == "better"),
            share_of_datasets(table, table.ci_low > 0),
            ((fitted.ci_low <= 0) & (fitted.ci_high >= 0)).mean(),
        ]
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
