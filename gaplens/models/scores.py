"""One score for each image."""

from gaplens.models.job import Job
from gaplens.models.outputs import ImageScores
from gaplens.models.shared.imported import Imported, by_image, numbers_of, open_table


class Scores(Imported):
    scores: str

    column = "score"
    gives = (ImageScores,)

    def read(self, job: Job) -> ImageScores:
        table = open_table(job, {"score": [self.column, "CLIP score"]})
        found = by_image(job, table, numbers_of(job, table, "score"))
        rows = [{"image_id": image_id, "score": score} for image_id, score in found.items()]
        return ImageScores(rows, notes=table.sheet.notes)
