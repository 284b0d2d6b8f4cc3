"""The groups, written for dbt, which cuts the bins and names the levels."""

import pyarrow as pa

from embeddings.photos.quality import ENDS
from gaplens.data.arrays import TEXT, distinct
from gaplens.data.grouping import Grouping
from gaplens.data.levels import spelled_order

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


def grouping_tables(rows: pa.Table, grouping: Grouping) -> dict[str, pa.Table]:
    """dbt's sources `axes`, `attributes` and `dimension_parts`."""
    axes, attributes = [], [_ATTRIBUTES.empty_table()]
    for name, axis in grouping.axes.items():
        group, values = axis.group, grouping.values(rows, name)
        low_end, high_end = ENDS.get(axis.measure or "", (None, None))
        axes.append(
            {
                "axis": name,
                "measure": axis.measure,
                "is_built_in": axis.is_built_in,
                "bins": group.bin_count,
                "cuts": group.bins if isinstance(group.bins, list) else None,
                "names": group.names,
                "level_order": group.order and spelled_order(group.order, distinct(values)),
                "low_end": low_end,
                "high_end": high_end,
            }
        )
        columns = {
            "catalog_row": rows["catalog_row"],
            "axis": pa.repeat(name, len(rows)),
            "text": pa.nulls(len(rows), TEXT) if group.bins else values,
            "number": values if group.bins else pa.nulls(len(rows), pa.float64()),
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
