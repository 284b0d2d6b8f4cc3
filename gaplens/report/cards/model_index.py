"""A card's figures as Hugging Face's `model-index` metadata, which the Hub shows and searches."""

import re
import unicodedata

import yaml

from gaplens.report.cards.tables import GroupTable
from gaplens.report.phrases import directed
from gaplens.warehouse import Record

# Some renderers show front matter as Markdown, so users' names must open no tag or link in it.
_MARKUP = re.compile(r"<|(?<=\])\(")


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        """Puts text that has markup in double quotes, the only YAML style that allows escapes."""
        return super().represent_scalar(tag, value, '"' if _MARKUP.search(value) else style)


def front_matter(
    card: Record, task: Record, overall: list[tuple[Record, Record]], tables: list[GroupTable]
) -> list[str]:
    """The lines of YAML, with a result for the whole dataset and for each group with a sure gap."""
    name = card["dataset_name"]
    dataset = {"type": _dataset_id(name), "name": name}
    results = [(dataset, [_metric(metric, row) for metric, row in overall])]
    for table in tables:
        dimension = table.dimension["dimension"]
        for row in (row for row in table.levels if row["level"] in table.sure):
            group = {"name": f"{name} ({dimension}: {row['label']})"}
            group["config"] = f"{dimension}={row['level']}"
            figures = [_metric(metric, row, f"{metric['metric']} ") for metric in table.metrics]
            results.append((dataset | group, [each for each in figures if each]))
    # Each result gets its own copy of `task`, or YAML would write an alias for it.
    index = [
        {"task": dict(task), "dataset": part, "metrics": metrics}
        for part, metrics in results
        if metrics
    ]
    if not index:
        return []
    metadata = {"model-index": [{"name": card["model"], "results": index}]}
    # In flow style, each part takes one line.
    text = yaml.dump(metadata, None, _Dumper, sort_keys=False, default_flow_style=None, width=9999)
    return ["---", _MARKUP.sub(lambda found: f"\\x{ord(found[0]):x}", text.rstrip()), "---", ""]


def _dataset_id(name: str) -> str:
    """The Hub allows only ASCII letters, digits and `_.-` there. Accents are dropped."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.sub(r"[^\w.-]+", "-", "".join(letters), flags=re.ASCII).strip("-") or "dataset"


def _metric(metric: Record, row: Record, prefix: str = "") -> Record:
    if (value := row[f"{prefix}estimate"]) is None:
        return {}
    return {"type": metric["metric"], "name": directed(metric), "value": float(f"{value:.6g}")}
