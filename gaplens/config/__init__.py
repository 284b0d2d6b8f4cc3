"""audit.toml, parsed and checked. docs/settings.md describes each setting."""

from gaplens.config.groups import MAX_LEVELS, Group
from gaplens.config.sections import Analysis, Dataset, Embedding, Prompt, Report
from gaplens.config.settings import Settings

__all__ = [
    "MAX_LEVELS",
    "Analysis",
    "Dataset",
    "Embedding",
    "Group",
    "Prompt",
    "Report",
    "Settings",
]
