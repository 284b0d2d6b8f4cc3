"""Image and topic vectors that were computed elsewhere."""

from embeddings.vectors.blocks import Block, write_blocks
from embeddings.vectors.imported import import_vectors
from gaplens.base.errors import InputError, some
from gaplens.data.names import clean_topic
from gaplens.data.numerals import plain_whole
from gaplens.models.model import WithVectors
from gaplens.steps.plan import AuditPlan
from gaplens.steps.sources import evaluated_topics


class Vectors(WithVectors):
    image_vectors: str
    text_vectors: str

    def topic_vectors(self, audit: AuditPlan, name: str, prompt: str) -> list[Block]:
        location, images = audit.locate(self.text_vectors), audit.locate(self.image_vectors)
        blocks = list(import_vectors(location, "topic", clean_topic))
        present = {topic for topics, _ in blocks for topic in topics}
        if missing := [topic for topic in evaluated_topics(audit) if topic not in present]:
            raise InputError(
                f"{location} has no vector for the topics {some(map(repr, missing))}. Add them, "
                "or leave them out of the audit with `subjective_topics` under [dataset]."
            )
        width, image_width = (
            blocks[0][1].shape[1],
            next(import_vectors(images, "image_id"))[1].shape[1],
        )
        if width != image_width:
            raise InputError(
                f"{location} has vectors of length {width}, but {images} of length "
                f"{image_width}. Both must come from one model."
            )
        return blocks

    @classmethod
    def write_image_vectors(cls, audit: AuditPlan, names: list[str]) -> None:
        for name in names:
            location = audit.locate(audit.models(cls)[name].image_vectors)
            blocks = import_vectors(location, "image_id", lambda text: plain_whole(text.strip()))
            write_blocks(audit.home.model_file(name, "image_vectors"), "image_id", blocks)
