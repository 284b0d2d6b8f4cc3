"""How figures and names are put into words, alike in the terminal, the report and the cards."""

from collections.abc import Sequence
from typing import NamedTuple

from gaplens.base.directions import PHRASES
from gaplens.base.errors import counted
from gaplens.base.formatting import (  # noqa: F401
    Format,
    decimal,
    formats,
    interval,
    listed,
    percent,
    points,
    signed,
    sizes,
    with_interval,
)
from gaplens.warehouse import Record

MOST_NAMED = 3

# Each completes "12 ...", for a category of excluded_images.
EXCLUSIONS = {
    "catalog": "with a fault in their row",
    "photo": "whose photo cannot be read",
    "model": "that a model gave no result for",
    "subjective": "with only subjective labels, which no photo can show, such as “most loved item”",
    "unnamed": "with only labels that some model has no class for",
    "unlabelled": "with no label",
    "exclude": "on the list of those to exclude",
    "crowd": "marked as a crowd",
    "sample": "outside the sample",
}


class Remedy(NamedTuple):
    name: str
    explanation: str  # follows the name


REMEDIES = {
    "best_prompt": Remedy("choosing the best prompt", "uses the most accurate of your prompts"),
    "label_bias": Remedy(
        "correcting each label's bias",
        "adds a fitted constant to each label's score, so that none is picked too seldom",
    ),
    "adapted_vectors": Remedy(
        "adapting the labels' vectors",
        "moves each label's vector towards the photos that have that label",
    ),
}


def variant_name(row: Record, prefix: str = "") -> str:
    model, prompt = row[f"{prefix}model"], row[f"{prefix}prompt"]
    return model if prompt == "default" else f"{model}/{prompt}"


def is_users(metric: Record) -> bool:
    """Whether it comes from a file of outcomes or the user's SQL. Early warehouses do not say."""
    return not metric.get("is_built_in", True)


def directed(metric: Record, *asides: str) -> str:
    """A heading, such as `mae (lower is better; 95% interval)`. Only the user's own metrics get
    their direction, since the built-in ones have names and definitions that tell it."""
    if is_users(metric):
        asides = (PHRASES[metric["direction"]], *asides)
    return f"{metric['wording']} ({'; '.join(asides)})" if asides else str(metric["wording"])


def with_unit(metric: Record, gap: float) -> str:
    return sizes(metric)(gap) + " points" * metric["is_percent"]


def amount(metric: Record, row: Record, column: str) -> str:
    """A gap for the middle of a sentence, with its unit and its interval."""
    return f"{with_unit(metric, row[column])} ({span(row, sizes(metric))})"


def level_figure(metric: Record, row: Record, noun: str) -> str:
    """A metric's cell in a row of `level_table`. Some rest on only some of the level's images."""
    name = metric["metric"]
    text = with_interval(row, f"{name} estimate", formats(metric)[0], f"{name} ")
    if not text:
        return ""
    images, clusters = row[f"{name} observations"], row[f"{name} clusters"]
    if images < row["images"]:
        text += f" of {images:,}"
    if clusters < row["clusters"] and (noun != "image" or clusters < images):
        text += f" from {counted(clusters, noun)}"
    return text + at_prevalence(metric, row)


def at_prevalence(metric: Record, row: Record) -> str:
    prevalence = row.get(f"{metric['metric']} prevalence")
    return "" if prevalence is None else f", prevalence {percent(prevalence)}"


def caveat(metric: Record, noun: str) -> str:
    """What must be said beside a metric's figures."""
    which = metric["counted_clusters"]
    return " ".join(filter(None, [metric["caveat"], which and f"It counts the {noun}s {which}."]))


def span(row: Record, show: Format) -> str:
    """An interval for the middle of a sentence."""
    return ("" if row["ci_low"] is None else "95% interval ") + interval(row, show)


def few(names: Sequence[str], word: str = "and") -> str:
    if len(names) <= MOST_NAMED + 1:  # one more is as soon named as counted
        return listed(names, word)
    return listed([*names[:MOST_NAMED], f"{len(names) - MOST_NAMED:,} more"], word)


def quoted(label: str) -> str:
    return f'"{label}"'
