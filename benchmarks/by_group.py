"""`gaplens.by_group` beside fairlearn's `MetricFrame`, on the same rows and in one process."""

import argparse
import time
from statistics import median

import numpy as np
import pandas as pd
from fairlearn.metrics import MetricFrame, false_positive_rate, true_positive_rate
from sklearn.metrics import accuracy_score

import gaplens

GROUPS = ["race", "sex", "age"]
ERROR_RATES = {"tpr": true_positive_rate, "fpr": false_positive_rate}


def dataset(rows, seed):
    """Three dimensions, people with about three photos each, and one group that is failed."""
    generator = np.random.default_rng(seed)
    person = generator.integers(0, rows // 3, rows)
    levels = {"race": list("ABCDEFG"), "sex": ["f", "m"], "age": ["child", "young", "adult", "old"]}
    groups = {name: generator.choice(each, rows)[person] for name, each in levels.items()}
    truth = generator.integers(0, 2, rows)
    is_right = generator.random(rows) < np.where(groups["race"] == "A", 0.8, 0.9)
    said = np.where(is_right, truth, 1 - truth)
    return pd.DataFrame(groups | {"person": person, "truth": truth, "said": said})


def ours(rows, positive):
    found = gaplens.by_group(
        rows.truth, rows.said, rows[GROUPS], cluster=rows.person, positive=positive
    )
    return found, found.table("estimates"), found.table("contrasts")


def ours_with_answer(rows, positive):
    return repr(ours(rows, positive)[0])


def _frame(rows, positive, features, **options):
    metrics = {"accuracy": accuracy_score} | ({} if positive is None else ERROR_RATES)
    return MetricFrame(
        metrics=metrics, y_true=rows.truth, y_pred=rows.said, sensitive_features=features, **options
    )


def by_dimension(rows, positive):
    return [_frame(rows, positive, rows[name]).by_group for name in GROUPS]


def crossed(rows, positive):
    return _frame(rows, positive, rows[GROUPS]).by_group


def bootstrapped(rows, positive):
    draws = {"n_boot": 100, "ci_quantiles": [0.025, 0.975], "random_state": 0}
    return [_frame(rows, positive, rows[name], **draws).by_group_ci for name in GROUPS]


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[3000, 1_000_000])
    calls = {
        "`by_group`, with estimates and contrasts": ours,
        "the same, and its printed answer": ours_with_answer,
        "fairlearn, for each dimension": by_dimension,
        "fairlearn, the dimensions crossed": crossed,
        "fairlearn, for each dimension with 100 draws": bootstrapped,
    }
    for function in (ours_with_answer, by_dimension):  # imports and compiles
        function(dataset(300, 0), 1)
    cases = [(size, positive) for size in parser.parse_args().rows for positive in (None, 1)]
    times = {name: [[] for _ in cases] for name in calls}
    for at, (size, positive) in enumerate(cases):
        is_small = size < 100_000
        for seed in range(7 if is_small else 1):
            rows = dataset(size, seed)
            for name, function in calls.items():
                if function is not bootstrapped or (is_small and seed == 0):
                    times[name][at].append(seconds(function, rows, positive))
    heads = (f"{n:,}, {'accuracy' if p is None else 'with error rates'}" for n, p in cases)
    print(f"| seconds | {' | '.join(heads)} |\n|{' --- |' * (1 + len(cases))}")
    for name, found in times.items():
        print(f"| {name} | {' | '.join(f'{median(t):.3g}' if t else 'not run' for t in found)} |")


if __name__ == "__main__":
    main()
