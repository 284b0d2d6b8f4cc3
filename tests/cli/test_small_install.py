"""`pip install ./small`: what it asks pip for, and gaplens with nothing else to import."""

import os
import re
import subprocess
import sys
import sysconfig
import tomllib
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks.side_by_side import write_predictions
from gaplens.base import installed
from gaplens.cli import main
from tests import datasets
from tests.audits import configure, query, seeded_audit

CHECKOUT = Path(__file__).parents[2]
LARGE = {
    "torch",
    "torchvision",
    "transformers",
    "timm",
    "open_clip",
    "openvino",
    "openai",
    "fontawesomefree",
}


def needed_by(requirements, found):
    """The distributions that pip would install, as they are installed here."""
    for requirement in requirements:
        for extra in {"", *requirement.extras}:
            if (key := (canonicalize_name(requirement.name), extra)) not in found:
                found.add(key)
                needed_by(requirements_of(metadata.distribution(key[0]), extra), found)
    return {name for name, _ in found}


def requirements_of(distribution, extra=""):
    listed = map(Requirement, distribution.requires or [])
    return [each for each in listed if not each.marker or each.marker.evaluate({"extra": extra})]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A folder with the small wheel, and links to all that it needs. No network is asked."""
    folder = tmp_path_factory.mktemp("small")
    install = ["install", "--no-deps", "--no-build-isolation", "--no-compile", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", *install, CHECKOUT / "small"], check=True)
    [wheel] = metadata.distributions(path=[str(folder)])
    names = needed_by(requirements_of(wheel), set())
    tops = {file.parts[0] for name in names for file in metadata.files(name)}
    for top in tops - {"..", "__pycache__"}:
        (folder / top).symlink_to(Path(sysconfig.get_path("purelib"), top))
    return folder


def test_it_lacks_the_large_packages_and_fits_in_1_2_gigabytes(small):
    assert LARGE.isdisjoint(path.name for path in small.iterdir())
    walked = os.walk(small, followlinks=True)
    assert sum(Path(up, name).stat().st_size for up, _, names in walked for name in names) < 1.2e9
    whole = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {"torch", "openvino", "fontawesomefree"} <= {Requirement(each).name for each in whole}


def test_it_audits_files_to_the_report(small, tmp_path):
    write_predictions(tmp_path, 300, ["m"])
    # -S leaves out this environment's own packages.
    command = [sys.executable, "-S", small / "bin" / "gaplens", "run", "--home", tmp_path]
    paths = {"PYTHONPATH": str(small), "PATH": f"{small / 'bin'}:{os.environ['PATH']}"}
    subprocess.run(command, env=os.environ | paths, check=True)
    labels, said = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("catalog", "m"))
    [row] = query(tmp_path, "from estimates where metric = 'top1' and dimension = 'overall'")
    assert row["estimate"] == pytest.approx((labels.label == said.prediction).mean())
    assert (tmp_path / "report" / "figures" / "m" / "dimension-1.pdf").stat().st_size


@pytest.fixture
def without_large_packages(monkeypatch):
    monkeypatch.setattr(installed, "find_spec", lambda name: name not in LARGE)
    monkeypatch.setattr("huggingface_hub.snapshot_download", None)


def refusal(capsys, *arguments):
    assert main(list(map(str, arguments))) == 2
    said = capsys.readouterr().err
    assert "For the whole install, run `pip install" in said
    return said


@pytest.mark.parametrize(
    ("source", "lacking"),
    [
        ("siglip2", "transformers"),
        ("vit-b-32", "open_clip"),
        ("timm:resnet50", "timm"),
        ("vlm:some/model", "transformers"),
        ("hf:detector", "transformers"),
    ],
)
def test_a_model_says_what_it_needs(tmp_path, without_large_packages, capsys, source, lacking):
    (tmp_path / "catalog.csv").touch()
    (tmp_path / "detector").mkdir()
    (tmp_path / "detector" / "config.json").write_text('{"architectures": ["XForObjectDetection"]}')
    configure(tmp_path, {"m": {"source": source}})
    if source == "hf:detector":
        settings = {"catalog": "catalog.csv", "task": "detection"}
        configure(tmp_path, {"m": {"source": source}}, dataset=settings)
    assert f"needs torch and {lacking}, which" in refusal(capsys, "run", "--home", tmp_path)


def test_a_model_on_a_server_needs_its_client(tmp_path, without_large_packages, capsys):
    (tmp_path / "catalog.csv").touch()
    configure(tmp_path, {"m": {"source": "openai:m", "base_url": "http://127.0.0.1:9/v1"}})
    assert "openai:m needs openai, which" in refusal(capsys, "run", "--home", tmp_path)


def test_the_demo_says_so_before_it_writes(tmp_path, without_large_packages, capsys):
    assert "The demo needs fontawesomefree" in refusal(capsys, "demo", "--home", tmp_path)
    assert not (tmp_path / "demo").exists()


def test_imported_vectors_can_go_without_the_topic_model(tmp_path, without_large_packages, capsys):
    home = seeded_audit(tmp_path, datasets.households(), analysis={"topic_model": "some/model"})
    assert re.search(r"\n.*`topic_model = false`", refusal(capsys, "run", "--home", home))
