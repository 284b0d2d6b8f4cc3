"""The precisions in which a device is faster than in float32, and pictures to test them on."""

import hashlib
import platform
import re
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from math import inf
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from embeddings.models.prepared import remembered
from embeddings.options import Threads

_LEAST_SPEED_UP = 1.25

# Gives the seconds that a model takes in a precision. It may give up if they would pass the limit.
Timer = Callable[[str, float], float]


def fast_precisions(
    device: torch.device, suited: list[str], timer: Timer, threads: Threads, folder: Path
) -> list[str]:
    """Lists the precisions, fastest first. On a CPU the model is timed in each `suited` one, since
    CPU flags mislead: a Xeon with bfloat16 instructions but no AMX is nearly twice as slow in
    it."""
    if device.type != "cpu":
        return ["float16"] if device.type == "cuda" else []

    def clearly_faster() -> dict[str, float]:
        limit = timer("float32", inf) / _LEAST_SPEED_UP
        return {each: spent for each in suited if (spent := timer(each, limit)) < limit}

    seconds = remembered(folder / f"timed-{_machine(threads, suited)}", clearly_faster)
    # int8 wins a near tie, as on an EPYC, so that timing noise does not decide.
    return sorted(seconds, key=lambda p: seconds[p] * (1 if p == "int8" else _LEAST_SPEED_UP))


def can_run(precision: str, device: torch.device) -> bool:
    """OpenVINO is installed on x86 only."""
    return precision != "int8" or (device.type == "cpu" and bool(find_spec("openvino")))


def probes() -> list[Image.Image]:
    """Synthetic pictures with detail at every scale. No user's photo may decide the precision."""
    random, pictures = np.random.default_rng(0), []
    for size in [(256, 256), (384, 256), (256, 384), (512, 512)]:
        layers = [
            Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8)).resize(size)
            for side in (2, 8, 32, 128)
        ]
        pictures.append(Image.fromarray(np.array(layers).mean(axis=0).astype(np.uint8)))
    return pictures


def _machine(threads: Threads, suited: list[str]) -> str:
    """A hash of the CPU and its use, since hosts with other CPUs may share the folder."""
    cpu = [platform.node()]
    with suppress(OSError):
        said = Path("/proc/cpuinfo").read_text()
        cpu = sorted({*re.findall(r"(?m)^(?:model name|flags|Features)\s*:.*", said)})
    return hashlib.sha256(repr([cpu, threads.each, suited]).encode()).hexdigest()[:16]
