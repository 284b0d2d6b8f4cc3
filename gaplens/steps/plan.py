"""What a run works from: a home, its settings, and what they resolve to."""

import hashlib
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from embeddings.models.checkpoints import Checkpoint, resolve
from embeddings.photos.files import Photo
from embeddings.photos.storage import open_binary
from gaplens.base.errors import InputError
from gaplens.data import Catalog, CatalogRequest
from gaplens.data.files import locate
from gaplens.data.photos import Photos
from gaplens.home import Home
from gaplens.models.model import Found, Model, Runnable, WithImageVectors, WithVectors
from gaplens.tasks import Task, task_named

if TYPE_CHECKING:
    from gaplens.steps.settings import Settings

Able = TypeVar("Able", bound=Model)
Value = TypeVar("Value")


@dataclass(eq=False)
class AuditPlan:
    home: Home
    settings: "Settings"
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # Python's, by model
    is_forced: bool = field(default=False, init=False)  # by `--force`
    started: int = field(default_factory=time.time_ns, init=False)  # before anything is read
    # Takes a line of progress. The step under way sets it.
    announce: Callable[[str], None] = field(default_factory=lambda: lambda _: None, init=False)
    _found: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        models = {name: each.settled(self.home.root) for name, each in self.settings.models.items()}
        if models != self.settings.models:
            self.settings = self.settings.model_copy(update={"models": models})

    def once(self, key: Hashable, find: Callable[[], Value]) -> Value:
        """What several steps need, and none should work out again."""
        if key not in self._found:
            self._found[key] = find()
        return self._found[key]

    def locate(self, path: str) -> str:
        """A path or URL from audit.toml, made absolute."""
        return locate(path, str(self.home.root))

    def models(self, able: type[Able]) -> dict[str, Able]:
        return {name: m for name, m in self.settings.models.items() if isinstance(m, able)}

    def prompts_of(self, name: str) -> list[str]:
        return (
            list(self.settings.prompts) if self.settings.models[name].takes_prompts else ["default"]
        )

    @cached_property
    def catalog(self) -> Catalog:
        dataset, groups = self.settings.dataset, self.settings.groups
        needs_labels = any(model.needs_labels for model in self.settings.models.values())
        base = str(self.home.root)
        needs_groups = not (self.settings.analysis.slices and self.models_with_image_vectors)
        return self.task.read_catalog(
            CatalogRequest(
                dataset, base, self.seed, self.needs_photos, groups, needs_labels, needs_groups
            )
        )

    @property
    def task(self) -> Task:
        return task_named(self.settings.dataset.task)

    @cached_property
    def photo_set(self) -> Photos:
        return Photos(self.catalog, self.home.cache, self.settings.embedding.options)

    @property
    def photos(self) -> dict[str, Photo]:
        return self.catalog.photos

    @property
    def photo_stamps(self) -> tuple[dict[Photo, str], dict[Photo, str]]:
        return self.photo_set._stamped

    @property
    def models_with_image_vectors(self) -> list[str]:
        return list(self.models(WithImageVectors))

    @property
    def models_with_vectors(self) -> list[str]:
        """Of topics as well as of images."""
        return list(self.models(WithVectors))

    @property
    def models_with_cells(self) -> list[str]:
        """Appearance is studied in cells of a country's image vectors, so it needs both."""
        return self.models_with_vectors if self.catalog.has_countries else []

    @property
    def needs_photos(self) -> bool:
        return bool(self.models(Runnable))

    @property
    def encodes_photos(self) -> bool:
        return any(model.encodes_photos for model in self.settings.models.values())

    @property
    def may_change_unseen(self) -> bool:
        return any(model.may_change_unseen for model in self.settings.models.values())

    @property
    def is_multi_label(self) -> bool:
        return not self.task.are_labels_exclusive

    @property
    def seed(self) -> int:
        return self.settings.analysis.seed

    @cached_property
    def loadable(self) -> dict[str, Found]:
        """The models that gaplens runs itself, found or downloaded."""
        return {name: model.find(self.home.root) for name, model in self.models(Runnable).items()}

    @cached_property
    def revisions(self) -> dict[str, str]:
        """For each model, a hub commit, a hash of its files, or the name of its results."""
        found = {name: each.revision_in(self, name) for name, each in self.models(Runnable).items()}
        for name, model in self.settings.models.items():
            if model.files:
                digest = hashlib.sha256()
                for path in model.files:
                    with open_binary(self.locate(path)) as file:
                        while chunk := file.read(2**22):
                            digest.update(chunk)
                found[name] = f"sha256:{digest.hexdigest()[:40]}"
        for name, model in self.settings.models.items():
            if model.runs:
                runs = " ".join(sorted(found[run] for run in model.runs))
                found[name] = f"sha256:{hashlib.sha256(runs.encode()).hexdigest()[:40]}"
        return found

    @cached_property
    def topic_model(self) -> Checkpoint | None:
        """The model that compares topic names, where there are cells to use it on."""
        source = self.settings.analysis.topic_model
        if not (source and self.models_with_cells):
            return None
        try:
            return resolve(source if source.startswith("hf:") else f"hf:{source}", self.home.root)
        except InputError as error:
            raise InputError(
                f"{error}\nOnly appearance diversity needs this model: to go without, set "
                "`topic_model = false` under [analysis]."
            ) from error
