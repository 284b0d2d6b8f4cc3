"""From imported vectors to the report, at Dollar Street's size and at ten times it."""

import argparse
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit

from benchmarks import seeded
from benchmarks.shared import dollar_street_rows
from benchmarks.timing import GAPLENS, cost
from embeddings.models.checkpoints import resolve
from gaplens.config import Analysis


def write_audit(home, times):
    """Each copy of the real catalog is new images in new households."""
    rows = [
        row | {"id": f"{row['id']}-{copy}", "household": f"{row['income']}-{copy}"}
        for row in dollar_street_rows()
        for copy in range(times)
    ]
    seeded.write_catalog(home / "catalog.csv", rows)
    model = seeded.write_vectors(home, "seeded", rows, 768, seeded.rising_with_income)
    settings = {"dataset": {"catalog": "catalog.csv"}, "models": {"seeded": model}}
    (home / "audit.toml").write_text(tomlkit.dumps(settings))
    return len(rows)


def write_general_audit(home, times):
    """The same photos and vectors, each on its own, in five dimensions. One has 500 levels."""
    count = write_audit(home, times)
    generator = np.random.default_rng(0)
    table = pd.read_csv(home / "catalog.csv", usecols=["id", "topics"])
    for name, levels in {"site": 500, "race": 7, "gender": 2}.items():
        table[name] = generator.integers(levels, size=count)
    table.assign(tone=generator.normal(size=count)).to_csv(home / "catalog.csv", index=False)
    settings = tomlkit.parse((home / "audit.toml").read_text())
    settings["dataset"]["subjective_topics"] = True  # the same labels as in the other layout
    settings["groups"] = {name: name for name in ("site", "race", "gender")}
    settings["groups"].update(tone={"column": "tone", "bins": 6}, both=["race", "gender"])
    (home / "audit.toml").write_text(tomlkit.dumps(settings))
    return count


def main():
    layouts = {"households": write_audit, "general": write_general_audit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--layout", choices=layouts, nargs="+", default=list(layouts))
    parser.add_argument("--remedies", action="store_true")
    arguments = parser.parse_args()
    resolve(Analysis().topic_model)  # the download is not timed
    for layout, times in product(arguments.layout, arguments.times):
        with tempfile.TemporaryDirectory() as home:
            images = layouts[layout](Path(home), times)
            if arguments.remedies:
                with (Path(home) / "audit.toml").open("a") as settings:
                    settings.write("\n[analysis]\nremedies = true\n")
            spent = cost(GAPLENS, "run", "--home", home)
            page = (Path(home) / "report" / "index.html").stat().st_size
        print(f"{layout}, {images:,} images: {spent}, page {page / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
