"""A gate's settings as a run recorded them. This module does not import pydantic, so an audit's
summary can ask cheaply whether there are any."""

import json
from typing import Any

from gaplens.warehouse import Database, records


def recorded_settings(database: Database, section: str) -> dict[str, Any]:
    """The settings of this section of audit.toml that had a value in the warehouse's run."""
    query = "from audit_settings where starts_with(setting, ?) and value != 'null'"
    return {
        row["setting"].removeprefix(f"{section}."): json.loads(row["value"])
        for row in records(database, query, f"{section}.")
    }
