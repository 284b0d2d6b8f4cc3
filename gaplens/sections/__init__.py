"""The sections of audit.toml, each by itself. `gaplens.settings` joins them, and adds [models]."""

from gaplens.sections.groups import MAX_LEVELS, Group
from gaplens.sections.tables import Analysis, Dataset, Embedding, Prompt, Report

__all__ = ["MAX_LEVELS", "Analysis", "Dataset", "Embedding", "Group", "Prompt", "Report"]
