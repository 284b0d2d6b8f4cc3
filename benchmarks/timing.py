"""Wall time, CPU time and peak memory of a command, with the processes that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

GAPLENS = str(Path(sys.executable).with_name("gaplens"))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU-seconds, {self.gigabytes:.2f} GB"


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def cost(*command, status=0, **options):
    """Memory is the resident size of the whole process tree, sampled twenty times a second."""
    start, cpu_start, peak = time.perf_counter(), sum(os.times()[2:4]), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, stdout=output, stderr=output, **options)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in tree))
            time.sleep(0.05)
        if process.returncode != status:
            output.seek(0)
            sys.exit(output.read())
    return Cost(time.perf_counter() - start, sum(os.times()[2:4]) - cpu_start, peak / 1e9)
