"""audit.toml, parsed and checked. docs/settings.md describes each setting."""

from gaplens.model import Model
from gaplens.sections import MAX_LEVELS, Analysis, Dataset, Group, Report
from gaplens.settings.reading import load_settings, parse_settings, read_settings_text
from gaplens.settings.whole import Settings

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
