"""A first run to the report, side by side with an earlier release of gaplens."""

import argparse
import os
import shutil
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit
from huggingface_hub.constants import HF_HOME

from benchmarks import seeded
from benchmarks.scale import write_audit
from benchmarks.shared import dollar_street_rows
from benchmarks.timing import GAPLENS, seconds
from embeddings.models.checkpoints import resolve
from gaplens.settings import Analysis

SMALL = 3_000


def small_vectors(home):
    rows = dollar_street_rows()[:: 36_753 // SMALL][:SMALL]
    seeded.write_catalog(home / "catalog.csv", rows)
    model = seeded.write_vectors(home, "m", rows, 768, seeded.rising_with_income)
    settings = {"dataset": {"catalog": "catalog.csv"}, "models": {"m": model}}
    (home / "audit.toml").write_text(tomlkit.dumps(settings))


def small_predictions(home):
    """The same catalog. A model names an image's first label seven times in ten."""
    small_vectors(home)
    table, generator = pd.read_csv(home / "catalog.csv"), np.random.default_rng(0)
    labels = table.topics.str.split(r",(?! )").str[0]
    said = labels.where(generator.random(SMALL) < 0.7, generator.permutation(labels))
    pd.DataFrame({"id": table.id, "prediction": said}).to_csv(home / "said.csv", index=False)
    settings = {"dataset": {"catalog": "catalog.csv"}, "models": {"m": {"predictions": "said.csv"}}}
    (home / "audit.toml").write_text(tomlkit.dumps(settings))


def first_run(command, write, is_first_ever=False):
    """The first run after an install also parses the dbt project."""
    with tempfile.TemporaryDirectory() as home:
        write(Path(home))
        if is_first_ever:
            shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"]) / "gaplens", ignore_errors=True)
        return seconds(command, "run", "--home", home)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", help="the `gaplens` command of the release to compare with")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    resolve(Analysis().topic_model)  # the download is not timed

    def large(home):
        write_audit(home, 1)

    cases = {
        "3,000 predictions, against as many vectors": (small_vectors, small_predictions),
        "36,753 vectors": (large, large),
    }
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("HF_HOME", HF_HOME)
        os.environ["XDG_CACHE_HOME"] = cache
        for name, (then, now) in cases.items():
            rounds = [
                [
                    first_run(arguments.earlier, then),
                    first_run(GAPLENS, now, is_first_ever=True),
                    first_run(GAPLENS, now),
                ]
                for _ in range(arguments.rounds)
            ]
            before, cold, warm = map(statistics.median, zip(*rounds, strict=True))
            print(
                f"{name}: earlier {before:.1f} s; now {warm:.1f} s ({warm / before:.2f}), and "
                f"{cold:.1f} s ({cold / before:.2f}) as the first run after an install",
                flush=True,
            )


if __name__ == "__main__":
    main()
