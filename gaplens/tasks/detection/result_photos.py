"""Which of the catalog's photos each detection of a results file is in."""

import re
from collections.abc import Callable

from gaplens.base.errors import InputError, some
from gaplens.base.iterables import grouped
from gaplens.data.names import tidy
from gaplens.models.outputs import Detection, ListedDetections, Reference
from gaplens.tasks.detection.coco.joins import file_name
from gaplens.tasks.detection.coco.truth import Truth
from gaplens.tasks.detection.misreadings import CLEAR_FIT, fit

Reading = dict[Reference, list[str]]  # the catalog's images that each reference may mean


def find_photos(truth: Truth, output: ListedDetections, name: str) -> tuple[list[str], list[str]]:
    """The catalog's image id for each detection, and notes on the model `name`.

    File names decide where the results have them. Otherwise an id may be the catalog's, or the stem
    of a file's name, as Ultralytics writes it. If it can be either, the boxes decide.
    """
    by_id = {each: [each.id] if each.id in truth.images else [] for each in {*output.photos}}
    has_ids, has_names = all(by_id.values()), any(each.name for each in by_id)
    are_stems = all(_parts(each.name or each.id)[-1:] == _parts(each.id) for each in by_id)
    find = _finder(truth, keeps_folders=not are_stems)
    by_name = {
        each: find(each.name or each.id) if each.name or not has_names else by_id[each]
        for each in by_id
    }

    def fit_of(reading: Reading) -> float:
        placed = [
            Detection(key, "", each.score, each.box)
            for photo, each in zip(output.photos, output.detections, strict=True)
            for key in reading[photo][:3]
        ]
        return fit([each._replace(topic="") for each in truth.annotations], placed)

    if not has_names:
        uses_ids = by_name == by_id or not all(by_name.values())
        uses_ids = uses_ids or (has_ids and fit_of(by_name) <= fit_of(by_id) + CLEAR_FIT)
    elif any(by_name.values()):  # ids that no name contradicts can tell photos of one name apart
        agree = all(each.id in found for each, found in by_name.items() if found)
        uses_ids = has_ids and agree and not are_stems
    else:  # the photos were renamed, or the catalog does not name them
        is_nameless = not any(file_name(truth, key) for key in truth.images)
        uses_ids = has_ids and (is_nameless or fit_of(by_id) >= CLEAR_FIT)
    reading = by_id if uses_ids else by_name
    _check(truth, output, reading, uses_ids)
    note = f"{name} has image ids of its own, so its photos are matched by file name."
    return [reading[each][0] for each in output.photos], [] if reading == by_id else [note]


def _check(truth: Truth, output: ListedDetections, reading: Reading, uses_ids: bool) -> None:
    """Stops the run unless each of the results' photos is one of the catalog's, and its own one."""
    names: dict[str, str] = {}
    for photo in dict.fromkeys(output.photos):
        found, name = reading[photo], photo.id if uses_ids else photo.name or photo.id
        if len(found) == 1 and names.setdefault(found[0], name) == name:
            continue
        paths = some((repr(file_name(truth, key)) for key in found or truth.images), 3)
        if not found:
            problem = (
                f"{truth.location} lacks. Its ids are {some(map(repr, truth.images), 3)}, and its "
                f"files are {paths}. Give the results for that file, with its ids or file names."
            )
        else:
            other = "" if found[1:] else f" So may {names[found[0]]!r}."
            problem = (
                f"may be {'any of ' if found[1:] else ''}{paths} in {truth.location}.{other} Give "
                "each detection the `file_name` that its photo has there, with its folders."
            )
        raise InputError(
            f"{output.location}: detection {output.photos.index(photo) + 1} has the "
            f"{'image_id' if name == photo.id else 'file_name'} {name!r}, which {problem}"
        )


def _finder(truth: Truth, keeps_folders: bool) -> Callable[[str], list[str]]:
    """A function that gives the images whose paths end most like a name. Without `keeps_folders`,
    a name with no folder may be in any."""
    paths = {key: path for key in truth.images if (path := file_name(truth, key))}
    by_path = grouped((path, key) for key, path in paths.items())
    by_end = grouped((end, key) for key, path in paths.items() for end in _ends(path))

    def find(name: str) -> list[str]:
        name = name.replace("\\", "/")
        if keeps_folders and name in by_path:
            return by_path[name]
        found = next((by_end[end] for end in _ends(name) if end in by_end), [])
        base = name.rpartition("/")[2]
        return [key for key in found if paths[key].rpartition("/")[2] == base] or found

    return find


def _ends(path: str) -> list[tuple[str, ...]]:
    parts = _parts(path)
    return [parts[at:] for at in range(len(parts))]


def _parts(path: str) -> tuple[str, ...]:
    """The folders and the stem, in lower case. A stem that is a number loses its leading zeros."""
    *folders, name = re.split(r"[/\\]+", tidy(path).lower())
    stem = re.sub(
        r"\.(jpe?g|jfif|jp2|png|bmp|gif|tiff?|webp|avif|hei[cf]|dng|mpo|p[fgp]m)$", "", name
    )
    return (*folders, stem.lstrip("0") or "0" if stem.isdecimal() else stem)
