"""Tables that hold each model's rows."""

from collections.abc import Mapping

import pyarrow as pa


def stacked(schema: pa.Schema, by_model: Mapping[str, pa.Table]) -> pa.Table:
    """Concatenates the models' tables, with a first column `model`. If there are no models, the
    result is empty but still has its columns."""
    parts = {"": schema.empty_table(), **by_model}
    return pa.concat_tables(
        table.add_column(0, "model", pa.repeat(model, len(table))) for model, table in parts.items()
    )
