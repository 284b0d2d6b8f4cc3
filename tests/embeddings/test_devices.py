"""How work is spread over devices and cores, and what is said when one fails. CPUs and mocks stand
in for GPUs here; `test_gpu.py` needs real ones."""

import threading
from dataclasses import replace

import numpy as np
import pytest
import torch

from embeddings.engines.lanes import plan_work
from embeddings.engines.ray_data import _Worker
from embeddings.models import devices, loading
from embeddings.models.checkpoints import resolve
from embeddings.models.runner import Runner
from embeddings.options import Options
from gaplens.base.errors import InputError
from tests.embeddings.test_image_cache import CPU, embed, write_pictures


@pytest.fixture(autouse=True)
def forgetting():
    pick_devices = devices.pick_devices
    pick_devices.cache_clear()
    loading.unload_all()
    yield
    pick_devices.cache_clear()
    loading.unload_all()


def with_gpus(monkeypatch, count):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
    monkeypatch.setattr(devices, "_checked", torch.device)


@pytest.mark.parametrize(
    ("device", "gpus", "cores", "expected"),
    [
        ("auto", 4, 48, (4, 48, 64, 1)),
        ("cuda", 4, 2, (4, 4, 64, 1)),
        ("cuda:1", 4, 192, (1, 32, 64, 6)),
        ("cpu", 4, 8, (1, 8, 4, 1)),
        ("cpu", 0, 96, (1, 32, 4, 3)),
    ],
)
def test_every_gpu_and_core_has_work_and_workers_are_bounded(
    monkeypatch, device, gpus, cores, expected
):
    with_gpus(monkeypatch, gpus)
    plan = plan_work({"a model": "its cache"}, Options(device=device), cores)
    assert (len(plan.lanes), plan.workers, plan.batch_size, plan.threads_each) == expected


def test_two_devices_share_the_photos_and_change_no_vector(tmp_path, tiny_clip, monkeypatch):
    paths = write_pictures(tmp_path, 16)
    expected = embed(tmp_path / "one", paths, [tiny_clip])
    both = [torch.device("cpu", 0), torch.device("cpu", 1)]
    monkeypatch.setattr(
        devices, "pick_devices", lambda name: both if name == "auto" else [torch.device(name)]
    )
    encode, ran_on, lock = Runner.encode_images, [], threading.Lock()

    def watched(runner, prepared):
        with lock:
            ran_on.extend([runner.device.index] * len(prepared))
        return encode(runner, prepared)

    monkeypatch.setattr(Runner, "encode_images", watched)
    actual = embed(tmp_path / "two", paths, [tiny_clip], replace(CPU, device="auto"))
    np.testing.assert_allclose(actual, expected, atol=1e-6)
    assert sorted(ran_on) == [0] * 8 + [1] * 8


@pytest.mark.parametrize(
    ("platform", "gpus", "expected"),
    [("darwin", 1, "mps"), ("linux", 0.5, "cuda"), ("linux", 0, "auto")],
)
def test_a_ray_worker_uses_its_own_kind_of_gpu(tmp_path, monkeypatch, platform, gpus, expected):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        worker = _Worker(tmp_path, [], Options(), 2, gpus, [])
    assert worker._embedder.options.device == expected


def test_an_old_driver_is_named_as_the_reason_for_the_cpu(monkeypatch, capsys):
    def too_old():
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 11040).")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "init", too_old)
    monkeypatch.setattr("shutil.which", lambda _: "nvidia-smi")
    assert devices.pick_devices("auto") == [torch.device("cpu")]
    assert "too old (found version 11040)" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "expected"), [({"cuda:0"}, "cuda:1"), ({"cuda:0", "cuda:1"}, "cpu")]
)
def test_a_gpu_without_kernels_is_passed_over_with_the_reason(monkeypatch, capsys, old, expected):
    def run_a_kernel(name):
        if name in old:
            raise RuntimeError("CUDA error: no kernel image is available for execution")
        return torch.device(name)

    with_gpus(monkeypatch, 2)
    monkeypatch.setattr(devices, "_checked", run_a_kernel)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "Tesla P100")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (6, 0))
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_80"])
    assert devices.pick_devices("auto") == [torch.device(expected)]
    assert "Not using cuda:0: the Tesla P100 is sm_60" in capsys.readouterr().err
    with pytest.raises(InputError, match="kernels only for sm_75, sm_80"):
        devices.pick_devices("cuda:0")


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ("transformers.AutoModel.from_pretrained", MemoryError()),
        ("transformers.AutoModel.from_pretrained", RuntimeError("can't allocate memory")),
        ("transformers.CLIPModel.to", torch.OutOfMemoryError("CUDA out of memory.")),
    ],
)
def test_a_model_too_large_to_load_gets_a_remedy(tiny_clip, monkeypatch, step, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(step, fail)
    with pytest.raises(InputError, match=r"ran out of memory for hf:.*smaller models"):
        loading.load(resolve(tiny_clip), CPU)
