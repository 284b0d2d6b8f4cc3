"""A COCO file as a catalog. Its annotations are the units, and its photos follow them as rows."""

from dataclasses import dataclass

import pyarrow as pa

from gaplens.base.errors import InputError
from gaplens.data import clusters
from gaplens.data.arrays import with_columns
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.columns import CLUSTER, WEIGHT, Table, plain_name
from gaplens.data.read import CatalogReader
from gaplens.data.weights import SWITCH_OFF, refuse_bad_weights, relative_weights
from gaplens.tasks.detection.coco.fields import object_size
from gaplens.tasks.detection.coco.joins import file_name
from gaplens.tasks.detection.coco.tables import Scenes, open_scenes, photo_unit, with_size_bins
from gaplens.tasks.detection.coco.truth import Truth
from gaplens.tasks.detection.coco.units import photo_dimensions, settle_photos
from gaplens.tasks.detection.tables import ANNOTATED_PHOTOS, ANNOTATIONS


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
        return list(map(repr, [*shapes, sizes, truth.topics, *sorted(truth.verified or ())]))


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

    def check_weights(self, rows: pa.Table) -> None:
        """Only photos have weights, and their objects inherit them."""
        column = self.scenes.objects.heading(WEIGHT)
        if column and plain_name(column) not in self.scenes.photo_columns:
            raise InputError(
                f"{self.scenes.truth.location}: {column!r} describes objects, but a sampling "
                "weight must describe a whole photo, since false detections belong to no object. "
                f"Move it to `images`, or to a table with a row for each photo; or {SWITCH_OFF}."
            )
        refuse_bad_weights(
            rows[len(self.scenes.annotations) :],
            self.tables,
            lambda row: f"{row['file']}, image {row['image_id'].partition('/')[2]}",
        )


def annotated_tables(rows: pa.Table, scenes: Scenes, dimensions: list[str]) -> dict[str, pa.Table]:
    """`dimensions` are those in which a photo has a level of its own."""
    truth, annotations = scenes.truth, scenes.annotations
    objects = {
        "catalog_row": range(len(annotations)),
        "photo_id": [each.image_id for each in annotations],
        "box": [each.box for each in annotations],
        "size": list(map(object_size, annotations)),
    }
    rows = with_columns(rows, {WEIGHT: relative_weights(rows)})
    usable = rows[len(annotations) :].filter(rows["is_usable"][len(annotations) :])
    id_by_unit = {photo_unit(image_id): image_id for image_id in truth.images}
    ids = [id_by_unit[unit] for unit in usable["image_id"].to_pylist()]
    # False detections cannot be counted against only some of a photo's objects.
    dimensions = [] if scenes.picks_objects else ["overall", *dimensions]
    photos = {
        "catalog_row": usable["catalog_row"],
        "unit_id": usable["image_id"],
        "photo_id": ids,
        "file_name": [file_name(truth, image_id) for image_id in ids],
        "cluster": usable["cluster"],
        "dimensions": [dimensions] * len(ids),
        WEIGHT: usable[WEIGHT],
    }
    return {
        "annotations": pa.table(objects, pa.schema(ANNOTATIONS.columns)),
        "annotated_photos": pa.table(photos, pa.schema(ANNOTATED_PHOTOS.columns)),
    }
