"""How photos are turned into vectors."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Options:
    device: str = "auto"
    precision: Literal["auto", "float32"] = "auto"  # auto is the fastest accurate one
    decode: Literal["draft", "exact"] = "draft"
    exif_orientation: bool = True
    batch_size: int | None = None  # None: chosen for the device
    workers: int | None = None  # None: one per core, up to a limit
    shard_size: int = 256

    @property
    def exact(self) -> "Options":
        """These options, with the vectors that the model's own library would give."""
        return replace(self, precision="float32", decode="exact")


class Threads(NamedTuple):
    """Each worker runs whole batches, which is faster than splitting one batch across cores."""

    workers: int = 1
    each: int = 1  # the threads with which each worker runs the model


def usable_cores() -> int:
    """The number of cores, within this process's affinity and its container's CPU quota."""
    from joblib import cpu_count

    return cpu_count()
