"""The user's catalog files, read into one table in which every row is accounted for."""

from gaplens.catalog.read import Catalog, read_catalog

__all__ = ["Catalog", "read_catalog"]
