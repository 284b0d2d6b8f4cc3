"""Several runs of one recipe, such as five seeds, reported as their mean."""

from typing import Annotated, Any

from pydantic import Field

from gaplens.models.model import Model


class Replicates(Model):
    replicates: Annotated[list[str], Field(min_length=2)]

    needs_labels = False

    @classmethod
    def file_settings(cls) -> list[str]:
        return []

    @property
    def runs(self) -> list[str]:
        return self.replicates

    @property
    def origin(self) -> str:
        return ", ".join(self.replicates)

    @property
    def recorded_settings(self) -> dict[str, Any]:
        return {"replicates": self.replicates}
