"""Picks the devices that run the models, and explains it when one fails."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch

from gaplens.base.errors import InputError, first_line


@cache
def pick_devices(name: str) -> list[torch.device]:
    """`auto` and `cuda` mean every GPU."""
    is_chosen = name != "auto"
    if not is_chosen:
        has_mps = torch.backends.mps.is_available()
        name = "cuda" if torch.cuda.is_available() else "mps" if has_mps else "cpu"
        if name == "cpu" and shutil.which("nvidia-smi"):
            _say_why_not_cuda()
    count = torch.cuda.device_count() if name == "cuda" else 1
    devices = []
    for each in [f"cuda:{number}" for number in range(count)] if count > 1 else [name]:
        try:
            devices.append(_checked(each))
        except (RuntimeError, AssertionError) as error:  # a CPU build of torch asserts
            lacks_kernels = "no kernel image" in str(error)
            reason = _why_no_kernels(each) if lacks_kernels else first_line(error)
            if is_chosen or not lacks_kernels:
                raise InputError(
                    f"Device {each!r} is not available: {reason}\nSet `device` under [embedding] "
                    'to "cpu", or to a GPU that is free, such as "cuda:1".'
                ) from error
            print(f"  Not using {each}: {reason}", file=sys.stderr)
    if not devices:
        print("  Running on the CPU.", file=sys.stderr)
    return devices or [torch.device("cpu")]


@contextmanager
def without_tf32() -> Iterator[None]:
    """Keeps torch from rounding float32 inputs to fewer bits, in any thread. CUDA's convolutions do
    so by default, and a program that calls gaplens may have allowed it for matrix products too."""
    backends: Any = torch.backends
    operations = [backends.cudnn.conv, backends.cuda.matmul, backends.mkldnn.matmul]
    before = [each.fp32_precision for each in operations]
    for each in operations:
        each.fp32_precision = "ieee"
    try:
        yield
    finally:
        for each, precision in zip(operations, before, strict=True):
            each.fp32_precision = precision


def is_out_of_memory(error: Exception) -> bool:
    # Only CUDA has an error class for this.
    said = str(error)
    return isinstance(error, MemoryError) or "out of memory" in said or "allocate memory" in said


@contextmanager
def needing_memory(device: torch.device, source: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        elsewhere = "" if device.type == "cpu" else ', or set `device = "cpu"` under [embedding]'
        raise InputError(
            f"{device} ran out of memory for {source}. Free it, or audit fewer or smaller models "
            f"at a time{elsewhere}.{advice}"
        ) from error


def _checked(name: str) -> torch.device:
    """Runs a kernel on the device, since allocating memory alone would not show a fault."""
    return torch.ones(1, device=name).add(1).device


def _why_no_kernels(name: str) -> str:
    major, minor = torch.cuda.get_device_capability(name)
    return (
        f"the {torch.cuda.get_device_name(name)} is sm_{major}{minor}, and torch "
        f"{torch.__version__} has kernels only for {', '.join(torch.cuda.get_arch_list())}. "
        "To use it, install a build of torch that has them."
    )


def _say_why_not_cuda() -> None:
    try:
        torch.cuda.init()
    except (RuntimeError, AssertionError) as error:
        print(
            f"  Running on the CPU, as torch {torch.__version__} cannot use this machine's NVIDIA "
            f"driver: {first_line(error)}",
            file=sys.stderr,
        )
