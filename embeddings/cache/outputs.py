"""What the user's function returned, by the photo's content."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from embeddings.cache.shards import Shards
from embeddings.models.outputs import Output, Scores, shared
from gaplens.base.files import read_table

_SCHEMA = pa.schema(
    {
        "content_hash": pa.string(),
        "label": pa.string(),
        "classes": pa.dictionary(pa.int32(), pa.string()),  # a JSON list
        "scores": pa.list_(pa.float64()),
    }
)


class OutputCache(Shards):
    """Without a recipe it lasts for one run, and touches no file."""

    def __init__(self, root: Path, recipe: Sequence[object] | None, code: str = "") -> None:
        """`code` is a hash of the function's file. `codes` are those that made its outputs."""
        super().__init__(root / "functions", recipe or [])
        self.is_kept, self.code = recipe is not None, code
        self.known: dict[str, Output] = {}
        self.codes: set[str] = set()
        for path in self.paths() if self.is_kept else []:
            table = read_table(path)
            self.codes.add(table.schema.metadata[b"code"].decode())
            for key, label, classes, scores in zip(*table.columns, strict=True):
                names = json.loads(classes.as_py())
                self.known.setdefault(
                    key.as_py(),
                    label.as_py()
                    if label.is_valid
                    else Scores(_names(names), scores.values.to_numpy()),
                )

    def add(self, outputs: Mapping[str, Output]) -> None:
        self.known.update(outputs)
        if not (outputs and self.is_kept):
            return
        rows = [
            (key, output, "null", None)
            if isinstance(output, str)
            else (key, None, json.dumps(output.classes), output.values)
            for key, output in outputs.items()
        ]
        columns = [list(column) for column in zip(*rows, strict=True)]
        self.append(pa.table(columns, schema=_SCHEMA.with_metadata({"code": self.code})))
        self.codes.add(self.code)


def _names(names: list[str] | None) -> tuple[str, ...] | None:
    return None if names is None else shared(tuple(names))
