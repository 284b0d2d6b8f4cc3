"""Topics that a model has no class for. They are left out for every model, up to a limit."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path

from gaplens.base.errors import InputError, section_of, some
from gaplens.models.job import Job
from gaplens.models.scope import Scope


def unnamed_topics(scope: Scope, jobs: Iterable[Job]) -> dict[str, list[str]]:
    """Each such topic, with the models that have no class for it."""
    topics, found = scope.objective_topics, dict[str, list[str]]()
    for job in jobs:
        if (named := job.model.named_topics(job)) is not None:
            for topic in sorted(set(topics).difference(named)):
                found.setdefault(topic, []).append(job.name)
    if topics and len(found) == len(topics):
        models = sorted({name for each in found.values() for name in each})
        raise InputError(
            f"No topic is left, since each lacks a class in {' or '.join(models)}. The "
            f"catalog's topics are {some(map(repr, topics))}. Correct `label_map`, or audit "
            "these models apart."
        )
    return found


def require_few_unnamed(
    scope: Scope, jobs: Mapping[str, Job], unit: str, settings_file: Path
) -> None:
    """A label that every model's `label_map` omits was left out on purpose, and does not count."""
    unnamed = scope.unnamed
    judged = {name for name, job in jobs.items() if not job.model.runs}
    mapped = {name for name, job in jobs.items() if job.model.read_label_map(job)}
    topics = {t for t in scope.objective_topics if not judged <= mapped & {*unnamed.get(t, [])}}
    if not (lost := topics & unnamed.keys()):
        return
    if not scope.are_labels_exclusive:  # every image stays, and only labels are lost
        count, total, noun = len(lost), len(topics), "labels"
    else:
        labels = [own for each in scope.labels.values() if (own := topics & {*each})]
        count, total = sum(own <= lost for own in labels), len(labels)
        noun = f"{unit}s"
    if count <= (limit := scope.dataset.max_excluded_share) * total + 1e-9:
        return
    names = sorted({name for topic in lost for name in unnamed[topic]})
    raise InputError(
        f"{' or '.join(names)} has no class for {len(lost):,} of the {len(topics):,} labels: "
        f"{some(map(repr, sorted(lost)))}. That would leave {count:,} of the {total:,} {noun} "
        f"({count / total:.0%}) out of every model's figures, and the limit is {limit:.0%}.\n"
        f"In {settings_file}, do one of these:\n"
        f"  Map more labels to its classes, with a `label_map` under {section_of(names[0])}.\n"
        f"  Delete {section_of(names[0])}, and audit that model in another --home.\n"
        "  To audit only the labels that every model can name, set "
        f"`max_excluded_share = {math.ceil(100 * count / total) / 100}` under [dataset]."
    )
