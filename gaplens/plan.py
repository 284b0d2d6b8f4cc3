"""What a run works from: a home, its settings, and what they resolve to."""

import hashlib
import time
from dataclasses import dataclass, field
from functools import cached_property

from embeddings.models.answerer import resolve_answerer
from embeddings.models.checkpoints import Checkpoint, resolve
from embeddings.models.generative import Answerer
from embeddings.photos.files import Photo, stamp_photos
from embeddings.photos.storage import open_binary
from gaplens.base.errors import InputError
from gaplens.catalog import Catalog, read_catalog
from gaplens.catalog.files import locate
from gaplens.home import Home
from gaplens.settings import Settings


@dataclass(eq=False)
class AuditPlan:
    home: Home
    settings: Settings
    started: int = field(default_factory=time.time_ns, init=False)  # before anything is read

    def locate(self, path: str) -> str:
        """A path or URL from audit.toml, made absolute."""
        return locate(path, str(self.home.root))

    def models_of_kind(self, *kinds: str) -> list[str]:
        return [name for name, model in self.settings.models.items() if model.kind in kinds]

    @cached_property
    def catalog(self) -> Catalog:
        dataset, groups = self.settings.dataset, self.settings.groups
        # The user's own outcomes have been judged already.
        needs_labels = len(self.models_of_kind("outcomes")) < len(self.settings.models)
        base = str(self.home.root)
        return read_catalog(dataset, base, self.seed, self.needs_photos, groups, needs_labels)

    @cached_property
    def photos(self) -> dict[str, Photo]:
        return {entry.image_id: entry.photo for entry in self.catalog.usable if entry.photo}

    @cached_property
    def photo_stamps(self) -> tuple[dict[Photo, str], dict[Photo, str]]:
        """A stamp for each photo that is there, and a reason for each that is not."""
        return stamp_photos(self.photos.values())

    @property
    def models_with_vectors(self) -> list[str]:
        return self.models_of_kind("encoder", "vectors")

    @property
    def models_with_cells(self) -> list[str]:
        """Appearance is studied in cells of a country's image vectors, so it needs both."""
        return self.models_with_vectors if self.catalog.has_countries else []

    @property
    def needs_photos(self) -> bool:
        return any(model.source for model in self.settings.models.values())

    @property
    def seed(self) -> int:
        return self.settings.analysis.seed

    @cached_property
    def checkpoints(self) -> dict[str, Checkpoint]:
        return {
            name: resolve(
                model.source,
                self.home.root,
                allow_pickle=model.allow_pickle,
                trust_remote_code=model.trust_remote_code,
            )
            for name, model in self.settings.models.items()
            if model.source and model.kind == "encoder"
        }

    @cached_property
    def answerers(self) -> dict[str, Answerer]:
        return {
            name: resolve_answerer(model.source, self.home.root, **model.answerer_options)
            for name, model in self.settings.models.items()
            if model.source and model.kind == "generative"
        }

    @property
    def loadable(self) -> dict[str, Checkpoint | Answerer]:
        """The models that gaplens runs itself, found or downloaded."""
        return {**self.checkpoints, **self.answerers}

    @cached_property
    def revisions(self) -> dict[str, str]:
        """For each model, a hub commit or a hash of its files."""
        found = {name: model.revision for name, model in self.loadable.items()}
        for name, model in self.settings.models.items():
            if model.files:
                digest = hashlib.sha256()
                for path in model.files:
                    with open_binary(self.locate(path)) as file:
                        while chunk := file.read(2**22):
                            digest.update(chunk)
                found[name] = f"sha256:{digest.hexdigest()[:40]}"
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
