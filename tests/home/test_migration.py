"""The first write in a home of an earlier release moves its working state, and loses nothing."""

import json
import os
import shutil
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from unittest.mock import patch

import dagster as dg
import pandas as pd
import pytest
import tomlkit
from filelock import FileLock

import gaplens
from dagster_project.runs.instance import dagster_home
from gaplens.base.errors import InputError
from gaplens.cli import main
from gaplens.home import Home
from gaplens.steps.settings import load_settings
from tests.home.planted import SHARD, Planted, put
from tests.releases import RELEASED_HOMES, released_home, tree

ANSWERS = f"cache/answers/0123456789abcdef/{SHARD}"
VECTORS = "parquet/models/tiny/image_vectors.parquet"
RUN = "26fd7a2b-2d00-4afc-9a3c-b0dd66ca4084"
DAGSTER_YAML = """\
telemetry:
  enabled: false
nux:
  enabled: false
# Runs start at once, with no daemon; the home's lock keeps them apart.
run_coordinator:
  module: dagster.core.run_coordinator
  class: DefaultRunCoordinator
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""
# What a real home has, and the archives leave out.
MOVED = [ANSWERS, "dagster/history/runs.db", f"dagster/history/runs/{RUN}.db-wal"]
DELETED = """build/build.duckdb build/dbt/profiles.yml build/dbt/target/manifest.json
build/dbt/seeds/metrics.csv build/dbt/target/run/gaplens/seeds/metrics.csv""".split()  # noqa: SIM905


def complete(home):
    for name in [*MOVED, *DELETED]:
        put(home / name, f"the content of {name}")
    put(home / "build/dbt/dbt_project.yml", "name: gaplens\nprofile: gaplens\n")
    put(home / "dagster/dagster.yaml", DAGSTER_YAML)
    if (record := home / "gaplens-files.json").exists():
        [(key, names)] = json.loads(record.read_text()).items()
        record.write_text(json.dumps({key: [*names, "build/build.duckdb", "dagster/history/"]}))
    return home


def migrated(home):
    Home(home).prepare()
    return home


def name_in_settings(home, path):
    settings = tomlkit.parse((home / "audit.toml").read_text())
    settings["models"]["imported"] = {"image_vectors": path}
    (home / "audit.toml").write_text(tomlkit.dumps(settings))


def files(home):
    return {name: content for name, content in tree(home).items() if content is not None}


@pytest.fixture
def home(tmp_path):
    return complete(released_home("format-2", tmp_path))


@pytest.mark.parametrize(("release", "name"), RELEASED_HOMES)
def test_working_state_moves_and_every_other_file_stays(tmp_path, release, name):
    home = complete(released_home(release, tmp_path, name))
    before, after = files(home), files(migrated(home))
    gone = {".lock", ".gaplens-files.lock", "gaplens-files.json", "parquet/fingerprints.json"}
    gone |= {"dagster/dagster.yaml", "build/dbt/dbt_project.yml", *DELETED}
    expected = {}
    for path, content in before.items():
        if path.startswith(("cache/", "dagster/")) and path not in gone:
            expected[f".gaplens/{path}"] = content
        elif path.startswith("parquet/") and "/scores/" not in path and path not in gone:
            expected[path.replace("parquet/", ".gaplens/sources/", 1)] = content
        elif path not in gone:
            expected[path] = content
    for new in ("made-by-gaplens", "outputs.json", "run.lock"):
        after.pop(f".gaplens/{new}", None)
    assert after == expected | {"format.json": b'{"format": 3}'}
    assert not {"cache", "build", "dagster"} & set(os.listdir(home))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("release", "name"), RELEASED_HOMES)
def test_all_that_a_release_wrote_is_recorded_and_nothing_else(tmp_path, release, name, seed):
    home = Home(complete(released_home(release, tmp_path, name)))
    folders = [home.report, home.scores, home.inputs, home.remedies]
    wrote = {path for folder in folders for path in folder.rglob("*") if path.is_file()}
    planted = Planted(home.root, seed).everywhere()
    copies = ["parquet/models/m/prompts/default", "parquet/scores/mine+default"]
    for copy in [*copies, "inputs/models.m.scores"]:
        planted.file(home.root / f"{copy}.parquet", pd.DataFrame({"topic": ["a"]}).to_parquet())
    home.prepare()
    assert set(home.written.under(*folders)) == wrote
    assert home.written.owns(home.warehouse)
    planted.check()


def test_a_release_that_failed_at_once_wrote_no_report(tmp_path):
    put(tmp_path / "format.json", '{"format": 2}')
    mine = [put(tmp_path / name, "mine") for name in ("report/index.html", "warehouse.duckdb")]
    assert not any(map(Home(migrated(tmp_path)).written.owns, mine))


def test_a_folder_that_no_release_wrote_in_keeps_files_with_the_old_names(tmp_path):
    for name in [*MOVED, *DELETED, VECTORS, "gaplens-files.json"]:
        put(tmp_path / name, "mine")
    put(tmp_path / ".lock", "")
    before = tree(tmp_path)
    assert before.items() <= tree(migrated(tmp_path)).items()
    assert not Home(tmp_path).cache.exists()


def test_a_home_of_format_3_with_the_old_layout_is_migrated_too(tmp_path):
    home = complete(released_home("format-2-late", tmp_path, "faces"))
    put(home / "format.json", '{"format": 3}')
    digests = put(home / "parquet/report-digests.json", "{}")
    [(key, names)] = json.loads((home / "gaplens-files.json").read_text()).items()
    put(home / "gaplens-files.json", json.dumps({key: [*names, "parquet/report-digests.json"]}))
    migrated(home)
    assert (Home(home).report_digests.read_text(), digests.exists()) == ("{}", False)
    assert (home / ".gaplens" / ANSWERS).exists()
    assert Home(home).written.owns(home / "warehouse.duckdb")


@pytest.mark.parametrize(
    "named", [VECTORS, "parquet/models/t*/*.parquet", "parquet/models/tiny", "link", "{home}/link"]
)
def test_a_file_that_the_settings_name_stays_in_place(home, named):
    (home / "link").symlink_to(VECTORS)
    content = (home / VECTORS).read_bytes()
    name_in_settings(home, named.format(home=home))
    assert (migrated(home) / VECTORS).read_bytes() == content
    assert not Home(home).written.owns(home / VECTORS)
    assert not (home / "parquet/models/vendor").exists()


@pytest.mark.parametrize("named", [ANSWERS, "build/dbt/seeds/metrics.csv"])
def test_a_named_file_of_the_cache_or_the_build_stays_and_the_cache_is_whole(home, named):
    name_in_settings(home, named)
    assert (migrated(home) / named).read_text() == f"the content of {named}"
    assert (home / ".gaplens" / ANSWERS).read_text() == f"the content of {ANSWERS}"


def test_settings_that_cannot_be_read_stop_it_before_anything_moves(home):
    put(home / "audit.toml", "[dataset")
    before = tree(home)
    with pytest.raises(InputError, match=r"audit\.toml is not valid TOML"):
        migrated(home)
    assert before.items() <= tree(home).items()


def test_it_waits_for_a_run_of_an_earlier_release(home):
    with FileLock(home / ".lock"), pytest.raises(InputError, match="Another run is under way"):
        migrated(home)
    assert (home / ANSWERS).exists()
    assert json.loads((home / "format.json").read_text()) == {"format": 2}


@pytest.mark.parametrize("is_absolute", [False, True])
@pytest.mark.parametrize("name", ["cache", "cache/answers", "cache/answers/0123456789abcdef"])
def test_a_cache_behind_a_link_stays_where_it_is_and_is_still_used(home, name, is_absolute):
    disk = (home / name).rename(home.parent / "disk")
    target = disk if is_absolute else os.path.relpath(disk, (home / name).parent)
    (home / name).symlink_to(target)
    before = tree(disk)
    assert (migrated(home) / ".gaplens" / ANSWERS).samefile(home / ANSWERS)
    assert tree(disk) == before


@pytest.mark.parametrize(
    ("settings", "runs_stay"),
    [(DAGSTER_YAML + "# edited\n", False), ("telemetry: {enabled: false}\n", True)],
)
def test_dagsters_runs_and_edited_settings_are_kept(tmp_path, settings, runs_stay):
    home = released_home("format-2", tmp_path, "faces")
    put(home / "dagster/dagster.yaml", settings)
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        run = dg.materialize([dg.asset(name="old")(lambda: None)], instance=instance).run_id
        events = len(instance.all_logs(run))
    with dg.DagsterInstance.from_config(str(dagster_home(Home(home)))) as instance:
        assert [each.run_id for each in instance.get_runs()] == [run]
        assert len(instance.all_logs(run)) == events > 0
        assert instance.get_latest_materialization_event(dg.AssetKey("old")).run_id == run
    for folder in (home, home / ".gaplens"):
        assert (folder / "dagster/dagster.yaml").read_text() == settings
    assert (home / "dagster/history/runs.db").exists() == runs_stay


class Killed(BaseException):
    pass


def migrate_until_killed(home, operations):
    """Every file operation after this many fails, so no clean-up runs. Returns whether one did."""
    counter = count()

    def until_killed(operation, half_done=lambda *_, **__: None):
        def counted(*arguments, **options):
            number = next(counter)
            if number < operations:
                return operation(*arguments, **options)
            if number == operations:
                half_done(*arguments, **options)
            raise Killed

        return counted

    write = Path.write_bytes
    with ExitStack() as stack, suppress(Killed):
        for name in ("rename", "replace", "unlink", "rmdir", "mkdir", "symlink"):
            stack.enter_context(patch.object(os, name, until_killed(getattr(os, name))))
        half_copied = until_killed(shutil.copyfile, lambda _, new, **__: write(Path(new), b"ha"))
        half_written = until_killed(write, lambda path, content: write(path, content[:5]))
        stack.enter_context(patch.object(shutil, "copyfile", half_copied))
        stack.enter_context(patch.object(Path, "write_bytes", half_written))
        migrated(home)
        return False
    return True


@pytest.mark.audit
@pytest.mark.parametrize("release", ["format-2", "format-2-late"])
def test_a_kill_at_any_file_operation_loses_nothing(tmp_path, monkeypatch, release):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    old = complete(released_home(release, tmp_path, "faces"))
    # One file of each kind is enough, and each costs several operations.
    for folder in ("report/figures", "report/data", "parquet/tables"):
        shutil.rmtree(old / folder)
    for path in old.glob("parquet/*.parquet"):
        if path.stem not in ("catalog", "labels"):
            path.unlink()
    name_in_settings(old, "parquet/labels.parquet")
    put(old / "dagster/dagster.yaml", DAGSTER_YAML + "# edited\n")
    put(old / "cache/notes.txt", "mine")
    (old / "cache/texts").symlink_to("elsewhere")
    expected = tree(migrated(shutil.copytree(old, tmp_path / "whole", symlinks=True)))
    for operations in count():
        home = shutil.copytree(old, tmp_path / "killed", symlinks=True)
        was_killed = migrate_until_killed(home, operations)
        if not (home / ANSWERS).exists():  # an earlier release would ask again, so it must refuse
            assert json.loads((home / "format.json").read_text()) == {"format": 3}
        assert tree(migrated(home)) == expected, operations
        shutil.rmtree(home)
        if not was_killed:
            break
    assert operations > 40


@pytest.mark.parametrize("make", ["file", "link", "folder"])
def test_a_work_folder_that_gaplens_did_not_make_is_refused(home, capsys, make):
    work = home / ".gaplens"
    if make == "link":
        work.symlink_to(put(home.parent / "disk" / "cache" / "a", "mine").parents[1])
    else:
        put(work if make == "file" else work / "dbt" / "mine.sql", "mine")
    before = tree(home.parent)
    for command in ("run", "prune"):
        assert main([command, "--home", str(home)]) == 2
        assert str(work) in capsys.readouterr().err
    assert tree(home.parent) == before


def test_a_new_home_may_start_with_a_cache(tmp_path):
    shard = put(tmp_path / ".gaplens" / ANSWERS, "paid")
    assert Home(migrated(tmp_path)).cache in shard.parents
    assert shard.read_text() == "paid"


@pytest.mark.parametrize(("release", "name"), RELEASED_HOMES)
def test_reading_changes_nothing_and_takes_no_lock(tmp_path, release, name):
    home = released_home(release, tmp_path, name)
    for lock in home.glob(".*lock"):
        lock.unlink()
    before = tree(home), home.stat().st_mtime_ns
    assert main(["sql", "from models", "--home", str(home)]) == 0
    audit = gaplens.open(home)
    assert len(audit.table("images")) > 100
    assert str(home) in repr(audit)
    assert (tree(home), home.stat().st_mtime_ns) == before


@pytest.mark.parametrize("lines", ["min_households = 8", "min_households = 8\nmin_clusters = 8"])
def test_the_old_name_of_min_clusters_is_renamed(home, lines):
    file = home / "audit.toml"
    file.write_text(f'[dataset]\ncatalog = "catalog.csv" # mine\n[analysis]\n{lines}\nseed = 3\n')
    analysis = load_settings(migrated(home) / "audit.toml").analysis
    assert (analysis.min_clusters, analysis.seed) == (8, 3)
    assert "# mine" in file.read_text()


@pytest.mark.parametrize(
    "form",
    [
        "[analysis]\n# why min_households is low\n{} = 4  # agreed in March\nseed = 3\n",
        "analysis = {{ {} = 4 }}\n",
        'analysis."{}" = 4\n',
    ],
)
def test_the_renamed_setting_keeps_its_line(home, form):
    (home / "audit.toml").write_text(form.format("min_households"))
    assert (migrated(home) / "audit.toml").read_text() == form.format("min_clusters")


def test_prune_migrates_before_it_reads_the_settings_but_its_dry_run_changes_nothing(home, capsys):
    settings = '[dataset]\ncatalog = "catalog.csv"\n[models.m]\npredictions = "m.csv"\n'
    settings += "[analysis]\nmin_households = 8\ntopic_model = false\n"
    (home / "audit.toml").write_text(settings)
    before = tree(home)
    assert main(["prune", "--dry-run", "--home", str(home)]) == 2
    assert tree(home) == before
    assert main(["prune", "--home", str(home)]) == 0
    assert f"Migrated {home} to format 3." in capsys.readouterr().err
