"""The groups, written for dbt, which cuts the bins and names the levels."""

import numpy as np
import pyarrow as pa

from embeddings.photos.quality import ENDS
from gaplens.data import Catalog
from gaplens.data.levels import axis_values, spelled_order

_AXES = pa.schema(
    {
        "axis": pa.string(),
        "measure": pa.string(),
        "is_built_in": pa.bool_(),
        "bins": pa.int64(),
        "cuts": pa.list_(pa.float64()),
        "names": pa.list_(pa.string()),
        "level_order": pa.list_(pa.string()),
        "low_end": pa.string(),
        "high_end": pa.string(),
    }
)
_ATTRIBUTES = pa.schema(
    {"catalog_row": pa.int64(), "axis": pa.string(), "text": pa.string(), "number": pa.float64()}
)
_PARTS = pa.schema(
    {
        "dimension": pa.string(),
        "position": pa.int64(),
        "is_built_in": pa.bool_(),
        "reference": pa.string(),
        "parts": pa.int64(),
        "part": pa.int64(),
        "axis": pa.string(),
    }
)


def grouping_tables(catalog: Catalog) -> dict[str, pa.Table]:
    grouping, rows = catalog.grouping, len(catalog.rows)
    axes, attributes = [], [_ATTRIBUTES.empty_table()]
    for name, axis in grouping.axes.items():
        group, values = axis.group, axis_values(catalog.rows, grouping, name)
        low_end, high_end = ENDS.get(axis.measure or "", (None, None))
        axes.append(
            {
                "axis": name,
                "measure": axis.measure,
                "is_built_in": axis.is_built_in,
                "bins": group.bin_count,
                "cuts": group.bins if isinstance(group.bins, list) else None,
                "names": group.names,
                "level_order": group.order and spelled_order(group.order, values),
                "low_end": low_end,
                "high_end": high_end,
            }
        )
        texts, numbers = ([None] * rows, values) if group.bins else (values, [None] * rows)
        columns = {
            "catalog_row": np.arange(rows),
            "axis": pa.repeat(name, rows),
            "text": pa.array(texts, pa.string()),
            "number": pa.array(numbers, pa.float64()),
        }
        attributes.append(pa.table(columns, schema=_ATTRIBUTES))
    parts = [
        {
            "dimension": dimension,
            "position": position,
            "is_built_in": grouping.is_built_in(dimension),
            "reference": grouping.references.get(dimension),
            "parts": len(names),
            "part": part,
            "axis": name,
        }
        for position, (dimension, names) in enumerate(grouping.dimensions.items(), 1)
        for part, name in enumerate(names, 1)
    ]
    return {
        "axes": pa.Table.from_pylist(axes, _AXES),
        "attributes": pa.concat_tables(attributes),
        "dimension_parts": pa.Table.from_pylist(parts, _PARTS),
    }
