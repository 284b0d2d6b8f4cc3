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

# These files start first, in this order, so that both workers finish at about the same time. The
# first two must not both use `built`, or one worker would wait while the other builds it.
SLOWEST = ["faults", "real_models", "ui", "own_sql", "private", "ray", "report", "manual", "api"]
SLOWEST += ["ui_runs", "vlm", "pipeline", "published", "report_browsers", "detection"]
SLOWEST += ["guesses", "recipes", "chest_xrays", "verdict_rates", "label_metrics", "gate_rules"]
SLOWEST += ["directions", "new_metric", "new_kind", "own_sources", "comparison", "predictions"]
SLOWEST += ["close_calls", "whole_audit", "missing_results", "report_page", "paper_model"]
SLOWEST += ["planted_files", "joins"]
# In these files, every test runs dbt.
ONLY_AUDITS = ["intervals", "contrasts", "new_metric", "new_kind"]
# These files test what dbt and Dagster do, so all their tests have the marker `real_pipeline`.
REAL_PIPELINE = ["faults", "ui", "ui_runs", "pipeline", "own_sql", "own_sources", "new_metric"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Sends all tests of a file to one worker, so that its audits are built once. Files with the
    same name in different folders share a worker and their place in the lists above."""

    def group(item):
        return item.path.stem.removeprefix("test_")

    items.sort(key=lambda item: [*SLOWEST, group(item)].index(group(item)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))
        if group(item) in ONLY_AUDITS or shares_an_audit(item):
            item.add_marker(pytest.mark.audit)
        if group(item) in REAL_PIPELINE:
            item.add_marker(pytest.mark.real_pipeline)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Audits in this process take the quick route. A hook covers fixtures of every scope."""
    if not item.get_closest_marker("audit") or item.get_closest_marker("real_pipeline"):
        return (yield)
    from tests.quick_pipeline import quick_pipeline

    with quick_pipeline():
        return (yield)


def shares_an_audit(item):
    """Whether the test uses `built`, `faulty`, `scored`, or any fixture with module scope."""
    scopes = {found[-1].scope for found in item._fixtureinfo.name2fixturedefs.values()}
    return not {"built", "faulty", "scored"}.isdisjoint(item.fixturenames) or "module" in scopes


@pytest.fixture(autouse=True)
def only_marked_tests_start_dbt(request, tmp_path_factory):
    """Fails a test that audits without the marker. Every audit leaves a copy of the dbt project."""
    base = tmp_path_factory.getbasetemp()
    earlier = set(base.iterdir())
    yield
    if not request.node.get_closest_marker("audit"):
        for folder in set(base.iterdir()) - earlier:
            # The migration's tests plant the copy that earlier releases kept in build/.
            if any(p.parts[-3] != "build" for p in folder.rglob("dbt/dbt_project.yml")):
                pytest.fail(
                    "This test starts dbt, which is too slow for `make test-quick`. Mark it with "
                    "@pytest.mark.audit, or share an audit that another test builds.",
                    pytrace=False,
                )


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    from benchmarks.random_models import save_clip

    return save_clip(tmp_path_factory.mktemp("clip"))


def shared_home(tmp_path_factory, name, make):
    """Returns this worker's copy of a home. The first worker that needs the home builds it."""
    from filelock import FileLock

    base = tmp_path_factory.getbasetemp()
    common = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with FileLock(common / f"{make.__name__}.lock"):
        if not (common / name / "warehouse.duckdb").exists():
            make(common / name)
    return shutil.copytree(common / name, tmp_path_factory.mktemp("shared") / name, symlinks=True)


@pytest.fixture(scope="session")
def scored(tmp_path_factory):
    """A multi-label audit of probabilities, with its report. `tests/scans.py` has its data."""
    from tests.scans import audit_scans

    return shared_home(tmp_path_factory, "scored", audit_scans)


@pytest.fixture(scope="session")
def faulty(tmp_path_factory):
    """An audit of classifiers with one fault each. `tests/classifiers.py` has its data."""
    from tests.classifiers import audit_faults

    return shared_home(tmp_path_factory, "faulty", audit_faults)


@pytest.fixture(scope="session")
def built(tmp_path_factory, tiny_clip):
    """One audit made by the real command: an encoder, two prompts, imported vectors, a subjective
    topic and a damaged photo. Tests that change it use `built_copy`."""

    def with_encoder(home):
        build(home, tiny_clip)

    return shared_home(tmp_path_factory, "o'clock {{ 7*7 }} a=b", with_encoder)


def build(home, tiny_clip):
    from benchmarks import seeded
    from tests import audits, datasets

    rows = datasets.households(topics=[*datasets.TOPICS, "most loved item"])
    seeded.write_catalog(home / "catalog.csv", rows)
    datasets.write_photos(home, rows)
    (home / rows[0]["path"]).write_bytes(b"")
    vendor = seeded.write_vectors(home, "vendor", rows, 32, seeded.rising_with_income)
    audits.configure(
        home,
        {"tiny": {"source": tiny_clip}, "vendor": vendor},
        prompts={"bare": "{topic}"},
        embedding={"shard_size": 8},
        analysis={"slices": True},
    )
    result = audits.gaplens("run", "--home", home)
    assert result.returncode == 0, result.stderr
    audits.assert_data_tests_pass(home)


@pytest.fixture
def built_copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "moved", symlinks=True)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """A temporary folder that replaces the user's cache of prepared models."""
    monkeypatch.setattr("embeddings.models.prepared.user_cache_path", lambda _: tmp_path / "user")
    return tmp_path / "user"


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
    """For one test only: Dagster cannot run while Playwright's event loop does."""
    from tests.pages import chromium

    with chromium() as launched:
        yield launched
