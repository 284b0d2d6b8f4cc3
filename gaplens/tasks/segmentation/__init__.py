"""Segmentation: a model gives each pixel or voxel a class."""

from pathlib import Path
from typing import TYPE_CHECKING

from gaplens.tasks.task import Overlays, Task

if TYPE_CHECKING:
    from gaplens.config import Dataset
    from gaplens.data.photos import Photos


class Segmentation(Task):
    name = "segmentation"
    title = "image segmentation"
    hub_task = "image-segmentation"
    label_noun = "class"
    has_own_labels = False  # every image is judged on every class, whether it has it or not
    settings = ("classes", "ignore", "surface_tolerance")
    array_refusal = (
        "`by_group` cannot score masks. Audit their files with `gaplens.run`. Or pass scores that "
        "you have computed, with `truth=None`, a column of `prediction` for each class, and "
        '`metric="dice"`.'
    )
    metrics = ("dice", "iou", "hd95", "surface_dice", "no_answer")
    has_threshold_curves = False
    # A mask that was redrawn, or is read with other settings, almost surely has other sizes.
    truth_sql = """
        select image_id, topic || coalesce(printf(' of size %.6g', size), '') as topic
        from image_topics left join class_sizes using (image_id, topic)
    """

    def mismatch(self, kind: str, task: str) -> str:
        if task != self.name:
            return (
                'gives masks. Pass --task segmentation, or set `task = "segmentation"` under '
                "[dataset]."
            )
        return (
            f"is of the kind {kind}, which gives no masks. Give --model masks:FOLDER, a function, "
            "a segmentation model as hf:NAME, or scores as outcomes:FILE."
        )

    def caches(self, dataset: "Dataset", root: Path) -> list[Path]:
        from gaplens.tasks.segmentation.caches import used_folders

        return used_folders(dataset, root)

    def overlays(self, photos: "Photos") -> Overlays:
        from gaplens.tasks.segmentation.outlines import outlines_for

        return outlines_for(photos)


TASK = Segmentation()
