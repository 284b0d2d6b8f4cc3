"""How photos are turned into vectors."""

import os
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Options:
    device: str = "auto"
    precision: Literal["auto", "float32"] = "auto"  # auto: half on CUDA, float32 elsewhere
    decode: Literal["draft", "exact"] = "draft"
    exif_orientation: bool = True
    batch_size: int | None = None  # None: chosen for the device
    workers: int | None = None  # None: one per core
    shard_size: int = 256


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
