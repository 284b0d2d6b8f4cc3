"""gaplens against CLIP_benchmark, on shards of the real photos, with the same open_clip weights.

Install clip_benchmark in an environment of its own, with "numpy<2.4", and give its command.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import tomlkit

from benchmarks.shards import write_dataset
from benchmarks.shared import DATA
from gaplens.cli import main as gaplens
from gaplens.home import Home
from gaplens.warehouse import open_warehouse

# Near neighbours of the photos' topics, with no image of their own: they make mistakes likely.
RIVALS = ["bedroom", "blanket", "mattress", "Pillow", "floor", "wall", "hand", "toothpaste", "cup"]
RIVALS += ["bathroom", "sink", "kitchen", "cooking pot", "fire", "hut", "bucket", "wall"]
TEMPLATES = ["a photo of a {c}.", "a bad photo of the {c}.", "{c} in a home"]
METRICS = {"top1": "acc1", "top5": "acc5", "mean_per_class_recall": "mean_per_class_recall"}


def write_shards(folder):
    with (DATA / "photos" / "catalog.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    classes = sorted({row["topics"] for row in rows}) + RIVALS
    samples = [
        {
            "jpg": (DATA / "photos" / row["imageRelPath"]).read_bytes(),
            "cls": classes.index(row["topics"]),
        }
        for row in rows
    ]
    return write_dataset(folder, samples, classes, TEMPLATES)


def theirs(command, shards, architecture, weights):
    output = shards.with_name("theirs.json")
    arguments = ["eval", "--dataset=wds/photos", f"--dataset_root={shards}", f"--output={output}"]
    arguments += ["--task=zeroshot_classification", f"--model={architecture}"]
    arguments += [f"--pretrained={weights}", "--no_amp", "--num_workers=0", "--batch_size=8"]
    subprocess.run([command, *arguments], check=True, stdout=sys.stderr)
    found = json.loads(output.read_text())["metrics"]
    return {metric: found[name] for metric, name in METRICS.items()}


def ours(shards, architecture, weights):
    home = Home(shards.with_name("audit"))
    home.root.mkdir()
    source = architecture if ":" in architecture else f"{architecture}/{weights}"
    settings = {
        "dataset": {"catalog": str(shards)},
        "embedding": {"decode": "exact", "precision": "float32", "exif_orientation": False},
        "models": {"m": {"source": f"open_clip:{source}"}},
    }
    home.settings_file.write_text(tomlkit.dumps(settings), "utf-8")
    if status := gaplens(["run", "--home", str(home.root)]):
        sys.exit(status)
    with open_warehouse(home) as database:
        sql = "select metric, estimate from estimates where dimension = 'overall'"
        return dict(database.sql(sql).fetchall())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the path of clip_benchmark")
    parser.add_argument("--model", default="ViT-B-16-SigLIP", help="or local-dir:FOLDER")
    parser.add_argument("--pretrained", default="webli", help="a tag or a file")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shards = write_shards(Path(folder) / "shards")
        expected = theirs(arguments.command, shards, arguments.model, arguments.pretrained)
        found = ours(shards, arguments.model, arguments.pretrained)
    for metric, value in expected.items():
        print(f"{metric}: gaplens {found[metric]:.6f}, clip_benchmark {value:.6f}")
    sys.exit(any(abs(found[metric] - value) > 1e-9 for metric, value in expected.items()))


if __name__ == "__main__":
    main()
