"""What one model is given when an audit runs or reads it."""

import time
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from embeddings.conditions.condition import CLEAN, Condition
from gaplens.base.errors import section_of
from gaplens.config import Embedding
from gaplens.data.catalog import Catalog
from gaplens.data.photos import Photos
from gaplens.data.rejections import require_few_faults
from gaplens.data.user_files import UserFiles
from gaplens.home import Home
from gaplens.models.prompts import Prompts
from gaplens.models.questions import Questions
from gaplens.models.scope import Scope

Kind = TypeVar("Kind", covariant=True)
Value = TypeVar("Value")


@dataclass(eq=False)
class Run:
    """The state that all steps of one run share."""

    is_forced: bool = False  # by `--force`
    started: int = field(default_factory=time.time_ns)  # before any input is read
    announce: Callable[[str], None] = lambda line: None  # shows a line of progress
    _memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Computes a value the first time that the run asks for this key, and then reuses it."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]


@dataclass(eq=False, frozen=True)
class Job(Generic[Kind]):
    name: str  # of the model, under [models]
    model: Kind
    find: Callable[[], Any]  # returns what `Runnable.find` found, such as a checkpoint
    function: Callable[..., Any] | None  # the callable that `gaplens.run` was given for it
    wanted: Collection[type]  # the types in `outputs.py` that the audit's task can judge
    peers: Sequence["Job[Kind]"]  # the jobs of all models of this kind, including this one

    scope: Scope
    photos: Photos
    prompts: Prompts
    questions: Questions
    files: UserFiles
    embedding: Embedding
    home: Home
    run: Run

    conditions: Sequence[Condition] = ()  # all that gaplens applies to the photos in this audit
    condition: Condition = CLEAN  # the one that this job is for
    # Under a condition: the thresholds that were set on the clean photos, by prompt and topic.
    clean_thresholds: Mapping[tuple[str, str], float] = field(default_factory=dict)
    entry: str | None = None  # the name of its settings under [models], if that is not `name`

    @property
    def catalog(self) -> Catalog:
        return self.scope.catalog

    @property
    def section(self) -> str:
        """The heading of the model's settings in audit.toml, for messages."""
        return section_of(self.entry or self.name)

    @property
    def is_repeated(self) -> bool:
        """Whether gaplens runs the model again, on changed photos. The clean run has then shown
        that its classes are read rightly, so results that look absurd are the model's own."""
        return bool(self.condition.change and self.entry == self.name)

    def file(self, name: str) -> Path:
        """One of this model's Parquet files in the home, such as `image_vectors`."""
        return self.home.model_file(self.name, name)

    def once(self, key: str, compute: Callable[[], Value]) -> Value:
        """Like `Run.once`, with a key that belongs to this model and condition."""
        return self.run.once((self.name, self.condition.name, key), compute)

    def require_few_faults(self, faults: Mapping[str, str]) -> None:
        """Stops the run if too many photos are unusable. `faults` has a reason for each."""
        limit = self.scope.dataset.max_excluded_share
        require_few_faults(self.catalog, faults, limit, self.home.settings_file)
