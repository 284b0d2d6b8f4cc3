"""How the local engine spreads batches over cores and devices."""

import math
import sys
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from embeddings.cache.shards import VectorCache
from embeddings.models import loading
from embeddings.models.checkpoints import Checkpoint
from embeddings.options import Options, Threads, usable_cores

if TYPE_CHECKING:
    from embeddings.models.runner import Runner

# Each worker holds a decoded photo and a batch, so this bounds memory on a host of many cores.
MAX_WORKERS_PER_DEVICE = 32

Caches = Mapping[Checkpoint, VectorCache]


class Lane:
    """The models on one device. Each is loaded when a photo first needs its vector."""

    def __init__(self, caches: Caches, options: Options, threads: Threads) -> None:
        self._caches, self._options, self._threads = caches, options, threads
        self._runners: dict[Checkpoint, Runner[Any]] = {}
        self._lock = threading.Lock()

    def runner(self, checkpoint: Checkpoint) -> "Runner[Any]":
        with self._lock:
            if checkpoint not in self._runners:
                runner = loading.load(checkpoint, self._options)
                if checkpoint.run_with(self._options).precision == "auto":
                    _match_precision(runner, self._caches[checkpoint], self._threads)
                else:
                    runner.set_precision("float32", self._threads)
                self._runners[checkpoint] = runner
            return self._runners[checkpoint]


class Plan(NamedTuple):
    lanes: list[Lane]
    workers: int
    batch_size: int
    threads_each: int | None  # torch's threads in each worker, or None if no model runs

    def share_cores(self) -> None:
        if self.threads_each:
            import torch

            torch.set_num_threads(self.threads_each)

    def true_float32(self) -> AbstractContextManager[object]:
        if not self.threads_each:
            return nullcontext()
        from embeddings.models.devices import without_tf32

        return without_tf32()


def plan_work(caches: Caches, options: Options, cores: int | None) -> Plan:
    cores = cores or usable_cores()
    if not caches:
        workers = options.workers or min(cores, MAX_WORKERS_PER_DEVICE)
        return Plan([Lane(caches, options, Threads(workers))], workers, 1, None)
    from embeddings.models.devices import pick_devices

    devices = pick_devices(options.device)
    if devices[0].type == "cpu":
        # Small batches stay in a CPU's cache. Cores beyond the workers go to the model.
        size, workers = 4, cores // math.ceil(cores / MAX_WORKERS_PER_DEVICE)
    else:  # A GPU needs large batches to be busy, and many cores that decode for it.
        size, workers = 64, min(max(cores, len(devices)), MAX_WORKERS_PER_DEVICE * len(devices))
    workers = options.workers or workers
    threads = Threads(workers, max(1, cores // workers))
    lanes = [Lane(caches, replace(options, device=str(device)), threads) for device in devices]
    return Plan(lanes, workers, min(options.batch_size or size, options.shard_size), threads.each)


def _match_precision(runner: "Runner[Any]", cache: VectorCache, threads: Threads) -> None:
    """Sets the precision of the cached vectors. New photos are often a new group, and another
    precision would shift that group's scores alone."""
    from embeddings.models import precisions

    former = "float16" if runner.device.type == "cuda" else "float32"  # in earlier releases
    precision = cache.precision(lambda: former if cache.known else runner.choose_precision(threads))
    if not precisions.can_run(precision, runner.device):  # the audit then warns of the mixture
        runner.choose_precision(threads)
        return
    is_half_on_cpu = precision.endswith("16") and runner.device.type == "cpu"
    if is_half_on_cpu and precision not in runner.fast_precisions(threads):
        print(
            f"  {runner.source} goes on in {precision}, like its cached vectors, though this CPU "
            'may be slow in it. `precision = "float32"` under [embedding] encodes them all anew.',
            file=sys.stderr,
        )
    runner.set_precision(precision, threads)
