"""What a run may ask of a model. Each kind in `gaplens.kinds` is a subclass, whose fields are its
settings. Methods take the audit, and the model's `name` in it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from gaplens.sections.base import Section

if TYPE_CHECKING:
    from embeddings.vectors.blocks import Block
    from gaplens.plan import AuditPlan
    from gaplens.steps.results import ResultTable

Rows = tuple[list[dict[str, Any]], list[str]]  # and notes for the user


class Model(Section):
    allow_pickle: bool = False
    trust_remote_code: bool = False

    yields: ClassVar["ResultTable | None"] = None
    needs_labels: ClassVar[bool] = True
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
    def recorded_settings(self) -> dict[str, Any]:
        """For the table `audit_settings`."""
        return {}

    def made_by(self, audit: "AuditPlan", name: str) -> tuple[str | None, str | None]:
        """The device and the precision, for the table `models`."""
        return None, None

    def notes(self, audit: "AuditPlan", name: str) -> list[str]:
        """Warnings, once its results are written."""
        return []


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
        return [*self.files, weights, weights.partition("/")[2]]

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


class WithVectors(Model):
    """Its scores are the cosines of image and topic vectors."""

    def topic_vectors(self, audit: "AuditPlan", name: str, prompt: str) -> list["Block"]:
        raise NotImplementedError

    @classmethod
    def write_image_vectors(cls, audit: "AuditPlan", names: list[str]) -> None:
        """For several models of the kind at once, so that they can share a pass over the photos."""
        raise NotImplementedError
