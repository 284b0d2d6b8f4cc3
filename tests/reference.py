"""The method again, the slow and obvious way, sharing no code with the product."""

import numpy as np
import pandas as pd

from gaplens.warehouse.dbt_project import PACKAGED_PROJECT

SUBJECTIVE = set(pd.read_csv(PACKAGED_PROJECT / "seeds" / "subjective_topics.csv").topic)
QUARTILES = np.array(["poor", "low-mid", "up-mid", "rich"])


def unit_vectors(path):
    table = pd.read_parquet(path)
    vectors = np.stack(table.embedding).astype(float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return pd.DataFrame(vectors.astype(np.float32), table.iloc[:, 0]).sort_index().astype(float)


def pairs(home, rows):
    """One row for each evaluated image and topic of the model `m`."""
    images, topics = (unit_vectors(home / f"m-{kind}.parquet") for kind in ("images", "topics"))
    scores = (images @ topics.drop(list(SUBJECTIVE), errors="ignore").T).astype(np.float32)
    table = pd.DataFrame(rows).explode("topics").rename(columns={"topics": "topic"})
    table = table[~table.topic.isin(SUBJECTIVE)].reset_index(drop=True)
    cuts = np.quantile(table.drop_duplicates("id").income, [0.25, 0.5, 0.75])
    at = scores.index.get_indexer(table.id), scores.columns.get_indexer(table.topic)

    def rank(axis):  # stable, so that ties go to the earlier id or topic
        return np.argsort(-scores.to_numpy(), axis, kind="stable").argsort(axis)[at] + 1

    return table.assign(
        household=table.country + table.get("household", table.income).astype(str),
        quartile=QUARTILES[np.searchsorted(cuts, table.income)],
        score=scores.to_numpy()[at].astype(float),
        retrieved=rank(0) <= table.groupby("topic").id.transform("size"),
        topic_rank=rank(1),
    )


def assert_recall(tables, pairs, keys):
    expected = pairs.groupby(keys).agg(
        relevant=("id", "size"), retrieved=("retrieved", "sum"), households=("household", "nunique")
    )
    actual = tables[f"recall_by_{'_'.join(keys)}"].set_index(keys)[expected.columns]
    assert actual.to_dict("index") == expected.to_dict("index")


def jackknife(table, statistic, centre=None):
    """The standard error from leaving out each household, and how many there are."""
    values = [statistic(table[table.household != home]) for home in table.household.unique()]
    return np.sqrt((len(values) - 1) * np.var(values, mean=centre)), len(values)
