"""What a run may ask of a model. Each kind in `gaplens.kinds` is a subclass, whose fields are its
settings. Methods take the audit, and the model's `name` in it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from pydantic import field_validator

from gaplens.sections.base import Section, require_known

if TYPE_CHECKING:
    import pyarrow as pa

    from embeddings.vectors.blocks import Block, Matrix
    from gaplens.plan import AuditPlan
    from gaplens.steps.results import ResultTable

# The rows, as a table where they may be millions; and notes for the user.
Rows = tuple["list[dict[str, Any]] | pa.Table", list[str]]
TARGET_RATES = ["false_positive_rate", "true_positive_rate"]


class Model(Section):
    allow_pickle: bool = False
    trust_remote_code: bool = False

    yields: ClassVar["ResultTable | None"] = None
    needs_labels: ClassVar[bool] = True
    gives_one_label: ClassVar[bool] = False  # so it cannot say yes to several, or to none
    takes_prompts: ClassVar[bool] = False
    encodes_photos: ClassVar[bool] = False  # which also hashes them, and measures their quality

    @classmethod
    def required(cls) -> list[str]:
        """The settings that tell an entry of this kind from others."""
        return [name for name, field in cls.model_fields.items() if field.is_required()]

    @classmethod
    def takes(cls, values: Mapping[str, Any]) -> bool:
        """For a kind that shares its required settings with an earlier one: is this entry its?"""
        return True

    @classmethod
    def file_settings(cls) -> list[str]:
        """Those that name a file to import. From Python, each may be a DataFrame."""
        return cls.required()

    @property
    def kind(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @property
    def files(self) -> list[str]:
        return [getattr(self, setting) for setting in self.file_settings()]

    @property
    def origin(self) -> str:
        """What `--model` knows it by, so that it is not added twice."""
        return self.files[0]

    @property
    def places(self) -> list[str]:
        """Every path that it may read, which no run may delete."""
        return self.files

    @property
    def runs(self) -> list[str]:
        """The other models whose mean it is. It then has no results of its own."""
        return []

    @property
    def recorded_settings(self) -> dict[str, Any]:
        """For the table `audit_settings`."""
        return {}

    def made_by(self, audit: "AuditPlan", name: str) -> tuple[str | None, str | None]:
        """The device and the precision, for the table `models`."""
        return None, None

    def phrase_vectors(
        self, audit: "AuditPlan", name: str, phrases: list[str]
    ) -> "dict[str, Matrix] | None":
        """In the space of its image vectors, where it can read any text. They describe slices."""
        return None

    def notes(self, audit: "AuditPlan", name: str) -> list[str]:
        """Warnings, once its results are written."""
        return []


class Thresholded(Model):
    """It scores every topic, so a threshold can turn each score into a yes or a no."""

    # A score; a file with one for each topic; or a rate to reach, as {false_positive_rate = 0.05}.
    threshold: float | str | dict[str, float] | None = None

    @field_validator("threshold")
    @classmethod
    def _one_target(cls, threshold: Any) -> Any:
        if isinstance(threshold, dict):
            require_known(threshold, TARGET_RATES)
            if len(threshold) != 1 or not 0 <= min(threshold.values()) <= 1:
                raise ValueError(
                    "give one rate from 0 to 1, such as { false_positive_rate = 0.05 }"
                )
        return threshold

    @property
    def places(self) -> list[str]:
        return [*super().places, *[str(self.threshold)] * isinstance(self.threshold, str)]


class Found(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def revision(self) -> str: ...
    @property
    def path(self) -> Path | None: ...


class Runnable(Model):
    """gaplens runs it on the photos. Any other model was run elsewhere, and comes as files."""

    source: str

    @classmethod
    def file_settings(cls) -> list[str]:
        return []

    @property
    def origin(self) -> str:
        return self.source

    @property
    def places(self) -> list[str]:
        weights = self.source.rpartition(":")[2]  # FOLDER, or ARCHITECTURE/FILE
        return [*super().places, weights, weights.partition("/")[2]]

    def find(self, base: Path) -> Found:
        """Downloads it if need be, and loads nothing. Local paths start from `base`."""
        raise NotImplementedError

    def caches(self, audit: "AuditPlan", name: str) -> list[Path]:
        """The folders that `gaplens prune` must keep."""
        raise NotImplementedError


class WithRows(Model):
    """Its results are rows of one of the tables in `gaplens.steps.results`."""

    yields: ClassVar["ResultTable"]

    def read(self, audit: "AuditPlan", name: str) -> Rows:
        raise NotImplementedError


class WithVectors(Thresholded):
    """Its scores are the cosines of image and topic vectors."""

    def topic_vectors(self, audit: "AuditPlan", name: str, prompt: str) -> list["Block"]:
        raise NotImplementedError

    @classmethod
    def write_image_vectors(cls, audit: "AuditPlan", names: list[str]) -> None:
        """For several models of the kind at once, so that they can share a pass over the photos."""
        raise NotImplementedError
