"""What the user's function returned, by the photo's content."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from embeddings.cache.shards import Shards
from embeddings.models.outputs import Boxes, Output, Scores, shared
from embeddings.photos.frames import Frame
from gaplens.base.files import read_table

_SCHEMA = pa.schema(
    {
        "content_hash": pa.string(),
        "label": pa.string(),
        "classes": pa.dictionary(pa.int32(), pa.string()),  # a JSON list
        "scores": pa.list_(pa.float64()),
        "view": pa.list_(pa.int64()),  # for boxes: the photo's frame, and the size shown
    }
)


class OutputCache(Shards):
    """Without a recipe, the cache lasts for one run and touches no file."""

    def __init__(self, root: Path, recipe: Sequence[object] | None, code: str = "") -> None:
        """`code` is a hash of the function's file. `codes` are the hashes behind cached outputs."""
        super().__init__(root / "functions", recipe or [])
        self.is_kept, self.code = recipe is not None, code
        self.known: dict[str, Output] = {}
        self.codes: set[str] = set()
        for path in self.paths() if self.is_kept else []:
            table = read_table(path)
            self.codes.add(table.schema.metadata[b"code"].decode())
            for key, *cells in zip(*table.columns, strict=True):
                self.known.setdefault(key.as_py(), _output(*cells))

    def add(self, outputs: Mapping[str, Output]) -> None:
        self.known.update(outputs)
        if not (outputs and self.is_kept):
            return
        rows = [(key, *_cells(output)) for key, output in outputs.items()]
        columns = [list(column) for column in zip(*rows, strict=True)]
        self.append(pa.table(columns, schema=_SCHEMA.with_metadata({"code": self.code})))
        self.codes.add(self.code)


def _cells(output: Output) -> tuple[object, ...]:
    if isinstance(output, str):
        return output, "null", None, None
    if isinstance(output, Scores):
        return None, json.dumps(output.classes), output.values, None
    return None, json.dumps(output.labels), output.values.ravel(), [*output.frame, *output.size]


def _output(label: pa.Scalar, classes: pa.Scalar, scores: pa.Scalar, view: pa.Scalar) -> Output:
    if label.is_valid:
        return str(label.as_py())
    names, values = json.loads(classes.as_py()), scores.values.to_numpy()
    if not view.is_valid:
        return Scores(None if names is None else shared(tuple(names)), values)
    *frame, width, height = view.as_py()
    return Boxes(tuple(names), values.reshape(-1, 5), Frame(*frame), (width, height))
