"""What encoders and classifiers share: one pass over the photos, into caches of vectors."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import cast

import pyarrow as pa
import pyarrow.parquet as pq

from embeddings.cache.shards import Maker, VectorCache, image_cache
from embeddings.engines.local import Engine, ImageEmbedder
from embeddings.models import loading
from embeddings.models.checkpoints import Checkpoint
from embeddings.vectors.blocks import Block, Matrix, write_blocks
from gaplens.base.errors import and_cached
from gaplens.base.files import write_table
from gaplens.models.model import Runnable, WithImageVectors
from gaplens.steps.plan import AuditPlan
from gaplens.steps.rejections import require_few_faults


class Encoded(Runnable, WithImageVectors):
    encodes_photos = True

    @property
    def vector_step(self) -> str:
        return "encoder"

    def caches(self, audit: AuditPlan, name: str) -> list[Path]:
        checkpoint, options = checkpoint_of(audit, name), audit.settings.embedding.options
        return [
            image_cache(audit.home.cache, checkpoint, o).folder for o in (options, options.exact)
        ]

    @classmethod
    def write_image_vectors(cls, audit: AuditPlan, names: list[str]) -> None:
        require_few_faults(audit, audit.photo_set.absent)
        options = audit.settings.embedding.options
        checkpoints = {name: checkpoint_of(audit, name) for name in names}
        embedder = ImageEmbedder(audit.home.cache, list(checkpoints.values()), options)
        pending = len(embedder.pending(audit.photo_stamps[0]))
        hashes, faults = audit.photo_set.read(embedder, engine_of(audit))
        loading.unload_all()
        schema = pa.schema({"image_id": pa.string(), "reason": pa.string()})
        write_table(
            audit.home.source("photo_faults"),
            pa.table([[*faults], [*faults.values()]], schema=schema),
        )
        require_few_faults(audit, faults)
        cached = and_cached(pending, len(audit.photo_stamps[0]))
        audit.announce(f"  {pending:,} photos read{cached}")
        for name, checkpoint in checkpoints.items():
            model = audit.models(Encoded)[name]
            exact = model.exact_vectors(audit, name, hashes)
            loading.unload_all()
            cache = image_cache(audit.home.cache, checkpoint, options)
            makers = {cache.known[key] for key in hashes.values() if key in cache.known}
            said = {
                field: ", ".join(sorted({getattr(maker, field) for maker in makers}))
                for field in Maker._fields
            }
            model.write_files(audit, name, partial(_blocks, cache, hashes, exact), said)

    def exact_vectors(
        self, audit: AuditPlan, name: str, hashes: Mapping[str, str]
    ) -> dict[str, Matrix]:
        """Those that replace the first pass's, by content hash. `hashes` has each image's."""
        return {}

    def write_files(
        self,
        audit: AuditPlan,
        name: str,
        blocks: Callable[[], Iterable[Block]],
        made_by: dict[str, str],
    ) -> None:
        """`blocks` gives the cached vectors of the audit's images."""
        write_blocks(audit.home.model_file(name, "image_vectors"), "image_id", blocks(), made_by)

    def made_by(self, audit: AuditPlan, name: str) -> tuple[str, str]:
        """Those of its image vectors in this audit, joined by commas."""
        with pq.ParquetFile(audit.home.model_file(name, "image_vectors")) as file:
            maker = Maker.of(file.schema_arrow)
        return maker.device, maker.precision

    def notes(self, audit: AuditPlan, name: str) -> list[str]:
        _, precisions = self.made_by(audit, name)
        note = (
            f"The image vectors of {name} may not all have one precision ({precisions}). To "
            "encode them all alike, delete cache/images in the home and run again."
        )
        return [note] * ("," in precisions)


def _blocks(
    cache: VectorCache, hashes: Mapping[str, str], exact: Mapping[str, Matrix]
) -> Iterator[Block]:
    for ids, vectors in cache.blocks(hashes):
        for row, image_id in enumerate(ids):
            if hashes[image_id] in exact:
                vectors[row] = exact[hashes[image_id]]
        yield ids, vectors


def checkpoint_of(audit: AuditPlan, name: str) -> Checkpoint:
    return cast(Checkpoint, audit.loadable[name])


def engine_of(audit: AuditPlan) -> Engine | None:
    settings = audit.settings.embedding
    if settings.engine == "local":
        return None
    from embeddings.engines.ray_data import encode_on_ray

    return partial(encode_on_ray, address=settings.ray_address, actors=settings.ray_workers)
