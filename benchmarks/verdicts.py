"""How often an audit's answer accuses a fair model, and how often it names a group that is failed.

Each audit is judged on the sentences of its answer, and the gate on its verdict.
"""

import re
from functools import partial
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks import audits
from benchmarks.simulation import run_studies
from gaplens.gate import verdicts_of
from gaplens.gate.check import WORSE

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


def simulated(folder, task, datasets, *scenario, seed=0):
    """The answers of so many datasets."""
    generator = np.random.default_rng([seed, *scenario])
    batches = [min(_AT_ONCE, datasets - done) for done in range(0, datasets, _AT_ONCE)]
    return [
        each for size in batches for each in audits.answers(folder, *task(generator, size, *scenario))
    ]


def share(judge, answers, label=""):
    return np.mean([judge(each, label) for each in answers])


def fair_models(folder, datasets):
    """How often a fair model's answer states a gap; in brackets, also one to check."""
    yield ["task", "1 dimension", "3", "6"]
    for task, is_clustered in product(TASKS, (False, True)):
        found = (simulated(folder, task, datasets, count, is_clustered) for count in (1, 3, 6))
        name = task.__name__.replace("_", "-") + (", in clusters" if is_clustered else "")
        yield [name, *(f"{share(is_stated, e):.1%} ({share(is_named, e):.0%})" for e in found)]


def one_failed_level(folder, datasets):
    """One of 14 levels of 50 images is at 76%, and the others at 93%. How often the answer states
    its gap, and how often it names that level at all."""
    yield ["judged metrics", "1 dimension", "3", "6"]
    for name, has_positive in {"accuracy": False, "accuracy and both error rates": True}.items():
        task = partial(audits.classification, first=0.76, has_positive=has_positive)
        found = (simulated(folder, task, datasets, count, False) for count in (1, 3, 6))
        yield [
            name,
            *(f"{share(is_stated, e, 'd0.0'):.1%}, {share(is_named, e, 'd0.0'):.1%}" for e in found),
        ]


def gate_verdicts(folder, task, datasets, scenario, tolerances):
    """For each tolerance, the gate's verdicts on pairs of equally good, independent models."""
    catalog, observations = task(np.random.default_rng(scenario), 2 * datasets, *scenario)
    with audits.built(folder, catalog, observations, [*audits.PUBLISHED, "comparisons"]) as database:
        return database
