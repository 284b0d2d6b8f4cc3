"""Photos and files by URL, against loopback servers that misbehave on demand."""

import gzip
import json
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import fsspec
import pyarrow as pa
import pytest

from embeddings.engines.local import ImageEmbedder
from embeddings.options import Options
from embeddings.photos.files import Photo, PhotoReader, stamp_photos
from embeddings.vectors.imported import import_vectors
from gaplens.base.errors import InputError
from tests.data.test_catalog import CLEAN, FACTS, facts, read
from tests.data.test_layouts import PHOTOS, contents, hub_table, put, shards
from tests.datasets import picture, saved

# Larger than one read or one range.
LARGE = saved(picture(0, (1500, 1500)), "BMP")


class Handler(BaseHTTPRequestHandler):
    """Serves a folder in the server's `manner`, after the statuses in its `failures`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server, path = self.server, unquote(urlsplit(self.path).path)
        server.requests[self.command] += 1
        server.agents.add(self.headers["User-Agent"])
        if server.key and server.key not in f"{self.path} {self.headers['Authorization']}":
            return self.reply(403, b"")
        if server.failures:
            return self.reply(server.failures.pop(0), b"", {"Retry-After": "7"})
        if server.manner == "no HEAD" and self.command == "HEAD":
            return self.reply(403, b"")
        if path.startswith("/api/datasets/"):
            return self.reply(200, json.dumps(self.hub_answer(path)).encode())
        file = server.folder / path.rpartition("/resolve/main")[2].lstrip("/")
        if not file.is_file():
            return self.reply(403 if server.manner == "as S3" else 404, b"")
        content, headers = file.read_bytes(), {"ETag": '"1"'}
        if server.manner == "as S3" and path.endswith(".gz"):
            headers["Content-Encoding"] = "gzip"
        if server.manner == "ranges" and (asked := self.headers["Range"]):
            start, end = map(int, asked.removeprefix("bytes=").split("-"))
            headers["Content-Range"] = f"bytes {start}-{end}/{len(content)}"
            return self.reply(206, content[start : end + 1], headers)
        return self.reply(200, content, headers)

    def do_HEAD(self):
        self.do_GET()

    def do_POST(self):  # the hub's question about paths that no listing had
        self.rfile.read(int(self.headers["Content-Length"]))
        self.reply(200, b"[]")

    def hub_answer(self, path):
        if "/tree/main" not in path:
            return {"id": "me/set", "sha": "0" * 40}
        root = self.server.folder
        folder = root / path.partition("/tree/main")[2].lstrip("/")
        return [
            {
                "type": "file" if each.is_file() else "directory",
                "path": each.relative_to(root).as_posix(),
                "size": each.stat().st_size,
                "oid": "1" * 40,
            }
            for each in folder.glob("**/*" if "recursive=true" in self.path.lower() else "*")
        ]

    def reply(self, status, content, headers=None):
        manner = self.server.manner
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        if manner == "chunked":
            self.send_header("Transfer-Encoding", "chunked")
            parts = [*(content[at : at + 999] for at in range(0, len(content), 999)), b""]
            content = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in parts)
        elif manner != "breaks off unseen" or self.command == "HEAD":
            self.send_header("Content-Length", str(len(content)))
        if manner.startswith("breaks off"):
            self.send_header("Connection", "close")
            content = content[: len(content) // 2]
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as web:
        web.folder, web.manner, web.failures, web.requests = tmp_path, "ranges", [], Counter()
        web.agents, web.key = set(), None  # if it has a key, each request must show it
        web.url = f"http://127.0.0.1:{web.server_port}"
        web.handle_error = lambda *_: None  # a client may hang up once it has the headers
        threading.Thread(target=web.serve_forever, args=[0.01], daemon=True).start()
        yield web
        web.shutdown()


@pytest.fixture
def photo(server):
    put(server.folder / "a.bmp", LARGE)
    return Photo(f"{server.url}/a.bmp?signature=x")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr("urllib3.util.retry.Retry._sleep_backoff", lambda _: None)
    monkeypatch.setattr("urllib3.util.retry.time", type("Clock", (), {"sleep": asked.append}))
    return asked


def fault_of(photo, cache):
    stamps, faults = stamp_photos([photo])
    return faults.get(photo) or ImageEmbedder(cache, [], Options()).embed(stamps)[photo].fault


@pytest.mark.parametrize("manner", ["ranges", "whole files", "chunked", "no HEAD"])
def test_any_server_gives_whole_photos_catalogs_and_vectors(server, photo, manner):
    server.manner = manner
    assert PhotoReader().read(photo) == LARGE
    assert stamp_photos([photo])[0][photo].endswith('"1"')
    put(server.folder / "c.parquet", hub_table([LARGE, *PHOTOS], [0] * 5))
    assert contents(read(f"{server.url}/c.parquet")) == [LARGE, *PHOTOS]
    shards(server.folder)
    assert contents(read(f"{server.url}/")) == PHOTOS
    put(server.folder / "v.parquet", pa.table({"image_id": ["a"], "embedding": [[0.0, 2.0]]}))
    [(ids, vectors)] = import_vectors(f"{server.url}/v.parquet", "image_id")
    assert (ids, vectors.tolist()) == (["a"], [[0, 1]])


def test_a_busy_server_is_given_the_time_that_it_asks_for(server, photo, waits):
    server.failures = [429, 503]
    assert PhotoReader().read(photo) == LARGE
    assert waits == [7, 7]


@pytest.mark.parametrize(
    ("status", "reason", "requests"),
    [
        (429, "cannot be reached: the server answered 429 Too Many Requests", 5),
        (503, "cannot be reached: the server answered 503 Service Unavailable", 5),
        (403, "cannot be reached: the server answered 403 Forbidden", 2),
        (404, "is missing", 2),
    ],
)
def test_a_failure_keeps_its_reason_and_lasts_one_run(
    server, photo, tmp_path, status, reason, requests
):
    server.failures = [status] * requests
    assert fault_of(photo, tmp_path / "cache") == f"the file {reason}"
    assert server.requests.total() == requests
    assert fault_of(photo, tmp_path / "cache") is None


@pytest.mark.parametrize(
    ("manner", "reason"), [("breaks off", "cannot be read"), ("breaks off unseen", "is damaged")]
)
def test_a_cut_off_photo_is_fetched_again_and_a_whole_one_never(
    server, photo, tmp_path, manner, reason
):
    server.manner = manner
    assert reason in fault_of(photo, tmp_path / "cache")
    server.manner = "whole files"
    assert [fault_of(photo, tmp_path / "cache") for _ in range(2)] == [None, None]
    assert server.requests["GET"] == 2


@pytest.mark.parametrize("name", ["c.csv", "c.parquet", "c.xlsx"])
def test_a_catalog_or_vectors_that_cannot_be_had_say_why(server, name):
    server.failures = [503] * 99
    with pytest.raises(InputError, match=f"{name}.*503 Service Unavailable"):
        read(f"{server.url}/{name}")
    with pytest.raises(InputError, match=f"{name}.*503 Service Unavailable"):
        list(import_vectors(f"{server.url}/{name}", "image_id"))


def test_every_request_says_who_asks(server, photo):
    put(server.folder / "c.parquet", hub_table(PHOTOS, [0] * 4))
    contents(read(f"{server.url}/c.parquet"))
    assert fault_of(photo, server.folder / "cache") is None
    assert server.requests.keys() == {"GET", "HEAD"}
    assert [agent.partition("/")[0] for agent in server.agents] == ["gaplens"]


def test_a_host_that_forbids_absent_files_serves_shards(server):
    server.manner = "as S3"
    shards(server.folder / "set")
    catalog = read(f"{server.url}/set/")
    assert (contents(catalog), catalog.notes) == (PHOTOS, [])
    assert "sea_lion" in catalog.topics
    (server.folder / "set" / "zeroshot_classification_templates.txt").unlink()
    assert "403 for zeroshot_class" in read(f"{server.url}/set/test/0.tar").notes[0]
    (server.folder / "set" / "test" / "1.tar").unlink()
    with pytest.raises(InputError, match=r"1\.tar.*403 Forbidden"):
        read(f"{server.url}/set/")
    with pytest.raises(InputError, match=r"nshards\.txt that you may read"):
        read(f"{server.url}/other/")


@pytest.mark.parametrize("manner", ["ranges", "as S3"])
def test_a_compressed_catalog_is_unpacked_once(server, manner):
    server.manner = manner
    put(server.folder / "c.csv.gz", gzip.compress(CLEAN.encode()))
    assert facts(read(f"{server.url}/c.csv.gz")) == FACTS


def test_s3_without_its_package_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "s3fs", None)
    monkeypatch.delitem(sys.modules["fsspec.registry"]._registry, "s3", raising=False)
    with pytest.raises(InputError, match=r"s3://set/c\.csv.*s3fs"):
        read("s3://set/c.csv")
    with pytest.raises(InputError, match="s3fs"):
        stamp_photos([Photo("s3://set/a.jpg")])


@pytest.fixture
def bucket(monkeypatch):
    from moto.server import ThreadedMotoServer

    moto = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    moto.start()
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    endpoint = f"http://127.0.0.1:{moto.get_host_and_port()[1]}"
    options = {"key": "dummy", "secret": "dummy", "endpoint_url": endpoint}
    monkeypatch.setitem(fsspec.config.conf, "s3", options)
    system = fsspec.filesystem("s3")
    system.mkdir("set")
    yield system
    moto.stop()


def test_every_layout_is_read_from_s3(bucket, tmp_path):
    shards(tmp_path / "wds")
    put(tmp_path / "hub" / "data" / "0.parquet", hub_table(PHOTOS, [0] * 4))
    for number, content in enumerate(PHOTOS):
        put(tmp_path / "classes [1]" / "rug" / f"{number} #.jpg", content)
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        bucket.pipe_file(f"set/{path.relative_to(tmp_path)}", path.read_bytes())
    for place in ("wds", "hub/", "hub/*/*.parquet", "classes [1]"):
        assert contents(read(f"s3://set/{place}")) == PHOTOS
    there, gone = Photo("s3://set/classes [1]/rug/0 #.jpg"), Photo("s3://set/gone.jpg")
    before, faults = stamp_photos([there, gone])
    assert faults == {gone: "the file is missing"}
    bucket.pipe_file(there.location, PHOTOS[1])
    assert stamp_photos([there])[0][there] != before[there]


def test_a_dataset_is_read_from_a_hub(server, monkeypatch):
    monkeypatch.setitem(fsspec.config.conf, "hf", {"endpoint": server.url, "token": False})
    put(server.folder / "data" / "test-0.parquet", hub_table(PHOTOS[:3], [0, 1, 0]))
    put(server.folder / "data" / "val-0.parquet", hub_table(PHOTOS[3:], [1]))
    shards(server.folder / "wds")
    catalog = read("hf://datasets/me/set/data")
    assert (contents(catalog), catalog.topics) == (PHOTOS, ["lamp", "rug"])
    assert "read as one dataset: test, val" in catalog.notes[0]
    assert all(stamp_photos(catalog.photos.values())[0].values())
    assert contents(read("hf://datasets/me/set/data/test-*.parquet")) == PHOTOS[:3]
    assert contents(read("hf://datasets/me/set/wds")) == PHOTOS
    assert contents(read("hf://datasets/me/set")) == PHOTOS


def test_a_second_run_sees_what_changed_on_a_hub(server, monkeypatch):
    monkeypatch.setitem(fsspec.config.conf, "hf", {"endpoint": server.url, "token": False})
    stamps = []
    for parts in ([PHOTOS[:1]], [PHOTOS[:3], PHOTOS[3:]]):
        for number, photos in enumerate(parts):
            put(server.folder / "data" / f"{number}.parquet", hub_table(photos, [0] * len(photos)))
        catalog = read("hf://datasets/me/set/data")
        assert contents(catalog) == [photo for photos in parts for photo in photos]
        stamps.append(stamp_photos(list(catalog.photos.values())[:1])[0])
    assert stamps[0].keys() == stamps[1].keys()
    assert stamps[0] != stamps[1]
