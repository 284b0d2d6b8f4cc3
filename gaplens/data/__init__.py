"""The user's catalog files, read into one table in which every row is accounted for."""

from gaplens.data.catalog import Catalog
from gaplens.data.request import CatalogRequest

__all__ = ["Catalog", "CatalogRequest"]
