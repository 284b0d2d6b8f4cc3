"""WebDataset shards, as CLIP_benchmark, DataComp and img2dataset lay them out."""

import posixpath
from collections import Counter
from collections.abc import Iterator

import pyarrow.parquet as pq

from embeddings.photos.signatures import concealed, signed
from embeddings.photos.storage import ReadError, is_file, open_seekable, suffix_of, without_query
from gaplens.base.errors import InputError, some
from gaplens.data.files import ListedClasses, Request, Sheet, locate
from gaplens.data.formats.common import columns_of, read_text
from gaplens.data.formats.img2dataset import download_fault
from gaplens.data.formats.tar_samples import Sample, as_columns, read_samples
from gaplens.data.names import clean_topic, tidy

# A .npy has no header. DataComp's fairness sets differ in how many numbers it holds.
_FAIRNESS_SETS = {
    2: ("GeoDE", ["region", "country"]),
    3: ("Dollar Street", ["income_ds", "income_meta", "region"]),
    4: ("FairFace", ["age", "gender", "race", "race_binary"]),
}
# FairFace's shards list several tasks, as in `gender:male`. DataComp takes these two columns as
# positions in those lists. It never does so for race, whose codes therefore stay numbers.
_LISTED_COLUMNS = ["gender", "age"]
_CLASSES, _TEMPLATES = "classnames.txt", "zeroshot_classification_templates.txt"
_FORBIDDEN = (
    "The server answers 403 for {}, so it is taken to be absent. If it is there, make it readable."
)


def find(folder: str, files: list[str]) -> list[str]:
    for split in (locate("test", folder), folder):
        if _is_there(count_file := locate("nshards.txt", split)):
            count = read_text(count_file, "utf-8").strip()
            if not count.isdecimal() or _is_there(locate(f"{count}.tar", split)):
                raise InputError(f"{count_file} is not the number of shards beside it. Correct it.")
            return [locate(f"{number}.tar", split) for number in range(int(count))]
    shards = [path for path in files if suffix_of(path) == ".tar"]
    for split in ("test", ""):
        if found := [path for path in shards if posixpath.dirname(path) == split]:
            return [locate(path, folder) for path in found]
    return []


def read(request: Request) -> Sheet:
    sheet = Sheet(request.location, photo_columns=["image"], has_local_ids=True)
    if (kind := _lines(request, sheet, "dataset_type.txt")) and kind[0].lower() != "classification":
        raise InputError(
            f"{sheet.location} is of a {kind[0]} dataset, as its dataset_type.txt says. Use one "
            "for classification, or write a catalog."
        )
    samples = read_samples(sheet)
    samples += list(_failed_downloads(sheet, samples))
    _name_npy_columns(request, sheet, samples)
    classes = _listed_classes(request, sheet)
    for number, sample in enumerate(samples, 1):
        if "cls" in sample and (classes or "label" not in sample):
            sample["label"] = sample["cls"]
        for column, topics in classes.items():
            code = sample.get(column)
            if isinstance(code, int) and not 0 <= code < len(topics):
                raise InputError(
                    f"{sheet.location}, row {number}: the class {code} of {sample['image_id']!r} "
                    f"is not among the {len(topics)} of {_CLASSES}. Correct one or the other."
                )
            sample[column] = topics[code] if isinstance(code, int) else code
        if fault := sample.pop(".fault", None):
            sheet.faults[number] = fault
    if samples and not classes and len(sheet.faults) == len(samples) and "image" in samples[0]:
        raise InputError(
            f"{sheet.location}: no sample can be used. In row 1, {sheet.faults[1]}. Write it again."
        )
    return sheet.set_columns(columns_of(samples, ["image_id", *sheet.photo_columns, *classes]))


def _failed_downloads(sheet: Sheet, samples: list[Sample]) -> Iterator[Sample]:
    """The samples that img2dataset could not download, from its table beside the shard."""
    table = concealed(posixpath.splitext(without_query(signed(sheet.location)))[0] + ".parquet")
    is_there = _is_there(table)
    if is_there is None and any("status" in sample for sample in samples):
        sheet.notes.append(_FORBIDDEN.format("img2dataset's table of failed downloads"))
    if is_there:
        with open_seekable(table) as file:
            records = pq.read_table(file).to_pylist()
        for record in records:
            if "key" in record and (fault := download_fault(record)):
                yield as_columns(record) | {"image_id": record["key"], ".fault": fault}


def _is_there(location: str) -> bool | None:
    """Whether an optional file exists. None if the server answers 403, as S3 does for an absent
    file when the user may not list the bucket."""
    try:
        return is_file(location)
    except ReadError as error:
        if error.is_forbidden:
            return None
        raise


def _name_npy_columns(request: Request, sheet: Sheet, samples: list[Sample]) -> None:
    """Turns the numbers in each sample's .npy into named columns."""
    widths = sorted({len(sample[".npy"]) for sample in samples if ".npy" in sample})
    if not widths:
        return
    dataset, names = _FAIRNESS_SETS.get(widths[0], ("", []))
    setting = "`npy_columns` under [dataset]"
    if len(widths) > 1 or (request.npy_columns and len(request.npy_columns) != widths[0]):
        raise InputError(
            f"{sheet.location}: its .npy files hold {some(widths)} numbers. Each must hold as many "
            f"as the others, and as {setting} names."
        )
    if request.npy_columns:
        names = list(request.npy_columns)
    elif names:
        sheet.notes.append(
            f"The numbers in each .npy were read as {', '.join(names)}, as in DataComp's "
            f"{dataset}. If they are something else, name them with {setting}."
        )
    else:
        sheet.notes.append(f"The .npy files were not used. To use them, name them with {setting}.")
    for sample in samples:
        codes = [
            int(c) if isinstance(c, float) and c.is_integer() else c for c in sample.pop(".npy", [])
        ]
        sample.update(zip(names, codes, strict=False))
    sheet.groups = [name for name in names if name != "income"]  # which has its own bins


def _listed_classes(request: Request, sheet: Sheet) -> dict[str, list[str]]:
    """Fills in the sheet's listed classes. Returns each column's, in the order of their codes."""
    names, templates = _lines(request, sheet, _CLASSES), _lines(request, sheet, _TEMPLATES)
    for number, template in enumerate(templates, 1):
        if "{c}" not in template:
            raise InputError(f"{_TEMPLATES}, row {number}: put {{c}} where the class name belongs.")
    if "" in names:
        raise InputError(f"{_CLASSES}, row {names.index('') + 1} is blank. Name every class.")
    prefixes = {"label": ""} if names else {}
    if all(any(name.startswith(f"{task}:") for name in names) for task in _LISTED_COLUMNS):
        prefixes = {task: f"{task}:" for task in _LISTED_COLUMNS}
    found = {}
    for column, prefix in prefixes.items():
        own, texts = (
            [line.removeprefix(prefix) for line in lines if line.startswith(prefix)]
            for lines in (names, templates)
        )
        # Two classes of one name stay apart, because each takes a place in a model's top five.
        counts = Counter(map(clean_topic, own))
        found[column] = [
            name if counts[clean_topic(name)] == 1 else f"{name} (class {code})"
            for code, name in enumerate(own)
        ]
        wordings = dict(zip(map(clean_topic, found[column]), own, strict=True))
        sheet.listed_classes[column] = ListedClasses(
            wordings, [text.replace("{c}", "{topic}") for text in texts]
        )
    sheet.classes = found
    return found


def _lines(request: Request, sheet: Sheet, name: str) -> list[str]:
    """The lines of the named file beside the shard or its split's folder, if there is one."""
    parent, answers = posixpath.dirname(signed(sheet.folder)), []
    for folder in [sheet.folder] if parent.endswith(":") else [sheet.folder, parent]:
        answers.append(_is_there(location := locate(name, folder)))
        if answers[-1]:
            if not (text := read_text(location, request.encoding).rstrip()):
                raise InputError(f"{location} is empty. Fill it in, or remove it.")
            return [tidy(line) for line in text.splitlines()]
    if None in answers and name in (_CLASSES, _TEMPLATES):
        sheet.notes.append(_FORBIDDEN.format(name))
    return []
