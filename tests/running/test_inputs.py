"""Runs on awkward input. Most stop before dbt builds anything."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.seeded import write_catalog
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests.audits import (
    all_tables,
    assert_same_tables,
    audited,
    column,
    configure,
    quickly,
    seeded_audit,
    up_to_dbt,
)
from tests.datasets import households, picture, saved, without, write_photos

pytestmark = pytest.mark.audit
ROWS = households(12)


@pytest.fixture
def home(tmp_path, tiny_clip):
    write_catalog(tmp_path / "catalog.csv", ROWS)
    write_photos(tmp_path, ROWS)
    return configure(tmp_path, {"tiny": {"source": tiny_clip}})


def vectors(home):
    audited(home, command="embed")
    table = pd.read_parquet(home / ".gaplens/sources/models/tiny/image_vectors.parquet")
    return np.stack(table.sort_values("image_id").embedding)


def edit(home, old, new):
    text = (home / "audit.toml").read_text()
    assert old in text
    (home / "audit.toml").write_text(text.replace(old, new))


def test_photos_inside_parquet_and_behind_urls_give_the_same_vectors(home, served, capsys):
    expected = vectors(home)
    table = pd.DataFrame(without(ROWS, "path")).rename(
        columns={"country": "country_name", "region": "region_id", "household": "place"}
    )
    # Padded past what one request for the footer would fetch.
    table["image"] = [
        {"bytes": (home / row["path"]).read_bytes() + bytes(9000), "path": "x.jpg"} for row in ROWS
    ]
    table.to_parquet(home / "hub.parquet", row_group_size=7, compression=None)
    place = '"catalog.csv"'
    for new in [
        '"hub.parquet"',
        f'"{served}/hub.parquet"',
        f'"{served}/catalog.csv"',
        f'"catalog.csv"\nimage_root = "{served}"',
    ]:
        edit(home, place, place := new)
        np.testing.assert_allclose(vectors(home), expected, atol=1e-6)
    capsys.readouterr()
    vectors(home)
    assert " 0 photos read" in capsys.readouterr().err


def test_a_bad_photo_gets_its_vector_once_it_is_repaired(home):
    cut, empty, missing = (home / row["path"] for row in ROWS[:3])
    cut.write_bytes(cut.read_bytes()[:700])
    empty.write_bytes(b"")
    missing.unlink()
    assert len(vectors(home)) == len(ROWS) - 3
    write_photos(home, ROWS[:3])
    assert len(vectors(home)) == len(ROWS)


def test_too_many_faults_fail_the_run_and_keep_the_last_warehouse(home, capsys):
    Home(home).written.claim(home / "warehouse.duckdb")
    (home / "warehouse.duckdb").write_bytes(before := b"the last one")
    for row in ROWS[:12]:
        (home / row["path"]).write_bytes(b"")
    assert quickly(home) == 2
    assert "25% of the catalog's rows would be excluded" in capsys.readouterr().err
    assert (home / "warehouse.duckdb").read_bytes() == before


def test_changes_leave_nothing_stale(built, built_copy, tiny_clip):
    """The home takes another catalog, photo, model and prompt, and then gets its own back."""
    home, changed = built_copy, ["audit.toml", "catalog.csv", ROWS[5]["path"]]
    write_catalog(home / "catalog.csv", ROWS[1:])
    (home / ROWS[5]["path"]).write_bytes(saved(picture(999)))
    models = {name: {"source": tiny_clip} for name in ("old", "tiny")}
    dataset = {"quartile_cuts": [100, 200, 3000], "subjective_topics": ["Door"]}
    up_to_dbt(configure(home, models, dataset=dataset, prompts={"other": "the {topic}"}))
    Home(home).written.claim(home / "report" / "cards" / "old.md")
    (home / "report" / "cards" / "old.md").write_text("of a model that is dropped")

    for name in changed:
        (home / name).write_bytes((built / name).read_bytes())
    assert_same_tables(all_tables(audited(home, report=True)), all_tables(built), 1e-5)
    assert {path.stem for path in home.glob("report/cards/*")} == {"tiny", "vendor"}
    assert {path.name for path in home.glob(".gaplens/sources/models/*")} == {"tiny", "vendor"}
    assert column(home, "select run from runs") == [1]  # no result is new


def test_prompts_encode_no_image_again(home, capsys):
    audited(home, command="embed")
    (home / "uses.csv").write_text("topic,text\nBed,sleeping\n")
    prompts = '[prompts]\nboth = ["a {topic}", "{0} {topic}"]\nuses = { topics = "uses.csv" }\n'
    edit(home, "[models.tiny]", prompts + "[models.tiny]")
    capsys.readouterr()
    up_to_dbt(home)
    assert " 0 photos read" in capsys.readouterr().err
    plan = AuditPlan(Home(home), load_settings(home / "audit.toml"))
    assert {name: plan.prompts.texts(name)["bed"] for name in ("default", "both", "uses")} == {
        "default": ["This is a photo of bed"],
        "both": ["a bed", "{0} bed"],
        "uses": ["This is a photo of sleeping"],
    }
    default, uses = (
        pd.read_parquet(Home(home).scores / f"tiny+{name}.parquet") for name in ("default", "uses")
    )
    assert set(default.topic[default.score != uses.score]) == {"bed"}


def test_a_samples_vectors_count_toward_the_full_run(home, capsys):
    up_to_dbt(home, "--sample", 24)
    capsys.readouterr()
    assert len(vectors(home)) == 48
    assert " 24 photos read" in capsys.readouterr().err


def test_embed_writes_vectors_and_no_warehouse(home):
    audited(home, command="embed")
    assert len(pd.read_parquet(home / ".gaplens/sources/models/tiny/image_vectors.parquet")) == 48
    assert not (home / "warehouse.duckdb").exists()


@pytest.mark.parametrize(
    ("kind", "spoil", "message"),
    [
        ("images", lambda v: v[:-1], "m-images.parquet, row 3: the vector of '000-2-0' differs in"),
        ("images", lambda v: v * float("nan"), "row 3: the vector of '000-2-0' holds NaN"),
        ("topics", lambda v: v * 0, "m-topics.parquet, row 3: the vector of 'stove' is all zeros"),
    ],
)
def test_a_bad_vector_is_refused_by_row(tmp_path, capsys, kind, spoil, message):
    path = seeded_audit(tmp_path, ROWS) / f"m-{kind}.parquet"
    table = pd.read_parquet(path)
    table.at[2, "embedding"] = spoil(table.embedding[2])
    table.to_parquet(path)
    assert quickly(tmp_path) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("line", ["000-1-0,NaN", "000-1-0,", "000-0-0,0.9"])
def test_a_bad_score_is_refused_by_row(home, capsys, line):
    (home / "scores.csv").write_text(f"id,score\n000-0-0,0.2\n{line}\n")
    assert quickly(configure(home, {"m": {"scores": "scores.csv"}})) == 2
    assert "scores.csv, row 3" in capsys.readouterr().err
