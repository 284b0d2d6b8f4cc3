"""From the one class that a model gave each image to rows of PREDICTIONS."""

from collections import Counter
from collections.abc import Collection, Mapping

import pyarrow as pa

from gaplens.base.errors import InputError, counted, for_example, section_of, some
from gaplens.models.model import Rows, WithOneLabel
from gaplens.models.shared.class_names import ClassFinder
from gaplens.models.shared.label_maps import map_classes
from gaplens.steps.plan import AuditPlan
from gaplens.steps.sources import evaluated_ids, unnamed_topics

# Unless the settings say, a model has other classes than the topics if its predictions name this
# many, in this share of the images. Fewer are slips, or words such as "unknown".
_MANY_OTHERS, _SHARE_OF_OTHERS = 10, 0.05

Meanings = dict[str, list[str]]  # the topics of each prediction that has any


def prediction_rows(
    audit: AuditPlan, name: str, said: Mapping[str, str], source: str, other_remedy: str = ""
) -> Rows:
    """`said` is by image, cleaned as labels are. A blank is a wrong answer, not a missing row: to
    leave it out hides whom a model skips. `source` follows the words "No prediction"."""
    model, counts = audit.models(WithOneLabel)[name], Counter(filter(None, said.values()))
    topics = audit.catalog.labels
    is_told, is_open = bool(model.label_map or model.classes), model.other_classes
    meanings, has_others, notes = {t: [t] for t in counts if t in topics}, False, list[str]()
    if is_told or is_open or (is_open is None and _are_many(counts, meanings, len(topics))):
        meanings, has_others, notes = _meanings(audit, name, list(counts))
    strange = Counter({text: count for text, count in counts.items() if text not in meanings})
    if not meanings:
        raise InputError(
            f"No prediction {source} is one of the catalog's labels.\n"
            f"  Its predictions: {some(_counted(strange)) or 'all blank'}\n"
            f"  The labels:      {some(map(repr, sorted(topics)))}\n"
            f"Under {section_of(name)}, say which count as each label with `label_map`, and name "
            f"any numbers with `classes`{other_remedy}."
        )

    # A topic that the audit leaves out is one more class, which scored models do not choose among.
    left_out, evaluated = set(unnamed_topics(audit)), evaluated_ids(audit)
    judged = Counter(text for image_id, text in said.items() if text and image_id in evaluated)
    lost = {text for text in judged if text in meanings and left_out >= set(meanings[text])}
    if is_open is None:
        is_open = has_others or _are_many(judged, meanings.keys() - lost, len(topics))
    is_reworded = not (strange or lost) and all(len(each) == 1 for each in meanings.values())
    is_closed = not is_open or (is_reworded and not (model.other_classes or model.classes))
    if is_closed:
        notes += _closed_notes(name, strange, sum(map(judged.__getitem__, lost)))
    else:
        notes.append(_open_note(name, strange, is_told))

    predicted = _as_topics(audit, said, meanings, left_out)
    flags = {"is_among_topics": is_closed, "is_among_classes": is_open}
    columns = {"image_id": list(said), "predicted": pa.array(predicted, pa.string())}
    return pa.table(columns | {flag: pa.repeat(on, len(said)) for flag, on in flags.items()}), notes


def _as_topics(
    audit: AuditPlan, said: Mapping[str, str], meanings: Meanings, left_out: Collection[str]
) -> list[str | None]:
    """A class of several topics is right for each, so it stands for the image's own if it can."""
    entries = audit.catalog.entries if any(each[1:] for each in meanings.values()) else []
    labels = {entry.image_id: entry.topics for entry in entries}

    def topic(image_id: str, meant: list[str]) -> str:
        own = (t for t in meant if t in labels.get(image_id, []) and t not in left_out)
        return next(own, meant[0])

    only = {text: meant[0] for text, meant in meanings.items() if not meant[1:]}
    return [
        only.get(text) or (topic(image_id, meanings[text]) if text in meanings else text or None)
        for image_id, text in said.items()
    ]


def _are_many(counts: Counter[str], known: Collection[str], topics: int) -> bool:
    others = [count for text, count in counts.items() if text not in known]
    share = sum(others) / max(1, counts.total())
    is_most = len(others) > topics and share > 0.5
    return is_most or (len(others) >= _MANY_OTHERS and share >= _SHARE_OF_OTHERS)


def _meanings(audit: AuditPlan, name: str, texts: list[str]) -> tuple[Meanings, bool, list[str]]:
    """With whether the settings say that it has other classes than the topics, and notes."""
    model = audit.models(WithOneLabel)[name]
    classes = model.class_names(audit, name) or []
    mapped = map_classes(audit, name, classes or texts, bool(classes), is_whole=bool(classes))
    topics: dict[int, list[str]] = {}
    for topic, members in mapped.by_topic.items():
        for at in members:
            topics.setdefault(at, []).append(topic)
    finder, meanings = ClassFinder(classes, is_ordered=True), {}
    for place, text in enumerate(texts):
        members = finder.find(text) if classes else [place]
        if meant := sorted({topic for at in members for topic in topics.get(at, [])}):
            meanings[text] = meant
    if not classes:
        return meanings, bool(model.label_map), mapped.notes
    return meanings, any(len(topics.get(at, [])) != 1 for at in range(len(classes))), mapped.notes


def _closed_notes(name: str, strange: Counter[str], lost: int) -> list[str]:
    slips = (
        f"{name} has {counted(strange.total(), 'prediction')} that no image has as its label. "
        "They count as wrong, so check that they are not labels in other words."
        + for_example(_counted(strange))
    )
    handicap = (
        f"{name} gives {counted(lost, 'image')} a topic that the audit leaves out, which counts as "
        "wrong. A model with scores chooses among the remaining topics, which is easier."
    )
    return [slips] * bool(strange) + [handicap] * bool(lost)


def _open_note(name: str, strange: Counter[str], is_told: bool) -> str:
    examples = for_example(_counted(strange)) if strange else ""
    unknown = " A topic that it lacks counts against it until `label_map` or `classes` is set."
    return (
        f"{name} chooses among other classes than the audit's topics. That is harder, so it "
        "has open_top1 and no top1, and is compared only with models that have open_top1 too."
        f"{'' if is_told else unknown} If it chooses among the topics alone, set "
        f"`other_classes = false` under {section_of(name)}.{examples}"
    )


def _counted(counts: Counter[str]) -> list[str]:
    return [f"{text!r} ({count:,})" for text, count in counts.most_common()]
