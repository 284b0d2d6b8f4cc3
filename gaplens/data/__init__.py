"""The user's catalog files, read into one table in which every row is accounted for."""

from gaplens.data.read import Catalog, CatalogRequest

__all__ = ["Catalog", "CatalogRequest"]
