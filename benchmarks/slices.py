"""False alarms and power of the search for slices and intersections, on simulated datasets."""

import argparse

import numpy as np
from scipy import special

from benchmarks.searching import best_overlaps, search
from benchmarks.simulation import Design, design, measurements, successes
from embeddings.vectors.blocks import unit

IMAGES, WIDTH, TOPICS = 1200, 64, 6
STRENGTHS = np.linspace(4, 1.5, TOPICS)  # how far each label lies along its own direction
EASY_TO_HARD = np.linspace(0.97, 0.6, TOPICS)


def layout(cluster_size, is_one_label=True):
    """A Design whose levels are the labels. A cluster has one label, or else any."""
    clusters = design(1, IMAGES // cluster_size, size=cluster_size).cluster[:IMAGES]
    drawn = np.random.default_rng(0).integers(TOPICS, size=len(clusters))
    return Design(drawn[clusters] if is_one_label else drawn, clusters)


def draw_vectors(generator, images, likeness):
    """Unit noise, of whose variance a cluster shares `likeness`; and the topics' directions."""
    own, shared = generator.standard_normal((2, len(images.level), WIDTH))
    topics = unit(generator.normal(size=(TOPICS, WIDTH)))
    noise = np.sqrt(1 - likeness) * own + np.sqrt(likeness) * shared[images.cluster]
    return noise + (STRENGTHS[:, None] * topics)[images.level], topics


def with_look(generator, images, strength, share=0.08):
    """Vectors, and which of them have a look that lies `strength` deviations from the rest."""
    has_look = generator.permutation(len(images.level)) < share * len(images.level)
    look = strength * unit(generator.normal(size=WIDTH))
    return draw_vectors(generator, images, 0)[0] + has_look[:, None] * look, has_look


def false_alarms(generator, datasets):
    scenarios = {
        "independent photos": (layout(1), EASY_TO_HARD, 0),
        "5 near copies that mostly fail together": (layout(5), EASY_TO_HARD, 0.8),
        "the same, 10 to 60% right": (layout(5), np.linspace(0.1, 0.6, TOPICS), 0.8),
        "15 near copies": (layout(15), EASY_TO_HARD, 0.8),
        "15 near copies, a mean": (layout(15), None, 0.8),
        "households of 15 with every label": (layout(15, False), EASY_TO_HARD, 0.2),
        "errors from the vectors' own noise": (layout(5), "nearest", 0.8),
    }
    for name, (images, rates, correlation) in scenarios.items():
        likeness = 0.95 if correlation > 0.5 else correlation
        drawn = [draw_vectors(generator, images, likeness) for _ in range(datasets)]
        if rates is None:
            values = measurements(generator, images, np.arange(TOPICS) / 2, correlation, datasets)
        elif isinstance(rates, str):
            values = np.array(
                [(v @ topics.T).argmax(axis=1) == images.level for v, topics in drawn]
            )
        else:
            values = successes(generator, images, rates, correlation, datasets)
        vectors, is_rate = [each for each, _ in drawn], rates is not None
        with search(images.level, images.cluster, values, vectors, None, is_rate) as found:
            query = "select count(distinct model) from kept_slices where verdict = 'worse'"
            print(f"fair, {name}: {found.sql(query).fetchall()[0][0] / datasets:.1%}", flush=True)


def power(generator, datasets):
    images, scenarios = layout(1), [(6, 0.4), (6, 0.2), (5, 0.4), (4, 0.4), (3, 0.4)]
    cases = [(*with_look(generator, images, s), loss) for s, loss in scenarios * datasets]
    vectors, looks, _ = zip(*cases, strict=True)
    chances = np.array([EASY_TO_HARD[images.level] - loss * look for _, look, loss in cases])
    values = generator.random(chances.shape) < chances
    with search(images.level, images.cluster, values, vectors) as found:
        overlaps = best_overlaps(found, looks).reshape(datasets, -1).T
    for (strength, loss), each in zip(scenarios, overlaps, strict=True):
        print(
            f"a look of {strength} deviations that costs {100 * loss:.0f} points: found "
            f"{np.mean(each > 0.2):.0%}, with an overlap of 0.7 or more {np.mean(each >= 0.7):.0%}"
        )


def intersections(generator, datasets):
    images = layout(3)
    groups = {
        name: generator.integers(levels, size=len(images.level))[images.cluster]
        for name, levels in {"a": 2, "b": 4, "c": 3}.items()
    }
    one, other = groups["a"] == 0, groups["b"] == 0
    easy = np.linspace(0.97, 0.85, TOPICS)[images.level]
    scenarios = {
        "fair": easy,
        "two levels' effects add up": easy - 0.15 * one - 0.15 * other,
        "they multiply the odds": special.expit(special.logit(easy) - 1.2 * one - 1.2 * other),
        "the cell alone loses 30 points": easy - 0.3 * (one & other),
        "the cell alone loses 45 points": easy - 0.45 * (one & other),
    }
    values = []
    for chance in scenarios.values():
        rates, level = np.unique(chance, return_inverse=True)
        values.append(successes(generator, Design(level, images.cluster), rates, 0.2, datasets))
    with search(images.level, images.cluster, np.vstack(values), groups=groups) as found:
        models = found.sql("select distinct model::int as m from intersections").fetchnumpy()["m"]
    counts = np.bincount(models // datasets, minlength=len(scenarios))
    for name, count in zip(scenarios, counts, strict=True):
        print(f"intersections, {name}: {count / datasets:.1%}")


def main():
    studies = {"fair": (false_alarms, 150), "power": (power, 40), "cells": (intersections, 150)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", choices=studies, nargs="+", default=list(studies))
    parser.add_argument("--datasets", type=int, help="default: 150, and 40 for the power")
    arguments = parser.parse_args()
    for study, datasets in map(studies.get, arguments.study):
        study(np.random.default_rng(0), arguments.datasets or datasets)


if __name__ == "__main__":
    main()
