"""The catalog of this task."""

from gaplens.data import Catalog, CatalogRequest, read


class CocoCatalog(Catalog):
    """A catalog that was read from a COCO file. It has `truth` and `usable_photo_ids`."""


def read_catalog(request: CatalogRequest) -> CocoCatalog:
    return CocoCatalog(**vars(read.read_catalog(*request)))
