"""The Dagster UI and dbt docs, served by a gaplens that was installed from a wheel."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
import tomllib
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
import httpx2
import pytest

from benchmarks.seeded import write_vectors
from tests.audits import column, started
from tests.dagster_project.test_freshness import edit_settings
from tests.datasets import TOPICS, households, picture, saved
from tests.running.test_faults import wait_for

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder that the wheel is in. It comes before the checkout on the path."""
    folder = tmp_path_factory.mktemp("installed")
    install = ["install", "--no-deps", "--no-build-isolation", "--no-compile", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", *install, CHECKOUT], check=True)
    return folder


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def await_port(process, port):
    """Waits until the server listens. Returns a list that fills with its output."""
    while True:
        assert process.poll() is None, process.stdout.read()
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            break
        time.sleep(0.2)
    lines = []  # a full pipe would stall it
    threading.Thread(target=lines.extend, args=[process.stdout], daemon=True).start()
    return lines


@contextmanager
def serving(installed, browser, command, home):
    port = free_port()
    files = set(installed.rglob("*"))
    environment = os.environ | {
        "PATH": os.defpath,  # not activated
        "PYTHONPATH": str(installed),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    arguments = [command, "--home", home, "--port", port]
    with (
        started(*arguments, command=installed / "bin" / "gaplens", env=environment, cwd=home) as p,
        browser.new_page(viewport={"width": 1600, "height": 1000}) as page,
    ):
        lines = await_port(p, port)
        page.set_default_timeout(90_000)
        yield page, f"http://127.0.0.1:{port}"
    assert set(installed.rglob("*")) == files
    assert [line for line in lines if "DEBUG" in line] == []


STATUSES = "{ assetNodes { assetKey { path } staleStatus } }"


def graphql(page, address, query):
    time.sleep(0.5)  # callers poll
    reply = page.request.post(f"{address}/graphql", data={"query": query}, timeout=180_000)
    return reply.json()["data"]


def statuses(page, address):
    nodes = graphql(page, address, STATUSES)["assetNodes"]
    return {"/".join(node["assetKey"]["path"]): node["staleStatus"] for node in nodes}


def materialize(page, address, home, only_unsynced=False):
    """The run, once it has ended, and its log."""
    with dg.DagsterInstance.from_config(str(home / ".gaplens" / "dagster")) as instance:
        count, deadline = len(instance.get_runs()), time.monotonic() + 400
        page.goto(f"{address}/asset-groups")
        button = page.get_by_role("button", name="Materialize all")
        if only_unsynced:
            button.locator("xpath=following::button[1]").click()  # its menu
            page.get_by_text("Materialize unsynced").click()
            page.get_by_role("button", name=re.compile(r"Materialize [1-9]\d* assets")).click()
        else:
            button.click()
        while len(runs := instance.get_runs()) == count or not runs[0].is_finished:
            assert time.monotonic() < deadline
            time.sleep(0.5)
        return runs[0], instance.all_logs(runs[0].run_id)


def failure(log):
    events = (entry.dagster_event for entry in log if entry.dagster_event)
    errors = (getattr(event.event_specific_data, "error", None) for event in events)
    return next(filter(None, errors)).to_string()


def test_the_dagster_ui_follows_the_settings_or_says_what_to_do(installed, browser, built_copy):
    home, settings = built_copy, (built_copy / "audit.toml").read_text()
    vendor = tomllib.loads(settings)["models"]["vendor"]
    other = write_vectors(
        home, "other", households(topics=[*TOPICS, "most loved item"]), 32, lambda _: 99
    )
    (home / "photos" / "005-0-0.jpg").write_bytes(saved(picture(999)))
    shards = {*home.glob(".gaplens/cache/images/*/*.parquet")}
    with serving(installed, browser, "ui", home) as (page, address):

        def find_stale():
            wait_for(lambda: statuses(page, address)["inputs"] == "STALE")
            found = statuses(page, address)
            assert {found[name] for name in ("disparities", "warehouse", "report")} == {"STALE"}
            return found

        edit_settings(home, lambda s: s["dataset"].update(catalog="gone.csv"))
        assert "gone.csv. Correct its path." in failure(materialize(page, address, home)[1])
        (home / "audit.toml").write_text(settings)

        # One encoder comes and one goes, which changes the graph. Other vectors take a name.
        recall = "select recall from recall_overall where model = 'vendor'"
        assert column(home, recall) != [1]
        edit_settings(home, lambda s: s["models"].update(new=s["models"].pop("tiny"), vendor=other))
        wait_for(lambda: "image_vectors/new" in statuses(page, address))  # it reloads by itself
        before = find_stale()
        assert (before["image_vectors/new"], before.get("image_vectors/tiny")) == ("MISSING", None)
        run, log = materialize(page, address, home, only_unsynced=True)
        assert run.is_success, failure(log)
        assert set(statuses(page, address).values()) == {"FRESH"}
        assert column(home, recall) == [1]
        assert column(home, "select model from models order by all") == ["new", "vendor"]
        assert len({*home.glob(".gaplens/cache/images/*/*.parquet")} - shards) == 1
        page.goto(f"{address}/assets/computed/country_similarity?view=events")
        page.get_by_text("heatmap of new").first.wait_for()
        page.goto(f"{address}/assets/contrasts")
        page.get_by_text("column lineage").first.wait_for()
        page.goto(f"{address}/assets/replicates?view=checks")
        page.get_by_text("Skipped").first.wait_for()
        page.goto(f"{address}/asset-groups/findings")
        page.get_by_text("Show Markdown").first.click()
        page.get_by_role("heading", name="Who is failed?").wait_for()

        # The name changes hands again, which leaves the graph as it is.
        edit_settings(home, lambda s: s["models"].update(vendor=vendor))
        assert find_stale()["image_vectors/vendor"] == "STALE"


def test_dagster_dev_shows_the_homes_runs_and_follows_edits(built_copy, tmp_path):
    for name in ("workspace.yaml", "dagster.yaml", ".env"):
        shutil.copy(CHECKOUT / name, tmp_path)
    environment = os.environ | {"GAPLENS_HOME": built_copy.name}
    environment.pop("DAGSTER_HOME", None)
    port, dagster = free_port(), Path(sys.executable).with_name("dagster")

    def ask(query):
        time.sleep(0.5)
        return httpx2.post(
            f"http://127.0.0.1:{port}/graphql", json={"query": query}, timeout=180, trust_env=False
        ).json()["data"]

    def status_of(*key):
        found = [n for n in ask(STATUSES)["assetNodes"] if n["assetKey"]["path"] == [*key]]
        return found and found[0]["staleStatus"]

    with started("dev", "--port", port, command=dagster, env=environment, cwd=tmp_path) as server:
        await_port(server, port)
        runs = ask("{ runsOrError { ... on Runs { results { status } } } }")
        assert runs["runsOrError"]["results"] == [{"status": "SUCCESS"}]
        edit_settings(built_copy, lambda s: s["models"].update(new=s["models"].pop("vendor")))
        wait_for(lambda: status_of("image_vectors", "new"))
        assert status_of("warehouse") == "STALE"


def test_dbt_docs_show_lineage_from_parquet_to_the_python_assets(installed, browser, built_copy):
    with serving(installed, browser, "docs", built_copy) as (page, address):
        page.goto(f"{address}/#!/overview?g_v=1")
        page.wait_for_function("document.querySelector('#cy')?._cyreg?.cy.nodes().length")
        downstream = page.evaluate(
            """document.querySelector("#cy")._cyreg.cy
                .getElementById("source.gaplens.parquet.scores").successors().map((n) => n.id())"""
        )
    assert {"model.gaplens.recall_by_quartile", "exposure.gaplens.income_correlation"} <= {
        *downstream
    }
