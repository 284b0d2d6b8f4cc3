"""How often an audit's answer accuses a fair model, and how often it names a group that is failed.

Each audit is judged on the sentences of its answer, and the gate on its verdict.
"""

import re
from functools import partial
from itertools import product
from math import ceil
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import stats

import gaplens
from benchmarks import audits
from benchmarks.simulation import run_studies

TASKS = [audits.classification, audits.multi_label, audits.detection, audits.pairs]
_AT_ONCE = 100


def is_stated(sentences, label=""):
    """Whether a gap is stated as fact, for that group or any."""
    return any(re.search(rf"\bis worse for .*{_named(label)}", each) for each in sentences)


def is_named(sentences, label=""):
    """Whether it is stated, or given as something to check."""
    hedged = (re.search(rf"^To check: .*{_named(label)}", each) for each in sentences)
    return is_stated(sentences, label) or any(hedged)


def _named(label):
    return rf"\b{re.escape(label)}\b" if label else ""


def simulated(task, datasets, *scenario, seed=0):
    """The answers of so many datasets."""
    generator = np.random.default_rng([seed, *scenario])
    batches = [min(_AT_ONCE, datasets - done) for done in range(0, datasets, _AT_ONCE)]
    return [each for size in batches for each in audits.answers(*task(generator, size, *scenario))]


def share(judge, answers, label=""):
    return np.mean([judge(each, label) for each in answers])


def fair_models(datasets):
    """How often a fair model's answer states a gap; in brackets, also one to check."""
    yield ["task", "1 dimension", "3", "6"]
    for task, is_clustered in product(TASKS, (False, True)):
        found = (simulated(task, datasets, count, is_clustered) for count in (1, 3, 6))
        name = task.__name__.replace("_", "-") + (", in clusters" if is_clustered else "")
        yield [name, *(f"{share(is_stated, e):.1%} ({share(is_named, e):.0%})" for e in found)]


def one_failed_level(datasets):
    """One of 14 levels of 50 images is at 76%, and the others at 93%. How often the answer states
    its gap, and how often it names that level at all."""
    yield ["judged metrics", "1 dimension", "3", "6"]
    for name, has_positive in {"accuracy": False, "accuracy and both error rates": True}.items():
        task = partial(audits.classification, first=0.76, has_positive=has_positive)
        found = (simulated(task, datasets, count, False) for count in (1, 3, 6))
        yield [
            name,
            *(
                f"{share(is_stated, e, 'd0.0'):.1%}, {share(is_named, e, 'd0.0'):.1%}"
                for e in found
            ),
        ]


def equal_models(generator, count, is_clustered):
    """The arguments of `gaplens.run`: six dimensions, and classifiers that are all 93% right."""
    catalog = audits.Catalog(audits.clusters(2100 if is_clustered else 700, is_clustered), 6)
    truth = generator.random(len(catalog.cluster)) < 0.5
    rows = pd.DataFrame(catalog.groups | {"person": catalog.cluster}).rename_axis("id")
    is_right = catalog.luck(generator, count, 0.3) < stats.norm.ppf(0.93)
    said = np.where(is_right == truth, "yes", "no")
    return {
        "catalog": rows.assign(label=np.where(truth, "yes", "no")),
        "models": {
            f"m{at}": {"predictions": rows[[]].assign(prediction=each)}
            for at, each in enumerate(said)
        },
        "by": list(catalog.groups),
        "cluster": "person",
        "settings": {"dataset": {"positive": "yes"}, "analysis": {"topic_model": False}},
    }


def equal_candidates(datasets):
    """Whole audits of 24 equally good classifiers with independent errors, with six dimensions and
    three judged metrics. How often the gate calls one worse than another, and how often the answer
    calls any of the 24 better."""
    yield ["images", "worse", "worse, with a tolerance of 0", "audits with a winner"]
    count = 24
    for is_clustered in (False, True):
        generator, worse, winners = np.random.default_rng(int(is_clustered)), [], []
        for _ in range(ceil(datasets / count)):
            with TemporaryDirectory() as home:
                audit = gaplens.run(**equal_models(generator, count, is_clustered), home=home)
                verdict = audit.sql("from findings where section = 'answer' and model is null")
                winners.append(verdict.sentence.str.contains("is better|surely worse").any())
                for one in range(count):
                    names = f"m{one}", f"m{(one + 1) % count}"
                    worse.append(
                        [audit.compare(*names, tolerance=t).verdict == "worse" for t in (None, 0)]
                    )
        name = "2,100 in clusters" if is_clustered else "700 independent"
        shares = (f"{each:.1%}" for each in np.mean(worse, axis=0))
        yield [name, *shares, f"{sum(winners)} of {len(winners)}"]


if __name__ == "__main__":
    run_studies([fair_models, one_failed_level, equal_candidates], __doc__)
