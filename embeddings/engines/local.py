"""Photos to cached vectors: each photo is read and decoded once for all the models that lack it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from embeddings.cache.earlier import copy_exact_vectors
from embeddings.cache.ledger import Ledger, LedgerRow, Reading
from embeddings.cache.shards import Maker, image_cache
from embeddings.conditions.condition import CLEAN, Condition, changed_photos
from embeddings.engines.lanes import Lane, Plan, plan_work
from embeddings.errors import PhotoError
from embeddings.models.checkpoints import Checkpoint
from embeddings.models.encoder import Inputs
from embeddings.options import Options
from embeddings.photos.decode import (
    THUMBNAIL_SIZE,
    WHOLE,
    original_pixels,
    photo_hash,
    thumbnail,
)
from embeddings.photos.files import Photo, PhotoReader
from embeddings.photos.quality import Quality, measure
from embeddings.vectors.blocks import Matrix

Stamps = Mapping[Photo, str]
# Encodes the photos into the embedder's caches, and yields how many it has just finished.
Engine = Callable[["ImageEmbedder", Stamps], Iterator[int]]
_Vectors = dict[tuple[Checkpoint, Maker], dict[str, Matrix]]
_Inputs = dict[tuple[Checkpoint, Maker], dict[str, Inputs]]


class ImageEmbedder:
    def __init__(
        self,
        root: Path,
        checkpoints: Sequence[Checkpoint],
        options: Options,
        cores: int | None = None,
        needs_quality: bool = False,
        conditions: Sequence[Condition] = (CLEAN,),
    ) -> None:
        """Quality is measured whenever a photo is decoded. With `needs_quality`, a photo is decoded
        for that alone. Each model encodes each photo under all of the `conditions`."""
        self.conditions = conditions
        self.root, self.options, self._needs_quality = root, options, needs_quality
        distinct = {checkpoint.identity: checkpoint for checkpoint in checkpoints}.values()
        self.caches = {each: image_cache(root, each, options) for each in distinct}
        self.ledger = Ledger(root, options)
        self._cores = cores

    def embed(self, stamps: Stamps, engine: Engine | None = None) -> dict[Photo, Reading]:
        """Brings the caches up to date, and returns each photo's content hash or fault."""
        if (pending := self.pending(stamps)) and CLEAN in self.conditions:
            for checkpoint, cache in self.caches.items():
                if checkpoint.run_with(self.options) == self.options.exact:
                    copy_exact_vectors(self.root, checkpoint, self.options, pending)
                    cache.refresh()
        if pending := self.pending(pending):
            delay = 0 if self.caches else 3  # without a model, a few photos are not worth a bar
            with tqdm(
                total=len(pending), desc="  photos", unit="photo", mininterval=1, delay=delay
            ) as progress:
                for finished in (engine or ImageEmbedder.encode)(self, pending):
                    progress.update(finished)
            self.refresh()
        return {photo: self.ledger.readings[photo, stamp] for photo, stamp in stamps.items()}

    def pending(self, stamps: Stamps) -> dict[Photo, str]:
        return {
            photo: stamps[photo] for photo in sorted(stamps) if not self._is_done(photo, stamps)
        }

    def refresh(self) -> None:
        self.ledger.refresh()
        for cache in self.caches.values():
            cache.refresh()

    def encode(self, pending: Stamps) -> Iterator[int]:
        """The local engine. A thread takes a batch from bytes to vectors, so while one decodes
        another runs the model: Pillow and torch both release the GIL."""
        plan = plan_work(self.caches, self.options, self._cores)
        with plan.true_float32():
            yield from self._encode_as_planned(plan, pending)

    def _encode_as_planned(self, plan: Plan, pending: Stamps) -> Iterator[int]:
        # A few photos are spread over all workers, so that none decodes a whole batch alone.
        size = min(plan.batch_size // len(self.conditions), math.ceil(len(pending) / plan.workers))
        size = max(1, size)
        lanes = cycle(plan.lanes)
        reader, remaining = PhotoReader(), iter(pending.items())
        running: set[Future[tuple[list[LedgerRow], _Vectors]]] = set()
        unsaved: list[tuple[list[LedgerRow], _Vectors]] = []
        pool = ThreadPoolExecutor(plan.workers, initializer=plan.share_cores)
        try:
            while True:
                while len(running) < 2 * plan.workers and (batch := list(islice(remaining, size))):
                    running.add(pool.submit(self._encode_batch, next(lanes), reader, batch))
                if not running:
                    break
                # In order of finishing: one slow photo must not keep later batches from the disk.
                running.remove(finished := wait(running, return_when=FIRST_COMPLETED).done.pop())
                entries, vectors = finished.result()
                unsaved.append((entries, vectors))
                if (len(unsaved) + 1) * size > self.options.shard_size:
                    shard, unsaved = unsaved, []
                    self._save(shard)
                yield len(entries)
        finally:  # Ctrl-C keeps what is finished
            self._save(unsaved)
            pool.shutdown(cancel_futures=True)

    def _is_done(self, photo: Photo, stamps: Stamps) -> bool:
        reading = self.ledger.readings.get((photo, stamps[photo]))
        if not stamps[photo] or reading is None or reading.content_hash is None:
            return False
        content_hash, fault = reading.content_hash, reading.fault
        return bool(fault) or not (
            self._lacking(content_hash) or self._needs_decoding(content_hash)
        )

    def _needs_decoding(self, content_hash: str) -> bool:
        """Whether the photo must be decoded even if no model lacks its vector."""
        ledger = self.ledger
        return content_hash not in (ledger.qualities if self._needs_quality else ledger.decodable)

    def _lacking(self, content_hash: str) -> list[tuple[Condition, Checkpoint]]:
        """The conditions and models for which the photo has no vector yet."""
        return [
            (condition, checkpoint)
            for condition in self.conditions
            for checkpoint, cache in self.caches.items()
            if condition.key(content_hash) not in cache.known
        ]

    def _encode_batch(
        self, lane: Lane, reader: PhotoReader, batch: list[tuple[Photo, str]]
    ) -> tuple[list[LedgerRow], _Vectors]:
        prepared: _Inputs = {}
        entries = []
        for photo, stamp in batch:
            content_hash = None
            try:
                content = reader.read(photo)
                content_hash = photo_hash(content)
                small, quality = self._prepare(lane, photo, content, content_hash, prepared)
                entries.append(LedgerRow(photo, stamp, Reading(content_hash), small, quality))
            except PhotoError as fault:
                entries.append(LedgerRow(photo, stamp, Reading(content_hash, str(fault))))
        vectors: _Vectors = {}
        for (checkpoint, maker), inputs in prepared.items():
            matrix = lane.runner(checkpoint).encode_images(list(inputs.values()))
            vectors[checkpoint, maker] = dict(zip(inputs, matrix, strict=True))
        return entries, vectors

    def _prepare(
        self, lane: Lane, photo: Photo, content: bytes, content_hash: str, prepared: _Inputs
    ) -> tuple[bytes | None, Quality | None]:
        """Adds the photo to the batch of each model that lacks it. Returns its thumbnail and its
        quality, if the ledger lacks them."""
        lacking = self._lacking(content_hash)
        if not lacking and not self._needs_decoding(content_hash):
            return None, None
        views = [(condition, self._input_size(lane, model)) for condition, model in lacking]
        largest_size = max([THUMBNAIL_SIZE, *(each.decode_size(size) for each, size in views)])
        images = changed_photos(photo, content, [(CLEAN, largest_size), *views], self.options)
        largest, pixels = next(images), original_pixels(content)
        for (condition, checkpoint), image in zip(lacking, images, strict=True):
            runner = lane.runner(checkpoint)
            decoded = "draft" if image.width * image.height < pixels else "exact"
            maker = Maker(runner.device.type, runner.precision, decoded)
            batch = prepared.setdefault((checkpoint, maker), {})
            batch[condition.key(content_hash)] = runner.encoder.prepare_image(image)
        if content_hash in self.ledger.qualities:
            return None, None
        small = None if content_hash in self.ledger.decodable else thumbnail(largest)
        return small, measure(largest, pixels)

    def _input_size(self, lane: Lane, checkpoint: Checkpoint) -> int:
        is_draft = checkpoint.run_with(self.options).decode == "draft"
        return lane.runner(checkpoint).encoder.input_size if is_draft else WHOLE

    def _save(self, results: list[tuple[list[LedgerRow], _Vectors]]) -> None:
        # Vectors first: a crash in between costs a second read, not a second encoding.
        for checkpoint, maker in {origin for _, vectors in results for origin in vectors}:
            cache = self.caches[checkpoint]
            new = {
                key: vector
                for _, vectors in results
                for key, vector in vectors.get((checkpoint, maker), {}).items()
                if key not in cache.known
            }
            if new:
                cache.add(list(new), np.stack(list(new.values())), maker)
        if results:
            self.ledger.add([entry for entries, _ in results for entry in entries])
