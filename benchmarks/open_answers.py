"""Open answers: how often the intervals cover the truth and a fair model is accused, and how long
an audit takes beside a plain Python loop with fairlearn."""

import json
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import stats

import gaplens
from benchmarks import audits, vqa
from benchmarks.simulation import run_studies
from benchmarks.timing import GAPLENS, cost

ACCURACY = 0.82
_AT_ONCE = 100
# For each way of answering: the share of answers in a sentence, and the first level's accuracy.
SCENARIOS = {
    "short answers": (0.02, ACCURACY),
    "a tenth in sentences, so that either may lead": (0.1, ACCURACY),
    "71% in sentences": (0.71, ACCURACY),
    "the same, and one level of seven at 64%": (0.71, 0.64),
}


def simulated(datasets, long, first, seed=0):
    """One row for each dataset, with its lead metric, the share of its levels' intervals that cover
    the truth, and whether its answer states a gap. The texts go through `by_group`."""
    rows = vqa.questions(350)
    catalog = audits.Catalog(rows.image_id.to_numpy(), 3)
    groups = pd.DataFrame(catalog.groups)
    accuracy = np.where(groups.d2 == 0, first, ACCURACY)
    generator, found = np.random.default_rng([seed, round(100 * long)]), []
    for done in range(0, datasets, _AT_ONCE):
        count = min(_AT_ONCE, datasets - done)
        is_right = catalog.luck(generator, count, 0.3) < stats.norm.ppf(accuracy)
        is_long = catalog.luck(generator, count, 0.3) < stats.norm.ppf(long)
        # The models of one audit share a lead, so those that would get the same one go together.
        is_wordy = 10 * (is_right & is_long).sum(axis=1) > is_right.sum(axis=1)
        for side in np.unique(is_wordy):
            models = {
                str(done + at): vqa.answers(rows, is_right[at], is_long[at])
                for at in np.flatnonzero(is_wordy == side)
            }
            found.append(_judged(rows, models, groups, accuracy, long))
            assert (found[-1].lead == ("contains" if side else "exact_match")).all()
    return pd.concat(found)


def _judged(rows, models, groups, accuracy, long):
    audit = gaplens.by_group(
        rows.answers, models, groups, cluster=rows.image_id, task="open-answer"
    )
    levels = groups.astype(str).assign(truth=accuracy).melt("truth", None, "dimension", "level")
    truths = levels.groupby(["dimension", "level"], as_index=False).truth.mean()
    shown = audit.sql("from estimates where metric != 'no_answer'").merge(truths)
    truth = shown.truth * np.where(shown.metric == "exact_match", 1 - long, 1)
    shown["covers"] = truth.between(shown.ci_low, shown.ci_high)
    found = shown.pivot_table("covers", "model", "metric")
    found["lead"] = audit.sql("from model_metrics where is_lead").set_index("model").metric
    sure = audit.sql("from ranked_gaps where is_sure")
    found["is_accused"] = found.index.isin(sure.model)
    planted = sure.query("dimension == 'd2' and level == '0'")
    found["is_found"] = found.index.isin(planted.model)
    found["is_found_exactly"] = found.index.isin(planted.query("metric == 'exact_match'").model)
    return found


def verdicts(datasets):
    """1,050 questions about 350 photos, in dimensions of 14, 2 and 7 levels, at 82% right."""
    yield [
        "answers",
        "`contains` leads",
        "coverage of `exact_match`",
        "of `contains`",
        "a sure gap",
    ]
    for name, (long, first) in SCENARIOS.items():
        found = simulated(datasets, long, first)
        gaps = f"{found.is_accused.mean():.1%}"
        if first != ACCURACY:
            gaps = (
                f"{found.is_found.mean():.1%} ({found.is_found_exactly.mean():.1%} in exact match)"
            )
        covered = (f"{found[metric].mean():.1%}" for metric in ("exact_match", "contains"))
        yield [name, f"{(found.lead == 'contains').mean():.0%}", *covered, gaps]


def workload(questions):
    """Ten references to a question, as in VQAv2. No two answers in a sentence are the same."""
    rows, generator = vqa.questions(questions // 3), np.random.default_rng(0)
    is_long = generator.random(len(rows)) < 0.7
    said = vqa.answers(rows, generator.random(len(rows)) < ACCURACY, is_long)
    ends = np.where(is_long, [f" It is item q{at} of the set." for at in rows.index], "")
    rare = generator.integers(0, len(rows), (len(rows), 2))
    references = [
        [*(own * 8)[:8], *(f"thing t{at}" for at in others)]
        for own, others in zip(rows.answers, rare, strict=True)
    ]
    said = [words + end for words, end in zip(said, ends, strict=True)]
    return rows.drop(columns="wrong").assign(answers=references, prediction=said)


def with_by_group(rows):
    found = gaplens.by_group(
        rows.answers, rows.prediction, rows.light, cluster=rows.image_id, task="open-answer"
    )
    query = "select metric, level, estimate from estimates where dimension = 'light'"
    return found.sql(query).pivot(index="level", columns="metric", values="estimate")


def with_fairlearn(rows, **draws):
    from fairlearn.metrics import MetricFrame, mean_prediction

    scores = vqa.scored(rows.answers, rows.prediction)
    frame = partial(MetricFrame, metrics=mean_prediction, sensitive_features=rows.light, **draws)
    return pd.DataFrame({n: frame(y_true=s, y_pred=s).by_group for n, s in scores.items()})


def with_the_command(rows):
    with TemporaryDirectory() as folder:
        file = Path(folder, "rows.csv")
        rows.assign(answers=rows.answers.map(json.dumps)).to_csv(file, index=False)
        flags = ["--task", "open-answer", "--by", "light", "--model", f"predictions:{file}"]
        return cost(GAPLENS, "run", file, *flags, "--home", Path(folder, "audit"))


def _clocks():
    return np.array([time.perf_counter(), time.process_time()])


def timed(call, rows, repeats):
    """What the call returns, and its median time."""
    taken = []
    for _ in range(repeats):
        start, found = _clocks(), call(rows)
        taken.append(_clocks() - start)
    return found, "{:.2f} s, {:.2f} CPU-seconds".format(*np.median(taken, axis=0))


def speed_at(questions):
    rows, is_small = workload(questions), questions < 100_000
    ours, our_time = timed(with_by_group, rows, 3 if is_small else 1)
    theirs, their_time = timed(with_fairlearn, rows, 3 if is_small else 1)
    assert np.allclose(theirs, ours[theirs.columns])
    bootstrapped = partial(with_fairlearn, n_boot=100, ci_quantiles=[0.025, 0.975], random_state=0)
    with_draws = timed(bootstrapped, rows, 3)[1] if is_small else "not run"
    return [f"{questions:,}", our_time, their_time, with_draws, str(with_the_command(rows))]


def speed(_):
    """The time for one model. The command also reads a CSV, and writes a warehouse and a report."""
    yield ["questions", "`by_group`", "a loop and fairlearn", "with 100 draws", "the command"]
    for call in (with_by_group, with_fairlearn, with_the_command):  # imports and compiles
        call(workload(300))
    yield from map(
        speed_at, [3000, 214_353]
    )  # the second is about the size of VQAv2's validation set


if __name__ == "__main__":
    run_studies([verdicts, speed], __doc__)
