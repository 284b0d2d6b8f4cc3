"""A dual encoder of images and text, such as CLIP, which gaplens runs."""

from collections.abc import Mapping
from pathlib import Path

from embeddings.cache.shards import text_cache
from embeddings.engines.recheck import ReadPhoto, exact_close_calls
from embeddings.engines.texts import embed_phrases, embed_prompts
from embeddings.models.architectures import kind_of
from embeddings.models.checkpoints import SHORT_NAMES, Checkpoint, resolve
from embeddings.vectors.blocks import Block, Matrix
from gaplens.base.errors import counted
from gaplens.models import kind_classes
from gaplens.models.encoder.decisions import AuditDecisions
from gaplens.models.model import Model, WithVectors
from gaplens.models.shared.encoded import Encoded, checkpoint_of, engine_of
from gaplens.models.shared.prompts import prompt_texts
from gaplens.steps.plan import AuditPlan
from gaplens.steps.sources import evaluated_ids


class Encoder(Encoded, WithVectors):
    takes_prompts = True

    @property
    def origin(self) -> str:
        return SHORT_NAMES.get(self.source, self.source)

    def settled(self, base: Path) -> Model:
        """`hf:` goes by the architecture."""
        library, _, name = self.source.partition(":")
        is_unknown = library == "hf" and name and self.source not in SHORT_NAMES.values()
        if kind := is_unknown and kind_of(name, base):
            return kind_classes()[kind].model_validate(self.model_dump(exclude_unset=True))
        return self

    def find(self, base: Path) -> Checkpoint:
        return resolve(
            self.source,
            base,
            allow_pickle=self.allow_pickle,
            trust_remote_code=self.trust_remote_code,
        )

    def caches(self, audit: AuditPlan, name: str) -> list[Path]:
        options = audit.settings.embedding.options
        texts = text_cache(audit.home.cache, checkpoint_of(audit, name), options)
        return [*super().caches(audit, name), texts.folder]

    def exact_vectors(
        self, audit: AuditPlan, name: str, hashes: Mapping[str, str]
    ) -> dict[str, Matrix]:
        ids, stamps = sorted(evaluated_ids(audit) & hashes.keys()), audit.photo_stamps[0]
        images = [ReadPhoto(audit.photos[i], stamps[audit.photos[i]], hashes[i]) for i in ids]

        def decisions() -> AuditDecisions:
            prompts = [self.topic_vectors(audit, name, each) for each in audit.prompts_of(name)]
            by_topic = [dict(zip(*block, strict=True)) for [block] in prompts]
            return AuditDecisions(audit, name, ids, by_topic)

        checkpoint, options = checkpoint_of(audit, name), audit.settings.embedding.options
        exact = exact_close_calls(
            audit.home.cache, checkpoint, options, images, decisions, engine_of(audit)
        )
        if exact:
            audit.announce(
                f"  {name}: {counted(len(exact), 'photo')} with exact vectors, for the close calls"
            )
        return exact

    def topic_vectors(self, audit: AuditPlan, name: str, prompt: str) -> list[Block]:
        texts, options = prompt_texts(audit, prompt), audit.settings.embedding.options
        vectors = embed_prompts(audit.home.cache, checkpoint_of(audit, name), options, texts)
        return [(list(texts), vectors)]

    def phrase_vectors(self, audit: AuditPlan, name: str, phrases: list[str]) -> dict[str, Matrix]:
        options = audit.settings.embedding.options
        return embed_phrases(audit.home.cache, checkpoint_of(audit, name), options, phrases)
