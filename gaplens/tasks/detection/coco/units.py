"""What ties objects to their photos: clusters, samples and exclusions."""

import random
from collections.abc import Sequence

from gaplens.base.errors import InputError
from gaplens.config import Dataset
from gaplens.data.columns import Table, plain_name
from gaplens.data.entry import Entry
from gaplens.data.exclusions import LISTED, REASON_NAMES
from gaplens.data.files import as_text, locate
from gaplens.data.formats import catalog_files
from gaplens.data.grouping import Grouping
from gaplens.tasks.detection.coco.joins import KEYS, find_keys
from gaplens.tasks.detection.coco.tables import Scenes, photo_unit

Members = dict[str, list[Entry]]  # by a photo's unit: its own entry, and then its objects'


def settle_photos(
    scenes: Scenes, entries: Sequence[Entry], dataset: Dataset, base: str, seed: int
) -> list[str]:
    """`entries` are the annotations, and then the photos. Returns notes."""
    count = len(scenes.tables[0].sheet.rows)
    members = {entry.image_id: [entry] for entry in entries[count:]}
    for entry in entries[:count]:
        annotation = scenes.truth.annotations[entry.file_row - 1]
        members.get(photo_unit(annotation.image_id), []).append(entry)
        if annotation.is_crowd and not annotation.fault:
            entry.exclusion, entry.fault = "it is a crowd region, which COCO ignores", None
            entry.exclusion_category = "crowd"
    for entry in entries[count:]:  # a photo stays whatever its own row lacks
        entry.fault = None
    _share_clusters(members)
    if dataset.sample and dataset.sample < len(members):
        for unit in members.keys() - random.Random(seed).sample([*members], dataset.sample):
            for entry in members[unit]:
                entry.is_outside_sample = not (entry.fault or entry.exclusion)
    if not dataset.exclude:
        return []
    files = catalog_files(locate(dataset.exclude, base))
    names = KEYS | {"reason": REASON_NAMES}
    tables = [Table(file, dataset.encoding, names, may_be_empty=True) for file in files]
    return [note for table in tables for note in _exclude(scenes, entries, members, table)]


def photo_dimensions(scenes: Scenes, grouping: Grouping) -> list[str]:
    """Those in which a photo has a level of its own."""
    table = scenes.tables[0]
    own = {
        name
        for name, axis in grouping.axes.items()
        # Where no column has the region, it follows from the country.
        if axis.measure
        or plain_name(table.heading(axis.role) or table.heading("country") or "")
        in scenes.photo_columns
    }
    return [name for name, axes in grouping.dimensions.items() if own.issuperset(axes)]


def _share_clusters(members: Members) -> None:
    """The photo is the cluster, unless a wider one is named."""
    for unit, entries in members.items():
        first, *others = sorted({entry.place for entry in entries if entry.place}) or [unit]
        if others:
            raise InputError(
                f"{entries[0].file}: the objects of image {unit.partition('/')[2]} are in the "
                f"clusters {first!r} and {others[0]!r}. A cluster must hold whole photos, as a "
                "video or a photographer does. Name another with --cluster, or none."
            )
        for entry in entries:
            entry.place = first


def _exclude(scenes: Scenes, entries: Sequence[Entry], members: Members, table: Table) -> list[str]:
    keyed, by_id = find_keys(table, scenes.truth), {entry.image_id: [entry] for entry in entries}
    for key, reason in zip(keyed.ids, table.values("reason"), strict=True):
        listed = members.get(photo_unit(key or "")) if keyed.is_of_photos else by_id.get(key or "")
        for entry in listed or []:
            if not (entry.is_outside_sample or entry.exclusion):
                entry.exclusion, entry.fault = as_text(reason) or LISTED, None
    return keyed.notes
