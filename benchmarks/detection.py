"""An audit of WIDER FACE against pycocotools' one overall AP, and its memory at ten times that."""

import argparse
import json
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from inspect import isgenerator
from io import StringIO
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

import tomlkit

from benchmarks.shared import DATA
from benchmarks.timing import GAPLENS, cost, seconds
from gaplens.cli import main as gaplens

WIDER = DATA / "wider_face"
PYCOCOTOOLS = """
import sys
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
truth = COCO(sys.argv[1])
evaluation = COCOeval(truth, truth.loadRes(sys.argv[2]), "bbox")
evaluation.evaluate(), evaluation.accumulate(), evaluation.summarize()
"""
STEPS = {
    "reading the catalog": "gaplens.tasks.detection.catalog.read_catalog",
    "reading and matching the results": "dagster_project.assets.inputs.write_results",
    "all of dbt": "dagster_project.assets.metrics.dbt_build",
}


def write_audit(home, files=WIDER):
    merged = {"lighter": ["I", "II"], "darker": ["V", "VI"]}
    skin = {"merge": merged, "unknown": ["Not Sure"], "reference": "lighter"}
    groups = {"skin": {"column": "perceived_skin", **skin}}
    groups["type"] = {
        "column": "perceived_skin",
        "unknown": [],
    }  # the reference has "Not Sure" apart
    settings = {
        "dataset": {"catalog": str(files / "instances.json"), "image_root": str(WIDER / "photos")},
        "groups": groups | {"gender": "perceived_gender", "age": "perceived_age"},
        "models": {"yolo": {"detections": str(files / "results.json")}},
    }
    home.mkdir(exist_ok=True)
    (home / "audit.toml").write_text(tomlkit.dumps(settings))
    return home


def write_copies(folder, copies):
    def copied(records, *ids):
        return [
            r | {key: r[key] + n * 10**6 for key in ids} for n in range(copies) for r in records
        ]

    truth, results = (
        json.loads((WIDER / f"{n}.json").read_text()) for n in ["instances", "results"]
    )
    truth["images"] = copied(truth["images"], "id")
    truth["annotations"] = copied(truth["annotations"], "id", "image_id")
    (folder / "instances.json").write_text(json.dumps(truth))
    (folder / "results.json").write_text(json.dumps(copied(results, "image_id")))
    return folder


def seconds_by_step(home):
    spent = Counter()

    def timed(step, function):
        def call(*arguments, **options):
            start = time.perf_counter()
            result = function(*arguments, **options)
            if isgenerator(result):  # dbt runs as its outcomes are read
                result = (outcome for outcome in list(result))
            spent[step] += time.perf_counter() - start
            return result

        return call

    with ExitStack() as stack, redirect_stdout(StringIO()) as said, redirect_stderr(said):
        for step, target in STEPS.items():
            stack.enter_context(patch(target, timed(step, resolve_name(target))))
        status = gaplens(["run", "--home", str(home)])
    return sys.exit(said.getvalue()) if status else spent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["time", "memory"])
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if only != "memory":
            files = WIDER / "instances.json", WIDER / "results.json"
            print(f"pycocotools: {seconds(sys.executable, '-c', PYCOCOTOOLS, *files):.1f} s")
            spent = seconds_by_step(write_audit(folder / "steps"))
            steps = ", ".join(f"{step} {each:.1f}" for step, each in spent.items())
            print(f"matching and all figures: {spent.total():.1f} s ({steps})")
            whole = seconds(GAPLENS, "run", "--home", write_audit(folder / "whole"))
            print(f"the whole command, with its report: {whole:.1f} s")
        if only != "time":
            home = write_audit(folder / "large", write_copies(folder, 10))
            print(f"ten times the files: {cost(GAPLENS, 'run', '--home', home)}")


if __name__ == "__main__":
    main()
