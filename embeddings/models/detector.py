"""An object detector from transformers, as a function from photos to their boxes."""

import inspect
from pathlib import Path
from typing import Any

from embeddings.models.architectures import local_folder, read_config
from embeddings.models.checkpoints import Checkpoint, download, require_weights
from embeddings.models.folders import find_local
from embeddings.models.function import Predict
from gaplens.base.errors import InputError, first_line
from gaplens.base.installed import require_installed


def resolve_detector(
    source: str, base: Path, *, allow_pickle: bool, trust_remote_code: bool
) -> Checkpoint:
    """Finds hf:NAME, downloading it if need be. Local paths are relative to `base`."""
    require_installed(source, "torch", "transformers")
    name = source.partition(":")[2]
    if folder := local_folder(name, base):
        found = find_local(folder)
    else:
        usual = ["config.json", "preprocessor_config.json"]
        found = download(name, allow_pickle, trust_remote_code, usual)
    require_weights(source, found.path, allow_pickle)
    return Checkpoint(
        source,
        "hf-detector",
        *found,
        allow_pickle=allow_pickle,
        trust_remote_code=trust_remote_code,
    )


def detector_classes(checkpoint: Checkpoint) -> list[str]:
    """The classes' names, in order. A class without a name is called by its number."""
    names = read_config(checkpoint.path).get("id2label") or {"1": "LABEL_1"}
    numbers = map(str, range(max(map(int, names)) + 1))
    return [at if names.get(at) in (None, f"LABEL_{at}") else str(names[at]) for at in numbers]


def load_detector(checkpoint: Checkpoint, device_name: str) -> Predict:
    """It keeps every box, however low its score, as AP needs. Labels are the classes' numbers."""
    import torch
    import transformers

    from embeddings.models.devices import needing_memory, pick_devices, without_tf32
    from embeddings.models.weights import load_weights

    device = pick_devices(device_name)[0]
    try:
        model = load_weights(transformers.AutoModelForObjectDetection, checkpoint, torch.float32)
        processor = transformers.AutoImageProcessor.from_pretrained(
            checkpoint.path, trust_remote_code=checkpoint.trust_remote_code
        )
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"Could not load {checkpoint.source}: {first_line(error)}") from error
    model.to(device).eval()
    post_process = processor.post_process_object_detection
    # Deformable and Conditional DETR keep only 100 boxes unless they are asked for more.
    has_limit = "top_k" in inspect.signature(post_process).parameters

    def detect(image: Any) -> Any:
        """Photos go one at a time, since padding to a batch's size would move the boxes."""
        with torch.inference_mode(), without_tf32(), needing_memory(device, checkpoint.source):
            output = model(**processor(images=[image], return_tensors="pt").to(device))
            sizes = [(image.height, image.width)]
            limit = {"top_k": max(100, output.logits.shape[1])} if has_limit else {}
            return post_process(output, 0.0, sizes, **limit)[0]

    return lambda images: list(map(detect, images))
