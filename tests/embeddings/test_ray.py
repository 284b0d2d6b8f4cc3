"""The Ray engine, on a real Ray that it starts on loopback."""

from dataclasses import replace

import numpy as np
import psutil
import pytest

from embeddings.engines.ray_data import encode_on_ray, share_out
from gaplens.base.files import read_table
from tests.embeddings.test_image_cache import CPU, embed, write_pictures


def actors():
    processes = psutil.Process().children(recursive=True)
    return [p for p in processes if "_Worker" in " ".join(p.as_dict(["cmdline"])["cmdline"] or [])]


@pytest.mark.audit  # no audit, but as slow as several
def test_two_workers_give_the_local_vectors_though_one_is_killed(tmp_path, tiny_clip):
    paths, seen = write_pictures(tmp_path, 600), {}

    def engine(embedder, pending):
        for finished in encode_on_ray(embedder, pending, actors=2):
            if not seen:
                seen["actors"], seen["shards"] = (
                    actors(),
                    len(list(tmp_path.glob("ray/images/*/*.parquet"))),
                )
                seen["listening"] = {
                    connection.laddr.ip
                    for process in psutil.Process().children(recursive=True)
                    for connection in process.net_connections()
                    if connection.status == psutil.CONN_LISTEN
                }
                seen["actors"][0].kill()
            yield finished

    actual = embed(tmp_path / "ray", paths, [tiny_clip], replace(CPU, shard_size=5), engine)
    np.testing.assert_allclose(actual, embed(tmp_path / "local", paths, [tiny_clip]), atol=1e-6)
    assert len(seen["actors"]) == 2
    assert seen["shards"] < 100  # so the kill came with work left to do
    assert seen["listening"] <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert sum(len(read_table(shard)) for shard in tmp_path.glob("ray/images/*/*.parquet")) == 600


@pytest.mark.parametrize(
    ("nodes", "wanted", "device", "expected"),
    [
        ([{"CPU": 2}], 2, "auto", (2, 1, 0)),
        ([{"CPU": 8}, {"CPU": 8}, {}], None, "auto", (2, 8, 0)),
        ([{"CPU": 4}, {"CPU": 32, "GPU": 4}], None, "auto", (4, 8, 1)),
        ([{"CPU": 16, "GPU": 1}], 2, "auto", (2, 8, 0.5)),
        ([{"CPU": 16, "GPU": 2}], None, "cpu", (1, 16, 0)),
    ],
)
def test_actors_share_the_cluster(nodes, wanted, device, expected):
    assert share_out(nodes, wanted, device) == expected
