"""Which way a metric is better: `higher`, `lower`, or nearest `zero`."""

import re
from collections.abc import Iterable

from gaplens.base.formatting import Row, listed

# The setting of an outcomes model that lists the metrics of each direction.
SETTINGS = {"lower": "lower_is_better", "higher": "higher_is_better", "zero": "nearest_zero"}
PHRASES = {"lower": "lower is better", "higher": "higher is better", "zero": "nearest zero is best"}

# Metric names whose direction is standard in the field, in lower case and without separators.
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


def direction_clauses(metrics: Iterable[Row]) -> dict[str, str]:
    """For each direction that these metrics have, a clause like `mae and rmse, lower is better`."""
    names: dict[str, dict[str, None]] = {}
    for metric in metrics:
        names.setdefault(metric["direction"], {})[metric["wording"]] = None
    return {way: f"{listed(list(own))}, {PHRASES[way]}" for way, own in names.items()}


def flag(direction: str) -> str:
    """The command-line flag that states this direction, such as `--lower-is-better`."""
    return "--" + SETTINGS[direction].replace("_", "-")
