"""A detector's boxes or masks, in COCO's results format."""

from typing import Any, Literal

from gaplens.base.errors import InputError
from gaplens.models.detections.results_file import read_detections
from gaplens.models.model import Thresholded, WithRows
from gaplens.models.shared.label_maps import read_label_map
from gaplens.models.shared.mapped import Mapped
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import DETECTIONS, MATCHES, Results
from gaplens.tasks.detection.match_rows import matched_results


class Detections(Mapped, Thresholded, WithRows):
    detections: str
    classes: None = None  # its numbers are the catalog's, or else `label_map` says what they are
    iou_type: Literal["bbox", "segm"] | None = None

    yields = MATCHES
    also_yields = (DETECTIONS,)

    @property
    def recorded_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"threshold", "iou_type", "label_map"}, exclude_none=True)

    def read_all(self, audit: AuditPlan, name: str) -> Results:
        truth, location = audit.catalog.truth, audit.locate(self.detections)
        label_map = read_label_map(audit, name)
        mapped = {row.spellings[0]: row.topic for row in label_map.rows} if label_map else None
        found = read_detections(location, audit.settings.dataset.encoding, truth, mapped)
        has_boxes = all(each.box for each in found)
        if self.iou_type == "bbox" and not has_boxes:
            raise InputError(f"{location} has detections with no bbox. Remove `iou_type`.")
        has_masks = all(each.mask for each in found) and any(
            each.fields.get("segmentation") for each in truth.annotations
        )
        by_masks = self.iou_type == "segm" if self.iou_type else has_masks or not has_boxes
        results = matched_results(audit, name, found, location, bool(label_map), by_masks)
        notes = results[MATCHES][1]
        notes += label_map.notes if label_map else []
        if by_masks and has_boxes and not self.iou_type:
            notes.append(f'{name} is judged by its masks. `iou_type = "bbox"` judges its boxes.')
        return results
