"""Each model's text and image vectors, encoded here or imported."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from embeddings.cache.shards import Maker, image_cache
from embeddings.engines.local import Engine, ImageEmbedder
from embeddings.engines.texts import embed_prompts
from embeddings.models import loading
from embeddings.vectors.blocks import Block, write_blocks
from embeddings.vectors.imported import import_vectors
from gaplens.base.errors import InputError, some
from gaplens.base.files import write_table
from gaplens.catalog.names import clean_topic
from gaplens.plan import AuditPlan
from gaplens.steps.own_files import remove_unless_named
from gaplens.steps.prompts import prompt_texts
from gaplens.steps.rejections import require_few_faults
from gaplens.steps.sources import evaluated_topics


def write_text_vectors(audit: AuditPlan, model: str) -> list[Path]:
    """One file for each prompt. Imported vectors have the one prompt `default`."""
    by_prompt: dict[str, list[Block]] = {}
    if imported := audit.settings.models[model].text_vectors:
        by_prompt["default"] = _imported_topics(audit, model, audit.locate(imported))
    else:
        options = audit.settings.embedding.options
        for prompt in audit.settings.prompts:
            texts = prompt_texts(audit, prompt)
            vectors = embed_prompts(audit.home.cache, audit.checkpoints[model], options, texts)
            by_prompt[prompt] = [(list(texts), vectors)]
    paths = [audit.home.model_file(model, f"prompts/{prompt}") for prompt in by_prompt]
    remove_unless_named(audit, paths[0].parent)
    for path, blocks in zip(paths, by_prompt.values(), strict=True):
        write_blocks(path, "topic", blocks)
    return paths


def import_image_vectors(audit: AuditPlan, model: str) -> None:
    blocks = import_vectors(
        audit.locate(audit.settings.models[model].image_vectors or ""), "image_id"
    )
    write_blocks(audit.home.model_file(model, "image_vectors"), "image_id", blocks)


def encode_image_vectors(audit: AuditPlan, models: Sequence[str]) -> int:
    """One pass over the photos for all these models. Returns how many had to be read."""
    options = audit.settings.embedding.options
    photos, (stamps, absent) = audit.photos, audit.photo_stamps
    faults = {image_id: absent[photo] for image_id, photo in photos.items() if photo in absent}
    require_few_faults(audit, faults)

    embedder = ImageEmbedder(audit.home.cache, [audit.checkpoints[m] for m in models], options)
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
        audit.home.source("photo_faults"), pa.table([[*faults], [*faults.values()]], schema=schema)
    )
    require_few_faults(audit, faults)
    for model in models:
        cache = image_cache(audit.home.cache, audit.checkpoints[model], options)
        makers = {cache.known[key] for key in hashes.values() if key in cache.known}
        said = {
            field: ", ".join(sorted({getattr(maker, field) for maker in makers}))
            for field in Maker._fields
        }
        path = audit.home.model_file(model, "image_vectors")
        write_blocks(path, "image_id", cache.blocks(hashes), said)
    return pending


def made_by(audit: AuditPlan, model: str) -> Maker:
    """The devices and types of an encoder's image vectors in this audit, joined by commas."""
    with pq.ParquetFile(audit.home.model_file(model, "image_vectors")) as file:
        return Maker.of(file.schema_arrow)


def _engine(audit: AuditPlan) -> Engine | None:
    settings = audit.settings.embedding
    if settings.engine == "local":
        return None
    from embeddings.engines.ray_data import encode_on_ray

    return partial(encode_on_ray, address=settings.ray_address, actors=settings.ray_workers)


def _imported_topics(audit: AuditPlan, model: str, location: str) -> list[Block]:
    blocks = list(import_vectors(location, "topic", clean_topic))
    present = {topic for topics, _ in blocks for topic in topics}
    if missing := [topic for topic in evaluated_topics(audit) if topic not in present]:
        raise InputError(
            f"{location} has no vector for the topics {some(map(repr, missing))}. Add them, or "
            "leave them out of the audit with `subjective_topics` under [dataset]."
        )
    images = audit.locate(audit.settings.models[model].image_vectors or "")
    width, image_width = blocks[0][1].shape[1], next(import_vectors(images, "image_id"))[1].shape[1]
    if width != image_width:
        raise InputError(
            f"{location} has vectors of length {width}, but {images} of length {image_width}. "
            "Both must come from one model."
        )
    return blocks
