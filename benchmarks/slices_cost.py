"""What the search for slices adds to a run, at Dollar Street's size and at ten times it."""

import argparse
import resource
import tempfile
from pathlib import Path

from benchmarks.scale import write_audit, write_general_audit
from benchmarks.timing import GAPLENS, seconds_and_gigabytes
from embeddings.models.checkpoints import resolve
from gaplens.settings import Analysis


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    layouts = {"households": write_audit, "general": write_general_audit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--layout", choices=layouts, default="households")
    arguments = parser.parse_args()
    resolve(Analysis().topic_model)  # the download is not timed
    for times in arguments.times:
        seconds = []
        for setting in ["false", "true"]:
            with tempfile.TemporaryDirectory() as home:
                images = layouts[arguments.layout](Path(home), times)
                with (Path(home) / "audit.toml").open("a") as settings:
                    settings.write(f"\n[analysis]\nslices = {setting}\n")
                before = cpu_seconds()
                duration, peak = seconds_and_gigabytes(GAPLENS, "run", "--home", home)
            seconds.append(duration)
            print(
                f"{images:,} images, slices = {setting}: {duration:.0f} s, "
                f"{cpu_seconds() - before:.0f} s of CPU, peak {peak:.2f} GB",
                flush=True,
            )
        print(f"Slices add {seconds[1] - seconds[0]:.0f} s, or {seconds[1] / seconds[0] - 1:.0%}")


if __name__ == "__main__":
    main()
