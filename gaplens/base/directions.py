"""Which way a metric is better: `higher`, `lower`, or nearest `zero`."""

import re

# The setting of an outcomes model that lists the metrics of each direction.
SETTINGS = {"lower": "lower_is_better", "higher": "higher_is_better", "zero": "nearest_zero"}
PHRASES = {"lower": "lower is better", "higher": "higher is better", "zero": "nearest zero is best"}

# Each name has one meaning in the field. They are written without case or separators.
_STANDARD_NAMES = {
    "lower": """
        mae mse rmse mape abserror absoluteerror squarederror errorrate loss logloss brier wer cer
        hd95 hausdorff assd lpips
    """,
    "higher": """
        accuracy correct iscorrect exactmatch precision f1 f1score auroc dice dicescore dsc
        surfacedice nsd iou miou jaccard psnr ssim bleu
    """,
    "zero": "bias signederror residual",
}
_STANDARD = {name: way for way, names in _STANDARD_NAMES.items() for name in names.split()}


def standard_direction(name: str, has_negatives: bool | None = None) -> str | None:
    """The direction that a metric's whole name implies, or None if there is any doubt.

    `has_negatives` says whether any of its values is below zero, where that is known.
    """
    plain = re.sub(r"[\s_.-]", "", name.casefold())
    if plain == "error" and has_negatives is not None:
        return "zero" if has_negatives else "lower"
    direction = _STANDARD.get(plain)
    # A negative MAE has been negated, as scikit-learn's scorers do, or else it is a signed error.
    return None if direction == "lower" and has_negatives else direction


def flag(direction: str) -> str:
    return "--" + SETTINGS[direction].replace("_", "-")
