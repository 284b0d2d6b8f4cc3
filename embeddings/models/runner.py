"""Runs an encoder on one device: precision, transfers, threads and running out of memory."""

import hashlib
import sys
import threading
import timeit
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from math import inf
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch

from embeddings.models import precisions
from embeddings.models.checkpoints import Checkpoint
from embeddings.models.devices import is_out_of_memory, needing_memory
from embeddings.models.encoder import Encoder, ImageModel, Inputs
from embeddings.models.prepared import prepared_folder, remembered
from embeddings.options import Threads, usable_cores
from embeddings.vectors.blocks import Matrix, unit
from gaplens.base.errors import InputError, first_line

# A vector should keep a cosine of 0.998 to the exact one. Draft decoding uses half of that margin,
# and the worst of many photos drifts about twice as far as the worst of a few probes.
LOWEST_COSINE = 0.9995
# With fewer weights than this, a CPU waits for decoding and not for the image tower.
SMALL_TOWER = 5_000_000

Model = TypeVar("Model", bound=ImageModel)


def batched(prepared: list[Inputs]) -> Inputs:
    return {name: torch.cat([one[name] for one in prepared]) for name in prepared[0]}


class Runner(Generic[Model]):
    """Safe to encode with from many threads. On a CPU they run side by side; on a GPU they take
    turns. Only the image tower leaves float32: texts are few, and each affects every image's score.
    """

    def __init__(
        self, checkpoint: Checkpoint, open_encoder: Callable[[], Model], device: torch.device
    ) -> None:
        self.source, self.device, self._open_encoder = checkpoint.source, device, open_encoder
        self._identity = checkpoint.identity
        self._turn: AbstractContextManager[object] = (
            nullcontext() if device.type == "cpu" else threading.Lock()
        )
        self._largest_batch: int | None = None
        self.precision = "float32"
        self._compiled: Callable[[Inputs], torch.Tensor] | None = None
        self._open()

    def set_precision(self, precision: str, threads: Threads) -> None:
        if precision == self.precision and (self._compiled or precision != "float32"):
            return
        self._make_exact()
        self._compiled = self._compile(precision, threads)
        if not self._compiled:
            for part in self._image_tower():
                part.to(getattr(torch, precision))
        self.precision = precision

    def choose_precision(self, threads: Threads) -> str:
        """Switches to the device's fastest precision in which the vectors stay accurate."""
        faster = [] if self._is_small() else self.fast_precisions(threads)
        self._make_exact()
        if not faster:
            return "float32"
        probes = list(map(self.encoder.prepare_image, precisions.probes()))
        exact = self._exact_vectors(probes)
        for precision in faster:
            try:
                self.set_precision(precision, threads)
                cosine = np.sum(self.encode_images(probes) * exact, axis=1).min()
                if cosine >= LOWEST_COSINE:
                    return precision
                reason = f"its vectors would keep a cosine of only {cosine:.4f}"
            except Exception as error:  # it overflows, mixes types, or cannot be converted
                reason = first_line(error)
            self._say_why_not(precision, reason)
        self._make_exact()
        return "float32"

    def fast_precisions(self, threads: Threads) -> list[str]:
        """Timing them may leave the model in any precision."""
        suited = [each for each in ("int8", "bfloat16") if precisions.can_run(each, self.device)]
        timer = partial(self._seconds, threads)
        return precisions.fast_precisions(self.device, suited, timer, threads, self._prepared)

    def encode_images(self, prepared: list[Inputs]) -> Matrix:
        batch = batched(prepared)
        if self._compiled:
            return self._encode(self._compiled, batch)
        dtype = getattr(torch, self.precision)
        batch = {name: t.to(dtype) if t.is_floating_point() else t for name, t in batch.items()}
        return self._encode(self.encoder.image_features, batch)

    def encode_texts(self: "Runner[Encoder]", texts: list[str]) -> Matrix:
        torch.set_num_threads(usable_cores())
        return self._encode(self.encoder.text_features, self.encoder.prepare_texts(texts))

    def _open(self) -> None:
        with needing_memory(torch.device("cpu"), self.source):
            self.encoder = self._open_encoder()
        with needing_memory(self.device, self.source):
            self.encoder.model.eval().to(self.device)

    def _make_exact(self) -> None:
        if self.precision != "float32" and not self._compiled:  # rounding cannot be undone
            self._open()
        self.precision, self._compiled = "float32", None

    @cached_property
    def _prepared(self) -> Path:
        return prepared_folder(self._identity)

    def _exact_vectors(self, probes: list[Inputs]) -> Matrix:
        """They are cached, since computing them in float32 takes most of the check's time."""
        pixels = b"".join(tensor.numpy().tobytes() for one in probes for tensor in one.values())
        kept = self._prepared / f"probes-{hashlib.sha256(pixels).hexdigest()[:16]}"
        rows = remembered(kept, lambda: [self.encode_images([one])[0].tolist() for one in probes])
        return np.array(rows, np.float32)

    def _seconds(self, threads: Threads, precision: str, limit: float) -> float:
        """Times one worker's batch. It takes the best of two tries, as the machine may be busy."""
        probes = list(map(self.encoder.prepare_image, precisions.probes()))

        def best(batch: list[Inputs]) -> float:
            return min(timeit.repeat(partial(self.encode_images, batch), number=1, repeat=2))

        try:
            self.set_precision(precision, threads)
            # Where a CPU only imitates a type, a whole batch might take minutes.
            return best(probes) if limit == inf or best(probes[:1]) < limit else inf
        except Exception as error:
            if precision == "float32":
                raise
            self._say_why_not(precision, first_line(error))
            return inf

    def _say_why_not(self, precision: str, reason: str) -> None:
        print(f"  {self.source} does not run in {precision}: {reason}", file=sys.stderr)

    def _compile(self, precision: str, threads: Threads) -> Callable[[Inputs], torch.Tensor] | None:
        """Returns a compiled image tower for this precision, or None if torch runs it."""
        if precision != "int8":
            return None
        from embeddings.models import compiled, int8

        example = self.encoder.prepare_image(precisions.probes()[0])
        folder = self._prepared / "int8"
        return compiled.image_features(self.encoder, example, threads, folder, int8.quantize)

    def _finish(self, features: Matrix) -> Matrix:
        return unit(features)

    def _is_small(self) -> bool:
        weights = sum(each.numel() for part in self._image_tower() for each in part.parameters())
        return weights <= (SMALL_TOWER if self.device.type == "cpu" else 0)

    def _image_tower(self) -> list[torch.nn.Module]:
        parts = self.encoder.model.named_children()
        return [part for name, part in parts if name.startswith(("vision", "visual", "image"))]

    def _encode(self, features: Callable[[Inputs], torch.Tensor], batch: Inputs) -> Matrix:
        is_cuda = self.device.type == "cuda"
        if is_cuda:
            batch = {name: tensor.pin_memory() for name, tensor in batch.items()}
        total = len(next(iter(batch.values())))
        parts, done = [], 0
        with self._turn, torch.inference_mode(), needing_memory(self.device, self.source):
            while done < total:
                size = min(self._largest_batch or total, total - done)
                try:
                    part = {
                        name: tensor[done : done + size].to(self.device, non_blocking=is_cuda)
                        for name, tensor in batch.items()
                    }
                    parts.append(features(part).float().cpu().numpy())
                    done += size
                except RuntimeError as error:
                    if size == 1 or not is_out_of_memory(error):
                        raise
                    self._largest_batch = size // 2
        vectors = np.concatenate(parts)
        if not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
            raise InputError(
                f"{self.source} gave a vector that is zero or not finite. Set "
                '`precision = "float32"` under [embedding]; if it is set, the weights are damaged.'
            )
        return self._finish(vectors)
