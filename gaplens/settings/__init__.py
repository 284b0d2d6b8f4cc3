"""audit.toml, parsed and checked. docs/settings.md describes each setting."""

from gaplens.settings.groups import MAX_LEVELS, Group
from gaplens.settings.models import Model
from gaplens.settings.reading import load_settings, parse_settings, read_settings_text
from gaplens.settings.sections import Analysis, Dataset, Report, Settings

__all__ = [
    "MAX_LEVELS",
    "Analysis",
    "Dataset",
    "Group",
    "Model",
    "Report",
    "Settings",
    "load_settings",
    "parse_settings",
    "read_settings_text",
]
