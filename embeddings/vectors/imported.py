"""Vectors computed elsewhere, checked and brought to unit length."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from embeddings.photos.signatures import concealed
from embeddings.photos.storage import open_seekable
from embeddings.vectors.blocks import BLOCK_ROWS, Block, unit
from gaplens.base.errors import InputError, first_line, some


def import_vectors(
    location: str, key: str, clean: Callable[[str], str] = str.strip
) -> Iterator[Block]:
    """Reads a Parquet file of `key, embedding` rows, with each key passed through `clean`."""
    first_rows: dict[str, int] = {}
    width = None
    for batch in _batches(location, key):
        keys = [clean(concealed(name or "")) for name in batch[key].cast(pa.string()).to_pylist()]
        for name in keys:
            row = len(first_rows) + 1
            if not name or name in first_rows:
                problem = f"repeats row {first_rows[name]}" if name else "is blank"
                raise InputError(
                    f"{location}, row {row}: the {key} {name!r} {problem}. Give each one vector."
                )
            first_rows[name] = row

        def refuse(is_bad: np.ndarray, problem: str, keys: list[str] = keys) -> None:
            if is_bad.any():
                name = keys[is_bad.argmax()]
                raise InputError(
                    f"{location}, row {first_rows[name]}: the vector of {name!r} {problem}. "
                    "Compute it again, or remove the row."
                )

        lengths = pc.list_value_length(batch["embedding"]).fill_null(0).to_numpy()
        width = width or lengths[0]
        refuse(lengths == 0, "is empty")
        refuse(lengths != width, f"differs in length from the first row's {width}")
        values = batch["embedding"].flatten().cast(pa.float64()).to_numpy(zero_copy_only=False)
        vectors = values.reshape(len(keys), width)
        refuse(~np.isfinite(vectors).all(axis=1), "holds NaN or infinity")
        refuse(~vectors.any(axis=1), "is all zeros")
        yield keys, unit(vectors)
    if not first_rows:
        raise InputError(f"{location} has no rows. Write one row for each {key}.")


def _batches(location: str, key: str) -> Iterator[pa.RecordBatch]:
    remedy = f"It must be Parquet with the columns {key} and embedding, a list of numbers."
    with open_seekable(location) as source:
        try:
            # Buffered, so that a file written as one huge row group is not read whole.
            file = pq.ParquetFile(source, buffer_size=2**23, pre_buffer=False)
            schema = file.schema_arrow
            if not {key, "embedding"} <= set(schema.names):
                raise InputError(f"{location} has the columns {some(schema.names)}. {remedy}")
            element = getattr(schema.field("embedding").type, "value_type", pa.null())
            if not (pa.types.is_floating(element) or pa.types.is_integer(element)):
                raise InputError(f"{location}: embedding is not a list of numbers. {remedy}")
            yield from file.iter_batches(BLOCK_ROWS, columns=[key, "embedding"])
        except pa.ArrowException as error:
            raise InputError(f"Cannot read {location}: {first_line(error)}\n{remedy}") from error
