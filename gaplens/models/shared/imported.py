"""What the kinds that come as one table share: opening it, and finding the catalog's images."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import compress, product
from typing import TYPE_CHECKING, Any, ClassVar

from gaplens.base.errors import InputError, some, suggest
from gaplens.data.columns import CATALOG_NAMES, ID_NAMES, Table, plain_name
from gaplens.data.numbers import read_numbers
from gaplens.data.rounded_ids import refuse_rounded
from gaplens.data.totals import drop_unknown_totals
from gaplens.models.job import Job
from gaplens.models.model import Model

if TYPE_CHECKING:
    import pandas as pd

_PATH_NAMES = {plain_name(name) for name in CATALOG_NAMES["path"] if "url" not in name}
_EXTENSION = re.compile(r"\.(jpe?g|png|webp|avif|heic|heif|tiff?|bmp|gif|0+)$")


class Imported(Model):
    """A model whose results come as one table."""

    columns: dict[str, str] = {}  # the heading of each role's column
    loose_ids: bool = False  # match images by file name alone

    column: ClassVar[str]  # the usual heading of its results, where they are one column

    @classmethod
    def as_file(cls, values: "pd.DataFrame", truth: "pd.DataFrame") -> "pd.DataFrame":
        return values.set_axis([cls.column], axis=1) if values.shape[1] == 1 else values


def is_one_label_each(values: "pd.DataFrame", truth: "pd.DataFrame") -> bool:
    """Whether an array of results is one column of labels. A fraction is a score, unless the truth
    has fractions too."""

    def has_fractions(frame: "pd.DataFrame") -> bool:
        return bool((frame.infer_objects().select_dtypes("floating") % 1 > 0).any(axis=None))

    return values.shape[1] == 1 and (not has_fractions(values) or has_fractions(truth))


def open_table(
    job: Job[Imported],
    names: Mapping[str, Sequence[str]],
    optional: Collection[str] = (),
    prepare: Callable[[Table], None] = lambda table: None,
) -> Table:
    """Opens the model's file. `names` has the usual headings of each role except the id, and the
    model's `columns` override them. `prepare` is called before any column is required."""
    settings = job.model
    names = {"image_id": ID_NAMES, **names}
    for role, column in settings.columns.items():
        if role not in names:
            raise InputError(f"{job.section} columns has no role {role!r}. {suggest(role, names)}")
        names[role] = [column]
    table = job.files.table(settings.files[0], names)
    prepare(table)
    table.require(
        [role for role in names if role in settings.columns or role not in optional],
        f'Name it in audit.toml under {job.section}: columns = {{{{ {{role}} = "yours" }}}}.',
    )
    known = job.catalog.unchosen_ids.union(job.catalog.units["image_id"].to_pylist())
    stems = cache(lambda: set(map(_stem, known)))
    drop_unknown_totals(
        table, lambda text: bool(text) and (text in known or _stem(text) in stems())
    )
    refuse_rounded(table, "image_id", known)
    return table


def by_image(job: Job[Imported], table: Table, values: Sequence[Any]) -> dict[str, Any]:
    """One value for each row, keyed by the catalog's ids. Rows that repeat must agree. Those
    of images that `where` removed are left out."""
    found: dict[str, Any] = {}
    ids, unchosen = _checked_ids(job, table), job.catalog.unchosen_ids
    for row, image_id, value in zip(table.row_numbers, ids, values, strict=True):
        if image_id not in unchosen and found.setdefault(image_id, value) != value:
            raise InputError(
                f"{table.sheet.location}, row {row}: {image_id!r} already has another value. Keep "
                "one row for each image."
            )
    return found


def numbers_of(job: Job, table: Table, role: str) -> list[float | None]:
    """The numbers of a column in which every row must have one."""
    numbers = read_numbers(table, role, job.files.decimal, percents=True)
    if None in numbers:
        raise InputError(
            f"{table.sheet.location}, row {table.row_numbers[numbers.index(None)]}: the {role} is "
            "not a number. Correct it, or remove the row."
        )
    return numbers


def chosen_ids(job: Job[Imported], table: Table) -> list[str]:
    """Drops the rows of images that `where` removed, and returns the catalog's id of each other."""
    ids, unchosen = _checked_ids(job, table), job.catalog.unchosen_ids
    is_chosen = [image_id not in unchosen for image_id in ids]
    table.keep_rows(is_chosen)
    return list(compress(ids, is_chosen))


def _checked_ids(job: Job[Imported], table: Table) -> list[str]:
    ids = _ids(job, table)
    if "image_id" not in job.model.columns:
        _check_other_ids(job, table, ids)
    for row, image_id in zip(table.row_numbers, ids, strict=True):
        if row in table.sheet.overlong_rows and image_id not in job.catalog.unchosen_ids:
            raise InputError(
                f"{table.sheet.location}, row {row} has more cells than the header. Quote cells "
                "that hold a separator, or remove the row."
            )
    return ids


def _ids(job: Job[Imported], table: Table) -> list[str]:
    known = set(job.catalog.units["image_id"].to_pylist())
    # The catalog's paths have forward slashes, whatever they were typed with.
    ids = [text if text in known else text.replace("\\", "/") for text in table.ids()]
    unchosen = job.catalog.unchosen_ids
    given = set(ids)
    lacking, unknown = known - given, given - known - unchosen
    twins = _twins(unknown, lacking)
    if job.model.loose_ids:
        twins = _twins(unknown, unchosen - given) | twins
        return [twins.get(image_id, image_id) for image_id in ids]
    if lacking == known or 2 * len(twins) > len(lacking):
        theirs, ours = zip(*sorted(twins.items()), strict=True) if twins else (ids, sorted(known))
        raise InputError(
            f"{table.sheet.location} does not name the images as the catalog does.\n"
            f"  Its ids:       {some(map(repr, theirs), 3)}\n"
            f"  The catalog's: {some(map(repr, ours), 3)}\n"
            + (
                f"Rewrite them, or set `loose_ids = true` under {job.section} to match by "
                "file name alone."
                if twins
                else f'Rewrite them, or set `columns = {{ image_id = "yours" }}` under '
                f"{job.section}."
            )
        )
    return ids


def _check_other_ids(job: Job[Imported], table: Table, ids: Sequence[str]) -> None:
    """Checks the ids against any other column that names the images in both files, such as a path.
    Ids that only count rows go out of step when one file loses a row."""
    catalog_ids = job.catalog.units["image_id"].to_pylist()
    pairs = product(table.other_ids().items(), job.catalog.other_ids.items())
    for (name, theirs), (our_name, ours) in pairs:
        if name != our_name and not {name, our_name} <= _PATH_NAMES:
            continue
        named = dict(zip(catalog_ids, ours, strict=True))
        for form in (str, _file_name):
            agreed = set(zip(catalog_ids, map(form, ours), strict=True))
            known = {text for _, text in agreed if text}
            for row, image_id, text in zip(table.row_numbers, ids, theirs, strict=True):
                own = named.get(image_id)
                if own and form(text) in known and (image_id, form(text)) not in agreed:
                    raise InputError(
                        f"{table.sheet.location}, row {row} gives the id {image_id!r} to {text!r}, "
                        f"but in the catalog that id is {own!r}. Correct the ids, or say which "
                        f'column names the images: `columns = {{ image_id = "yours" }}` under '
                        f"{job.section}, and `image_id` under [dataset.columns]."
                    )


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _stem(image_id: str) -> str:
    return _EXTENSION.sub("", _file_name(image_id).casefold()).lstrip("0")


def _twins(unknown: Collection[str], lacking: Collection[str]) -> dict[str, str]:
    """Pairs each unknown id with the one catalog id that differs from it only in folder,
    extension, case or leading zeros."""
    sides: dict[str, tuple[list[str], list[str]]] = {}
    for side, ids in enumerate([unknown, lacking]):
        for image_id in ids:
            sides.setdefault(_stem(image_id), ([], []))[side].append(image_id)
    return {a[0]: b[0] for a, b in sides.values() if len(a) == len(b) == 1}
