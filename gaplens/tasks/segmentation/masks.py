"""Scores a model's masks against the true ones. A pair that was scored before is not read."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pyarrow as pa

from embeddings.masks.files import content_hashes, stamp_masks
from embeddings.photos.files import PhotoReader
from gaplens.base.errors import InputError, and_cached, counted, for_example
from gaplens.models.job import Job
from gaplens.models.outputs import PredictedMasks
from gaplens.models.shared.label_maps import map_classes
from gaplens.tasks.scoring import Results
from gaplens.tasks.segmentation.alignment import is_drawn_upright
from gaplens.tasks.segmentation.caches import score_cache
from gaplens.tasks.segmentation.catalog import MaskCatalog
from gaplens.tasks.segmentation.classes import Classes
from gaplens.tasks.segmentation.metrics import Scores, score_classes
from gaplens.tasks.segmentation.pairs import Prediction, class_numbers
from gaplens.tasks.segmentation.tables import MASK_SCORES, PREDICTED_MASKS
from gaplens.tasks.segmentation.truths import Truths

_LEAST_VALUES = 256  # a model with a label map and no list of classes may have this many
Scored = Mapping[str, Any]  # what `_score` returns


def match_masks(job: Job, output: PredictedMasks) -> Results:
    assert isinstance(job.catalog, MaskCatalog)
    truths = job.catalog.truths
    assert truths  # the catalog must have masks once a model gives any
    own_numbers, notes = _own_numbers(job, truths.classes)
    reading = job.embedding.exif_orientation, json.dumps(own_numbers)
    stamps = stamp_masks(each.file for each in output.by_image.values())
    predictions = [
        Prediction(job.name, image_id, *each, *reading)
        for image_id, each in sorted(output.by_image.items(), key=lambda item: item[1].file)
        if each.file in stamps
    ]
    hashes = content_hashes(job.home.cache, stamps)
    keys = {
        each: _key(truths.hashes[each.image_id], hashes[each.file], each) for each in predictions
    }
    cache, items = (
        score_cache(job.home.cache, truths.classes),
        {k: each for each, k in keys.items()},
    )
    values = cache.values(items, partial(_score, truths, PhotoReader()), job.embedding.workers)
    cached = and_cached(cache.computed, len(items))
    job.run.announce(f"  {job.name}: {counted(cache.computed, 'mask')} scored{cached}")
    scored = {each.image_id: values[key] for each, key in keys.items()}
    notes = [*output.notes, *notes, *truths.notes(), *_orientation_notes(job, scored)]
    return {
        MASK_SCORES: (_rows(scored, job.scope.topics), notes),
        PREDICTED_MASKS: ([each.as_row() for each in predictions], []),
    }


def _own_numbers(job: Job, classes: Classes) -> tuple[list[int], list[str]]:
    """The class number that each value in the model's masks counts as, and notes. The list is
    empty if its masks have the values of the true ones."""
    names, label_map = job.model.class_names(job), job.model.read_label_map(job)
    if label_map and not names:
        named = (int(text) for row in label_map.rows for text in row.spellings if text.isdecimal())
        names = list(map(str, range(max([_LEAST_VALUES - 1, *named]) + 1)))
    if not names:
        return [], []
    mapped, numbers = map_classes(job, names, is_ordered=True), [0] * len(names)
    for topic, places in mapped.by_topic.items():
        for at in places:
            if numbers[at]:
                raise InputError(
                    f"The class {names[at]!r} of {job.name} counts as both {topic!r} and "
                    f"{classes.names[numbers[at] - 1]!r}, but a pixel has one class. Under "
                    f"{job.section}, give a `label_map` that lists it once."
                )
            numbers[at] = classes.names.index(topic) + 1
    return numbers, mapped.notes


def _key(true_hash: str, predicted_hash: str, prediction: Prediction) -> str:
    view = prediction.frame and (prediction.frame, prediction.is_upright)
    parts = [true_hash, predicted_hash, view, prediction.own_numbers]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _score(truths: Truths, reader: PhotoReader, prediction: Prediction) -> Scored:
    truth, classes, frame = (
        truths.read(reader, prediction.image_id),
        truths.classes,
        prediction.frame,
    )
    true, predicted = class_numbers(reader, classes, truth, prediction)
    found = score_classes(true, predicted, truth.spacing, classes.tolerances)
    return {
        "scores": {classes.names[number - 1]: each for number, each in found.items()},
        "is_orientation_assumed": frame is not None and is_drawn_upright(truth, frame) is None,
    }


def _rows(scored: Mapping[str, Scored], topics: list[str]) -> Iterator[pa.Table]:
    """A table for each of the evaluated classes."""
    for topic in topics:
        own = {
            key: each["scores"][topic] for key, each in scored.items() if topic in each["scores"]
        }
        columns = {
            "image_id": [image_id for image_id in own for _ in Scores._fields],
            "topic": [topic] * len(own) * len(Scores._fields),
            "metric": Scores._fields * len(own),
            "value": [value for scores in own.values() for value in scores],
        }
        yield pa.table(columns, pa.schema({"image_id": pa.string(), **MASK_SCORES.columns}))


def _orientation_notes(job: Job, scored: Mapping[str, Scored]) -> Iterator[str]:
    if assumed := sorted(key for key, each in scored.items() if each["is_orientation_assumed"]):
        taken = "upright" if job.embedding.exif_orientation else "as stored"
        yield (
            f"EXIF turns {counted(len(assumed), 'photo')}, and the sizes of their true masks do "
            f"not show which way they were annotated. They are taken {taken}: `exif_orientation` "
            "under [embedding] decides." + for_example(assumed, 3)
        )
