"""Which way the user's own metrics are better, since their names need not tell a reader."""

from gaplens.base.directions import PHRASES
from gaplens.base.formatting import listed
from gaplens.report.findings.facts import Said
from gaplens.report.phrases import is_users
from gaplens.warehouse import Record


def of_metrics(metrics: list[Record]) -> list[Said]:
    """Such as `In mae, lower is better; in bias, nearest zero is best.`"""
    names: dict[str, dict[str, None]] = {}
    for metric in filter(is_users, metrics):
        names.setdefault(metric["direction"], {})[metric["wording"]] = None
    clauses = [f"{listed([*own])}, {PHRASES[direction]}" for direction, own in names.items()]
    return [Said(f"In {'; in '.join(clauses)}.", "model_metrics")] if clauses else []
