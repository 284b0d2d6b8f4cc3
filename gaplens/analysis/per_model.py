"""Tables that hold each model's rows."""

from collections.abc import Mapping

import pyarrow as pa


def stacked(schema: pa.Schema, by_model: Mapping[str, pa.Table]) -> pa.Table:
    """With `model` in front. The table has its columns even where there is no model."""
    parts = {"": schema.empty_table(), **by_model}
    return pa.concat_tables(
        table.add_column(0, "model", pa.repeat(model, len(table))) for model, table in parts.items()
    )
