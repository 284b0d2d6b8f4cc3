"""How often the product's 95% intervals cover the truth, beside intervals that count images.

Each dataset is a full matrix of scores, so top-N cut-offs vary as they do in use. Households
differ in size and in how well each model sees them. The truth is the mean of each figure over all
the datasets of a scenario.
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.sql_models import build
from dagster_project.analysis.comparison import comparisons
from dagster_project.analysis.correlation import income_correlation
from dagster_project.settings import Analysis

TOPICS = 6
INCOMES = np.array([100.0, 400.0, 1000.0, 5000.0])
# Households in each quartile, and how far a labelled photo's score stands out in each.
SCENARIOS = {
    "20 households": (20, [1.0, 1.4, 1.7, 1.8]),
    "60 households": (60, [1.0, 1.4, 1.7, 1.8]),
    "20, no gap": (20, [1.4, 1.4, 1.4, 1.4]),
}
_MODELS = ["income_gaps", "gap_decomposition", "int_household_recall", "household_scores"]


def simulate(generator, households, signal):
    """dbt's sources for two models, of which `b` is a little the better."""
    sizes = np.clip(generator.lognormal(3, 0.6, 4 * households), 3, 150).astype(int)
    home = np.repeat(np.arange(4 * households), sizes)
    quartile, count = home // households, len(home)
    label = generator.integers(TOPICS, size=count)
    shared = 0.45 * generator.normal(size=len(sizes))
    noise = generator.normal(size=(count, TOPICS))
    matrices = []
    for lead in (0.0, 0.15):
        scores = 0.8 * noise + 0.6 * generator.normal(size=noise.shape)
        effect = shared + 0.25 * generator.normal(size=len(sizes))
        scores[np.arange(count), label] += np.array(signal)[quartile] + effect[home] + lead
        matrices.append(0.05 * scores.ravel())
    ids, topics = np.arange(count).astype(str), np.arange(TOPICS).astype(str)
    text = pa.array(["-"] * count)
    catalog = {"catalog_row": np.arange(count), "image_id": ids, "place": home.astype(str)}
    catalog |= {"file": text, "file_row": np.arange(count), "country": text, "region": text}
    settings = {"min_households": 5, "score_threshold": 0.25, "quartile_cuts": [200.0, 700, 2000]}
    settings |= {"drops_subjective_topics": False, "extra_subjective_topics": ["-"]}
    settings |= {"is_synthetic": True, "is_sample": False, "catalog_hash": "-"}
    return {
        "catalog": pa.table(catalog | {"income": INCOMES[quartile]}),
        "labels": pa.table({"image_id": ids, "topic": topics[label]}),
        "settings": pa.Table.from_pylist([settings]),
        "rejected_rows": pa.table({"catalog_row": [0], "category": ["-"], "reason": ["-"]})[:0],
        "imported_scores": pa.table({"model": ["-"], "image_id": ["-"], "score": [0.0]})[:0],
        "scores": pa.table(
            {
                "model": np.repeat(["a", "b"], count * TOPICS),
                "prompt": pa.repeat("default", 2 * count * TOPICS),
                "image_id": np.tile(np.repeat(ids, TOPICS), 2),
                "topic": np.tile(topics, 2 * count),
                "score": np.concatenate(matrices),
            }
        ),
    }


def estimates(scenario, seed):
    """For each figure: its estimate, the product's interval, and a per-image margin."""
    generator = np.random.default_rng([seed, list(SCENARIOS).index(scenario)])
    with build(simulate(generator, *SCENARIOS[scenario]), _MODELS) as database:
        settings = Analysis(seed=seed)
        for name, table in comparisons(database, settings).items():
            database.register(name, table)
        few_draws = Analysis(seed=seed, resamples=400)
        database.register("income_correlation", income_correlation(database, few_draws))

        def figure(column, table, where, margin=math.nan):
            query = f"select {column}, ci_low, ci_high from {table} where {where}"
            return *database.execute(query).fetchone(), margin

        pairs = database.sql("from pair_outcomes order by model, image_id").df()
        poor, rich, rival = (
            pairs[(pairs.model == model) & (pairs.quartile == quartile)]
            for model, quartile in [("a", "poor"), ("a", "rich"), ("b", "poor")]
        )
        paired = _margin(rival.is_retrieved.to_numpy(float) - poor.is_retrieved.to_numpy(float))
        in_poor, of_a = "model = 'a' and quartile = 'poor'", "model = 'a' and metric = "
        found = {
            "mean score, poor quartile": figure(
                "mean_score", "score_by_quartile", in_poor, _margin(poor.score)
            ),
            "recall, poor quartile": figure(
                "recall", "recall_by_quartile", in_poor, _margin(poor.is_retrieved)
            ),
            "gap in mean score": figure(
                "gap", "income_gaps", f"{of_a}'mean_score'", _margin(poor.score, rich.score)
            ),
            "gap in recall": figure(
                "gap",
                "income_gaps",
                f"{of_a}'recall'",
                _margin(poor.is_retrieved, rich.is_retrieved),
            ),
            "gap in recall, topic mix held equal": figure(
                "gap", "gap_decomposition", f"{of_a}'recall' and held_equal = 'topic'"
            ),
            "paired difference, poor quartile's recall": figure(
                "difference", "quartile_comparisons", "model = 'b' and quartile = 'poor'", paired
            ),
            "paired difference, worst quartile's recall": figure(
                "difference", "model_comparisons", "model = 'b' and metric = 'worst_recall'"
            ),
            "paired difference, gap": figure(
                "difference", "model_comparisons", "model = 'b' and metric = 'gap'"
            ),
            "Spearman's rho over images": figure(
                "rho", "income_correlation", "model = 'a' and unit = 'image'"
            ),
        }
    return [(scenario, name, *values) for name, values in found.items()]


def _margin(*groups):
    return 1.96 * math.sqrt(sum(np.var(np.asarray(g, float), ddof=1) / len(g) for g in groups))


def summarize(rows):
    """Shares by figure and scenario: the product's, and the per-image interval's."""
    runs = pd.DataFrame(rows, columns=["scenario", "figure", "value", "low", "high", "margin"])
    truth = runs.groupby(["scenario", "figure"]).value.transform("mean")
    covers = runs.assign(
        product=truth.between(runs.low, runs.high),
        per_image=((runs.value - truth).abs() <= runs.margin).where(runs.margin.notna()),
    )
    null = runs[runs.scenario.str.contains("no gap") & runs.figure.str.fullmatch(r"gap in [\w ]+")]
    claims = null.assign(
        figure="a " + null.figure + " is claimed",
        product=(null.low > 0) | (null.high < 0),
        per_image=null.value.abs() > null.margin,
    )
    both = pd.concat([covers, claims]).astype({"product": float, "per_image": float})
    return both.groupby(["figure", "scenario"], sort=False)[["product", "per_image"]].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=1000, help="for each scenario")
    count = parser.parse_args().datasets
    jobs = [(scenario, seed) for scenario in SCENARIOS for seed in range(count)]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        results = pool.map(estimates, *zip(*jobs, strict=True), chunksize=10)
        shares = summarize([row for rows in results for row in rows])
    cells = shares["product"].map("{:.1%}".format)
    cells += shares.per_image.map(" ({:.1%})".format, na_action="ignore").fillna("")
    print(f"{count:,} datasets a scenario. In brackets: a per-image interval.\n")
    print(f"| figure | {' | '.join(SCENARIOS)} |\n|{' --- |' * (len(SCENARIOS) + 1)}")
    for figure in shares.index.unique("figure"):
        print(f"| {figure} | {' | '.join(cells.get((figure, s), '') for s in SCENARIOS)} |")


if __name__ == "__main__":
    main()
