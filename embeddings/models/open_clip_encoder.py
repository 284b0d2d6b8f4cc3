"""Dual encoders from open_clip."""

from typing import Any

import open_clip
import torch
from PIL.Image import Image

from embeddings.models.checkpoints import Checkpoint
from embeddings.models.encoder import Inputs
from embeddings.models.open_clip_catalog import text_settings


class OpenClipEncoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        name = checkpoint.architecture or f"local-dir:{checkpoint.path}"
        overrides = {f"image_{setting}": value for setting, value in checkpoint.preprocessing}
        if checkpoint.tokenizer:
            text, folder = text_settings(name), str(checkpoint.tokenizer.path)
            self._tokenizer = open_clip.tokenizer.HFTokenizer(
                folder,
                text.get("context_length", open_clip.tokenizer.DEFAULT_CONTEXT_LENGTH),
                tokenizer_mode=text.get("tokenizer_mode"),
                **text.get("tokenizer_kwargs", {}),
            )
            if text.get("hf_model_name") == text["hf_tokenizer_name"]:  # the text tower's config
                pinned = {"hf_model_name": folder, "hf_model_pretrained": False}
                overrides["text_cfg"] = text | pinned
        else:
            self._tokenizer = open_clip.get_tokenizer(name)
        self.model: Any
        # Loading the resolved file, not the tag, pins the revision.
        self.model, self._transform = open_clip.create_model_from_pretrained(
            name, pretrained=str(checkpoint.path) if checkpoint.architecture else None, **overrides
        )
        size = self.model.visual.image_size
        self.input_size: int = size if isinstance(size, int) else max(size)

    def prepare_image(self, image: Image) -> Inputs:
        return {"pixels": self._transform(image)[None]}

    def prepare_texts(self, texts: list[str]) -> Inputs:
        return {"tokens": self._tokenizer(texts)}

    def would_truncate(self, text: str) -> bool:
        # The tokenizers truncate silently. In a longer context, a text that fits adds only padding.
        context = self._tokenizer.context_length
        overflow, padding = self._tokenizer([text, ""], context_length=context + 2)[:, context:]
        return not torch.equal(overflow, padding)

    def image_features(self, inputs: Inputs) -> torch.Tensor:
        return self.model.encode_image(inputs["pixels"])

    def text_features(self, inputs: Inputs) -> torch.Tensor:
        return self.model.encode_text(inputs["tokens"])
