"""Dual encoders from transformers: SigLIP, CLIP and their kin."""

from typing import Any

import torch
import transformers
from PIL.Image import Image

from embeddings.models.checkpoints import Checkpoint
from embeddings.models.encoder import Inputs
from embeddings.models.weights import load_weights


class TransformersEncoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        folder, trust = checkpoint.path, checkpoint.trust_remote_code
        self.model = load_weights(transformers.AutoModel, checkpoint, torch.float32)
        if not hasattr(self.model, "get_text_features"):
            raise ValueError(
                f"{type(self.model).__name__} is not a dual encoder. For a generative model, "
                "write vlm: in place of hf:."
            )
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, trust_remote_code=trust
        )
        self._processor = transformers.AutoImageProcessor.from_pretrained(
            folder, trust_remote_code=trust
        )
        config = self.model.config
        # Models that take any resolution state none; 256 is their usual budget of patches.
        self.input_size: int = getattr(config.vision_config, "image_size", 256)
        self._context: int = min(
            config.text_config.max_position_embeddings, self._tokenizer.model_max_length
        )
        # SigLIP pools its last position, so it needs the padding and the lower case of training.
        self._is_siglip = config.model_type.startswith("siglip")

    def prepare_image(self, image: Image) -> Inputs:
        return dict(self._processor(images=[image], return_tensors="pt"))

    def prepare_texts(self, texts: list[str]) -> Inputs:
        padding = "max_length" if self._is_siglip else "longest"
        cased = [self._cased(text) for text in texts]
        return dict(
            self._tokenizer(cased, padding=padding, max_length=self._context, return_tensors="pt")
        )

    def would_truncate(self, text: str) -> bool:
        return len(self._tokenizer(self._cased(text))["input_ids"]) > self._context

    def image_features(self, inputs: Inputs) -> torch.Tensor:
        return _projected(self.model.get_image_features(**inputs))

    def text_features(self, inputs: Inputs) -> torch.Tensor:
        return _projected(self.model.get_text_features(**inputs))

    def _cased(self, text: str) -> str:
        return text.lower() if self._is_siglip else text


def _projected(output: Any) -> torch.Tensor:
    """Built-in models return an object; models with their own code may return the tensor."""
    return getattr(output, "pooler_output", output)
