"""The same encoder on Ray Data: long-lived actors write the same shards to shared storage."""

import logging
import math
import os
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from embeddings.conditions.condition import Condition
from embeddings.engines.local import ImageEmbedder, Stamps
from embeddings.models.checkpoints import Checkpoint
from embeddings.options import Options
from gaplens.base.errors import InputError, first_line


class _Worker:
    """Loads each model once, at its first chunk, and turns each chunk into one shard."""

    def __init__(
        self,
        root: Path,
        checkpoints: Sequence[Checkpoint],
        options: Options,
        cpus: float,
        gpus: float,
        conditions: Sequence[Condition],
    ) -> None:
        if gpus:  # a worker sees only its own GPU, and must not silently fall back to the CPU
            options = replace(options, device="mps" if sys.platform == "darwin" else "cuda")
        self._unseen = [p for p in [root, *(c.path for c in checkpoints)] if not p.exists()]
        self._embedder = ImageEmbedder(
            root, checkpoints, options, max(1, int(cpus)), conditions=conditions
        )

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        chunk: Stamps = pickle.loads(row["chunk"])
        try:
            if self._unseen:
                raise InputError(
                    f"A Ray worker cannot see {self._unseen[0]}. Put the home, the photos and "
                    "HF_HOME on storage that every node mounts at the same path."
                )
            # Ray retries the chunk of a worker that died, which may have saved it first.
            self._embedder.refresh()
            for _ in self._embedder.encode(self._embedder.pending(chunk)):
                pass
        except InputError as error:  # if it were raised, Ray's tracebacks would bury it
            return {"photos": 0, "error": str(error)}
        return {"photos": len(chunk), "error": ""}


def encode_on_ray(
    embedder: ImageEmbedder, pending: Stamps, address: str | None = None, actors: int | None = None
) -> Iterator[int]:
    """With no address, starts a Ray on loopback for the length of the call."""
    embedder.root.mkdir(parents=True, exist_ok=True)
    options = embedder.options
    with _connected(address) as ray:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        actors, cpus, gpus = share_out(nodes, actors, options.device)
        photos = list(pending.items())
        size = min(options.shard_size, math.ceil(len(photos) / actors))
        chunks = [dict(photos[start : start + size]) for start in range(0, len(photos), size)]
        rows = [{"chunk": pickle.dumps(chunk)} for chunk in chunks]
        results = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            _Worker,
            fn_constructor_args=(
                embedder.root,
                list(embedder.caches),
                options,
                cpus,
                gpus,
                embedder.conditions,
            ),
            compute=ray.data.ActorPoolStrategy(size=min(actors, len(rows))),
            num_cpus=cpus,
            num_gpus=gpus,
        )
        for batch in results.iter_batches(batch_size=1, prefetch_batches=0):
            if error := batch["error"][0]:
                raise InputError(error)
            yield int(batch["photos"][0])


def share_out(
    nodes: Sequence[dict[str, float]], actors: int | None, device: str
) -> tuple[int, float, float]:
    """Returns the number of actors, and the CPUs and GPUs of each. By default there is one actor
    for each GPU, or else for each node."""
    kind = "GPU" if device != "cpu" and any(node.get("GPU") for node in nodes) else "CPU"
    usable = [node for node in nodes if node.get(kind) and node.get("CPU")]
    if not usable:
        raise InputError("The Ray cluster has no worker node. Start one with `ray start`.")
    slots = [int(node["GPU"]) if kind == "GPU" else 1 for node in usable]
    actors = actors or sum(slots)
    per_slot = math.ceil(actors / sum(slots))
    cpus = min(node["CPU"] / (count * per_slot) for node, count in zip(usable, slots, strict=True))
    gpus = math.floor(100 / per_slot) / 100 if kind == "GPU" else 0
    return actors, math.floor(cpus) or math.floor(100 * cpus) / 100, gpus


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # it prints harmless notes as errors
    if address is None:
        # Despite its name, this is Ray's switch for loopback on any system. It is read at import.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray
        import ray.data
    except ImportError:
        raise InputError(
            'Ray is not installed. Install gaplens with its extra, as in `pip install ".[ray]"`, '
            'or set `engine = "local"` under [embedding].'
        ) from None
    try:
        # Even with the dashboard and usage statistics off, Ray's API server asks cloud metadata
        # addresses where it is running. Ray has no setting against that, and nothing here
        # needs that server, so it is never started.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init(
                address or "local",
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.ERROR,
            )
    except (ConnectionError, ValueError) as error:
        raise InputError(
            f"Cannot reach Ray at {address}: {first_line(error)}\n"
            "Correct `ray_address` under [embedding], or remove it to use this machine."
        ) from error
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    ray.data.DataContext.get_current().enable_progress_bars = False
    try:
        yield ray
    finally:
        ray.shutdown()
