"""Runs a classifier as an encoder is run, and adds its logits to its features."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import torch

from embeddings.models import precisions
from embeddings.models.classifier import Classifier
from embeddings.models.encoder import Inputs
from embeddings.models.runner import Runner
from embeddings.options import Threads
from embeddings.vectors.blocks import Matrix, unit


class ClassifierRunner(Runner[Classifier]):
    """It always runs in float32."""

    def _compile(self, precision: str, threads: Threads) -> Callable[[Inputs], torch.Tensor] | None:
        """OpenVINO fuses convolutions with what follows them, which about halves their time."""
        is_suited = self._is_convolutional() and not self._is_small()
        if not (is_suited and precisions.can_run("int8", self.device)):
            return None
        from embeddings.models import compiled

        probes = list(map(self.encoder.prepare_image, precisions.probes()[:2]))
        compiler = partial(compiled.compile_graph, threads=threads)
        with suppress(Exception):  # torch runs whatever cannot be converted
            run = compiled.image_features(
                self.encoder, probes[0], compiler, self._prepared / "exact"
            )
            batch = {name: torch.cat([one[name] for one in probes]) for name in probes[0]}
            found = self._encode(run, batch)
            if np.allclose(found, self.encode_images(probes), atol=1e-3):
                return run
        return None

    def _finish(self, features: Matrix) -> Matrix:
        with torch.inference_mode():
            logits = self.encoder.head(torch.from_numpy(features)).numpy()
        return np.hstack([unit(features), logits])

    def _is_convolutional(self) -> bool:
        weights = list(self.encoder.model.parameters())
        kernels = sum(each.numel() for each in weights if each.ndim == 4)
        return 2 * kernels > sum(each.numel() for each in weights)
