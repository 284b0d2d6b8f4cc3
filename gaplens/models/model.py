"""What an audit may ask of a model.

Each kind of model is a subclass of `Model`, and its fields are its settings under [models.NAME].
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from embeddings.options import Options
from embeddings.photos.storage import open_binary
from embeddings.vectors.blocks import Block, Matrix
from gaplens.config.base import Section
from gaplens.models.job import Job
from gaplens.models.outputs import Output

if TYPE_CHECKING:
    import pandas as pd


class MapRow(NamedTuple):
    place: str  # the file and the row, for messages
    topic: str
    spellings: list[str]  # of one class: its number, its name, or both


class LabelMap(NamedTuple):
    rows: list[MapRow]
    notes: list[str]
    has_imagenet_numbers: bool  # by the heading of its column of classes


class Model(Section):
    allow_pickle: bool = False
    trust_remote_code: bool = False
    # With these two, the entry is no model of its own. It has another's results under a condition.
    of: str | None = None
    condition: str | None = None

    gives: ClassVar[tuple[type[Output], ...]] = ()  # `read` returns one of these
    needs_labels: ClassVar[bool] = True
    result_noun: ClassVar[str] = "row"  # what its `files` hold for each image, for messages
    takes_prompts: ClassVar[bool] = False
    encodes_photos: ClassVar[bool] = False  # which also hashes them and measures their quality
    # The step that writes its image vectors, if it has any. Kinds that name one step share it.
    vector_step: ClassVar[str | None] = None

    # Its settings.

    @classmethod
    def required(cls) -> list[str]:
        """The settings with no default. They tell an entry of this kind from other entries."""
        return [name for name, field in cls.model_fields.items() if field.is_required()]

    @classmethod
    def accepts(cls, entry: Mapping[str, Any]) -> bool:
        """Whether an entry is of this kind, for kinds that have the same required settings."""
        return True

    @classmethod
    def file_settings(cls) -> list[str]:
        """The settings that name a file of results. In Python, each may be a DataFrame."""
        return cls.required()

    def kind_by_architecture(self, base: Path) -> str | None:
        """The kind that the model's own files show it to be. Local paths start from `base`."""
        return None

    @property
    def kind(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @property
    def files(self) -> list[str]:
        """The files of its results."""
        return [getattr(self, setting) for setting in self.file_settings()]

    @property
    def side_files(self) -> list[str]:
        """The files that say how to read its results, such as a label map."""
        return []

    @property
    def places(self) -> list[str]:
        """Every path that it may read. No run may delete these."""
        return [*self.files, *self.side_files]

    @property
    def origin(self) -> str:
        """What identifies it to `--model`, so that the same model is not added twice."""
        return self.files[0]

    @property
    def runs(self) -> list[str]:
        """The models that it is the mean of. If there are any, it has no output of its own."""
        return []

    @property
    def recorded_settings(self) -> dict[str, Any]:
        """The settings that go into the table `audit_settings`."""
        return {}

    @property
    def may_change_unseen(self) -> bool:
        """Whether the model could change without gaplens knowing, so no result can be reused."""
        return False

    # Its results as an array, for `by_group`.

    @classmethod
    def suits(cls, values: "pd.DataFrame", truth: "pd.DataFrame") -> bool:
        """Whether these results must be of this kind, where the task allows several kinds."""
        return False

    @classmethod
    def as_file(cls, values: "pd.DataFrame", truth: "pd.DataFrame") -> "pd.DataFrame":
        """The results with the headings of this kind's file. Only a column that the user named
        has text for its name."""
        return values

    @classmethod
    def classes_in(cls, values: "pd.DataFrame") -> list[str]:
        """The classes that these results choose among, if their columns show that."""
        return []

    # Its classes.

    def class_names(self, job: Job) -> Sequence[str] | None:
        """All of its own classes in order, if the settings or its files list them."""
        return None

    def read_label_map(self, job: Job) -> LabelMap | None:
        return None

    def named_topics(self, job: Job) -> Collection[str] | None:
        """The topics that it has a class for, or None for all. The audit leaves out the others."""
        return None

    # Its output.

    def revision_in(self, job: Job) -> str:
        """The name that the tables and the report give to this state of the model."""
        digest = hashlib.sha256()
        for location in map(job.files.locate, self.files):
            with open_binary(location) as file:
                while chunk := file.read(2**22):
                    digest.update(chunk)
        return f"sha256:{digest.hexdigest()[:40]}"

    def check_cache(self, job: Job) -> None:
        """Raises before the run starts, if the model's cached results must not be used."""

    def read(self, job: Job) -> Output:
        raise NotImplementedError

    def photo_faults(self, job: Job) -> Mapping[str, str]:
        """Why some photos could not be shown to it, by image id."""
        return {}

    def made_by(self, job: Job) -> tuple[str | None, str | None]:
        """The device and the precision that it ran with, for the table `models`."""
        return None, None

    def notes(self, job: Job) -> list[str]:
        """Warnings for the user, once its results are written."""
        return []

    # Its vectors, if it has a `vector_step`.

    @classmethod
    def write_image_vectors(cls, jobs: Sequence[Job]) -> None:
        """Writes each job's file `image_vectors`. It gets all models of the step at once, so that
        they can share one pass over the photos."""
        raise NotImplementedError

    def prompt_names(self, job: Job) -> list[str]:
        """The prompts that it has topic vectors for."""
        return job.prompts.names if self.takes_prompts else ["default"]

    def topic_vectors(self, job: Job, prompt: str) -> list[Block]:
        """A unit vector for each topic, from a kind that gives `Cosines`."""
        raise NotImplementedError

    def topic_scores(self, job: Job, topics: list[str]) -> Iterable[Block] | None:
        """Each image's log-probabilities, from a kind with no topic vectors. The review uses them
        to find suspect labels."""
        return None

    def phrase_vectors(self, job: Job, phrases: list[str]) -> dict[str, Matrix] | None:
        """A vector for each phrase, if the model can embed any text. They describe slices."""
        return None


class Found(Protocol):
    """A model that is ready to load, such as a downloaded checkpoint."""

    @property
    def source(self) -> str: ...
    @property
    def revision(self) -> str: ...
    @property
    def path(self) -> Path | None: ...


class Runnable(Model):
    """A model that gaplens runs on the photos. Any other was run elsewhere, and comes as files."""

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

    @property
    def permissions(self) -> dict[str, bool]:
        """What loading it may do, as keyword arguments."""
        return self.model_dump(include={"allow_pickle", "trust_remote_code"})

    def find(self, base: Path) -> Found:
        """Downloads the model if need be, but does not load it. Local paths start from `base`."""
        raise NotImplementedError

    def revision_in(self, job: Job) -> str:
        found: Found = job.find()
        return found.revision

    def caches(self, name: str, found: Any, root: Path, options: Options) -> list[Path]:
        """The folders under `root` that `gaplens prune` must keep for it."""
        raise NotImplementedError
