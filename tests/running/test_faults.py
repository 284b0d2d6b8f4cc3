"""Runs that are killed, interrupted or out of room, through the real command and real dbt."""

import os
import re
import resource
import shutil
import signal
import threading
import time
from contextlib import suppress
from http.server import SimpleHTTPRequestHandler

import pandas as pd
import psutil
import pytest

from benchmarks.seeded import write_catalog
from gaplens import run as run_audit
from gaplens.home import Home
from tests import reference
from tests.audits import (
    all_tables,
    assert_same_tables,
    audited,
    configure,
    gaplens,
    quickly,
    read_until,
    started,
)
from tests.datasets import households, write_photos

SHARD = 8


def outputs(home):
    """Fails unless the warehouse and the report open whole."""
    assert (home / "report" / "index.html").read_text().rstrip().endswith("</html>")
    return all_tables(home)


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_at_work(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def downloads(monkeypatch):
    """The photos that the test server has sent. It stalls after the 30th until `go_on` is set."""
    sent, go_on, send = [], threading.Event(), SimpleHTTPRequestHandler.do_GET

    def do_get(handler):
        if len(sent) >= 30:
            go_on.wait()
        sent.append(handler.path)
        send(handler)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", do_get)
    yield sent, go_on
    go_on.set()


def test_after_a_kill_at_each_stage_the_next_run_resumes(built_copy, tiny_clip, served, downloads):
    home, (sent, go_on) = built_copy, downloads
    before, rows = outputs(home), households(16)
    write_catalog(home / "catalog.csv", rows)
    write_photos(home.parent, rows, first_seed=1000)
    embedding = {"shard_size": SHARD, "batch_size": 1, "workers": 2}
    models = {"tiny": {"source": tiny_clip}}
    configure(home, models, dataset={"image_root": served}, embedding=embedding)

    with started("run", "--home", home):
        wait_for(lambda: len(sent) >= 30)
    assert_same_tables(outputs(home), before)
    received = len(sent)
    go_on.set()

    def publishing():
        return any(home.glob(".*.partial"))

    with started("run", "--home", home) as run:
        read_until(run, "Metrics")
        wait_for(lambda: (home / ".gaplens" / "build.duckdb.wal").exists())
    assert_same_tables(outputs(home), before)
    with started("run", "--home", home) as run:
        read_until(run, "Analysis")
        wait_for(publishing)
    assert_same_tables(outputs(home), before)

    audited(home)
    being_encoded = embedding["workers"]
    assert len(sent) - len(rows) <= SHARD + 2 * being_encoded < received
    assert not list(home.rglob("*.partial*"))
    fresh = home.parent / "fresh"
    fresh.mkdir()
    for name in ("audit.toml", "catalog.csv"):
        shutil.copy(home / name, fresh)
    resumed, whole = (
        reference.unit_vectors(each / ".gaplens/sources/models/tiny/image_vectors.parquet")
        for each in (home, audited(fresh, command="embed"))
    )
    pd.testing.assert_frame_equal(resumed, whole, atol=1e-6)
    assert len(outputs(home)["images"]) == len(rows)


@pytest.mark.parametrize("stage", ["Catalog", "Metrics"])
def test_ctrl_c_keeps_the_last_results(built_copy, stage):
    before = (built_copy / "warehouse.duckdb").read_bytes()
    with started("run", "--home", built_copy) as run:
        read_until(run, stage)
        time.sleep(2 * (stage == "Metrics"))
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate()[0]
    assert (run.returncode, "Traceback" in said) == (130, False), said
    assert (built_copy / "warehouse.duckdb").read_bytes() == before
    assert quickly(built_copy, command="embed") == 0


def working_dbt(run):
    """Waits until the process `run` has a dbt that is building, and returns that."""
    while True:
        for child in psutil.Process(run).children():
            with suppress(psutil.Error):
                is_open = any(file.path.endswith("build.duckdb") for file in child.open_files())
                if is_open and "build" in child.cmdline():
                    return child
        time.sleep(0.02)


def test_a_run_that_alone_is_killed_takes_dbt_with_it(built_copy):
    with started("run", "--home", built_copy) as run:
        dbt = working_dbt(run.pid)
        run.kill()
        wait_for(lambda: not is_at_work(dbt))
    assert "Done. PASS" not in last_dbt_command(built_copy)


def last_dbt_command(home):
    return (home / ".gaplens" / "logs" / "dbt.log").read_text().split("Running with dbt")[-1]


def test_dbts_death_is_explained(built_copy):
    with started("run", "--home", built_copy) as run:
        working_dbt(run.pid).kill()
        assert re.search(r"killed.*GAPLENS_MEMORY_LIMIT", run.stdout.read())
        assert run.wait() == 1


def test_an_interrupt_that_only_python_gets_ends_dbt_too(built_copy):
    found = []

    def interrupt():
        found.append(working_dbt(os.getpid()))
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        run_audit(home=built_copy, force=True)
    assert not is_at_work(found[0])
    assert "Done. PASS" not in last_dbt_command(built_copy)


def test_a_full_disk_keeps_the_last_results(built_copy):
    before = outputs(built_copy)
    room = (built_copy / "warehouse.duckdb").stat().st_size // 2
    result = gaplens(
        *["run", "--home", built_copy],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (result.returncode, "the disk is full" in result.stderr) == (1, True), result.stderr
    assert_same_tables(outputs(built_copy), before)


def test_a_second_run_is_told_of_the_first(built):
    with Home(built).locked():
        result = gaplens("run", "--home", built)
    assert result.returncode == 2
    assert "Another run is under way" in result.stderr
