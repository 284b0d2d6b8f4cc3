"""What encoders and classifiers share: one pass over the photos, into caches of vectors."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from embeddings.cache.shards import Maker, VectorCache, image_cache
from embeddings.engines.local import Engine, ImageEmbedder
from embeddings.models import loading
from embeddings.models.checkpoints import Checkpoint
from embeddings.options import Options
from embeddings.vectors.blocks import Block, Matrix, write_blocks
from gaplens.base.errors import and_cached
from gaplens.base.files import read_table, write_table
from gaplens.base.iterables import grouped
from gaplens.config import Embedding
from gaplens.models.job import Job
from gaplens.models.model import Runnable

_FAULTS = pa.schema({"image_id": pa.string(), "reason": pa.string()})


class Encoded(Runnable):
    encodes_photos = True
    vector_step = "encoder"

    def caches(self, name: str, found: Checkpoint, root: Path, options: Options) -> list[Path]:
        return [image_cache(root, found, each).folder for each in (options, options.exact)]

    @classmethod
    def write_image_vectors(cls, jobs: Sequence[Job["Encoded"]]) -> None:
        contents = _fill_caches(jobs)
        for _, of_model in sorted(grouped((job.name, job) for job in jobs).items()):
            for job in of_model:  # one for each condition
                job.model._write(job, {i: job.condition.key(each) for i, each in contents.items()})
            loading.unload_all()

    def _write(self, job: Job, hashes: Mapping[str, str]) -> None:
        exact = self.exact_vectors(job, hashes)
        cache = image_cache(job.home.cache, job.find(), job.embedding.options)
        makers = {cache.known[key] for key in hashes.values() if key in cache.known}
        made_by = {
            field: ", ".join(sorted({getattr(maker, field) for maker in makers}))
            for field in Maker._fields
        }
        self.write_files(job, partial(_blocks, cache, hashes, exact), made_by)

    def exact_vectors(self, job: Job, hashes: Mapping[str, str]) -> dict[str, Matrix]:
        """Vectors to use in place of the first pass's, by content hash. `hashes` has the content
        hash of each image."""
        return {}

    def write_files(
        self, job: Job, blocks: Callable[[], Iterable[Block]], made_by: dict[str, str]
    ) -> None:
        """Each call of `blocks` reads the cached vectors of the audit's images."""
        write_blocks(job.file("image_vectors"), "image_id", blocks(), made_by)

    def photo_faults(self, job: Job) -> Mapping[str, str]:
        rows = read_table(job.home.source("photo_faults")).to_pylist()
        return {row["image_id"]: row["reason"] for row in rows}

    def made_by(self, job: Job) -> tuple[str, str]:
        """If the cached vectors came from several devices or precisions, commas join them."""
        with pq.ParquetFile(job.file("image_vectors")) as file:
            maker = Maker.of(file.schema_arrow)
        return maker.device, maker.precision

    def notes(self, job: Job) -> list[str]:
        _, precisions = self.made_by(job)
        if "," not in precisions:
            return []
        folder = (job.home.cache / "images").relative_to(job.home.root).as_posix()
        return [
            f"The image vectors of {job.name} may not all have one precision ({precisions}). To "
            f"encode them all alike, delete {folder} in the home and run again."
        ]


def engine_of(embedding: Embedding) -> Engine | None:
    """None stands for the local engine."""
    if embedding.engine == "local":
        return None
    from embeddings.engines.ray_data import encode_on_ray

    return partial(encode_on_ray, address=embedding.ray_address, actors=embedding.ray_workers)


def _fill_caches(jobs: Sequence[Job]) -> dict[str, str]:
    """Encodes what any model's cache lacks. Returns each readable image's content hash."""
    job, checkpoints = jobs[0], [each.find() for each in jobs]
    conditions = [*dict.fromkeys(each.condition for each in jobs)]  # the jobs are alike in all else
    job.require_few_faults(job.photos.absent)
    embedder = ImageEmbedder(
        job.home.cache, checkpoints, job.embedding.options, conditions=conditions
    )
    pending = len(embedder.pending(job.photos.stamps))
    hashes, faults = job.photos.read(embedder, engine_of(job.embedding))
    loading.unload_all()
    table = pa.table([[*faults], [*faults.values()]], schema=_FAULTS)
    write_table(job.home.source("photo_faults"), table)
    job.require_few_faults(faults)
    job.run.announce(f"  {pending:,} photos read{and_cached(pending, len(job.photos.stamps))}")
    return hashes


def _blocks(
    cache: VectorCache, hashes: Mapping[str, str], exact: Mapping[str, Matrix]
) -> Iterator[Block]:
    for ids, vectors in cache.blocks(hashes):
        for row, image_id in enumerate(ids):
            if hashes[image_id] in exact:
                vectors[row] = exact[hashes[image_id]]
        yield ids, vectors
