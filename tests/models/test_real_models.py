"""Real weights, on real photos and on the demo."""

import os

import pandas as pd
import pytest

from benchmarks.shared import DATA
from gaplens.cli import main
from gaplens.home import Home
from gaplens.warehouse import SYNTHETIC
from tests.audits import audited, column, configure, gaplens, query, up_to_dbt
from tests.datasets import needs_shared_data
from tests.weights import download_or_skip

pytestmark = pytest.mark.audit
CATALOG = DATA / "photos" / "catalog.csv"


def distances_from_reference(home):
    actual = pd.read_parquet(Home(home).scores / "siglip2+default.parquet")
    both = actual.astype({"image_id": str, "topic": str}).merge(
        pd.read_csv(DATA / "photos" / "reference_scores_siglip2.csv"), on=["image_id", "topic"]
    )
    return (both.score_x - both.score_y).abs()


@needs_shared_data
def test_siglip_2_matches_the_reference_in_exact_mode(tmp_path):
    rows, models = pd.read_csv(CATALOG)[::4], {"siglip2": {"source": "siglip2"}}
    rows.to_csv(tmp_path / "catalog.csv")
    exact = {"decode": "exact", "precision": "float32"}
    configure(tmp_path, models, dataset={"image_root": str(CATALOG.parent)}, embedding=exact)
    up_to_dbt(tmp_path)
    distances = distances_from_reference(tmp_path)
    assert len(distances) == len(rows) * 3
    assert distances.max() <= 0.0005


@needs_shared_data
def test_43_photos_match_the_reference_and_do_not_tell_siglip_2_from_siglip(tmp_path, capsys):
    download_or_skip("siglip")
    home = audited(tmp_path, CATALOG, "--model", "siglip2", "--model", "siglip")
    distances = distances_from_reference(home)
    assert len(distances) == 43 * 3
    assert distances.max() <= 0.004
    assert column(home, "select (images, households) from dataset_summary") == [(43, 29)]
    assert set(column(home, "select verdict from model_comparisons")) == {"cannot tell"}
    assert "There is no clear winner" in capsys.readouterr().out
    assert main(["compare", "siglip", "siglip2", "--home", str(home)]) == 3


@needs_shared_data
def test_a_resnets_probabilities_are_plain_timms(tmp_path):
    import timm
    import torch
    from PIL import Image, ImageOps

    rows = pd.read_csv(CATALOG)[::6].sort_values("id")
    rows.to_csv(tmp_path / "catalog.csv")
    (tmp_path / "map.csv").write_text("topic,class\nbed,quilt\nbed,564\nfamily,982\ntoothbrush,696")
    models = {"resnet": {"source": "timm:resnet18.a1_in1k", "label_map": "map.csv"}}
    configure(tmp_path, models, dataset={"image_root": str(CATALOG.parent)})
    found = pd.read_parquet(up_to_dbt(tmp_path) / "probabilities.parquet")

    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    images = (ImageOps.exif_transpose(Image.open(CATALOG.parent / p)) for p in rows.imageRelPath)
    with torch.no_grad():
        plain = model(torch.stack([transform(each.convert("RGB")) for each in images])).softmax(1)
    expected = torch.stack([plain[:, 750] + plain[:, 564], plain[:, 982], plain[:, 696]], 1)
    found = found.pivot(index="image_id", columns="topic", values="score")
    assert found.to_numpy() == pytest.approx(expected.numpy(), rel=1e-3)


def test_the_demo_finds_its_planted_gap_says_so_and_runs_again_offline(tmp_path, served, capsys):
    home = audited(tmp_path / "demo", command="demo", report=True)
    [gap] = query(home, "from income_gaps where metric = 'recall'")
    assert gap["ci_low"] > 0.1
    assert SYNTHETIC in capsys.readouterr().out
    for name in ("index.html", "cards/siglip2.md", "figures/siglip2/figure-03-recognized.svg"):
        assert "the gap is planted" in " ".join((home / "report" / name).read_text().split())
    assert "/9j/" in (home / "report" / "index.html").read_text()  # the demo passes its photos on

    # The hub is an empty folder now, and Python names each module that it imports.
    environment = os.environ | {"HF_ENDPOINT": served, "PYTHONPROFILEIMPORTTIME": "1"}
    again = gaplens("demo", "--force", "--home", home, env=environment)
    assert again.returncode == 0, again.stderr[-2000:]
    assert " 0 photos read" in again.stderr
    imported = {line.rpartition("|")[2].strip() for line in again.stderr.splitlines()}
    assert "dagster" in imported
    assert not imported & {"torch", "transformers"}
    assert query(home, "from income_gaps where metric = 'recall'") == [pytest.approx(gap)]
