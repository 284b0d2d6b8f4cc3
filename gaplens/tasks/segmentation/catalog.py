"""A catalog whose rows name their true masks. Every image is judged on every class."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from embeddings.masks.decode import SUFFIXES
from embeddings.masks.files import stamp_masks
from embeddings.photos.files import Photo
from embeddings.photos.storage import without_query
from gaplens.data import layout
from gaplens.data.arrays import TEXT, with_columns
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.columns import Table
from gaplens.data.files import as_text, locate
from gaplens.data.identities import files_in
from gaplens.data.read import NO_LABEL, CatalogReader
from gaplens.data.rows import add_fault
from gaplens.home import Home
from gaplens.tasks.segmentation.classes import Classes, classes_of
from gaplens.tasks.segmentation.tables import TRUE_SIZES
from gaplens.tasks.segmentation.truths import Truths

_NAME_IT = (
    "It has the path of each true mask. Name it with --label COLUMN, or in audit.toml under "
    '[dataset.columns]: mask = "your column".'
)


@dataclass(kw_only=True)
class MaskCatalog(Catalog):
    # These two are None if the audit has only ready-made scores, and needs neither.
    mask_classes: Classes | None
    truths: Truths | None = None
    mask_files: Mapping[str, Photo] = field(default_factory=dict)

    @property
    def truth_files(self) -> Mapping[str, Photo]:
        return self.mask_files

    def sources(self) -> dict[str, pa.Table]:
        if not self.truths:
            return super().sources()
        units, measured = self.usable_units, self.truths.measured
        rows = [
            {"catalog_row": row["catalog_row"], "topic": name, "size": size}
            for row in units.select(["catalog_row", "image_id"]).to_pylist()
            for name, size in zip(
                self.truths.classes.names, measured[row["image_id"]].sizes, strict=True
            )
        ]
        sizes = pa.Table.from_pylist(rows, pa.schema(TRUE_SIZES.columns))
        return super().sources() | {TRUE_SIZES.name: sizes}

    def _hashed_extras(self) -> list[str]:
        return list(map(repr, sorted(self.truths.hashes.items()))) if self.truths else []


def read_catalog(request: CatalogRequest) -> MaskCatalog:
    reader = _MaskReader(request)
    catalog = MaskCatalog(**vars(reader.read()), mask_classes=reader.classes)
    if reader.classes and reader.files:
        ids = catalog.table["image_id"].to_pylist()
        named = {key: file for key, file in zip(ids, reader.files, strict=True) if file}
        usable = catalog.usable_units["catalog_row"].to_pylist()
        files = {ids[at]: file for at in usable if (file := reader.files[at])}
        catalog.mask_files = named | files
        catalog.truths = Truths(files, reader.stamps, reader.classes, Home(request.base))
    return catalog


class _MaskReader(CatalogReader):
    may_be_dollar_street = False

    def __init__(self, request: CatalogRequest) -> None:
        super().__init__(request)
        has_classes = request.needs_labels or self.dataset.classes
        self.classes = classes_of(self.dataset) if has_classes else None
        self.files: list[Photo | None] = []  # the mask of each row, if the audit reads masks
        self.stamps: dict[Photo, str] = {}

    def assign_roles(self, table: Table) -> None:
        """Datasets often call the column of masks `label`, as the flag --label does."""
        named, sheet = layout.named_roles(self.dataset), table.sheet
        sheet.listed_classes.clear()  # they describe whole images
        is_meant = "topics" in named or ("mask" not in table.positions and _has_masks(table))
        if is_meant and "mask" not in named and "topics" in table.positions:
            table.positions["mask"] = table.positions["topics"]
        if self.request.needs_labels:
            table.require(["mask"], _NAME_IT)
        if (heading := table.heading("mask")) in sheet.photo_columns:
            sheet.photo_columns = [name for name in sheet.photo_columns if name != heading]
        elif heading and not table.positions.keys() & {"image_id", "path"}:
            table.positions["image_id"] = table.positions["mask"]
        layout.assign_roles(table, self.request, needs_labels=False)

    def add_labels(self, rows: pa.Table) -> pa.Table:
        topics = sorted(self.classes.names) if self.classes else [NO_LABEL]
        rows = with_columns(rows, {"topics": pa.repeat(pa.scalar(topics), len(rows))})
        if not (self.classes and all("mask" in table.positions for table in self.tables)):
            return rows
        root = self.dataset.image_root and locate(self.dataset.image_root, self.request.base)
        self.files = [file for table in self.tables for file in files_in(table, "mask", root)]
        self.stamps = stamp_masks(filter(None, self.files))
        # With this column, two rows that give one id different masks disagree.
        cells = (cell for table in self.tables for cell in table.column("mask"))
        paths = [None if isinstance(cell, Photo) else as_text(cell) for cell in cells]
        faults = pa.array(map(self._fault, self.files), TEXT)
        return add_fault(
            with_columns(rows, {"mask": pa.array(paths, TEXT)}), faults.is_valid(), faults
        )

    def _fault(self, file: Photo | None) -> str | None:
        if file is None:
            return "the mask is blank"
        return None if file in self.stamps else "the true mask's file is missing"


def _has_masks(table: Table) -> bool:
    """Whether the column of labels holds images, or the paths of masks."""
    if table.heading("topics") in table.sheet.photo_columns:
        return True
    paths = filter(None, map(as_text, table.column("topics")))
    return without_query(next(paths, "")).lower().endswith(SUFFIXES)
