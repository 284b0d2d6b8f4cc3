"""Finding boxes or categories in another format than the annotations'.

Unnoticed, they would make a good model look bad.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import sqrt

from embeddings.photos.frames import Box
from gaplens.base.errors import InputError
from gaplens.models.outputs import Detection
from gaplens.tasks.detection.coco.truth import BOX_FORM, LARGEST_FRACTION, Annotation, Truth
from gaplens.tasks.detection.matching import match, overlaps

CLEAR_FIT = 0.1  # a `fit`, or a gain in it, that shows a reading to be right
MAP_FORM = (
    "a `label_map`: a file with a row for every category, and the columns topic, which is the "
    "catalog's name, and class, which is the model's category_id"
)
_PHOTOS = 60  # on which other readings are tried
_READINGS: dict[str, Callable[..., Box]] = {
    "corners": lambda x, y, right, bottom: (x, y, right - x, bottom - y),
    "centres and sizes": lambda x, y, width, height: (x - width / 2, y - height / 2, width, height),
}


def fit(annotations: Sequence[Annotation], detections: Sequence[Detection]) -> float:
    """The share of the possible matches that the boxes make, as a mean over the IoU thresholds.
    It is 1 if there is no box to go by."""
    objects = [each for each in annotations if not (each.fault or each.is_crowd)]
    boxed = [each for each in detections if each.box]
    most = min(len(objects), len(boxed))
    return float((match(objects, boxed).partners >= 0).mean(axis=1).sum() / most) if most else 1.0


def check_detections(
    truth: Truth, annotations: Sequence[Annotation], detections: Sequence[Detection], where: str
) -> None:
    """Stops the run if reading the boxes in another way finds far more objects."""
    boxed = [each for each in detections if each.box]
    if boxed and all(max(each.box or ()) <= LARGEST_FRACTION for each in boxed):
        raise _misread(where, "fractions of the photo", boxed[0])
    shared = sorted({each.image_id for each in boxed} & {each.image_id for each in annotations})
    photos = set(shared[:: max(1, len(shared) // _PHOTOS)])
    objects = [each for each in annotations if each.image_id in photos and not each.is_crowd]
    tried = [each for each in boxed if each.image_id in photos]
    own, few = len(_hits(objects, tried)), min(len(objects), len(tried)) / 10
    for form, read in _READINGS.items():
        hits = _hits(objects, [each._replace(box=read(*each.box or ())) for each in tried])
        if len(hits) > max(2 * own, few):
            raise _misread(where, form, tried[hits[0][0]])
        turned = [each._replace(box=read(*each.box or ())) for each in objects]
        if len(hits := _hits(turned, tried)) > max(2 * own, few):
            example = objects[hits[0][1]]
            raise InputError(
                f"{truth.location}: beside {where}, the boxes look like {form}, as "
                f"{example.fields['bbox']} of annotation {example.object_id} does. {BOX_FORM}. "
                "Convert them."
            )
    _check_turns(truth, boxed, where)


def check_categories(
    annotations: Sequence[Annotation],
    detections: Sequence[Detection],
    labels: Sequence[str],
    where: str,
) -> None:
    """Stops the run if objects are found, but under other categories' numbers. `labels` name the
    detections that have no topic."""
    objects = [each for each in annotations if not each.is_crowd]
    boxed = [
        each if each.topic else each._replace(topic=label)
        for each, label in zip(detections, labels, strict=True)
        if each.box
    ]
    given, annotated = {each.topic for each in boxed}, {each.topic for each in objects}
    if len(given | annotated) == 1:
        return
    calls, own = _confusion(objects, boxed)
    found = sum(each.total() for each in calls.values())
    usual = {topic: each.most_common(1)[0][0] for topic, each in calls.items()}
    wrong = {topic: calls[topic][other] for topic, other in usual.items() if other != topic}
    moved = {t: count for t, count in wrong.items() if _has_moved(calls, t, usual[t])}
    is_swap = any(usual.get(usual[topic]) == topic for topic in moved)
    is_renamed = any(topic not in given and usual[topic] not in annotated for topic in moved)
    seldom_right = found > max(5 * own, min(len(objects), len(boxed)) / 10)
    if is_swap or is_renamed or 10 * sum(moved.values()) > found or (wrong and seldom_right):
        topic = max(moved or wrong, key=wrong.__getitem__)
        count, total = wrong[topic], calls[topic].total()
        raise InputError(
            f"{where}: the boxes lie on objects, but {topic!r} is "
            f"{'always' if count == total else 'most often'} found as {usual[topic]!r} ({count:,} "
            f"of {total:,} times). If the model numbers categories in its own way, or if this is "
            f"right, say so in {MAP_FORM}."
        )


def _confusion(
    objects: Sequence[Annotation], boxed: Sequence[Detection]
) -> tuple[dict[str, Counter[str]], int]:
    """For each category, what the best boxes on its objects call them; and how many objects have
    any box of their own category. Such a box counts as the best if it has half the best score,
    since two objects may lie in one place."""
    best: dict[int, Detection] = {}
    own: dict[int, Detection] = {}
    blank = [Detection(each.image_id, "", each.score, each.box) for each in boxed]
    for at, to, _ in overlaps([each._replace(topic="") for each in objects], blank):
        best.setdefault(to, boxed[at])
        if boxed[at].topic == objects[to].topic:
            own.setdefault(to, boxed[at])
    calls = defaultdict[str, Counter[str]](Counter)
    for to, each in best.items():
        is_close = to in own and each.score - own[to].score <= abs(each.score) / 2
        calls[objects[to].topic or ""][(own[to] if is_close else each).topic] += 1
    return dict(calls), len(own)


def _has_moved(calls: dict[str, Counter[str]], topic: str, other: str) -> bool:
    """Whether `topic` is mostly called `other`, and both are seldom called by their own names:
    three standard errors less often than a coin would call them. A model that takes a hard category
    for an easy one still gets the easy one right."""
    both = {name: calls.get(name, Counter()) for name in (topic, other)}
    right, total = sum(both[name][name] for name in both), sum(c.total() for c in both.values())
    return (
        2 * both[topic][other] > both[topic].total()
        and all(3 * each[name] <= each.total() for name, each in both.items())
        and total - 2 * right > 3 * sqrt(total)
    )


def _hits(objects: Sequence[Annotation], tried: Sequence[Detection]) -> list[tuple[int, int]]:
    return [(at, to) for at, to in enumerate(match(objects, tried).partners[:, 0]) if to >= 0]


def _check_turns(truth: Truth, detections: Sequence[Detection], where: str) -> None:
    """Stops the run if boxes lie outside a photo, but would all fit if it were turned."""
    beyond: dict[str, Detection] = {}
    unturned, sizes = set(), {key: truth.size_of(key) for key in truth.images}
    for each in detections:
        if each.box and (size := sizes[each.image_id]):
            x, y = each.box[0] + each.box[2] / 2, each.box[1] + each.box[3] / 2
            if x > size[1] or y > size[0]:
                unturned.add(each.image_id)
            elif each.box[0] > size[0] or each.box[1] > size[1]:
                beyond.setdefault(each.image_id, each)
    for key in sorted(beyond.keys() - unturned):
        raise InputError(
            f"{where}: the box {list(beyond[key].box or ())} lies outside image {key}, whose width "
            f"and height are {sizes[key]}, but would fit it on its side. Either the model or the "
            "annotators saw it turned by its EXIF orientation. Detect on the photos as they were "
            "annotated, clip the boxes to them, or let gaplens run the model."
        )


def _misread(where: str, form: str, example: Detection) -> InputError:
    return InputError(
        f"{where}: the boxes look like {form}, as {list(example.box or ())} in image "
        f"{example.image_id} does. {BOX_FORM}. Convert them."
    )
