"""The small install's metadata, so that each dependency is written down once."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement


class FromTheWholeProject(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        text = (Path(self.root).parent / "pyproject.toml").read_text(encoding="utf-8")
        whole = tomllib.loads(text)["project"]
        metadata.update({name: whole[name] for name in metadata["dynamic"]})
        metadata["dependencies"] = [
            each
            for each in whole["dependencies"]
            if Requirement(each).name not in self.config["without"]
        ]
