"""A semantic segmentation model from transformers, as a function from photos to their masks."""

from typing import Any

import numpy as np
from PIL import Image

from embeddings.models.architectures import is_universal, read_config
from embeddings.models.checkpoints import Checkpoint
from embeddings.models.detector import detector_classes
from embeddings.models.function import Predict
from gaplens.base.errors import InputError, first_line

# The scores of all classes are scaled up to the photo's size, or to as much as this many allow.
_MOST_SCORES = 2**28


def segmenter_classes(checkpoint: Checkpoint) -> list[str] | None:
    """The name of each number in its masks, or None if its config names no class."""
    names = detector_classes(checkpoint)
    if all(name.isdecimal() for name in names):
        return None
    return names if len(names) > 1 else ["background", *names]


def load_segmenter(checkpoint: Checkpoint, device_name: str) -> Predict:
    import torch
    import transformers

    from embeddings.models.devices import needing_memory, pick_devices, without_tf32
    from embeddings.models.weights import load_weights

    device = pick_devices(device_name)[0]
    auto_class = transformers.AutoModelForSemanticSegmentation
    if is_universal(read_config(checkpoint.path)):
        auto_class = transformers.AutoModelForUniversalSegmentation
    try:
        model = load_weights(auto_class, checkpoint, torch.float32)
        processor = transformers.AutoImageProcessor.from_pretrained(
            checkpoint.path, trust_remote_code=checkpoint.trust_remote_code
        )
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"Could not load {checkpoint.source}: {first_line(error)}") from error
    model.to(device).eval()
    if getattr(processor, "do_center_crop", False):  # the mask must cover the whole photo
        processor.do_center_crop, processor.size = False, processor.crop_size
    classes = model.config.num_labels

    def segment(image: Image.Image) -> Any:
        scale = min(1.0, (_MOST_SCORES / (classes * image.width * image.height)) ** 0.5)
        size = round(image.height * scale), round(image.width * scale)
        with torch.inference_mode(), without_tf32(), needing_memory(device, checkpoint.source):
            output = model(**processor(images=[image], return_tensors="pt").to(device))
            if classes == 1 and "logits" in output:  # the class competes with a logit of 0
                output.logits = torch.cat([torch.zeros_like(output.logits), output.logits], 1)
            [mask] = processor.post_process_semantic_segmentation(output, target_sizes=[size])
        numbers = Image.fromarray(mask.cpu().numpy().astype(np.int32))
        return np.asarray(numbers.resize(image.size, Image.Resampling.NEAREST))

    return lambda images: list(map(segment, images))
