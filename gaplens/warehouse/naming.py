"""The names of metrics as readers see them. A name says which labels its figures are about."""

from gaplens.base.errors import counted
from gaplens.warehouse import Database, Record, records

_FROM_SEED = ["counted_clusters", "is_at_threshold", "definition"]


def named(database: Database, metrics: list[Record], label_noun: str) -> list[Record]:
    """Copies of these rows of `model_metrics`, with what is needed to write about them.

    - `wording` names the metric's label, or says over how many labels it is a mean.
    - `wordings` has that for each dimension, since a mean may cover different labels in each.
    - `label_wording` is the plain name, for a figure of any single label.
    - `is_percent` says whether to show it as a percentage.
    - The columns in `_FROM_SEED` come from the table `metrics`, and are None for a user's metric.
    """
    seeds = {row["metric"]: row for row in records(database, "from metrics")}
    labels: dict[str, dict[str, list[str]]] = {}
    for row in records(database, "from averaged_labels"):
        labels.setdefault(row["metric"], {}).setdefault(row["dimension"], []).append(row["topic"])
    found = []
    for row in metrics:
        # A user's metric may have the name of a built-in one, and must not get its description.
        seed = seeds.get(row["metric"], {}) if row["is_built_in"] else {}
        found.append(_named(row, seed, labels.get(row["metric"], {}), label_noun))
    return found


def in_dimension(metric: Record, dimension: str) -> Record:
    """A row from `named`, with the `wording` that is true in this dimension."""
    return metric | {"wording": metric["wordings"].get(dimension, metric["wording"])}


def _named(metric: Record, seed: Record, labels: dict[str, list[str]], noun: str) -> Record:
    """`labels` has, for each dimension, the labels that the metric is a mean over."""
    wording = plain = metric["wording"]
    wordings = {}
    if metric["positive"]:
        # A user's name for it, such as "underdiagnosis rate", only fits the positive label.
        plain = seed.get("wording") or wording
        of_label = _of_labels(plain, [[metric["positive"]]], noun)
        wording = of_label if plain == wording else f"{wording} ({of_label})"
    elif labels:
        wording = _of_labels(plain, list(labels.values()), noun)
        wordings = {dimension: _of_labels(plain, [own], noun) for dimension, own in labels.items()}
    return metric | {
        "wording": wording,
        "wordings": wordings,
        "label_wording": plain,
        "is_percent": metric["is_rate"] and not seed.get("is_decimal"),
        **{key: seed.get(key) for key in _FROM_SEED},
    }


def _of_labels(wording: str, label_sets: list[list[str]], noun: str) -> str:
    """Such as `AUROC of "mass"`, or `mean AUROC over 2 to 3 labels`."""
    if len({label for labels in label_sets for label in labels}) == 1:
        return f'{wording} of "{label_sets[0][0]}"'
    fewest, most = min(map(len, label_sets)), max(map(len, label_sets))
    at_least = f"{fewest} to " if fewest < most else ""
    return f"mean {wording} over {at_least}{counted(most, noun)}"
