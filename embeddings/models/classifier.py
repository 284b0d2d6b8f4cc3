"""Classifiers from timm and transformers, each cut into a body and its last layer."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from PIL.Image import Image

from embeddings.models import precisions
from embeddings.models.classifier_checkpoints import ClassifierCheckpoint
from embeddings.models.encoder import Inputs
from embeddings.models.runner import Runner, batched
from embeddings.models.weights import load_weights
from embeddings.options import Threads
from embeddings.vectors.blocks import Matrix, unit

Prepare = Callable[[Image], Inputs]


class Classifier:
    """The body gives pooled features, and `head` makes logits of them on the CPU."""

    def __init__(self, checkpoint: ClassifierCheckpoint) -> None:
        load = _from_timm if checkpoint.library == "timm" else _from_transformers
        body, self.prepare_image = load(checkpoint)
        self.model: Any = torch.nn.ModuleDict({"image": body}).eval()
        self.classes = len(checkpoint.classes)
        example = self.prepare_image(precisions.probes()[0])
        sides = [max(each.shape[2:]) for each in example.values() if each.ndim == 4]
        self.input_size: int = max(sides, default=256)  # as for an encoder of any resolution
        with torch.no_grad():
            logits = self.image_features(example)
            if logits.shape != (1, self.classes):
                raise ValueError(
                    f"its config.json has {self.classes:,} classes, but its output has "
                    f"the shape {tuple(logits.shape[1:])}."
                )
            self.head = self._cut_off_head(example, logits)

    def image_features(self, inputs: Inputs) -> torch.Tensor:
        body = self.model["image"]
        output = body(inputs["pixels"]) if "pixels" in inputs else body(**inputs)
        return getattr(output, "logits", output)

    def _cut_off_head(self, example: Inputs, logits: torch.Tensor) -> torch.nn.Module:
        """Removes the last linear layer and returns it. A model that does not end in one such
        layer, as with two heads, stays whole, and its logits serve as its features."""
        layers = [
            (name, layer)
            for name, layer in self.model.named_modules()
            if isinstance(layer, torch.nn.Linear) and layer.out_features == logits.shape[1]
        ]
        for name, head in layers[-1:]:
            self.model.set_submodule(name, torch.nn.Identity())
            with suppress(RuntimeError):  # what followed the layer needs its shape
                again = head(self.image_features(example))
                if again.shape == logits.shape and torch.allclose(again, logits, atol=1e-4):
                    return head
            self.model.set_submodule(name, head)
        return torch.nn.Identity()


def _from_timm(checkpoint: ClassifierCheckpoint) -> tuple[Any, Prepare]:
    import timm

    model = timm.create_model(f"local-dir:{checkpoint.path}", pretrained=True)
    settings = timm.data.resolve_model_data_config(model)
    transform = timm.data.create_transform(**settings)
    mode = "L" if settings["input_size"][0] == 1 else "RGB"
    return model, lambda image: {"pixels": transform(image.convert(mode))[None]}


def _from_transformers(checkpoint: ClassifierCheckpoint) -> tuple[Any, Prepare]:
    import transformers

    model = load_weights(transformers.AutoModelForImageClassification, checkpoint, torch.float32)
    processor = transformers.AutoImageProcessor.from_pretrained(
        checkpoint.path, trust_remote_code=checkpoint.trust_remote_code
    )
    return model, lambda image: dict(processor(images=[image], return_tensors="pt"))


class ClassifierRunner(Runner[Classifier]):
    """Runs a classifier, always in float32, and appends its logits to its features."""

    def _compile(self, precision: str, threads: Threads) -> Callable[[Inputs], torch.Tensor] | None:
        """OpenVINO fuses convolutions with what follows them, which about halves their time."""
        is_suited = self._is_convolutional() and not self._is_small()
        if not (is_suited and precisions.can_run("int8", self.device)):
            return None
        from embeddings.models import compiled

        probes = list(map(self.encoder.prepare_image, precisions.probes()[:2]))
        with suppress(Exception):  # torch runs whatever cannot be converted
            run = compiled.image_features(
                self.encoder, probes[0], threads, self._prepared / "exact"
            )
            if np.allclose(
                self._encode(run, batched(probes)), self.encode_images(probes), atol=1e-3
            ):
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
