"""What a run may ask of a model. Each kind in `gaplens.models` is a subclass, whose fields are its
settings. Methods take the audit, and the model's `name` in it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol

from pydantic import Field, field_validator

from embeddings.models import imagenet
from gaplens.config.base import Section, require_known

if TYPE_CHECKING:
    import pyarrow as pa

    from embeddings.vectors.blocks import Block, Matrix
    from gaplens.steps.plan import AuditPlan
    from gaplens.steps.results import Results, ResultTable

# The rows, as a table or a stream of tables where they may be millions; and notes for the user.
Rows = tuple["list[dict[str, Any]] | pa.Table | Iterator[pa.Table]", list[str]]


class Model(Section):
    allow_pickle: bool = False
    trust_remote_code: bool = False

    yields: ClassVar["ResultTable | None"] = None
    also_yields: ClassVar[tuple["ResultTable", ...]] = ()  # beside that table, or in its place
    needs_labels: ClassVar[bool] = True
    gives_one_label: ClassVar[bool] = False  # so it cannot say yes to several, or to none
    judges_pairs: ClassVar[bool] = False  # of photos, and so no single ones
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
        return [*self.files, *self.side_files]

    @property
    def side_files(self) -> list[str]:
        """Those that say how to read its results, and are no part of its revision."""
        return []

    @property
    def runs(self) -> list[str]:
        """The other models whose mean it is. It then has no results of its own."""
        return []

    @property
    def recorded_settings(self) -> dict[str, Any]:
        """For the table `audit_settings`."""
        return {}

    @property
    def tables(self) -> list["ResultTable"]:
        return [self.yields, *self.also_yields] if self.yields else []

    @property
    def may_change_unseen(self) -> bool:
        """Whether nothing tells that it is as it was, so that no earlier result of it stands."""
        return False

    def settled(self, base: Path) -> "Model":
        """Itself, or the kind that its files show it to be. Local paths start from `base`."""
        return self

    def named_topics(self, audit: "AuditPlan", name: str) -> Collection[str] | None:
        """Where it can name only some topics. The others are left out for every model."""
        return None

    def photo_faults(self, audit: "AuditPlan") -> Mapping[str, str]:
        """Why it could not be shown some images, where its results do not say."""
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

    target_rates: ClassVar[tuple[str, ...]] = ("false_positive_rate", "true_positive_rate")
    is_distance: ClassVar[bool] = False  # its scores are the user's numbers, negated

    @field_validator("threshold")
    @classmethod
    def _one_target(cls, threshold: Any) -> Any:
        if isinstance(threshold, dict):
            require_known(threshold, cls.target_rates)
            if len(threshold) != 1 or not 0 <= min(threshold.values()) <= 1:
                raise ValueError(
                    f"give one rate from 0 to 1, such as {{ {cls.target_rates[0]} = 0.05 }}"
                )
        return threshold

    @property
    def side_files(self) -> list[str]:
        return [*super().side_files, *[str(self.threshold)] * isinstance(self.threshold, str)]


class WithClasses(Model):
    """It has classes of its own, which count as topics by `label_map`, or else by their names."""

    label_map: Annotated[str, Field(min_length=1)] | None = None
    # Their names, in the order of its outputs: a list, a file of lines, or such as "imagenet-1k".
    classes: Annotated[list[str] | str, Field(min_length=1)] | None = None

    @property
    def side_files(self) -> list[str]:
        given = [self.label_map, None if self.classes in imagenet.SUBSETS else self.classes]
        return [*super().side_files, *(each for each in given if isinstance(each, str))]

    @property
    def recorded_settings(self) -> dict[str, Any]:
        shaping = {"label_map", "classes", "activation", "other_classes", "image_size"}
        return super().recorded_settings | self.model_dump(include=shaping, exclude_none=True)

    def class_names(self, audit: "AuditPlan", name: str) -> Sequence[str] | None:
        """All of them in order, where the settings or the model's files say."""
        raise NotImplementedError

    def class_facts(self, audit: "AuditPlan", name: str) -> object:
        """What the files of these settings hold, for a fingerprint."""
        raise NotImplementedError


class WithOneLabel(WithClasses):
    """It may give each image one class, and so need not show which others it has."""

    other_classes: bool | None = None  # whether it chooses among more than the audit's topics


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

    def revision_in(self, audit: "AuditPlan", name: str) -> str:
        """What the tables and the report call this state of the model."""
        return audit.loadable[name].revision

    def caches(self, audit: "AuditPlan", name: str) -> list[Path]:
        """The folders that `gaplens prune` must keep."""
        raise NotImplementedError


class WithRows(Model):
    """Its results are rows of one of the tables in `gaplens.steps.results`."""

    yields: ClassVar["ResultTable"]

    def read(self, audit: "AuditPlan", name: str) -> Rows:
        raise NotImplementedError

    def read_all(self, audit: "AuditPlan", name: str) -> "Results":
        """A kind with `also_yields` defines this in place of `read`."""
        return {self.yields: self.read(audit, name)}


class WithImageVectors(Model):
    """It has a unit vector for each image, in `home.model_file(name, "image_vectors")`."""

    @property
    def vector_step(self) -> str:
        """The kind in whose step its vectors are written."""
        return self.kind

    @classmethod
    def write_image_vectors(cls, audit: "AuditPlan", names: list[str]) -> None:
        """For several models of the step at once, so that they can share a pass over the photos."""
        raise NotImplementedError

    def topic_scores(
        self, audit: "AuditPlan", name: str, topics: list[str]
    ) -> Iterable["Block"] | None:
        """Each image's log-probabilities, by which a model with no topic vectors doubts labels."""
        return None


class WithVectors(WithImageVectors, Thresholded):
    """Its scores are the cosines of image and topic vectors."""

    def topic_vectors(self, audit: "AuditPlan", name: str, prompt: str) -> list["Block"]:
        raise NotImplementedError
