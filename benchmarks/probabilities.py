"""The chest X-ray audit against a plain scikit-learn bootstrap, and the memory of a large one."""

import argparse
import re
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit
from scipy.special import expit
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.shared import DATA
from benchmarks.timing import GAPLENS, cost

CHEST = DATA / "chest_xray"
GUIDE = Path(__file__).parents[1] / "docs" / "probabilities.md"


def write_chest_audit(home):
    """The guide's own settings, beside the files that they name."""
    shutil.copytree(CHEST, home, dirs_exist_ok=True)
    blocks = re.findall(r"```toml\n(.*?)```", GUIDE.read_text("utf-8"), re.S)
    (home / "audit.toml").write_text(next(each for each in blocks if "Data_Entry" in each))
    return home


def plain_loop(draws):
    """AUROC and average precision of each seed and label, on the whole dataset alone."""
    catalog = pd.read_csv(CHEST / "Data_Entry_test.csv", index_col="Image Index")
    truth = pd.read_csv(CHEST / "True.csv", index_col="path").loc[catalog.index].to_numpy()
    files = sorted(CHEST.glob("preds_seed*.csv"))
    seeds = [pd.read_csv(file, index_col="path").loc[catalog.index].to_numpy() for file in files]
    patients = [*catalog.groupby("Patient ID").indices.values()]
    generator = np.random.default_rng(0)
    for _ in range(draws):
        drawn = generator.integers(len(patients), size=len(patients))
        rows = np.concatenate([patients[at] for at in drawn])
        for scores in seeds:
            for metric in (roc_auc_score, average_precision_score):
                metric(truth[rows], scores[rows], average=None)


def write_large_audit(home, images=250_000, labels=14):
    generator, names = np.random.default_rng(0), [f"finding {at}" for at in range(labels)]
    truth = generator.random((images, labels)) < np.linspace(0.01, 0.4, labels)
    groups = {"sex": 2, "age": 5, "race": 6, "site": 20}
    patient = generator.integers(images // 4, size=images)
    table = pd.DataFrame(truth.astype(int), columns=names).assign(patient=patient)
    for name, levels in groups.items():
        table[name] = generator.integers(levels, size=images)[patient]
    table.to_csv(home / "catalog.csv", index_label="id")
    scores = expit(2 * truth - 2 + generator.normal(size=truth.shape))
    pd.DataFrame(scores, columns=names).to_csv(home / "scores.csv", index_label="id")
    dataset = {"catalog": "catalog.csv", "task": "multi-label"}
    settings = {
        "dataset": dataset | {"columns": {"topics": names, "cluster": "patient"}},
        "groups": {name: name for name in groups},
        "models": {"m": {"probabilities": "scores.csv"}},
    }
    (home / "audit.toml").write_text(tomlkit.dumps(settings))


def main():
    writers = {"chest": write_chest_audit, "large": write_large_audit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=writers, nargs="+", default=list(writers))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as home:
            writers[name](Path(home))
            spent = cost(GAPLENS, "run", "--home", home)
        print(f"{name}: gaplens {spent}", flush=True)
        if name == "chest":
            start = time.perf_counter()
            plain_loop(200)
            print(f"{name}: scikit-learn, 200 draws, {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
