"""From a model's name to its files on disk and their revision, without loading it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from embeddings.models.architectures import local_folder
from embeddings.models.folders import (
    Found,
    Preprocessing,
    find_local,
    has_vocabulary,
    weight_suffixes,
)
from embeddings.models.hub import SETUP_FILES, find_on_hub
from embeddings.options import Options
from gaplens.base.errors import InputError, suggest
from gaplens.base.installed import require_installed

DEFAULT_SOURCE = "hf:google/siglip2-base-patch16-224"
SHORT_NAMES = {
    "siglip2": DEFAULT_SOURCE,
    "siglip": "hf:google/siglip-base-patch16-224",
    # The paper's three. It calls the last one ViT-G-14.
    "vit-b-32": "open_clip:ViT-B-32-quickgelu/openai",
    "vit-l-14": "open_clip:ViT-L-14-quickgelu/openai",
    "vit-bigg-14": "open_clip:ViT-bigG-14/laion2b_s39b_b160k",
}


@dataclass(frozen=True)
class Checkpoint:
    source: str
    library: str  # "hf" or "open_clip"; for a classifier, "hf-classifier" or "timm"
    path: Path  # a folder, or the weights of a built-in open_clip architecture
    revision: str  # a hub commit, or a hash of local files
    former_revision: str | None = None
    architecture: str | None = None
    tag: str | None = None
    preprocessing: Preprocessing = ()
    tokenizer: Found | None = None  # if the tokenizer has a repository of its own
    allow_pickle: bool = False
    trust_remote_code: bool = False

    @property
    def identity(self) -> tuple[object, ...]:
        """All that affects image vectors. It has no path, so a moved model keeps its cache."""
        return *self._weights, *(() if self.tag else self.preprocessing)  # a tag implies it

    @property
    def text_identity(self) -> tuple[object, ...]:
        return *self._weights, *([self.tokenizer.revision] if self.tokenizer else [])

    @property
    def former(self) -> "Checkpoint":
        """The checkpoint as earlier releases identified it, by every file of its folder."""
        return replace(self, revision=self.former_revision or self.revision)

    def run_with(self, options: Options) -> Options:
        """The options under which its photos are encoded."""
        return options

    @property
    def _weights(self) -> tuple[str | None, ...]:
        return self.library, self.architecture, self.tag, self.revision


def resolve(
    source: str, base: Path = Path(), *, allow_pickle: bool = False, trust_remote_code: bool = False
) -> Checkpoint:
    """Finds the model, downloading it if need be. Local paths are relative to `base`."""
    source = SHORT_NAMES.get(source.lower(), source)
    library, _, name = source.partition(":")
    if library == "hf" and name:
        return resolve_transformers(source, base, allow_pickle, trust_remote_code)
    if library == "open_clip":
        require_installed(source, "torch", "open_clip")
    if library == "open_clip" and name.startswith(("local-dir:", "hf-hub:")):
        return _resolve_open_clip_folder(source, base, allow_pickle)
    if library == "open_clip" and "/" in name:
        from embeddings.models.open_clip_catalog import find_built_in, find_tokenizer

        architecture, pretrained = name.split("/", 1)
        found, tag, preprocessing = find_built_in(architecture, pretrained, base, allow_pickle)
        require_weights(source, found.path, allow_pickle)
        tokenizer = find_tokenizer(architecture)
        return Checkpoint(
            source, library, *found, architecture, tag, preprocessing, tokenizer, allow_pickle
        )
    raise InputError(
        f"Unknown model {source!r}. Write hf:ORG/NAME, hf:FOLDER, open_clip:ARCHITECTURE/TAG, "
        "open_clip:hf-hub:ORG/NAME, open_clip:local-dir:FOLDER, timm:NAME, python:FILE:NAME, "
        "vlm:ORG/NAME, openai:MODEL or a short name. " + suggest(source, SHORT_NAMES)
    )


def resolve_transformers(
    source: str, base: Path, allow_pickle: bool, trust_remote_code: bool, is_chat: bool = False
) -> Checkpoint:
    require_installed(source, "torch", "transformers")
    name = source.partition(":")[2]
    if folder := local_folder(name, base):
        found = find_local(folder)
    else:
        usual = ["config.json", "tokenizer_config.json"]
        usual += ["*processor_config.json|1_Pooling/config.json"]  # for photos, or for sentences
        setup = [*SETUP_FILES]
        if is_chat:
            setup.append("*.jinja")
            usual += ["chat_template.*", "generation_config.json"]
        weights = ["model*.safetensors", "*/model.safetensors"]
        found = download(name, allow_pickle, trust_remote_code, usual, setup, weights)
    require_weights(source, found.path, allow_pickle)
    if not trust_remote_code:  # a model's own tokenizer may keep its vocabulary in any file
        _require_vocabulary(source, found.path)
    return Checkpoint(
        source, "hf", *found, allow_pickle=allow_pickle, trust_remote_code=trust_remote_code
    )


def download(
    name: str,
    allow_pickle: bool,
    trust_remote_code: bool,
    usual: Sequence[str],
    setup: Sequence[str] = ("*.json",),
    weights: Sequence[str] = ("model*.safetensors",),
) -> Found:
    """Fetches a transformers or timm model, with its pickles and code only if they are allowed."""
    weights = [*weights, "pytorch_model*.bin"] if allow_pickle else weights
    return find_on_hub(name, weights, [*setup, "*.py"] if trust_remote_code else setup, usual)


def _resolve_open_clip_folder(source: str, base: Path, allow_pickle: bool) -> Checkpoint:
    _, place, name = source.split(":", 2)
    if place == "local-dir":
        found = find_local(base / Path(name).expanduser())
    else:
        weights = ["open_clip*.safetensors", *(["open_clip*.bin"] if allow_pickle else [])]
        usual = ["open_clip_config.json", "tokenizer_config.json"]
        found = find_on_hub(name, weights, SETUP_FILES, usual)
    require_weights(source, found.path, allow_pickle)
    config = found.path / "open_clip_config.json"
    if config.is_file() and re.search(rb'"hf_tokenizer_name"\s*:\s*"[^"]', config.read_bytes()):
        _require_vocabulary(source, found.path)
    return Checkpoint(source, "open_clip", *found, allow_pickle=allow_pickle)


def require_weights(source: str, path: Path, allow_pickle: bool) -> None:
    suffixes = weight_suffixes(path)
    if ".safetensors" in suffixes or (suffixes and allow_pickle):
        return
    raise InputError(
        f"{source} has no safetensors weights at {path}. Many repositories on Hugging Face hold "
        "them in a pull request: add its number, as in "
        "hf:openai/clip-vit-base-patch32@refs/pr/15.\nPickled weights (.bin, .pt, .pth) can run "
        "code: if it has those and you trust them, set `allow_pickle = true` for the model."
    )


def _require_vocabulary(source: str, folder: Path) -> None:
    # Without one, transformers makes up an empty tokenizer, which encodes all words alike.
    if not has_vocabulary(folder):
        raise InputError(
            f"{source} has no tokenizer files at {folder}. Save the model's tokenizer there with "
            "`tokenizer.save_pretrained(FOLDER)`. If it is a download, run again with a network."
        )
