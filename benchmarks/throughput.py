"""Photos a second: gaplens by default, its fast and exact passes alone, and the usual DataLoader.

The share of close calls depends on the prompts, so `--close-calls` states it, and
`benchmarks.fidelity` measures it. This needs neither Dagster nor DuckDB, and uses the GPUs where
there are any. The contenders take turns in each round, since a machine's speed drifts. Getting a
model ready is timed apart.
"""

import argparse
import os
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.utils.data import DataLoader
from torchvision.io import decode_jpeg, read_file

from benchmarks import random_models
from benchmarks.shared import originals
from embeddings.engines.local import ImageEmbedder
from embeddings.models import loading
from embeddings.models.checkpoints import resolve
from embeddings.models.classifier_checkpoints import resolve_classifier
from embeddings.options import Options, usable_cores
from embeddings.photos.files import Photo, stamp_photos

MODELS = {
    "SigLIP 2 B/16": random_models.save_siglip2_base,
    "ViT-B/32, transformers": partial(random_models.save_clip, vision={}),
    "ResNet-50": lambda _: "timm:resnet50.a1_in1k",
}
if find_spec("open_clip"):
    _B_32 = {"image_size": 224, "patch_size": 32, "layers": 12, "width": 768}
    MODELS["ViT-B/32, open_clip"] = partial(random_models.save_open_clip, vision=_B_32)


def distinct_copies(folder, count):
    """A byte or two after the end of each JPEG changes its hash and no pixel."""
    paths = [folder / f"{number:05}.jpg" for number in range(count)]
    for path, original in zip(paths, cycle(originals()), strict=False):
        path.write_bytes(original.read_bytes() + path.stem.encode())
    return paths


def with_gaplens(checkpoint, options, paths, precision=None):
    """Into an empty cache. Returns the type, which spares the next call from choosing it again."""
    with tempfile.TemporaryDirectory() as folder:
        stamps, _ = stamp_photos(Photo(str(path)) for path in paths)
        embedder = ImageEmbedder(Path(folder), [checkpoint], options)
        cache = embedder.caches[checkpoint]
        if precision:
            cache.precision(lambda: precision)
        assert sum(embedder.encode(stamps)) == len(cache.known) == len(paths)
        [precision] = {maker.precision for maker in cache.known.values()}
        return precision


def with_data_loader(runner, paths, batch_size):
    loader = DataLoader(
        paths,
        batch_size,
        num_workers=usable_cores(),
        collate_fn=partial(_fully_decoded, runner.encoder),
        pin_memory=runner.device.type == "cuda",
        multiprocessing_context="fork",
    )
    forward(runner, loader)


def _fully_decoded(model, paths):
    prepared = [model.prepare_image(Image.open(path).convert("RGB")) for path in paths]
    return {name: torch.cat([one[name] for one in prepared]) for name in prepared[0]}


def with_device_decoding(runner, paths):
    """The rival to draft decoding: nvJPEG, then the model's own preprocessing, all on the GPU."""

    def batches():
        remaining = iter(paths)
        while batch := [read_file(path) for path in islice(remaining, 32)]:
            images = decode_jpeg(batch, "RGB", runner.device)
            yield {
                "pixel_values": torch.cat(
                    [runner.encoder.prepare_image(image)["pixel_values"] for image in images]
                )
            }

    forward(runner, batches())


@torch.inference_mode()
def forward(runner, batches):
    torch.set_num_threads(usable_cores())
    for batch in batches:
        moved = {name: pixels.to(runner.device) for name, pixels in batch.items()}
        with torch.autocast(runner.device.type, enabled=runner.device.type == "cuda"):
            runner.encoder.image_features(moved).cpu()


def timed(run):
    """Seconds on the clock, and of CPU time in this process and the DataLoader's."""
    before = time.perf_counter(), sum(os.times()[:4])
    run()
    return time.perf_counter() - before[0], sum(os.times()[:4]) - before[1]


def get_ready(checkpoint, options, paths, wanted):
    """The type, and the seconds by which freshly loaded weights take longer over their first photos
    than over the next."""
    loading.unload_all()
    loading.load(checkpoint, options)
    start = time.perf_counter()
    precision = with_gaplens(checkpoint, options, paths, wanted)
    assert wanted in (None, precision)
    first = time.perf_counter() - start
    return precision, first - timed(partial(with_gaplens, checkpoint, options, paths, precision))[0]


def compare(name, source, paths, rounds, device_decoding, wanted, close_calls):
    checkpoint = (resolve_classifier if source.startswith("timm:") else resolve)(source)
    auto, exact = Options(), Options().exact
    plain = loading.load(checkpoint, exact)
    size = 12 if plain.device.type == "cpu" else 64
    with_gaplens(checkpoint, exact, paths[:2])  # warms up
    precision, first = get_ready(checkpoint, auto, paths[:2], wanted)
    _, later = get_ready(checkpoint, auto, paths[:2], wanted)
    print(f"{name}: {precision}, ready in {first:.1f} s, and in {later:.1f} s once it has run")

    def by_default():
        with_gaplens(checkpoint, auto, paths, precision)
        if checkpoint.run_with(auto) != exact:
            with_gaplens(checkpoint, exact, paths[: round(close_calls * len(paths))])

    contenders = {
        "gaplens": by_default,
        "its fast pass alone": partial(with_gaplens, checkpoint, auto, paths, precision),
        "its exact pass alone": partial(with_gaplens, checkpoint, exact, paths),
        "DataLoader": partial(with_data_loader, plain, paths, size),
    }
    if device_decoding and checkpoint.library == "hf":
        contenders["decoding on the device"] = partial(with_device_decoding, plain, paths)
    times = [[timed(run) for run in contenders.values()] for _ in range(rounds)]
    rates = dict(zip(contenders, len(paths) / np.median(times, axis=0), strict=True))
    for who, (by_clock, by_cpu) in rates.items():
        ratios = rates[who] / rates["DataLoader"]
        print(
            f"  {who}: {by_clock:.2f} a second, {ratios[0]:.2f} times the DataLoader; "
            f"{by_cpu:.2f} a CPU-second, {ratios[1]:.2f} times",
            flush=True,
        )
    loading.unload_all()


def machine():
    if torch.cuda.is_available():
        return f"{torch.cuda.device_count()} of {torch.cuda.get_device_name()}"
    found = torch.cpu.get_capabilities()
    sets = ["avx2", "avx_vnni", "avx512_f", "avx512_vnni", "avx512_bf16", "amx_bf16"]
    return f"{found['cpu_name']} ({', '.join(filter(found.get, sets))})"


def main():
    has_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=3072 if has_gpu else 24)
    parser.add_argument("--close-calls", type=float, default=1 / 12, help="their share")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--device-decoding",
        action=argparse.BooleanOptionalAction,
        default=has_gpu,
        help="also time decoding on the model's device, which on a GPU is nvJPEG",
    )
    parser.add_argument("--precision", help="in place of the type that gaplens chooses")
    parser.add_argument(
        "--models",
        nargs="+",
        default=MODELS,
        help=f"of {list(MODELS)}, or a source such as siglip2 for its real weights",
    )
    arguments = parser.parse_args()
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    print(f"{machine()}, {usable_cores()} cores, {arguments.photos} photos")
    with tempfile.TemporaryDirectory() as scratch:
        paths = distinct_copies(Path(scratch), arguments.photos)
        for number, name in enumerate(arguments.models):
            source = MODELS[name](Path(scratch) / f"model-{number}") if name in MODELS else name
            compare(
                name,
                source,
                paths,
                arguments.rounds,
                arguments.device_decoding,
                arguments.precision,
                arguments.close_calls,
            )


if __name__ == "__main__":
    main()
