"""A gate's settings as a run recorded them in its warehouse."""

import json
from typing import TYPE_CHECKING, Any

from gaplens.warehouse import Database, records

if TYPE_CHECKING:
    from gaplens.config import Requirements


def recorded_settings(database: Database, section: str) -> dict[str, Any]:
    """The settings of this section of audit.toml that had a value in the warehouse's run."""
    query = "from audit_settings where starts_with(setting, ?) and value != 'null'"
    return {
        row["setting"].removeprefix(f"{section}."): json.loads(row["value"])
        for row in records(database, query, f"{section}.")
    }


def recorded_requirements(database: Database) -> "Requirements | None":
    """The run's `[requirements]`, or None if they set no limit."""
    if not (settings := recorded_settings(database, "requirements")):
        return None
    from gaplens.config import Requirements  # pydantic is slow to import

    requirements = Requirements(**settings)
    return requirements if requirements.has_any else None
