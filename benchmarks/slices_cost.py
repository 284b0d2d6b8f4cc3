"""What the search for slices adds to a run, at Dollar Street's size and at ten times it."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.scale import write_audit, write_general_audit
from benchmarks.timing import GAPLENS, cost
from embeddings.models.checkpoints import resolve
from gaplens.config import Analysis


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
                spent = cost(GAPLENS, "run", "--home", home)
            seconds.append(spent.seconds)
            print(f"{images:,} images, slices = {setting}: {spent}", flush=True)
        print(f"Slices add {seconds[1] - seconds[0]:.0f} s, or {seconds[1] / seconds[0] - 1:.0%}")


if __name__ == "__main__":
    main()
