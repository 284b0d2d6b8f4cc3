"""What ties objects to their photos: clusters, samples and exclusions."""

import random

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError
from gaplens.base.iterables import grouped
from gaplens.data.arrays import TEXT, Column, distinct_rows, is_among, look_up, with_columns
from gaplens.data.catalog import CatalogRequest
from gaplens.data.columns import Table, plain_name
from gaplens.data.exclusions import exclude, open_exclusions
from gaplens.data.files import as_text
from gaplens.data.grouping import Grouping
from gaplens.data.rows import is_usable
from gaplens.tasks.detection.coco.joins import KEYS, find_keys
from gaplens.tasks.detection.coco.tables import Scenes, photo_unit

_CROWD = "it is a crowd region, which COCO ignores"


def settle_photos(
    rows: pa.Table, scenes: Scenes, request: CatalogRequest, notes: list[str]
) -> pa.Table:
    """Gives each photo and its objects one cluster, and leaves out crowd regions and whatever
    `sample` and `exclude` say. `rows` are the annotations, and then the photos."""
    units = rows["image_id"][len(scenes.annotations) :].to_pylist()
    # For each row, the unit of its photo. It is null for an annotation of an unknown photo.
    photos = pa.array([*(photo_unit(each.image_id) for each in scenes.annotations), *units], TEXT)
    photos = pc.if_else(is_among(photos, units), photos, None)
    rows = _share_clusters(_exclude_crowds(rows, scenes), photos, units)
    size = request.dataset.sample
    if size and size < len(units):
        left_out = set(units).difference(random.Random(request.seed).sample(units, size))
        is_outside = pc.and_(is_among(photos, left_out), is_usable(rows))
        rows = with_columns(rows, {"is_outside_sample": is_outside})
    for table in open_exclusions(request, KEYS):
        rows = _exclude_listed(rows, photos, scenes, table, notes)
    return rows


def photo_dimensions(scenes: Scenes, grouping: Grouping) -> list[str]:
    """The dimensions in which a photo has a level of its own, and not only its objects."""
    table = scenes.objects
    own = {
        name
        for name, axis in grouping.axes.items()
        # Where no column has the region, it follows from the country.
        if axis.measure
        or plain_name(table.heading(axis.role) or table.heading("country") or "")
        in scenes.photo_columns
    }
    return [name for name, axes in grouping.dimensions.items() if own.issuperset(axes)]


def _exclude_crowds(rows: pa.Table, scenes: Scenes) -> pa.Table:
    """Also clears the photos' faults, because a photo stays whatever its own row lacks."""
    crowds = [each.is_crowd and not each.fault for each in scenes.annotations]
    is_crowd = pa.array(crowds + [False] * (len(rows) - len(crowds)))
    is_photo = pc.greater_equal(rows["catalog_row"], len(crowds))
    columns = {
        "fault": pc.if_else(pc.or_(is_crowd, is_photo), None, rows["fault"]),
        "exclusion": pc.if_else(is_crowd, _CROWD, rows["exclusion"]),
        "exclusion_category": pc.if_else(is_crowd, "crowd", rows["exclusion_category"]),
    }
    return with_columns(rows, columns)


def _share_clusters(rows: pa.Table, photos: Column, units: list[str]) -> pa.Table:
    """A photo is the cluster of its objects, unless any of them names a wider one."""
    named = distinct_rows(pa.table({"photo": photos, "cluster": rows["cluster"]}).drop_null())
    names_by_photo = grouped(
        (r["photo"], r["cluster"]) for r in named.sort_by("cluster").to_pylist()
    )
    cluster_by_photo = {}
    for unit in units:
        cluster_by_photo[unit], *others = names_by_photo.get(unit, [unit])
        if others:
            raise InputError(
                f"{rows['file'][0]}: the objects of image {unit.partition('/')[2]} are in the "
                f"clusters {cluster_by_photo[unit]!r} and {others[0]!r}. A cluster must hold whole "
                "photos, as a video or a photographer does. Name another with --cluster, or none."
            )
    clusters = pc.coalesce(look_up(photos, cluster_by_photo), rows["cluster"])
    return with_columns(rows, {"cluster": clusters})


def _exclude_listed(
    rows: pa.Table, photos: Column, scenes: Scenes, table: Table, notes: list[str]
) -> pa.Table:
    """Excludes the objects that the table lists, or else its photos with all their objects."""
    keyed, reasons = find_keys(table, scenes.truth), dict[str, str]()
    for key, reason in zip(keyed.ids, table.values("reason"), strict=True):
        if key:
            reasons.setdefault(photo_unit(key) if keyed.is_of_photos else key, as_text(reason))
    notes += keyed.notes
    return exclude(rows, photos if keyed.is_of_photos else rows["image_id"], reasons)
