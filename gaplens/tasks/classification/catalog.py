"""A catalog in which each row is an image with its labels, as the general reader takes it."""

from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.read import CatalogReader


def read_catalog(request: CatalogRequest) -> Catalog:
    return CatalogReader(request).read()
