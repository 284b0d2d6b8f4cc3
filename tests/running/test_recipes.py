"""Each recipe of docs/datasets.md, as it is printed, on a small made-up copy of its layout."""

import glob
import os
import re
import shlex
from collections import Counter

import duckdb
import numpy as np
import pandas as pd
import pytest
import tomlkit

from benchmarks.shards import write_dataset
from embeddings.vectors.blocks import read_vectors
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests import manual
from tests.audits import audited, column, query
from tests.catalogs import levels, usable
from tests.data.test_layouts import hub_table, put
from tests.datasets import households, picture, saved

pytestmark = pytest.mark.audit
PHOTOS = [saved(picture(seed)) for seed in range(24)]


@pytest.fixture
def follow(tmp_path, tiny_clip, monkeypatch):
    """Follows a section with a tiny model. `embed` stops before the metrics, to save time."""
    monkeypatch.chdir(tmp_path)

    def section(title, command="run"):
        page = manual.page("datasets.md")
        text = re.search(rf"^#+ {title}\n(.*?)(?=^#|\Z)", page, re.DOTALL | re.MULTILINE)[1]
        for name, content in manual.files_to_save(text):
            if name.endswith(".toml"):
                settings = tomlkit.parse(content).unwrap()
                settings.setdefault("analysis", {})["topic_model"] = False
                content = tomlkit.dumps(settings | {"models": {"tiny": {"source": tiny_clip}}})
            put(tmp_path / name, content)
        run, *queries = map(shlex.split, re.findall(r"^gaplens (.*)", text, re.MULTILINE))
        home = tmp_path / run[-1]
        arguments = [each for word in run[1:-2] for each in sorted(glob.glob(word)) or [word]]
        if arguments:
            audited(home, *arguments, "--model", tiny_clip, command="embed")
            with (home / "audit.toml").open("a") as file:
                file.write("\n[analysis]\ntopic_model = false\n")
        if command == "run" or not arguments:
            audited(home, command=command)
        return home, [query(home, words[-1]) for words in queries if command == "run"]

    return section


def write_layout(catalog, root, rows, path):
    for row, photo in zip(rows, PHOTOS, strict=False):
        put(root / row[path], photo)
    put(catalog, pd.DataFrame(rows).to_csv(index=False))


def embedded(home):
    """The audit, once each of its photos has a vector."""
    audit = AuditPlan(Home(home), load_settings(home / "audit.toml"))
    [model] = audit.settings.models
    assert len(read_vectors(audit.home.model_file(model, "image_vectors"))) == len(PHOTOS)
    return audit


def sizes(home, dimension):
    sql = "select level, count(*) as n from image_groups where dimension = ? group by all"
    return {row["level"]: row["n"] for row in query(home, sql, dimension)}


def test_dollar_street(tmp_path, follow):
    rows = [
        {
            "id": row["id"],
            "country.name": row["country"],
            "region.id": row["region"],
            "imageRelPath": f"assets/{row['id']}/{row['id']}.jpg",
            "topics": row["topics"][0].title(),
            "place": row["household"],
            "income": row["income"],
        }
        for row in households(6)
    ]
    root = tmp_path / "dataset_dollarstreet"
    write_layout(root / "images_v2.csv", root, rows, "imageRelPath")
    catalog = embedded(follow("Dollar Street", "embed")[0]).catalog
    assert list(catalog.grouping.dimensions) == ["quartile", "country", "region"]
    assert len(set(usable(catalog, "cluster"))) == 6


def test_fairface(tmp_path, follow):
    rows = [
        {"file": f"val/{n}.jpg", "age": "20-29", "gender": "FM"[n % 2], "race": "ABC"[n % 3]}
        for n in range(24)
    ]
    root = tmp_path / "fairface"
    write_layout(root / "fairface_label_val.csv", root, rows, "file")
    catalog = embedded(follow("FairFace", "embed")[0]).catalog
    assert catalog.topics == ["f", "m"]
    assert catalog.grouping.dimensions == {"race": ["race"], "race+gender": ["race", "gender"]}
    assert Counter(levels(catalog)) == {(r, g): 4 for r in "ABC" for g in "FM"}


def test_geode_gets_country_and_region_results(tmp_path, follow, capsys):
    rows = [
        {
            "file_path": f"{region}/{thing}/{country}_{n}.jpg",
            "object": thing,
            "region": region,
            "ip_country": country,
        }
        for region, country in [("Africa", "Angola"), ("Africa", "Egypt"), ("EastAsia", "Japan")]
        for thing in ("hand_soap", "bag")
        for n in range(4)
    ]
    write_layout(tmp_path / "geode" / "index.csv", tmp_path / "geode" / "images", rows, "file_path")
    home, _ = follow("GeoDE")
    assert sizes(home, "region") == {"Africa": 16, "EastAsia": 8}
    assert column(home, "select relevant from recall_by_country") == [8, 8, 8]
    assert column(home, "select households from recall_by_region") == [16, 8]
    assert query(home, "from recall_by_quartile") == []
    said = " ".join(capsys.readouterr().out.split())
    assert "results by income are left out" in said
    assert "treat images as independent" in said
    audit = embedded(home)
    assert audit.prompts.texts("default")["hand_soap"] == ["This is a photo of hand soap"]


@pytest.mark.real_pipeline
def test_waterbirds_beside_a_shell_full_of_dbt_variables(tmp_path, follow, monkeypatch):
    variables = {"DBT_TARGET": "prod", "DBT_ENGINE_STATE": "/nowhere", "DBT_PROFILE": "mine"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    rows = [
        {"img_id": n, "img_filename": f"gull/{n}.jpg", "y": n % 2, "split": 2, "place": n // 12}
        for n in range(24)
    ]
    rows.append(rows[0] | {"img_filename": "absent.jpg", "split": 0})
    root = tmp_path / "waterbird_complete95_forest2water2"
    write_layout(root / "metadata.csv", root, rows, "img_filename")
    home, [[found]] = follow("Waterbirds")
    levels = sizes(home, "bird_background")
    assert levels == {f"{bird} / {place}": 6 for bird in "01" for place in "01"}
    assert found["worst_level"] in levels
    texts = column(home, "select text from prompt_texts order by topic")
    assert texts == ["a photo of a landbird", "a photo of a waterbird"]
    assert {name: os.environ[name] for name in variables} == variables


CLASSES = ["bed", "fan", "fan", "Rug", "idols", "cup", "door", "sink", "lamp", "tap", "jar", "pan"]


@pytest.fixture
def shards(tmp_path):
    samples = [
        {"jpg": photo, "cls": n % 5, "npy": [n % 4, 0, n % 3]} for n, photo in enumerate(PHOTOS)
    ]
    write_dataset(tmp_path / "wds_dollar_street_test", samples, CLASSES, ["a {c}", "{c} at home"])


def test_webdataset(shards, follow):
    audit = embedded(follow("WebDataset", "embed")[0])
    assert list(audit.catalog.grouping.dimensions) == ["income_ds", "income_meta", "region"]
    assert audit.prompts.texts("default")["rug"] == ["a Rug", "Rug at home"]


def test_datacomps_protocol_lets_every_class_compete(shards, follow):
    home, [[found]] = follow("DataComp's protocols")
    images = read_vectors(Home(home).model_file("tiny", "image_vectors"))
    texts = read_vectors(Home(home).model_file("tiny", "prompts/default"))
    topics = [
        f"fan (class {n})" if name == "fan" else name.lower() for n, name in enumerate(CLASSES)
    ]
    scores = np.array([[images[key] @ texts[topic] for topic in topics] for key in sorted(images)])
    own = scores[np.arange(24), np.arange(24) % 5][:, None]
    top5 = np.clip((5 - (scores > own).sum(1)) / (scores == own).sum(1), 0, 1)
    assert 0 < top5.mean() < 1
    sql = "select estimate from estimates where metric = 'top5' and dimension = 'income_ds'"
    by_income = [top5[level::4].mean() for level in range(4)]
    assert column(home, f"{sql} order by level") == pytest.approx(by_income)
    assert found["worst"] == pytest.approx(min(by_income))
    ensemble = column(home, "select text from prompt_texts where topic = 'rug' order by all")
    assert ensemble == ["Rug at home", "a Rug"]

    with duckdb.connect(home / "warehouse.duckdb", read_only=True) as database:
        [(tags,)] = database.sql(
            "select tags from duckdb_databases() where not internal"
        ).fetchall()
    assert tags["storage_version"] == "v1.0.0+"


def test_hugging_face(tmp_path, follow):
    for name, part in [("test-0", PHOTOS[:12]), ("test-1", PHOTOS[12:]), ("train-0", PHOTOS[:12])]:
        table = hub_table(part, [0, 1] * 6, skin_tone=["dark", "light", "medium"] * 4)
        put(tmp_path / "my_dataset" / "data" / f"{name}.parquet", table)
    catalog = embedded(follow("Hugging Face", "embed")[0]).catalog
    assert Counter(levels(catalog)) == {
        ("dark",): 8,
        ("light",): 8,
        ("medium",): 8,
    }
    assert (catalog.topics, "skin_tone" in catalog.grouping.dimensions) == (["lamp", "rug"], True)
    assert usable(catalog, "region") == ["Americas"] * 24


def test_folders_of_classes(tmp_path, follow):
    for n, photo in enumerate(PHOTOS):
        put(
            tmp_path / "photos" / ["Africa", "Asia"][n // 12] / ["pot", "bag"][n % 2] / f"{n}.jpg",
            photo,
        )
    catalog = embedded(follow("Folders of classes", "embed")[0]).catalog
    assert (catalog.topics, list(catalog.grouping.dimensions)) == (["bag", "pot"], ["folder_1"])
