"""The rows that are excluded for every model."""

from collections.abc import Mapping

import pyarrow.compute as pc

from gaplens.base.files import read_table, write_table
from gaplens.data import rejections
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import ANSWERS


def write_rejected_rows(audit: AuditPlan) -> None:
    answers = read_table(audit.home.source(ANSWERS.name)).filter(pc.field("category") == "photo")
    faults = {row["image_id"]: row["reason"] for row in answers.to_pylist()}
    for settings in audit.settings.models.values():
        faults |= settings.photo_faults(audit)
    if audit.encodes_photos:
        unreadable = read_table(audit.home.source("photo_faults")).to_pylist()
        faults |= {row["image_id"]: row["reason"] for row in unreadable}
    require_few_faults(audit, faults)
    write_table(audit.home.source("rejected_rows"), rejections.rejected_rows(audit.catalog, faults))


def admitted_ids(audit: AuditPlan) -> set[str]:
    rejected = set(read_table(audit.home.source("rejected_rows"))["catalog_row"].to_pylist())
    ids = audit.catalog.units["image_id"].to_pylist()
    return {image_id for at, image_id in enumerate(ids) if at not in rejected}


def require_few_faults(audit: AuditPlan, faults: Mapping[str, str]) -> None:
    limit = audit.settings.dataset.max_excluded_share
    rejections.require_few_faults(audit.catalog, faults, limit, audit.home.settings_file)
