"""The rows that are excluded for every model, because of the catalog, a photo or the settings."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.files import read_table
from gaplens.data.catalog import Catalog
from gaplens.home import Home
from gaplens.models.job import Job
from gaplens.tasks.tables import ANSWERS


def photo_faults(home: Home, jobs: Iterable[Job]) -> dict[str, str]:
    """Why a photo could not be shown to some model, by image id."""
    answers = read_table(home.source(ANSWERS.name)).filter(pc.field("category") == "photo")
    faults = {row["image_id"]: row["reason"] for row in answers.to_pylist()}
    for job in jobs:
        faults |= job.model.photo_faults(job)
    return faults


def admitted_ids(home: Home, catalog: Catalog) -> set[str]:
    """The units that the written table `rejected_rows` does not exclude."""
    rejected = read_table(home.source("rejected_rows"))["catalog_row"].combine_chunks()
    is_rejected = pc.is_in(pa.arange(0, len(catalog.units)), rejected)
    return set(catalog.units["image_id"].filter(pc.invert(is_rejected)).to_pylist())
