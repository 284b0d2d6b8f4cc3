"""The boxes of a detector that gaplens ran, in the terms of the annotations."""

from collections.abc import Mapping, Sequence

from embeddings.models.outputs import Boxes
from gaplens.base.errors import InputError, counted, for_example, section_of, some
from gaplens.models.shared.label_maps import map_classes
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import MATCHES, Results
from gaplens.tasks.detection.coco.views import annotated_view
from gaplens.tasks.detection.match_rows import matched_results
from gaplens.tasks.detection.matching import Detection


def boxed_results(
    audit: AuditPlan, name: str, outputs: Mapping[str, Boxes], stated: Sequence[str] | None
) -> Results:
    """`outputs` are by photo unit. `stated` are the model's classes in order, where known."""
    truth, is_upright = audit.catalog.truth, audit.settings.embedding.exif_orientation
    topics, notes = _topics(audit, name, outputs, stated)
    detections, assumed = [], []
    for unit, found in outputs.items():
        key = unit.partition("/")[2]
        view = annotated_view(found.frame, truth.size_of(key), truth.boxes.get(key, []), is_upright)
        assumed += [key] * view.is_assumed
        for label, (x, y, width, height, score) in zip(
            found.labels, found.values.tolist(), strict=True
        ):
            box = found.frame.moved((x, y, width, height), is_upright, found.size, *view[:2])
            detections += [Detection(key, topic, score, box) for topic in topics.get(label, [""])]
    if assumed:
        taken = "upright" if is_upright else "as stored"
        notes.append(
            f"EXIF turns {counted(len(assumed), 'photo')}, and the "
            f"COCO file does not show which way they were annotated. They are taken {taken}: "
            "`exif_orientation` under [embedding] decides." + for_example(assumed, 3)
        )
    results = matched_results(audit, name, detections, name, is_mapped=True)
    results[MATCHES][1].extend(notes)
    return results


def _topics(
    audit: AuditPlan, name: str, outputs: Mapping[str, Boxes], stated: Sequence[str] | None
) -> tuple[dict[str, list[str]], list[str]]:
    """For each label that means any, by its name or its number."""
    given = sorted({label for each in outputs.values() for label in each.labels})
    classes = stated or given
    mapped = map_classes(audit, name, classes, bool(stated), is_whole=bool(stated))
    topics: dict[str, list[str]] = {}
    for topic, places in mapped.by_topic.items():
        for at in places:
            for label in {classes[at], *[str(at)] * bool(stated)}:
                topics[label] = [*dict.fromkeys([*topics.get(label, []), topic])]
    if given and not topics:
        raise InputError(
            f"{name} gives {some(map(repr, given))}, but the categories are "
            f"{some(map(repr, audit.catalog.topics))}. Return those names; or, under "
            f"{section_of(name)}, list its `classes` or give a `label_map`."
        )
    return topics, list(mapped.notes)
