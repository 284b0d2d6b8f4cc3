"""The kinds of model. docs/extending.md says how to add one.

`--help` reads this table, so this module imports nothing.
"""

# The kind `name` is the class `Name` in the module `name`. The text is what `--model` takes for
# it. If two kinds accept an entry of [models], the later one gets it.
KINDS = {
    "encoder": "siglip2 (the default), siglip, vit-b-32, vit-l-14, vit-bigg-14, hf:NAME, "
    "open_clip:ARCHITECTURE/TAG",
    "classifier": "timm:NAME",
    "detector": None,
    "segmenter": None,
    "function": "python:FILE:NAME",
    "generative": "vlm:NAME",
    "vectors": None,
    "scores": "scores:FILE",
    "predictions": "predictions:FILE",
    "probabilities": "probabilities:FILE",
    "detections": "detections:FILE",
    "masks": "masks:FOLDER",
    "distances": "distances:FILE",
    "similarities": "similarities:FILE",
    "outcomes": "outcomes:FILE",
    "replicates": None,
}
