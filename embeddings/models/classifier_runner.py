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

# Rounding may do about as much as draft decoding does to a ResNet-50 on real photos. Made-up
# pictures leave every class unlikely, so the test is on logits: an error there is the relative
# error of a probability, however small, under softmax and sigmoid alike.
LARGEST_LOGIT_ERROR = 0.1  # the root of the mean square, over a picture's classes
LOWEST_COSINE = 0.998  # features serve only to find neighbours


class ClassifierRunner(Runner[Classifier]):
    def _cpu_precisions(self) -> list[str]:
        """int8 is made for a transformer's layers."""
        return ["bfloat16"] if self._is_convolutional() else super()._cpu_precisions()

    def _compile(self, precision: str, threads: Threads) -> Callable[[Inputs], torch.Tensor] | None:
        """OpenVINO fuses convolutions with what follows them, which about halves their time."""
        is_suited = self._is_convolutional() and not self._is_small() and precision != "float16"
        if precision == "int8" or not (is_suited and precisions.can_run("int8", self.device)):
            return super()._compile(precision, threads)
        from embeddings.models import compiled

        probes = list(map(self.encoder.prepare_image, precisions.probes()[:2]))
        compiler = partial(compiled.compile_graph, precision=precision, threads=threads)
        with suppress(Exception):  # torch runs whatever cannot be converted
            run = compiled.image_features(
                self.encoder, probes[0], compiler, self._prepared / "exact"
            )
            batch = {name: torch.cat([one[name] for one in probes]) for name in probes[0]}
            found = self._encode(run, batch)
            # `choose_precision` tests any other type.
            if precision != "float32" or np.allclose(found, self.encode_images(probes), atol=1e-3):
                return run
        return None

    def _finish(self, features: Matrix) -> Matrix:
        with torch.inference_mode():
            logits = self.encoder.head(torch.from_numpy(features)).numpy()
        return np.hstack([unit(features), logits])

    def _harm(self, found: Matrix, exact: Matrix) -> str | None:
        classes = self.encoder.classes
        error = np.sqrt(np.mean((found - exact)[:, -classes:] ** 2, axis=1)).max()
        if error > LARGEST_LOGIT_ERROR:
            return f"its probabilities would move by about {np.expm1(error):.0%} of their size"
        cosine = np.sum((found * exact)[:, :-classes], axis=1).min()
        if cosine < LOWEST_COSINE:
            return f"its features would keep a cosine of only {cosine:.4f}"
        return None

    def _is_convolutional(self) -> bool:
        weights = list(self.encoder.model.parameters())
        kernels = sum(each.numel() for each in weights if each.ndim == 4)
        return 2 * kernels > sum(each.numel() for each in weights)
