"""An image tower as a graph that OpenVINO runs."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from embeddings.models.encoder import ImageModel, Inputs
from embeddings.models.prepared import keep
from embeddings.options import Threads

# OpenVINO reports its own import to Google Analytics, unless it cannot import this.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["INT8_GROUP", "compile_graph", "image_features", "openvino", "ops"]
INT8_GROUP = 64  # this many channels share one scale
_GRAPH = "tower.xml"


def image_features(
    model: ImageModel,
    example: Inputs,
    threads: Threads,
    kept: Path,
    quantize: Callable[[Any], None] | None = None,
) -> Callable[[Inputs], torch.Tensor]:
    """Returns a replacement for the model's `image_features`, for inputs of the example's shape and
    any batch size. The graph is converted once, and from then on read from the folder `kept`."""
    if len(example) > 1:  # a trace would take the example's grid of patches for every photo's
        raise ValueError("its input has no fixed size")
    [(name, pixels)] = example.items()
    try:
        graph = openvino.Core().read_model(kept / _GRAPH)
    except RuntimeError:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            traced = torch.jit.trace(_Tower(model, name), pixels, check_trace=False)
            graph = openvino.convert_model(traced, input=[[-1, *pixels.shape[1:]]])
        if quantize:
            quantize(graph)
        keep(kept, lambda into: openvino.save_model(graph, into / _GRAPH, compress_to_fp16=False))
    run = compile_graph(graph, threads, is_int8=bool(quantize))
    return lambda inputs: torch.from_numpy(run(inputs[name].numpy()))


def compile_graph(graph: Any, threads: Threads, is_int8: bool) -> Callable[[Any], np.ndarray]:
    settings = {
        "INFERENCE_PRECISION_HINT": "f32",
        "NUM_STREAMS": str(threads.workers),
        "INFERENCE_NUM_THREADS": threads.workers * threads.each,
        "ENABLE_CPU_PINNING": False,
    }
    if is_int8:  # everything but the matrix products stays in float32
        settings["DYNAMIC_QUANTIZATION_GROUP_SIZE"] = INT8_GROUP
    compiled = openvino.Core().compile_model(graph, "CPU", settings)
    return lambda pixels: compiled.create_infer_request().infer(pixels)[0]


class _Tower(torch.nn.Module):
    def __init__(self, whole: ImageModel, input_name: str) -> None:
        super().__init__()
        self.model, self._whole, self._input_name = whole.model, whole, input_name

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self._whole.image_features({self._input_name: pixels})
