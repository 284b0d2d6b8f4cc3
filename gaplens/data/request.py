"""What a run tells the reader of its catalog."""

from collections.abc import Mapping
from typing import NamedTuple

from gaplens.config import Dataset, Group


class CatalogRequest(NamedTuple):
    dataset: Dataset
    base: str  # the folder that relative paths start from
    seed: int
    needs_photos: bool
    groups: Mapping[str, Group] | None = None
    needs_labels: bool = True
    needs_groups: bool = True
