"""A dual encoder of images and text, such as CLIP, which gaplens runs."""

from functools import partial
from pathlib import Path
from typing import cast

import pyarrow as pa
import pyarrow.parquet as pq

from embeddings.cache.shards import Maker, image_cache, text_cache
from embeddings.engines.local import Engine, ImageEmbedder
from embeddings.engines.texts import embed_phrases, embed_prompts
from embeddings.models import loading
from embeddings.models.checkpoints import SHORT_NAMES, Checkpoint, resolve
from embeddings.vectors.blocks import Block, Matrix, write_blocks
from gaplens.base.files import write_table
from gaplens.model import Runnable, WithVectors
from gaplens.plan import AuditPlan
from gaplens.steps.prompts import prompt_texts
from gaplens.steps.rejections import require_few_faults


class Encoder(Runnable, WithVectors):
    takes_prompts = True
    encodes_photos = True

    @property
    def origin(self) -> str:
        return SHORT_NAMES.get(self.source, self.source)

    def find(self, base: Path) -> Checkpoint:
        return resolve(
            self.source,
            base,
            allow_pickle=self.allow_pickle,
            trust_remote_code=self.trust_remote_code,
        )

    def caches(self, audit: AuditPlan, name: str) -> list[Path]:
        checkpoint, options = _checkpoint(audit, name), audit.settings.embedding.options
        return [
            each(audit.home.cache, checkpoint, options).folder for each in (image_cache, text_cache)
        ]

    def topic_vectors(self, audit: AuditPlan, name: str, prompt: str) -> list[Block]:
        texts, options = prompt_texts(audit, prompt), audit.settings.embedding.options
        vectors = embed_prompts(audit.home.cache, _checkpoint(audit, name), options, texts)
        return [(list(texts), vectors)]

    def phrase_vectors(self, audit: AuditPlan, name: str, phrases: list[str]) -> dict[str, Matrix]:
        options = audit.settings.embedding.options
        return embed_phrases(audit.home.cache, _checkpoint(audit, name), options, phrases)

    @classmethod
    def write_image_vectors(cls, audit: AuditPlan, names: list[str]) -> None:
        options = audit.settings.embedding.options
        photos, (stamps, absent) = audit.photos, audit.photo_stamps
        faults = {image_id: absent[photo] for image_id, photo in photos.items() if photo in absent}
        require_few_faults(audit, faults)

        embedder = ImageEmbedder(audit.home.cache, [_checkpoint(audit, n) for n in names], options)
        pending = len(embedder.pending(stamps))
        readings = embedder.embed(stamps, _engine(audit))
        loading.unload_all()
        hashes = {}
        for image_id, photo in photos.items():
            if reading := readings.get(photo):
                if reading.fault:
                    faults[image_id] = reading.fault
                elif reading.content_hash:
                    hashes[image_id] = reading.content_hash
        schema = pa.schema({"image_id": pa.string(), "reason": pa.string()})
        write_table(
            audit.home.source("photo_faults"),
            pa.table([[*faults], [*faults.values()]], schema=schema),
        )
        require_few_faults(audit, faults)
        for name in names:
            cache = image_cache(audit.home.cache, _checkpoint(audit, name), options)
            makers = {cache.known[key] for key in hashes.values() if key in cache.known}
            said = {
                field: ", ".join(sorted({getattr(maker, field) for maker in makers}))
                for field in Maker._fields
            }
            path = audit.home.model_file(name, "image_vectors")
            write_blocks(path, "image_id", cache.blocks(hashes), said)
        audit.announce(f"  {pending:,} photos read; the cache had the rest")

    def made_by(self, audit: AuditPlan, name: str) -> Maker:
        """Those of its image vectors in this audit, joined by commas."""
        with pq.ParquetFile(audit.home.model_file(name, "image_vectors")) as file:
            return Maker.of(file.schema_arrow)

    def notes(self, audit: AuditPlan, name: str) -> list[str]:
        precisions = self.made_by(audit, name).precision
        note = (
            f"The image vectors of {name} may not all have one precision ({precisions}). To "
            "encode them all alike, delete cache/images in the home and run again."
        )
        return [note] * ("," in precisions)


def _checkpoint(audit: AuditPlan, name: str) -> Checkpoint:
    return cast(Checkpoint, audit.loadable[name])


def _engine(audit: AuditPlan) -> Engine | None:
    settings = audit.settings.embedding
    if settings.engine == "local":
        return None
    from embeddings.engines.ray_data import encode_on_ray

    return partial(encode_on_ray, address=settings.ray_address, actors=settings.ray_workers)
