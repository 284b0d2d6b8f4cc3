"""`vlm:`, generative models that run here, through transformers."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from embeddings.errors import RejectedError
from embeddings.models.checkpoints import resolve_transformers
from embeddings.models.generative import AnswerSettings, Ask, unfinished
from embeddings.models.loading import explaining_errors
from embeddings.models.weights import load_weights
from embeddings.options import Options, usable_cores
from gaplens.base.errors import InputError, first_line, suggest


class TransformersAnswerer:
    address: str | None = None
    concurrency = 1  # and no batches: an answer must not depend on its neighbours' padding

    def __init__(self, source: str, base: Path, settings: AnswerSettings) -> None:
        if settings.base_url or settings.api_key_env:
            raise InputError(
                f"{source} runs on this machine, so it takes no `base_url` or `api_key_env`. "
                "Remove them, or write openai:MODEL for a served model."
            )
        self._checkpoint = resolve_transformers(
            source, base, settings.allow_pickle, settings.trust_remote_code, is_chat=True
        )
        self.source, self.revision, self.settings = source, self._checkpoint.revision, settings
        self.path: Path | None = self._checkpoint.path

    def identity(self, options: Options) -> list[object]:
        processor = json.dumps(self.settings.processor, sort_keys=True, default=str)
        return ["vlm", self.revision, processor, options.precision]

    @contextmanager
    def open(self, options: Options) -> Iterator[Ask]:
        import torch
        import transformers

        from embeddings.models.devices import needing_memory, pick_devices

        device, checkpoint = pick_devices(options.device)[0], self._checkpoint
        # Not the encoders' float16, in which many language models overflow.
        is_half = device.type == "cuda" and options.precision == "auto"
        dtype = torch.bfloat16 if is_half else torch.float32
        with needing_memory(torch.device("cpu"), self.source), explaining_errors(checkpoint):
            model = load_weights(transformers.AutoModelForImageTextToText, checkpoint, dtype)
            processor = transformers.AutoProcessor.from_pretrained(
                checkpoint.path, trust_remote_code=checkpoint.trust_remote_code
            )
            if not processor.chat_template:
                raise ValueError("it has no chat template, so it cannot be asked a question.")
            known = _image_options(processor)
        for name in self.settings.processor.keys() - known:  # transformers would ignore it
            raise InputError(
                f"The processor of {self.source} has no option {name!r}. " + suggest(name, known)
            )
        with needing_memory(device, f"{self.source} at its `image_size`"):
            yield partial(self._ask, model.eval().to(device), processor)

    def _ask(self, model: Any, processor: Any, jpeg: bytes, question: str) -> str:
        import torch

        torch.set_num_threads(usable_cores())
        content = [
            {"type": "image", "image": Image.open(io.BytesIO(jpeg))},
            {"type": "text", "text": question},
        ]
        try:
            inputs = processor.apply_chat_template(
                [{"role": "user", "content": content}],
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                processor_kwargs=dict(self.settings.processor),
            )
        except Exception as error:  # each processor has errors of its own
            reason = " ".join(str(error).split()) or first_line(error)
            raise RejectedError(f"the processor rejected the question: {reason}") from error
        limit = self.settings.max_tokens
        [tokens] = model.generate(
            **inputs.to(model.device, dtype=model.dtype),
            do_sample=False,
            num_beams=1,
            max_new_tokens=limit,
        )
        prompt_length = 1 if model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        answer = tokens[prompt_length:].tolist()
        if len(answer) >= limit and answer[-1] not in np.ravel(
            model.generation_config.eos_token_id
        ):
            raise unfinished(limit)
        return processor.decode(answer, skip_special_tokens=True)


def _image_options(processor: Any) -> set[str]:
    declarations = [
        processor.image_processor.valid_kwargs,
        processor.valid_processor_kwargs.__annotations__["images_kwargs"],
    ]
    return {name for each in declarations for name in getattr(each, "__annotations__", ())}
