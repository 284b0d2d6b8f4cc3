"""The wait for an audit of files, in this checkout and in another. The two take turns, on the same
inputs and the same installed libraries."""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit
from huggingface_hub.constants import HF_HOME

from benchmarks import scale
from benchmarks.timing import Cost, cost
from embeddings.models.checkpoints import resolve
from gaplens.cli import BAD_INPUT
from gaplens.config import Analysis

CHECKOUT = Path(__file__).parents[1]
PARTS = ["gaplens*", "dagster_project", "embeddings", "dbt"]  # one release had gaplens_base
COMMAND = "import sys; from gaplens.cli import main; sys.exit(main())"
LEVELS = {"race": 7, "gender": 2, "age": 9}
LABELS = 7


def write_predictions(home, images, models):
    generator = np.random.default_rng(0)
    sizes = LEVELS | {"label": LABELS}
    columns = {name: generator.integers(size, size=images) for name, size in sizes.items()}
    table = pd.DataFrame(columns).astype(str).apply(lambda column: f"{column.name} " + column)
    table.to_csv(home / "catalog.csv", index_label="id")
    settings = {
        "dataset": {"catalog": "catalog.csv", "columns": {"topics": "label"}},
        "groups": {name: name for name in LEVELS},
        "models": {name: {"predictions": f"{name}.csv"} for name in models},
    }
    (home / "audit.toml").write_text(tomlkit.dumps(settings))
    for seed, name in enumerate(models):
        predict(home, name, seed)


def predict(home, model, seed):
    """It knows eight labels in ten, and six in ten for one race. It guesses the rest."""
    table, generator = pd.read_csv(home / "catalog.csv"), np.random.default_rng([1, seed])
    knows = generator.random(len(table)) < np.where(table.race == "race 0", 0.6, 0.8)
    said = table.label.where(knows, generator.permutation(table.label))
    pd.DataFrame({"id": table.id, "prediction": said}).to_csv(home / f"{model}.csv", index=False)


def changed_run(run, small, round_):
    """One of the two models has new predictions."""
    predict(small, "new", 2 + round_)
    return run(small)


def sql_mistake(run, small, _):
    (small / "models").mkdir()
    (small / "models" / "mine.sql").write_text("select no_such_column from {{ ref('images') }}")
    try:
        return run(small, status=BAD_INPUT)
    finally:
        shutil.rmtree(small / "models")


def first_run(write, run, *_):
    with tempfile.TemporaryDirectory() as home:
        write(Path(home))
        return run(home)


CASES = {
    "small": changed_run,
    "mistake": sql_mistake,
    "vectors": partial(first_run, partial(scale.write_audit, times=1)),
    "million": partial(first_run, partial(write_predictions, images=1_000_000, models=["new"])),
}


def copy_code(source, folder):
    """`source` is a checkout or a git ref. The copy is compiled, as pip's would be."""
    folder.mkdir(parents=True)
    if Path(source).is_dir():
        for part in (each for pattern in PARTS for each in Path(source).glob(pattern)):
            shutil.copytree(part, folder / part.name)
    else:
        archive = subprocess.check_output(["git", "archive", source], cwd=CHECKOUT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
    compileall.compile_dir(folder, quiet=1)
    return folder


def run_in(folder, home, status=0):
    paths = {"PYTHONPATH": folder / "code", "XDG_CACHE_HOME": folder / "cache", "HF_HOME": HF_HOME}
    command = [sys.executable, "-P", "-c", COMMAND, "run", "--home", home]
    return cost(*command, status=status, env=os.environ | paths)


def compare(name, rounds):
    """`rounds` has the other checkout's cost and then this one's, for each round."""
    other, this = (Cost(*each) for each in np.median(rounds, axis=0))
    ratios = ", ".join(f"{ratio:.2f}" for ratio in np.divide(this, other))
    print(f"{name}\n  other: {other}\n  this:  {this}\n  ratios: {ratios}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="a checkout's folder, or a git ref")
    parser.add_argument("--only", choices=CASES, nargs="+", default=list(CASES))
    parser.add_argument("--rounds", type=int, default=3, help="of which the median is given")
    arguments = parser.parse_args()
    if "vectors" in arguments.only:
        resolve(Analysis().topic_model)  # the download is not timed
    with tempfile.TemporaryDirectory() as scratch:
        sides = []
        for name, source in {"other": arguments.other, "this": CHECKOUT}.items():
            folder = Path(scratch) / name
            copy_code(source, folder / "code")
            (folder / "small").mkdir()
            write_predictions(folder / "small", 3_000, ["old", "new"])
            sides.append((partial(run_in, folder), folder / "small"))
        # This one also parses the dbt project, which is then kept for every home.
        compare("the first run after an install", [[run(small) for run, small in sides]])
        for name in arguments.only:
            rounds = range(arguments.rounds)
            compare(name, [[CASES[name](*side, round_) for side in sides] for round_ in rounds])


if __name__ == "__main__":
    main()
