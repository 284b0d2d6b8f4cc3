"""From a classifier's name to its files and its classes, without loading it."""

from dataclasses import dataclass, field
from pathlib import Path

from embeddings.models import imagenet
from embeddings.models.architectures import (
    Config,
    config_folder,
    is_timm,
    kind_of,
    local_folder,
    read_config,
)
from embeddings.models.checkpoints import Checkpoint, download, require_weights
from embeddings.models.folders import find_local
from embeddings.options import Options
from gaplens.base.errors import InputError, suggest
from gaplens.base.installed import require_installed

_ACTIVATIONS = {"single_label_classification": "softmax", "multi_label_classification": "sigmoid"}


@dataclass(frozen=True)
class ClassifierCheckpoint(Checkpoint):
    """Its vector for a photo is its L2-normalized features, and then a logit for each class."""

    classes: tuple[str, ...] = field(default=(), compare=False)  # names, or else indices as text
    activation: str | None = None  # if the config states one

    def run_with(self, options: Options) -> Options:
        """A classifier always runs in float32 on fully decoded photos. Decoding at a reduced size
        alone moves a ResNet's probabilities by up to 0.05, too much to correct afterwards."""
        return options.exact


def resolve_classifier(
    source: str, base: Path = Path(), *, allow_pickle: bool = False, trust_remote_code: bool = False
) -> ClassifierCheckpoint:
    """Finds timm:NAME or hf:NAME, downloading it if need be. Local paths are relative to `base`."""
    library, _, name = source.partition(":")
    require_installed(source, "torch", "timm" if library == "timm" else "transformers")
    folder = local_folder(name, base)
    if library == "timm" and not folder and "/" not in name:
        name = _timm_repository(name)
    found = folder and find_local(folder)
    config = read_config(folder or config_folder(name))
    if kind_of(name, base) != "classifier":
        raise InputError(
            f"By its config.json, {source} is no image classifier. Name a classifier, or remove "
            "the settings that only a classifier has, such as `label_map`."
        )
    if not found:
        usual = ["config.json"] if is_timm(config) else ["config.json", "preprocessor_config.json"]
        found = download(name, allow_pickle, trust_remote_code, usual)
        config = read_config(found.path)
    # timm prefers a pickle to a safetensors file, unless that is named exactly model.safetensors.
    file = "model.safetensors" if is_timm(config) and not allow_pickle else ""
    require_weights(source, found.path / file, allow_pickle)
    classes = _timm_classes(config) if is_timm(config) else _transformers_classes(config)
    if not classes or config.get("problem_type") == "regression":
        raise InputError(f"{source} has no classification head. Give a model that has one.")
    return ClassifierCheckpoint(
        source,
        "timm" if is_timm(config) else "hf-classifier",
        *found,
        allow_pickle=allow_pickle,
        trust_remote_code=trust_remote_code,
        classes=tuple(classes),
        activation=_ACTIVATIONS.get(config.get("problem_type", "")),
    )


def _timm_repository(name: str) -> str:
    """A name without a tag after a dot, such as `.a1_in1k`, means timm's default weights."""
    if "." in name:
        return f"timm/{name}"
    import timm

    known = timm.list_models(pretrained=True)
    repository = timm.is_model(name) and getattr(timm.get_pretrained_cfg(name), "hf_hub_id", None)
    if not repository:
        raise InputError(f"timm has no weights for {name!r}. {suggest(name, known)}")
    return str(repository)


def _timm_classes(config: Config) -> list[str]:
    config = {**config.get("pretrained_cfg", {}), **config}
    count, described = config.get("num_classes", 0), config.get("label_descriptions")
    names = config.get("label_names") or config.get("labels")
    if not names:
        # 1,001 outputs need not be ImageNet's, and timm does not take them to be.
        return (count != 1001 and imagenet.names_by_count(count)) or list(map(str, range(count)))
    if isinstance(names, dict):  # by number, perhaps with gaps
        names = [names.get(str(at), at) for at in range(count)]
    # A description stands in for a name that is only a WordNet id.
    meant = described if isinstance(described, dict) else {}
    return [meant.get(n, n) if imagenet.is_synset(n) else n for n in map(str, names)]


def _transformers_classes(config: Config) -> list[str]:
    """transformers calls unnamed classes LABEL_0 and so on, and omits them if there are two."""
    names = config.get("id2label") or config.get("label_names") or {}
    names = {str(at): name for at, name in enumerate(names)} if isinstance(names, list) else names
    numbers = map(str, range(len(names) or config.get("num_labels", config.get("num_classes", 2))))
    return [at if names.get(at) in (None, f"LABEL_{at}") else str(names[at]) for at in numbers]
