"""Phrases for metrics, models and figures, shared by the summary, the page and the cards."""

from collections.abc import Sequence
from typing import NamedTuple

from gaplens.base.directions import PHRASES
from gaplens.base.errors import counted
from gaplens.base.formatting import Format, formats, interval, listed, percent, sizes, with_interval
from gaplens.warehouse import Record

MOST_NAMED = 3

# For each category of `excluded_images`, the words that follow a count of its rows.
EXCLUSIONS = {
    "catalog": "with a fault in their row",
    "photo": "whose photo cannot be read",
    "model": "that a model gave no result for",
    "subjective": "with only subjective labels, which no photo can show, such as “most loved item”",
    "unnamed": "with only labels that some model has no class for",
    "unlabelled": "with no label",
    "exclude": "on the list of those to exclude",
    "sample": "outside the sample",
    "weight": "with a sampling weight of zero",
}


class Remedy(NamedTuple):
    name: str
    explanation: str  # completes the sentence "The remedy of NAME ..."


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
    """MODEL, or MODEL/PROMPT for a prompt other than the default."""
    model, prompt = row[f"{prefix}model"], row[f"{prefix}prompt"]
    return model if prompt == "default" else f"{model}/{prompt}"


def directed(metric: Record, *asides: str) -> str:
    """A heading, such as `mae (lower is better; 95% interval)`. Only the user's own metrics get
    their direction, since the built-in ones have names and definitions that tell it."""
    if not metric["is_built_in"]:
        asides = (PHRASES[metric["direction"]], *asides)
    return f"{metric['wording']} ({'; '.join(asides)})" if asides else str(metric["wording"])


def unit_suffix(metric: Record) -> str:
    """What follows a difference in this metric."""
    return " points" if metric["is_percent"] else ""


def with_unit(metric: Record, gap: float) -> str:
    """The size of a gap with its unit, such as `4.1 points`."""
    return sizes(metric)(gap) + unit_suffix(metric)


def level_estimate(metric: Record, row: Record) -> str:
    """A metric's estimate and interval, from a row of `results.level_table`."""
    name = metric["metric"]
    return with_interval(row, f"{name} estimate", formats(metric)[0], f"{name} ")


def level_figure(metric: Record, row: Record, noun: str) -> str:
    """The same, with the sample size if the metric uses only some of the level's images."""
    name = metric["metric"]
    if not (text := level_estimate(metric, row)):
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
    """The warnings that go with a metric's figures. `noun` is the word for a cluster."""
    which = metric["counted_clusters"]
    return " ".join(filter(None, [metric["caveat"], which and f"It counts the {noun}s {which}."]))


def span(row: Record, show: Format) -> str:
    """A confidence interval, such as `95% interval 0.3 to 7.9`."""
    return ("" if row["ci_low"] is None else "95% interval ") + interval(row, show)


def few(names: Sequence[str], word: str = "and") -> str:
    """Lists the first few names, and counts the rest."""
    if len(names) <= MOST_NAMED + 1:  # a name is no longer than "1 more"
        return listed(names, word)
    return listed([*names[:MOST_NAMED], f"{len(names) - MOST_NAMED:,} more"], word)


def quoted(label: str) -> str:
    return f'"{label}"'
