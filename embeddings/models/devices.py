"""Which devices run the models, and what is said when one fails."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from gaplens.base.errors import InputError, first_line


@cache
def pick_devices(name: str) -> list[torch.device]:
    """`auto` and `cuda` mean every GPU."""
    if name == "auto":
        has_mps = torch.backends.mps.is_available()
        name = "cuda" if torch.cuda.is_available() else "mps" if has_mps else "cpu"
        if name == "cpu" and shutil.which("nvidia-smi"):
            _say_why_not_cuda()
    count = torch.cuda.device_count() if name == "cuda" else 1
    names = [f"cuda:{number}" for number in range(count)] if count > 1 else [name]
    try:
        return list(map(_checked, names))
    except (RuntimeError, AssertionError) as error:  # a CPU build of torch asserts
        raise InputError(
            f"Device {name!r} is not available: {first_line(error)}\n"
            'Set `device` under [embedding] to "cpu", or to a GPU that is free, such as "cuda:1".'
        ) from error


def is_out_of_memory(error: Exception) -> bool:
    # Only CUDA has an error class for this.
    said = str(error)
    return isinstance(error, MemoryError) or "out of memory" in said or "allocate memory" in said


@contextmanager
def needing_memory(device: torch.device, source: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        elsewhere = ', or set `device = "cpu"` under [embedding]' * (device.type != "cpu")
        raise InputError(
            f"{device} ran out of memory for {source}. Free it, or audit fewer or smaller models "
            f"at a time{elsewhere}."
        ) from error


def _checked(name: str) -> torch.device:
    return torch.zeros(1, device=name).device


def _say_why_not_cuda() -> None:
    try:
        torch.cuda.init()
    except (RuntimeError, AssertionError) as error:
        print(
            f"  Running on the CPU, as torch {torch.__version__} cannot use this machine's NVIDIA "
            f"driver: {first_line(error)}",
            file=sys.stderr,
        )
