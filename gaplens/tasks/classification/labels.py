"""From the one class that a model gave each image to the rows that dbt reads."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

import pyarrow as pa

from gaplens.base.errors import InputError, counted, for_example, some
from gaplens.base.iterables import grouped
from gaplens.models.job import Job
from gaplens.models.outputs import Labels
from gaplens.models.shared.label_maps import ClassFinder, map_classes
from gaplens.tasks.classification.free_text import free_text_notes
from gaplens.tasks.scoring import Results
from gaplens.tasks.tables import PREDICTIONS

# Unless the settings say, a model has other classes than the topics if its predictions name this
# many, in this share of the images. Fewer are slips, or words such as "unknown".
_MANY_OTHERS, _SHARE_OF_OTHERS = 10, 0.05

Meanings = dict[str, list[str]]  # for each predicted text that means any topics, those topics


def match_labels(job: Job, output: Labels) -> Results:
    """A blank prediction is a wrong answer, not a missing row. Leaving it out would hide the
    groups that a model declines to answer for."""
    said, topics, is_open = output.by_image, job.catalog.labels, output.has_other_classes
    counts, has_classes = Counter(filter(None, said.values())), bool(job.model.class_names(job))
    is_shifted = bool(getattr(job.model, "first_class", None))
    is_told = has_classes or is_shifted or bool(job.model.read_label_map(job))
    meanings, has_others, notes = {t: [t] for t in counts if t in topics}, False, list[str]()
    if is_told or is_open or (is_open is None and _are_many(counts, meanings, len(topics))):
        meanings, has_others, notes = _meanings(job, list(counts))
    strange = Counter({text: count for text, count in counts.items() if text not in meanings})
    in_sentences = [] if is_told else free_text_notes(job.name, strange, counts.total())
    if not meanings:
        raise InputError(
            f"No prediction {output.source} is one of the catalog's labels.\n"
            f"  Its predictions: {some(_counted(strange)) or 'all blank'}\n"
            f"  The labels:      {some(map(repr, sorted(topics)))}\n"
            f"Under {job.section}, say which count as each label with `label_map`, and name "
            f"any numbers with `classes`{output.other_remedy}. If its numbers are one too high, "
            "because a background class comes first, set `first_class = 1`."
            + "".join(f"\n{note}" for note in in_sentences)
        )

    # A topic that the audit leaves out counts as another class, since a model with scores
    # chooses only among the evaluated topics.
    left_out, evaluated = set(job.scope.unnamed), job.scope.ids
    judged = Counter(text for image_id, text in said.items() if text and image_id in evaluated)
    lost = {text for text in judged if text in meanings and left_out >= set(meanings[text])}
    if is_open is None:
        is_open = has_others or _are_many(judged, meanings.keys() - lost, len(topics))
    is_reworded = not (strange or lost) and all(len(each) == 1 for each in meanings.values())
    is_closed = not is_open or (is_reworded and not (output.has_other_classes or has_classes))
    if is_closed:
        notes += _closed_notes(job, strange, sum(map(judged.__getitem__, lost)))
    else:
        notes.append(_open_note(job, strange, is_told))

    predicted = _as_topics(job, said, meanings, left_out)
    flags = {"is_among_topics": is_closed, "is_among_classes": is_open}
    columns = {"image_id": list(said), "predicted": pa.array(predicted, pa.string())}
    columns |= {flag: pa.repeat(on, len(said)) for flag, on in flags.items()}
    return {PREDICTIONS: (pa.table(columns), in_sentences + output.notes + notes)}


def _as_topics(
    job: Job, said: Mapping[str, str], meanings: Meanings, left_out: Collection[str]
) -> list[str | None]:
    """Each prediction as a topic. A class that maps to several topics is right for any of them, so
    it becomes the image's own label if that is among them."""
    labels = job.scope.labels if any(each[1:] for each in meanings.values()) else {}

    def topic(image_id: str, meant: list[str]) -> str:
        own = (t for t in meant if t in labels.get(image_id, []) and t not in left_out)
        return next(own, meant[0])

    only = {text: meant[0] for text, meant in meanings.items() if not meant[1:]}
    return [
        only.get(text) or (topic(image_id, meanings[text]) if text in meanings else text or None)
        for image_id, text in said.items()
    ]


def _are_many(counts: Counter[str], known: Collection[str], topics: int) -> bool:
    """Whether so many predictions are unknown that the model must have classes of its own."""
    others = [count for text, count in counts.items() if text not in known]
    share = sum(others) / max(1, counts.total())
    is_most = len(others) > topics and share > 0.5
    return is_most or (len(others) >= _MANY_OTHERS and share >= _SHARE_OF_OTHERS)


def _meanings(job: Job, texts: list[str]) -> tuple[Meanings, bool, list[str]]:
    """Maps the predicted texts to topics. Also returns whether the settings show that the model
    has other classes than the topics, and notes."""
    classes = job.model.class_names(job) or []
    mapped = map_classes(job, classes or texts, bool(classes), is_whole=bool(classes))
    topics = grouped((at, topic) for topic, members in mapped.by_topic.items() for at in members)
    finder, meanings = ClassFinder(classes, is_ordered=True), {}
    for place, text in enumerate(texts):
        members = finder.find(text) if classes else [place]
        if meant := sorted({topic for at in members for topic in topics.get(at, [])}):
            meanings[text] = meant
    if not classes:
        return meanings, bool(job.model.read_label_map(job)), mapped.notes
    return meanings, any(len(topics.get(at, [])) != 1 for at in range(len(classes))), mapped.notes


def _closed_notes(job: Job, strange: Counter[str], lost: int) -> Iterator[str]:
    if strange:
        yield (
            f"{job.name} has {counted(strange.total(), 'prediction')} that no image has as its "
            "label. They count as wrong, so check that they are not labels in other words."
            + for_example(_counted(strange))
        )
    if lost:
        yield (
            f"{job.name} gives {counted(lost, 'image')} a topic that the audit leaves out, which "
            "counts as wrong. A model with scores chooses among the remaining topics, which is "
            "easier."
        )


def _open_note(job: Job, strange: Counter[str], is_told: bool) -> str:
    examples = for_example(_counted(strange)) if strange else ""
    unknown = " A topic that it lacks counts against it until `label_map` or `classes` is set."
    return (
        f"{job.name} chooses among other classes than the audit's topics. That is harder, so it "
        "has open_top1 and no top1, and is compared only with models that have open_top1 too."
        f"{'' if is_told else unknown} If it chooses among the topics alone, set "
        f"`other_classes = false` under {job.section}.{examples}"
    )


def _counted(counts: Counter[str]) -> list[str]:
    return [f"{text!r} ({count:,})" for text, count in counts.most_common()]
