"""From the one class that a model gave each image to rows of PREDICTIONS."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from gaplens.base.errors import InputError, counted, some
from gaplens.model import Rows, WithOneLabel
from gaplens.plan import AuditPlan
from gaplens.steps.class_names import ClassFinder
from gaplens.steps.label_maps import map_classes
from gaplens.steps.sources import evaluated_ids, unnamed_topics

# Unless the settings say, a model has other classes than the topics if its predictions name this
# many, in this share of the images. Fewer are slips, or words such as "unknown".
_MANY_OTHERS, _SHARE_OF_OTHERS = 10, 0.05


def prediction_rows(
    audit: AuditPlan, name: str, said: Mapping[str, str], source: str, other_remedy: str = ""
) -> Rows:
    """`said` is by image, cleaned as labels are. A blank is a wrong answer, not a missing row: to
    leave it out hides whom a model skips. `source` ends the words "No prediction"."""
    model, counts = audit.models(WithOneLabel)[name], Counter(filter(None, said.values()))
    classes = model.class_names(audit, name)
    labels = {entry.image_id: entry.topics for entry in audit.catalog.entries}
    topics = {topic for each in labels.values() for topic in each}
    meanings, notes = {text: [text] for text in counts if text in topics}, list[str]()
    is_told = bool(model.label_map or classes or model.other_classes)
    has_others = bool(model.label_map)
    if is_told or (model.other_classes is None and _are_many(counts, meanings, len(topics))):
        meanings, has_unmapped, notes = _meanings(audit, name, list(counts), classes)
        has_others |= has_unmapped
    strange = Counter({text: count for text, count in counts.items() if text not in meanings})
    examples = some(f"{text!r} ({count:,})" for text, count in strange.most_common())
    if not (meanings or model.label_map or classes):
        raise InputError(
            f"No prediction {source} is one of the catalog's labels.\n"
            f"  Its predictions: {examples or 'all blank'}\n"
            f"  The labels:      {some(map(repr, sorted(topics)))}\n"
            f"Under [models.{name}], say which count as each label with `label_map`{other_remedy}."
        )

    # A topic that the audit leaves out is one more class that scored models do not choose among.
    left_out, evaluated = unnamed_topics(audit).keys(), evaluated_ids(audit)
    judged = Counter(text for image_id, text in said.items() if text and image_id in evaluated)
    within = {text for text, meant in meanings.items() if not left_out >= set(meant)}
    is_open = model.other_classes
    if is_open is None:
        is_open = has_others or _are_many(judged, within, len(topics))
    is_only_reworded = all(len(meanings.get(text, [])) == 1 for text in counts) and within >= {
        *judged
    }
    is_closed = not is_open or (
        bool(model.label_map) and not model.other_classes and is_only_reworded
    )
    if not is_closed:
        notes.append(_open_note(name, strange, examples, is_told=bool(model.label_map or classes)))
    elif strange:
        notes.append(
            f"{name} has {counted(strange.total(), 'prediction')} that no image has as its "
            f"label: {examples}. They count as wrong, so check that they are not labels in other "
            "words."
        )
    if is_closed and (lost := sum(judged[text] for text in meanings.keys() - within)):
        notes.append(
            f"{name} gives {counted(lost, 'image')} a topic that the audit leaves out, which counts "
            "as wrong. A model with scores chooses among the remaining topics, which is easier."
        )

    def predicted(image_id: str, text: str) -> str | None:
        """A class that stands for several topics is right for each of them."""
        meant = meanings.get(text, [text])
        own = [
            topic for topic in meant if topic in labels.get(image_id, []) and topic not in left_out
        ]
        return (own or meant)[0] or None

    flags = {"is_among_topics": is_closed, "is_among_classes": is_open}
    rows = [
        {"image_id": key, "predicted": predicted(key, text), **flags} for key, text in said.items()
    ]
    return rows, notes


def _are_many(counts: Counter[str], known: Collection[str], topics: int) -> bool:
    others = [count for text, count in counts.items() if text not in known]
    share = sum(others) / max(1, counts.total())
    return (len(others) >= _MANY_OTHERS and share >= _SHARE_OF_OTHERS) or (
        len(others) > topics and share > 0.5
    )


def _meanings(
    audit: AuditPlan, name: str, texts: list[str], classes: Sequence[str] | None
) -> tuple[dict[str, list[str]], bool, list[str]]:
    """The topics of each text that has any, whether some class has none, and notes."""
    mapped = map_classes(audit, name, classes or texts, bool(classes), is_whole=bool(classes))
    topics: dict[int, list[str]] = {}
    for topic, members in mapped.by_topic.items():
        for at in members:
            topics.setdefault(at, []).append(topic)
    finder = ClassFinder(classes or [], is_ordered=True)
    found = {
        text: sorted(
            {t for at in (finder.find(text) if classes else [i]) for t in topics.get(at, [])}
        )
        for i, text in enumerate(texts)
    }
    has_unmapped = bool(classes) and len(topics) < len(classes or [])
    return {text: meant for text, meant in found.items() if meant}, has_unmapped, mapped.notes


def _open_note(name: str, strange: Counter[str], examples: str, is_told: bool) -> str:
    such = f", such as {examples}" if strange else ""
    return (
        f"{name} chooses among other classes than the audit's topics{such}. That is harder, so it "
        "has open_top1 and no top1, and is compared only with models that have open_top1 too. "
        + "A topic that it has no class for counts against it until `label_map` or `classes` "
        "says which it has. "
        * (not is_told)
        + f"If it chooses among the topics alone, set `other_classes = false` under [models.{name}]."
    )
