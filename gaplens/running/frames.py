"""Converts a user's DataFrame to an Arrow table that keeps its values when saved as Parquet."""

import json
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from PIL import Image

from embeddings.photos.decode import original_pixels
from gaplens.base.errors import InputError, first_line
from gaplens.base.values import from_numpy, with_named_index
from gaplens.data.arrays import cells_of
from gaplens.data.files import as_text

_CELLS_TRIED = 20  # the first photos of a column may be damaged


def is_frame(value: object) -> bool:
    """Whether it is a table of pandas, polars or any library with Arrow's stream protocol."""
    return hasattr(value, "__arrow_c_stream__")


def frame_table(frame: Any, name: str) -> pa.Table:
    if isinstance(frame, pd.DataFrame):
        frame = with_named_index(frame)
        table = pa.table([_column(cells) for _, cells in frame.items()], list(map(str, frame)))
    else:
        try:
            table = pa.RecordBatchReader.from_stream(frame).read_all()
        except pa.ArrowException as error:
            raise InputError(
                f"The {type(frame).__name__} for {name} is no table ({first_line(error)}). Give a "
                "DataFrame."
            ) from None
    if len(set(table.column_names)) < table.num_columns:
        raise InputError(f"The DataFrame for {name} has two columns of one name. Drop one.")
    return pa.table([_storable(column) for column in table.columns], table.column_names)


def _column(cells: pd.Series) -> pa.Array:
    """Converts a column. Values without a plain Arrow type, such as paths, become text."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes = pa.array(cells.cat.codes, mask=cells.isna().to_numpy())
        levels = _column(cells.cat.categories.to_series())
        levels = levels.combine_chunks() if isinstance(levels, pa.ChunkedArray) else levels
        return pa.DictionaryArray.from_arrays(codes, levels, ordered=bool(cells.cat.ordered))
    with suppress(pa.ArrowException, OverflowError):
        if not isinstance((column := pa.array(cells)).type, pa.BaseExtensionType):
            return column
    return pa.array(cells.astype(object).map(_cell_text, na_action="ignore"), pa.string())


def _storable(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Converts the types that Parquet would change or refuse, and bytes that are not photos."""
    if pa.types.is_dictionary(column.type):
        whole = column.combine_chunks()
        levels = _storable(pa.chunked_array([whole.dictionary])).combine_chunks()
        if not column.type.ordered:
            return pa.chunked_array([levels.take(whole.indices)])
        # Parquet keeps an order only for text.
        codes = whole.indices.cast(pa.int32())
        names = pa.array(map(as_text, cells_of(pa.chunked_array([levels]))), pa.string())
        return pa.DictionaryArray.from_arrays(codes, names, ordered=True)
    if pa.types.is_string_view(column.type):
        return column.cast(pa.large_string())
    if column.type in (pa.binary(), pa.large_binary(), pa.binary_view()):
        column = column.cast(pa.large_binary()) if column.type == pa.binary_view() else column
        tried = islice((cell.as_py() for cell in column if cell.is_valid), _CELLS_TRIED)
        if not any(map(_is_photo, tried)):
            cells = (cell or b"" for cell in column.to_pylist())
            texts = [cell.decode(errors="backslashreplace") for cell in cells]
            return pa.chunked_array([texts], pa.string())
    return column


def _is_photo(content: bytes) -> bool:
    """Whether the bytes are an image, and not text such as a hash or a label from h5py."""
    try:
        original_pixels(content)
    except OSError:
        return False
    except Image.DecompressionBombError:
        pass
    return True


def _cell_text(cell: object) -> str:
    """A list is written as JSON, so that an item with a comma stays whole."""
    if isinstance(cell, list | tuple | np.ndarray):
        return json.dumps(from_numpy(cell), ensure_ascii=False, default=str)
    return str(cell)
