"""Finding boxes or categories in another format than the annotations'.

Unnoticed, they would make a good model look bad.
"""

from collections.abc import Callable, Sequence

from embeddings.photos.frames import Box
from gaplens.base.errors import InputError
from gaplens.models.outputs import Detection
from gaplens.tasks.detection.coco.truth import BOX_FORM, LARGEST_FRACTION, Annotation, Truth
from gaplens.tasks.detection.matching import match

_PHOTOS = 60  # on which other readings are tried
_READINGS: dict[str, Callable[..., Box]] = {
    "corners": lambda x, y, right, bottom: (x, y, right - x, bottom - y),
    "centres and sizes": lambda x, y, width, height: (x - width / 2, y - height / 2, width, height),
}


def check_detections(
    truth: Truth,
    annotations: Sequence[Annotation],
    detections: Sequence[Detection],
    where: str,
    is_mapped: bool,
) -> None:
    """Stops the run if reading the detections in another way finds far more objects. With
    `is_mapped`, the categories are trusted."""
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
    hits = _hits([a._replace(topic="") for a in objects], [d._replace(topic="") for d in tried])
    if not is_mapped and len(hits) > max(5 * own, few):
        found, meant = next(
            (tried[at], objects[to]) for at, to in hits if tried[at].topic != objects[to].topic
        )
        raise InputError(
            f"{where}: the boxes lie on objects, but seldom have their category. In image "
            f"{found.image_id}, {meant.topic!r} is found as {found.topic!r}. If the model numbers "
            "categories in its own way, or if this is right, say so in a `label_map`: a file with "
            "the columns topic and class."
        )
    _check_turns(truth, boxed, where)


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
