"""Prompts and topic names to cached vectors."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from embeddings.cache.shards import VectorCache, sentence_cache, text_cache
from embeddings.models import loading
from embeddings.models.checkpoints import Checkpoint
from embeddings.models.encoder import Encoder
from embeddings.models.weights import load_sentence_model
from embeddings.options import Options
from embeddings.vectors.blocks import Matrix, unit
from gaplens.base.errors import InputError, first_line

_BATCH_SIZE = 32


def embed_prompts(
    root: Path, checkpoint: Checkpoint, options: Options, texts_by_key: Mapping[str, Sequence[str]]
) -> Matrix:
    """For each key, the mean direction of its texts: one text is a prompt, several an ensemble."""
    cache = text_cache(root, checkpoint, options)
    texts = sorted({text for texts in texts_by_key.values() for text in texts})
    if _confused_pair(texts_by_key, _look_up(cache, texts)):
        # The tokenizer may have been missing when these were cached, and be there now.
        cache.clear()
        cache = text_cache(root, checkpoint, options)
    if new := [text for text in texts if text not in cache.known]:
        runner = loading.load(checkpoint, options)
        for text in new:
            if runner.encoder.would_truncate(text):
                raise InputError(
                    f"{checkpoint.source} would cut off the end of the prompt {text!r}. "
                    "Shorten the template under [prompts], or reword the topic."
                )
        tokens = {text: _tokens(runner.encoder, text) for text in texts}
        _require_distinct(checkpoint, texts_by_key, tokens, "tokens")
        _fill(cache, new, runner.encode_texts)
    vectors = _look_up(cache, texts)
    _require_distinct(checkpoint, texts_by_key, vectors, "vector")
    return unit(
        np.stack([np.mean([vectors[t] for t in texts], axis=0) for texts in texts_by_key.values()])
    )


def embed_phrases(
    root: Path, checkpoint: Checkpoint, options: Options, phrases: Sequence[str]
) -> dict[str, Matrix]:
    """No figure depends on phrases, so it is no error if the model encodes two of them alike."""
    cache = text_cache(root, checkpoint, options)
    if new := [phrase for phrase in phrases if phrase not in cache.known]:
        _fill(cache, new, loading.load(checkpoint, options).encode_texts)
    vectors = _look_up(cache, phrases)
    return {phrase: vectors[phrase] for phrase in phrases}


def embed_sentences(root: Path, checkpoint: Checkpoint, sentences: Sequence[str]) -> Matrix:
    """Vectors from a sentence-transformers model, for telling whether two names mean the same."""
    cache = sentence_cache(root, checkpoint)
    if new := [sentence for sentence in sentences if sentence not in cache.known]:
        try:
            model = load_sentence_model(checkpoint.path)
        except Exception as error:  # each library, and each file format, has errors of its own
            raise InputError(
                f"Could not load {checkpoint.source}: {first_line(error)}\n"
                "Set `topic_model` under [analysis] to another sentence model, or to false."
            ) from error
        _fill(cache, new, lambda batch: unit(model.encode(batch, show_progress_bar=False)))
    vectors = _look_up(cache, sentences)
    return np.stack([vectors[sentence] for sentence in sentences])


def _tokens(encoder: Encoder, text: str) -> np.ndarray:
    return np.concatenate([part.numpy().ravel() for part in encoder.prepare_texts([text]).values()])


def _require_distinct(
    checkpoint: Checkpoint,
    texts_by_key: Mapping[str, Sequence[str]],
    codes: Mapping[str, np.ndarray],
    what: str,
) -> None:
    if pair := _confused_pair(texts_by_key, codes):
        raise InputError(
            f"{checkpoint.source} gives the prompts {pair[0]!r} and {pair[1]!r} the same {what}, "
            "so it cannot tell their topics apart. Check that it has its own tokenizer files. If "
            "it does, reword the topics with characters that its tokenizer knows."
        )


def _confused_pair(
    texts_by_key: Mapping[str, Sequence[str]], codes: Mapping[str, np.ndarray]
) -> tuple[str, str] | None:
    """Two texts of different keys that differ in more than case and spacing, but share a code."""
    first_with: dict[bytes, tuple[str, str]] = {}
    for key, texts in texts_by_key.items():
        for text in (text for text in texts if text in codes):
            other_key, other = first_with.setdefault(codes[text].tobytes(), (key, text))
            if other_key != key and _folded(other) != _folded(text):
                return other, text
    return None


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def _fill(cache: VectorCache, texts: list[str], encode: Callable[[list[str]], Matrix]) -> None:
    for start in range(0, len(texts), _BATCH_SIZE):
        batch = texts[start : start + _BATCH_SIZE]
        cache.add(batch, encode(batch))


def _look_up(cache: VectorCache, texts: Sequence[str]) -> dict[str, Matrix]:
    blocks = cache.blocks({text: text for text in texts})
    return {text: vector for keys, rows in blocks for text, vector in zip(keys, rows, strict=True)}
