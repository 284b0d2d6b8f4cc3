"""Photos in folders named for their classes, as in `Africa/cooking_pot/1.jpg`."""

from collections import Counter

from embeddings.photos.decode import SUFFIXES
from embeddings.photos.storage import suffix_of, unpacked_suffix
from gaplens.base.errors import InputError, for_example, some
from gaplens.data.files import ListedClasses, Request, Sheet, files_under
from gaplens.data.names import clean_topic
from gaplens.data.splits import split_folders

_TABLES = {".csv", ".tsv", ".xlsx", ".jsonl"}


def find(folder: str, files: list[str]) -> list[str]:
    has_classes = any("/" in path and suffix_of(path) in SUFFIXES for path in files)
    return [folder.rstrip("/") + "/"] if has_classes else []


def read(request: Request) -> Sheet:
    folder = request.location.rstrip("/")
    files = files_under(folder)
    # Beside a catalog, folders such as `train` and `val` are no classes.
    if tables := [path for path in files if "/" not in path and unpacked_suffix(path) in _TABLES]:
        raise InputError(
            f"{folder} holds {some(tables)}. If that is the catalog, name it. If the folders are "
            "the classes, move it out."
        )
    photos = [path for path in files if suffix_of(path) in SUFFIXES]
    [(depth, _)] = Counter(path.count("/") for path in photos if "/" in path).most_common(1)
    if strays := [path for path in photos if path.count("/") != depth]:
        raise InputError(
            f"{folder}: a photo's class is the folder that it is in, but most photos are {depth} "
            f"deep and these are not: {some(strays)}. Move them, or write a catalog."
        )
    above = [f"folder_{number}" for number in range(1, depth)]
    names = [*above, "label"]
    columns = {name: [path.split("/")[at] for path in photos] for at, name in enumerate(names)}
    if splits := split_folders(set(columns["label"])):
        raise InputError(
            f"{folder}: a photo's class is the folder that it is in, but {some(splits)} are named "
            "as splits are. Write a catalog with each photo's path and label, or put the photos "
            "in a folder for each class."
        )
    sheet = Sheet(folder, folder=folder).set_columns({"path": photos, **columns})
    wordings = {clean_topic(name): name for name in columns["label"]}
    sheet.listed_classes["label"] = ListedClasses(wordings)
    sheet.groups = [name for name in above if len(set(columns[name])) > 1]
    if others := sorted(set(files) - set(photos)):
        sheet.notes.append(
            f"Files that are not named as photos were not read.{for_example(others)}"
        )
    return sheet
