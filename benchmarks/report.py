"""The page's size and cost for eight models, with Dollar Street's catalog ten times over."""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit

from benchmarks import seeded
from benchmarks.shared import DATA, dollar_street_rows
from benchmarks.timing import GAPLENS, seconds
from gaplens.home import Home
from gaplens.paper.report import study
from gaplens.report.build import write_report
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings

MODELS = 8


def write_audit(home, times, with_vectors):
    """The photos are real ones, used over and over. One dimension has 500 levels."""
    generator, photos = np.random.default_rng(0), sorted(DATA.glob("fairface/**/*.jpg"))
    rows = [
        row | {"id": f"{row['id']}-{copy}", "household": f"{row['income']}-{copy}"}
        for row in dollar_street_rows()
        for copy in range(times)
    ]
    for at, row in enumerate(rows):
        row.update(path=photos[at % len(photos)], site=f"site {generator.integers(500)}")
    seeded.write_catalog(home / "catalog.csv", rows)
    truth = np.array([row["topics"][0] for row in rows])
    models = {
        f"vectors{at}": seeded.write_vectors(home, at, rows, 64, seeded.rising_with_income, at)
        for at in range(with_vectors)
    }
    for at in range(with_vectors, MODELS):
        is_right = generator.random(len(rows)) < 0.05 * at + 0.3
        guesses = np.where(is_right, truth, generator.permutation(truth))
        table = pd.DataFrame({"id": [row["id"] for row in rows], "prediction": guesses})
        table.to_parquet(home / f"{at}.parquet")
        models[f"guesses{at}"] = {"predictions": f"{at}.parquet"}
    settings = {"dataset": {"catalog": "catalog.csv"}, "groups": {"site": "site"}, "models": models}
    settings["analysis"] = {"dimension": "quartile"}  # so that the paper's measure leads
    (home / "audit.toml").write_text(tomlkit.dumps(settings))


def cpu_seconds(audit):
    start = time.process_time()
    write_report(
        audit.home.warehouse, audit.home, audit.settings, audit.task, audit.photos, [], study, print
    )
    return time.process_time() - start


def measure(folder):
    home = Home(folder)
    seconds(GAPLENS, "run", "--home", folder)
    audit = AuditPlan(home, load_settings(home.settings_file))
    images = len(audit.catalog.usable_units)  # a run has read the catalog before its report
    shutil.rmtree(home.cache / "figures", ignore_errors=True)
    first, again = cpu_seconds(audit), cpu_seconds(audit)
    print(
        f"{len(audit.settings.models)} models, {images:,} images: "
        f"page {(home.report / 'index.html').stat().st_size / 1e6:.1f} MB, "
        f"{first:.1f} CPU-seconds, {again:.1f} with its figures kept"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--vectors", type=int, default=2, help="the others give predictions")
    parser.add_argument("--home", type=Path, help="keep the audit here, or measure the one there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = arguments.home or Path(scratch)
        if not (home / "audit.toml").exists():
            write_audit(home, arguments.times, arguments.vectors)
        measure(home)


if __name__ == "__main__":
    main()
