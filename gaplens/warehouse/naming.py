"""What a metric is called, so that a reader knows which label a figure is of."""

import duckdb

from gaplens.base.errors import counted
from gaplens.warehouse import Database, Record, records

# Warehouses of earlier releases lack these.
_DEFAULTS = {"unit": "image", "positive": None, "moves_with_prevalence": False}


def optional_rows(database: Database, table: str, rest: str = "") -> list[Record]:
    """Of a table that an earlier release's warehouse may lack."""
    try:
        return records(database, f"from {table} {rest}")
    except duckdb.CatalogException:  # far cheaper than listing the tables first
        return []


def named(database: Database, metrics: list[Record]) -> list[Record]:
    """Rows of `model_metrics` whose `wording` names their label, or says that it is a mean.

    `wordings` has that for each dimension, where the labels of a mean may differ, and
    `label_wording` is for a figure of any one label.
    """
    seeds = {row["metric"]: row for row in optional_rows(database, "metrics")}
    for row in metrics:
        if not row.get("is_built_in", True):  # the user's metric has taken the name
            seeds.pop(row["metric"], None)
    labels: dict[str, dict[str, list[str]]] = {}
    for row in optional_rows(database, "averaged_labels"):
        labels.setdefault(row["metric"], {}).setdefault(row["dimension"], []).append(row["topic"])
    return [
        _named(_DEFAULTS | row, seeds.get(row["metric"], {}), labels.get(row["metric"], {}))
        for row in metrics
    ]


def in_dimension(metric: Record, dimension: str) -> Record:
    return metric | {"wording": metric["wordings"].get(dimension, metric["wording"])}


def _named(metric: Record, seed: Record, labels: dict[str, list[str]]) -> Record:
    wording = plain = metric["wording"]
    wordings = {}
    if metric["positive"]:
        # A user's word, such as "underdiagnosis rate", is true of the positive label alone.
        plain = seed.get("wording") or wording
        of_label = _of_labels(plain, [[metric["positive"]]])
        wording = of_label if plain == wording else f"{wording} ({of_label})"
    elif labels:
        wording = _of_labels(plain, list(labels.values()))
        wordings = {dimension: _of_labels(plain, [own]) for dimension, own in labels.items()}
    return metric | {
        "wording": wording,
        "wordings": wordings,
        "label_wording": plain,
        "is_percent": metric["is_rate"] and not seed.get("is_decimal"),
        **{key: seed.get(key) for key in ("counted_clusters", "is_at_threshold", "definition")},
    }


def _of_labels(wording: str, sets: list[list[str]]) -> str:
    if len({label for labels in sets for label in labels}) == 1:
        return f'{wording} of "{sets[0][0]}"'
    fewest, most = min(map(len, sets)), max(map(len, sets))
    return f"mean {wording} over {f'{fewest} to ' * (fewest < most)}{counted(most, 'label')}"
