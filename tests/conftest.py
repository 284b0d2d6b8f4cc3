"""Shared fixtures. Imports are late, so that the GPU tests run where only torch is installed."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

# Each worker has about one core, and threads that spin while they wait would take the other's.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# These start first, in this order, so that neither worker is left to end alone.
SLOWEST = ["built", "real_models", "own_sql", "intervals", "inputs", "published", "new_metric"]
SLOWEST += ["ray", "vlm", "api", "format_1", "format_2", "recipes"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file goes to one worker, as do all that share `built`, so no audit is built twice."""
    sharing = {item.path for item in items if "built" in item.fixturenames}

    def group(item):
        return "built" if item.path in sharing else item.path.stem.removeprefix("test_")

    items.sort(key=lambda item: [*SLOWEST, group(item)].index(group(item)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    from benchmarks.random_models import save_clip

    return save_clip(tmp_path_factory.mktemp("clip"))


@pytest.fixture(scope="session")
def built(tmp_path_factory, tiny_clip):
    """One audit made by the real command, with real dbt: an encoder, two prompts, imported
    vectors, a subjective topic and a damaged photo. Tests that change it use `built_copy`."""
    from benchmarks import seeded
    from tests import datasets, running

    home = tmp_path_factory.mktemp("built") / "o'clock {{ 7*7 }} a=b"
    rows = datasets.households(topics=[*datasets.TOPICS, "most loved item"])
    seeded.write_catalog(home / "catalog.csv", rows)
    datasets.write_photos(home, rows)
    (home / rows[0]["path"]).write_bytes(b"")
    vendor = seeded.write_vectors(home, "vendor", rows, 32, seeded.rising_with_income)
    running.configure(
        home,
        {"tiny": {"source": tiny_clip}, "vendor": vendor},
        prompts={"bare": "{topic}"},
        embedding={"shard_size": 8},
    )
    result = running.gaplens("run", "--home", home)
    assert result.returncode == 0, result.stderr
    return home


@pytest.fixture
def built_copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "moved", symlinks=True)


@pytest.fixture
def served(tmp_path):
    """The URL of a loopback web server on `tmp_path`."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("no Chromium on PATH or in $CHROMIUM")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[offline])
