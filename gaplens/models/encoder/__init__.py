"""A dual encoder of images and text, such as CLIP, which gaplens runs."""

from collections.abc import Mapping
from pathlib import Path

from embeddings.cache.shards import text_cache
from embeddings.engines.recheck import ReadPhoto, exact_close_calls
from embeddings.engines.texts import embed_phrases, embed_prompts
from embeddings.models.architectures import kind_of
from embeddings.models.checkpoints import SHORT_NAMES, Checkpoint, resolve
from embeddings.options import Options
from embeddings.vectors.blocks import Block, Matrix
from gaplens.base.errors import counted
from gaplens.models.encoder.decisions import AuditDecisions
from gaplens.models.job import Job
from gaplens.models.outputs import Cosines
from gaplens.models.shared.encoded import Encoded, engine_of
from gaplens.models.shared.thresholds import Thresholded


class Encoder(Encoded, Thresholded):
    gives = (Cosines,)
    takes_prompts = True

    @property
    def origin(self) -> str:
        return SHORT_NAMES.get(self.source, self.source)

    def kind_by_architecture(self, base: Path) -> str | None:
        library, _, name = self.source.partition(":")
        is_unknown = library == "hf" and name and self.source not in SHORT_NAMES.values()
        return kind_of(name, base) if is_unknown else None

    def find(self, base: Path) -> Checkpoint:
        return resolve(self.source, base, **self.permissions)

    def caches(self, name: str, found: Checkpoint, root: Path, options: Options) -> list[Path]:
        return [
            *super().caches(name, found, root, options),
            text_cache(root, found, options).folder,
        ]

    def exact_vectors(self, job: Job, hashes: Mapping[str, str]) -> dict[str, Matrix]:
        ids, photos = sorted(job.scope.ids & hashes.keys()), job.photos.by_id
        images = [ReadPhoto(photos[i], job.photos.stamps[photos[i]], hashes[i]) for i in ids]

        def decisions() -> AuditDecisions:
            prompts = [self.topic_vectors(job, prompt) for prompt in job.prompts.names]
            return AuditDecisions(job, ids, [dict(zip(*block, strict=True)) for [block] in prompts])

        options, engine = job.embedding.options, engine_of(job.embedding)
        exact = exact_close_calls(
            job.home.cache, job.find(), options, images, decisions, engine, job.condition
        )
        if exact:
            name = " under ".join(filter(None, [job.name, job.condition.name]))
            job.run.announce(
                f"  {name}: {counted(len(exact), 'photo')} with exact vectors, for the close calls"
            )
        return exact

    def topic_vectors(self, job: Job, prompt: str) -> list[Block]:
        texts = job.prompts.texts(prompt)
        vectors = embed_prompts(job.home.cache, job.find(), job.embedding.options, texts)
        return [(list(texts), vectors)]

    def phrase_vectors(self, job: Job, phrases: list[str]) -> dict[str, Matrix]:
        return embed_phrases(job.home.cache, job.find(), job.embedding.options, phrases)
