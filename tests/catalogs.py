"""Reading a catalog of images, and its columns as lists."""

from gaplens.config import Dataset
from gaplens.data.catalog import CatalogRequest
from gaplens.tasks.classification.catalog import read_catalog


def read(*paths, groups=None, needs_photos=True, **dataset):
    settings = Dataset(catalog=list(map(str, paths)), **dataset)
    return read_catalog(CatalogRequest(settings, "/", 0, needs_photos, groups))


def each(catalog, *columns):
    """A column of all the units, or tuples of several columns."""
    return _cells(catalog.units, columns)


def usable(catalog, *columns):
    """A column of the usable units, or tuples of several columns."""
    return _cells(catalog.usable_units, columns)


def levels(catalog):
    """For each usable unit, a tuple of its values on the user's own axes."""
    grouping = catalog.grouping
    columns = (usable(catalog, grouping.column_of(axis)) for axis in grouping.own_axes)
    return list(zip(*columns, strict=True))


def _cells(rows, columns):
    lists = [rows[name].to_pylist() for name in columns]
    return lists[0] if len(lists) == 1 else list(zip(*lists, strict=True))
