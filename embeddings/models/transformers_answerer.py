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
from embeddings.models.free_text import without_reasoning
from embeddings.models.generative import UNKNOWN, Answer, AnswerSettings, Ask, unfinished
from embeddings.models.loading import explaining_errors
from embeddings.models.weights import load_weights
from embeddings.options import Options, usable_cores
from gaplens.base.errors import InputError, first_line, suggest

# Without CUDA float32 is faster, so only weights of more bytes than this stay in 16 bits.
LARGE = 4e9
# A constrained answer is started for the model, since many would not begin with the letter.
ANSWER_SO_FAR = "Answer:"


class TransformersAnswerer:
    address: str | None = None
    concurrency = 1  # nor are questions batched, since padding could change an answer

    def __init__(self, source: str, base: Path, settings: AnswerSettings) -> None:
        settings.refuse(
            ["base_url", "api_key_env", "request", "omit", "revision"],
            f"{source} runs on this machine",
            "Remove them, or write openai:MODEL for a served model.",
        )
        self._checkpoint = resolve_transformers(
            source, base, settings.allow_pickle, settings.trust_remote_code, is_chat=True
        )
        self.source, self.revision, self.settings = source, self._checkpoint.revision, settings
        self.path: Path | None = self._checkpoint.path

    def identity(self, options: Options) -> list[object]:
        processor = json.dumps(self.settings.processor, sort_keys=True, default=str)
        return ["vlm", self.revision, processor, self.settings.dtype or options.precision]

    def precision(self, options: Options, begun: str | None) -> str:
        from embeddings.models.devices import pick_devices

        if (asked := self.settings.dtype or options.precision) != "auto":
            return asked
        is_cuda = pick_devices(options.device)[0].type == "cuda"
        if begun == UNKNOWN:  # an earlier release made the cached answers, and chose like this
            return "bfloat16" if is_cuda else "float32"
        if begun:
            return begun
        folder = self._checkpoint.path
        config = json.loads((folder / "config.json").read_bytes())
        parts = [config, config.get("text_config") or {}]
        stated = [part.get(name) for part in parts for name in ("dtype", "torch_dtype")]
        half = next((each for each in stated if each in ("bfloat16", "float16")), None)
        if is_cuda:  # float16 only where it is the model's own, since many others overflow in it
            return half or "bfloat16"
        weights = [*folder.glob("*.safetensors")] or [*folder.glob("*.bin")]
        return half if half and sum(file.stat().st_size for file in weights) > LARGE else "float32"

    @contextmanager
    def open(self, options: Options, precision: str) -> Iterator[Ask]:
        import torch
        import transformers

        from embeddings.models.devices import needing_memory, pick_devices

        device, checkpoint = pick_devices(options.device)[0], self._checkpoint
        # The weights go straight to their devices, so the host need not hold them too.
        device_map = (device.type != "cpu" and self.settings.device_map) or device
        spread = ' `device_map = "auto"` spreads a model over every GPU and the host.'
        with (
            needing_memory(device, self.source, spread if device.type == "cuda" else ""),
            explaining_errors(checkpoint),
        ):
            model = load_weights(
                transformers.AutoModelForImageTextToText,
                checkpoint,
                getattr(torch, precision),
                device_map=device_map,
            )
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
            yield partial(self._ask, model.eval(), processor)

    def _ask(self, model: Any, processor: Any, jpeg: bytes, question: str, letters: str) -> Answer:
        import torch

        torch.set_num_threads(usable_cores())
        content = [
            {"type": "image", "image": Image.open(io.BytesIO(jpeg))},
            {"type": "text", "text": question},
        ]
        chat = [{"role": "user", "content": content}]
        if letters:
            chat.append({"role": "assistant", "content": [{"type": "text", "text": ANSWER_SO_FAR}]})
        try:
            inputs = processor.apply_chat_template(
                chat,
                add_generation_prompt=not letters,
                continue_final_message=bool(letters),
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                processor_kwargs=dict(self.settings.processor),
            )
        except Exception as error:  # each processor has errors of its own
            reason = " ".join(str(error).split()) or first_line(error)
            raise RejectedError(f"the processor rejected the question: {reason}") from error
        inputs = inputs.to(model.device, dtype=model.dtype)
        if letters:
            return _score_letters(model, processor.tokenizer, inputs, letters)
        return _generate(model, processor, inputs, self.settings.max_tokens)


def _generate(model: Any, processor: Any, inputs: Any, limit: int) -> Answer:
    [tokens] = model.generate(**inputs, do_sample=False, num_beams=1, max_new_tokens=limit)
    prompt_length = 1 if model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
    answer = tokens[prompt_length:].tolist()
    words = spoken(processor.tokenizer, answer)
    if len(answer) >= limit and answer[-1] not in np.ravel(model.generation_config.eos_token_id):
        return unfinished(words)
    return Answer(words)


def spoken(tokenizer: Any, tokens: list[int]) -> str:
    """Reasoning is dropped first, since special tokens may be all that marks it."""
    whole = tokenizer.decode(tokens)
    if (words := without_reasoning(whole)) == whole:
        return tokenizer.decode(tokens, skip_special_tokens=True)
    for token in tokenizer.added_tokens_decoder.values():
        words = words.replace(token.content, "") if token.special else words
    return words


def _image_options(processor: Any) -> set[str]:
    declarations = [
        processor.image_processor.valid_kwargs,
        processor.valid_processor_kwargs.__annotations__["images_kwargs"],
    ]
    return {name for each in declarations for name in getattr(each, "__annotations__", ())}


def _score_letters(model: Any, tokenizer: Any, inputs: Any, letters: str) -> Answer:
    """Finds the probability of each option's letter, in one pass over the question."""
    import torch

    step = model.generate(
        **inputs,
        do_sample=False,
        num_beams=1,
        max_new_tokens=1,
        output_logits=True,  # as the model gave them, before any penalty
        return_dict_in_generate=True,
    )
    logits = step.logits[0][0].cpu().double()
    scores = torch.stack([logits[_tokens(tokenizer, letter)].logsumexp(0) for letter in letters])
    probabilities = scores.softmax(0)
    if probabilities.isnan().any():
        raise InputError(
            f'The model overflows in {model.dtype}. Set its `dtype` to "bfloat16" or "float32".'
        )
    # A tie goes to the earlier letter, and the options' order is random.
    return Answer(letters[int(probabilities.argmax())], probabilities.tolist())


def _tokens(tokenizer: Any, letter: str) -> list[int]:
    """The letter's tokens with and without a leading space, which most vocabularies tell apart."""
    forms = (tokenizer.encode(form, add_special_tokens=False) for form in (letter, f" {letter}"))
    if tokens := {form[0] for form in forms if len(form) == 1} - {tokenizer.unk_token_id}:
        return sorted(tokens)
    raise InputError(f"The model has no token for the letter {letter}. Remove `constrained`.")
