"""The catalog of this task."""

from gaplens.data import Catalog, CatalogRequest, read


def read_catalog(request: CatalogRequest) -> Catalog:
    return read.read_catalog(*request)
