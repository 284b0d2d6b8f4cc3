"""Finds the column that names each photo's person, where the user has not named a cluster."""

import re
import shlex
from collections.abc import Hashable, Iterable, Sequence

from gaplens.base.errors import InputError, counted, some
from gaplens.config import Dataset
from gaplens.data.columns import CLUSTER, Table, all_names, first_heading, plain_name, role_of
from gaplens.data.paper_columns import CLUSTER_SCOPE

_PEOPLE = (
    "person|subject|subj|patient|identity|participant|speaker|signer|individual|volunteer|actor"
    "|photographer"
)
# Both are matched against plain names, so `Patient ID` and `patientId` are one spelling.
_ID_NAME = re.compile(
    rf".*({_PEOPLE}|user)(id|uid|uuid|guid)|id({_PEOPLE})|({_PEOPLE})(name|number|no|code|key)"
)
_BARE_NAME = re.compile(_PEOPLE)
_YES_OR_NO = {"0", "1", "-1", "true", "false", "yes", "no", "y", "n"}
# A bare `subject` or `identity` may hold categories. It surely holds people if it has this many
# values, or the smaller number of values that each contain a digit.
_MANY_NAMES, _MANY_CODES = 20, 5


def names_people(column: str) -> bool:
    return any(pattern.fullmatch(plain_name(column)) for pattern in (_ID_NAME, _BARE_NAME))


def has_no_clusters(dataset: Dataset) -> bool:
    """Whether the user has said, with `cluster = false`, that the rows are independent."""
    return any(role_of(key) == CLUSTER for key, c in dataset.columns.items() if c is False)


def find_cluster(
    tables: Sequence[Table], dataset: Dataset, notes: list[str], photo_column: str | None = None
) -> str | None:
    """Gives the role of cluster to the column that names people, if one does and its values repeat,
    and returns that column's name. Where rows share photos, `photo_column` says which row is in
    which photo."""
    if CLUSTER in map(role_of, dataset.columns):
        return None
    photos = _cells(tables, photo_column) if photo_column else None
    found, within_photos = {}, []
    for column in _free_columns(tables):
        values = _cells(tables, column)
        if not _ties_photos(column, values, photos):
            continue
        if photos and not _lies_within(photos, values, skips_blanks=True):
            within_photos.append(
                f"The column {column!r} is not the cluster, because it differs within a photo. If "
                "the same people appear in several photos, name their video or site with --cluster."
            )
        else:
            found[column] = values
    sure = [column for column, values in found.items() if surely_names_people(column, values)]
    if current := first_heading(tables, CLUSTER):
        scopes = map(str.casefold, all_names(tables, CLUSTER_SCOPE))
        clusters = list(zip(_cells(tables, current), scopes, strict=True)) if sure else []
        if others := [column for column in sure if not _lies_within(found[column], clusters)]:
            raise _question(tables[0], {c: _cells(tables, c) for c in [current, *others]})
        return None
    if not found:
        notes += within_photos
        return None
    if not sure or not all(_is_same_partition(found[sure[0]], each) for each in found.values()):
        raise _question(tables[0], found)
    for table in tables:
        table.add_roles({CLUSTER: [sure[0]]})
    notes.append(
        f"The column {sure[0]!r} is used as the cluster, because its values repeat. Name another "
        "with --cluster, or pass --no-cluster if the rows are independent."
    )
    return sure[0]


def _free_columns(tables: Sequence[Table]) -> list[str]:
    """The columns that are named for people, and are not the id, the label or a group."""
    columns: dict[str, str] = {}
    for table in tables:
        used = {at for role, at in table.positions.items() if not role.startswith("where ")}
        for at, name in enumerate(table.sheet.header):
            if names_people(name) and at not in used and name not in table.sheet.photo_columns:
                columns.setdefault(plain_name(name), name)
    return list(columns.values())


def _cells(tables: Sequence[Table], column: str) -> list[str]:
    """The column's text in every row. It is blank in a file that lacks the column."""
    role, cells = f"possible cluster {column}", []
    for table in tables:
        table.add_roles({role: [column]})
        cells += [text.casefold() for text in table.names(role)]
        table.positions.pop(role, None)
    return cells


def _ties_photos(column: str, values: Sequence[str], photos: Sequence[str] | None) -> bool:
    """Whether some value occurs in two photos, and the column is not a yes or a no."""
    units: Iterable[Hashable] = photos or range(len(values))
    filled = {(unit, value) for unit, value in zip(units, values, strict=True) if value}
    distinct = {value for _, value in filled}
    is_flag = distinct <= _YES_OR_NO and not _ID_NAME.fullmatch(plain_name(column))
    return len(distinct) < len(filled) and not is_flag


def surely_names_people(column: str, values: Sequence[str]) -> bool:
    """Whether a column that is named for people surely holds them, and not categories."""
    distinct = set(values) - {""}
    if _ID_NAME.fullmatch(plain_name(column)):
        return len(distinct) > 1  # a constant may be a placeholder
    are_codes = all(re.search(r"\d", value) for value in distinct)
    return len(distinct) >= (_MANY_CODES if are_codes else _MANY_NAMES)


def _lies_within(
    inner: Sequence[str], outer: Sequence[Hashable], skips_blanks: bool = False
) -> bool:
    """Whether rows that share a value of `inner` also share one of `outer`."""
    pairs = zip(inner, outer, strict=True)
    filled = {(one, other) for one, other in pairs if one and (other or not skips_blanks)}
    return len(filled) == len({one for one, _ in filled})


def _is_same_partition(one: Sequence[str], other: Sequence[str]) -> bool:
    has_same_blanks = list(map(bool, one)) == list(map(bool, other))
    return has_same_blanks and _lies_within(one, other) and _lies_within(other, one)


def _question(table: Table, columns: dict[str, list[str]]) -> InputError:
    described = (
        f"{column!r} ({counted(len(set(values) - {''}), 'value')})"
        for column, values in columns.items()
    )
    flags = " or ".join(f"--cluster {shlex.quote(column)}" for column in columns)
    return InputError(
        f"{table.sheet.location}: the rows may be clustered by {some(described, 10)}, and the "
        "confidence intervals depend on it. Say which column names the person or place that "
        f"several photos share, with {flags}, or pass --no-cluster if the rows are independent. "
        "In audit.toml, set `cluster` under [dataset.columns] to the column's name, or to false."
    )
