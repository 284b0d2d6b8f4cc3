"""A folder with a predicted mask for each image."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from embeddings.cache.masks import Predicted
from embeddings.masks.decode import SUFFIXES
from embeddings.masks.files import content_hashes, stamp_masks
from embeddings.photos.files import Photo
from embeddings.photos.storage import without_query
from gaplens.base.errors import InputError, counted, for_example, some
from gaplens.base.iterables import grouped
from gaplens.data.files import files_under, is_folder, locate
from gaplens.models.job import Job
from gaplens.models.outputs import PredictedMasks
from gaplens.models.shared.mapped import Mapped

_EXTENSION = re.compile(r"\.(nii\.gz|nii|png|tiff?|bmp|gif|jpe?g|webp)$", re.IGNORECASE)
Parts = tuple[str, ...]  # a path's folders, and its name without the extension


class Masks(Mapped):
    masks: str

    gives = (PredictedMasks,)
    result_noun = "mask"

    def revision_in(self, job: Job) -> str:
        """A hash of the masks that the audit uses, and of the image that each belongs to."""
        files = {image_id: each.file for image_id, each in self.read(job).by_image.items()}
        hashes = content_hashes(job.home.cache, stamp_masks(files.values()))
        pairs = sorted((image_id, hashes.get(file)) for image_id, file in files.items())
        return f"sha256:{hashlib.sha256(repr(pairs).encode()).hexdigest()[:40]}"

    def read(self, job: Job) -> PredictedMasks:
        return job.once("masks", lambda: _find(job, job.files.locate(self.masks)))


def _find(job: Job, folder: str) -> PredictedMasks:
    if not is_folder(folder):
        raise InputError(f"{folder} is no folder. `masks` names one with a file for each image.")
    paths = [path for path in files_under(folder) if path.lower().endswith(SUFFIXES)]
    if not paths:
        raise InputError(f"{folder} holds no masks. Save them there as {some(SUFFIXES, 10)}.")
    namings = list(_namings(job))
    matches = sorted((_matched(paths, names) for names in namings), key=len, reverse=True)
    if not (by_image := matches[0]):
        examples = (
            name for names in namings for each in [*names.values()][:1] for name in each[-1:]
        )
        raise InputError(
            f"No file in {folder} belongs to one of the catalog's images. Its files are "
            f"{some(paths, 3)}. Name each as its true mask, its id or its photo is named, as in "
            f"{' or '.join(dict.fromkeys(examples))}, with any extension. Where images share a "
            "name, keep the folders that tell them apart."
        )
    usable = job.scope.labels
    for image_id, own in by_image.items():
        if len(own) > 1 and image_id in usable:
            raise InputError(f"{folder} has {some(own)} for the image {image_id!r}. Keep one.")
    files = {key: Photo(locate(own[0], folder)) for key, own in by_image.items() if key in usable}
    notes = list(_notes(job, paths, matches))
    return PredictedMasks({key: Predicted(file) for key, file in files.items()}, notes=notes)


def _namings(job: Job) -> Iterator[dict[str, Parts]]:
    """The ways in which the files may be named. A whole folder is read in one way, since one
    image's id may be the name of another's mask."""
    catalog = job.catalog

    def names_of(files: Mapping[str, Photo]) -> dict[str, Parts]:
        return {key: _parts(without_query(f.location)) for key, f in files.items() if not f.column}

    yield names_of(catalog.truth_files)
    yield {image_id: _parts(image_id) for image_id in catalog.units["image_id"].to_pylist()}
    yield names_of(catalog.photos_of(catalog.units))


def _parts(path: str) -> Parts:
    return PurePosixPath(_EXTENSION.sub("", path.replace("\\", "/"))).parts


def _matched(paths: list[str], names: Mapping[str, Parts]) -> dict[str, list[str]]:
    """Each image's files. A file belongs to the one image whose name ends with the file's path, or
    else to the one whose whole name ends that path."""
    whole = grouped((name, key) for key, name in names.items())
    endings = grouped((name[at:], key) for key, name in names.items() for at in range(len(name)))
    pairs = []
    for path in paths:
        parts = _parts(path)
        inner = (whole.get(parts[at:]) for at in range(len(parts)))
        keys = whole.get(parts) or endings.get(parts) or next(filter(None, inner), [])
        if len(keys) == 1:
            pairs.append((keys[0], path))
    return grouped(pairs)


def _notes(job: Job, paths: list[str], matches: list[dict[str, list[str]]]) -> Iterator[str]:
    """`matches` has each image's files under each way of naming. The first is in use."""
    used, truths = matches[0], job.catalog.truth_files
    if any(len(other) == len(used) and other != used for other in matches):
        yield (
            f"The masks of {job.name} could belong to other images, since one image's id is the "
            "name of another's file. The true masks' names were tried first, and then the ids."
        )
    folder = job.files.locate(job.model.masks)
    if any(truths.get(key) == Photo(locate(own[0], folder)) for key, own in used.items()):
        yield f"{job.name} names the folder of the true masks, so its scores are perfect."
    unused = sorted({*paths}.difference(*used.values()))
    if unused and not job.catalog.unchosen_ids:
        fact = f"{job.name} has {counted(len(unused), 'mask')} for no image of the catalog."
        yield fact + for_example(unused, 3)
