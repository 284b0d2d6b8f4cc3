"""Wall time and peak memory of a command, with the processes that it starts."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

GAPLENS = str(Path(sys.executable).with_name("gaplens"))


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def seconds_and_gigabytes(*command):
    """Memory is the resident size of the whole process tree, sampled ten times a second."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in tree))
            time.sleep(0.1)
        if process.returncode:
            output.seek(0)
            sys.exit(output.read())
    return time.perf_counter() - start, peak / 1e9
