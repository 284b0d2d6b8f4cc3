"""Weights into transformers and sentence-transformers, with no pickle or code unless allowed."""

import json
from pathlib import Path
from typing import Any

from embeddings.models.checkpoints import Checkpoint
from gaplens.base.errors import some

_SENTENCE_MODULES = {"Transformer", "Pooling", "Dense", "Normalize"}


def load_weights(auto_class: Any, checkpoint: Checkpoint, dtype: Any, **placement: Any) -> Any:
    """Loads a transformers model, and refuses one that lacks any of its weights."""
    _silence_transformers()
    model, loading = auto_class.from_pretrained(
        checkpoint.path,
        dtype=dtype,
        trust_remote_code=checkpoint.trust_remote_code,
        use_safetensors=None if checkpoint.allow_pickle else True,
        use_kernels=False,  # by default, transformers downloads and runs compiled code from the Hub
        output_loading_info=True,
        **placement,
    )
    if loading["missing_keys"]:  # transformers would fill them with random numbers
        raise ValueError(f"its weights lack {some(sorted(loading['missing_keys']), 3)}.")
    return model


def load_sentence_model(folder: Path) -> Any:
    """`use_safetensors` reaches only the transformer. The library's other modules fall back to a
    pickle, so they are checked first."""
    listing = folder / "modules.json"
    for module in json.loads(listing.read_bytes()) if listing.exists() else []:
        kind = module["type"].rpartition(".")[2]
        if kind not in _SENTENCE_MODULES:
            raise ValueError(f"its {kind} module is of a kind that gaplens does not run.")
        if kind == "Dense" and not (folder / module["path"] / "model.safetensors").is_file():
            raise ValueError(f"its Dense module {module['path']} has no safetensors weights.")
    from sentence_transformers import SentenceTransformer

    _silence_transformers()
    return SentenceTransformer(
        str(folder),
        device="cpu",
        local_files_only=True,
        trust_remote_code=False,
        model_kwargs={"dtype": "float32", "use_safetensors": True, "use_kernels": False},
        processor_kwargs={"padding_side": "right"},  # or positions would depend on the batch
    )


def _silence_transformers() -> None:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
