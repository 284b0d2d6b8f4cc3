"""Image and topic vectors that were computed elsewhere."""

from collections.abc import Sequence

from embeddings.vectors.blocks import Block, write_blocks
from embeddings.vectors.imported import import_vectors
from gaplens.base.errors import InputError, some
from gaplens.data.names import clean_topic
from gaplens.data.numerals import plain_whole
from gaplens.models.job import Job
from gaplens.models.outputs import Cosines
from gaplens.models.shared.thresholds import Thresholded


class Vectors(Thresholded):
    image_vectors: str
    text_vectors: str

    gives = (Cosines,)
    vector_step = "vectors"

    def topic_vectors(self, job: Job, prompt: str) -> list[Block]:
        location, images = job.files.locate(self.text_vectors), job.files.locate(self.image_vectors)
        blocks = list(import_vectors(location, "topic", clean_topic))
        present = {topic for topics, _ in blocks for topic in topics}
        if missing := [topic for topic in job.scope.topics if topic not in present]:
            raise InputError(
                f"{location} has no vector for the topics {some(map(repr, missing))}. Add them, "
                "or leave them out of the audit with `subjective_topics` under [dataset]."
            )
        width = blocks[0][1].shape[1]
        image_width = next(import_vectors(images, "image_id"))[1].shape[1]
        if width != image_width:
            raise InputError(
                f"{location} has vectors of length {width}, but {images} of length "
                f"{image_width}. Both must come from one model."
            )
        return blocks

    @classmethod
    def write_image_vectors(cls, jobs: Sequence[Job["Vectors"]]) -> None:
        for job in jobs:
            location = job.files.locate(job.model.image_vectors)
            blocks = import_vectors(location, "image_id", lambda text: plain_whole(text.strip()))
            write_blocks(job.file("image_vectors"), "image_id", blocks)
