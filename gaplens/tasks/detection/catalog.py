"""A COCO file as a catalog. Its annotations are the units, and its photos follow them as rows."""

from dataclasses import dataclass

import pyarrow as pa

from gaplens.data import clusters
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.columns import CLUSTER, Table
from gaplens.data.read import CatalogReader
from gaplens.tasks.detection.annotated import annotated_tables
from gaplens.tasks.detection.coco.tables import Scenes, open_scenes, with_size_bins
from gaplens.tasks.detection.coco.truth import Truth
from gaplens.tasks.detection.coco.units import photo_dimensions, settle_photos


@dataclass(kw_only=True)
class CocoCatalog(Catalog):
    scenes: Scenes

    @property
    def truth(self) -> Truth:
        return self.scenes.truth

    @property
    def units(self) -> pa.Table:
        return self.table[: len(self.scenes.annotations)]

    @property
    def photo_dimensions(self) -> list[str]:
        return photo_dimensions(self.scenes, self.grouping)

    def sources(self) -> dict[str, pa.Table]:
        return super().sources() | annotated_tables(self.table, self.scenes, self.photo_dimensions)

    def _hashed_extras(self) -> list[str]:
        truth = self.truth
        shapes = ((*each[:5], each.fields.get("segmentation")) for each in truth.annotations)
        sizes = list(map(truth.size_of, truth.images))
        return list(map(repr, [*shapes, sizes, truth.topics]))


def read_catalog(request: CatalogRequest) -> CocoCatalog:
    scenes = open_scenes(request)
    catalog = _CocoReader(request, scenes).read()
    if CLUSTER not in scenes.objects.positions:
        catalog.cluster_noun = "photo"
    return CocoCatalog(**vars(catalog), scenes=scenes)


class _CocoReader(CatalogReader):
    may_have_households = False
    may_be_dollar_street = False

    def __init__(self, request: CatalogRequest, scenes: Scenes) -> None:
        super().__init__(request._replace(groups=with_size_bins(request.groups or {}, scenes)))
        self.scenes = scenes

    def open_tables(self) -> list[Table]:
        return [self.scenes.objects, self.scenes.photos]

    def find_cluster(self) -> str | None:
        return clusters.find_cluster(self.tables, self.dataset, self.notes, photo_column="image_id")

    def leave_out(self, rows: pa.Table) -> pa.Table:
        return settle_photos(rows, self.scenes, self.request, self.notes)
