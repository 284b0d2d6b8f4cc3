"""The one list of what an audit's results depend on.

Each dependency has a hash of its content. The hashes give Dagster its data version, and each asset
its fingerprint. Each also has local files, whose sizes and times show an unchanged audit at once.
"""

import hashlib
import os
import re
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from gaplens.analysis.slices.vocabulary import vocabulary
from gaplens.config.conditions import code_files
from gaplens.data.files import expand, locate
from gaplens.home.state import read_state
from gaplens.models.model import Found
from gaplens.models.shared.thresholds import threshold_table
from gaplens.steps.conditions.jobs import imported_revisions
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import Settings
from gaplens.warehouse.dbt_project import PACKAGED_PROJECT, project_files
from gaplens.warehouse.own.files import own_files

_PACKAGES = [
    Path(__file__).parents[2] / name for name in ("gaplens", "dagster_project", "embeddings")
]


class Dependency(NamedTuple):
    content: Callable[[AuditPlan], object]  # its `repr` is hashed
    # The paths, patterns and URLs that the settings give for it. Some may name nothing.
    named: Callable[[Settings], Iterable[str | Literal[False] | None]] = lambda settings: []
    # The other files and folders that it is read from.
    found: Callable[[AuditPlan], Iterable[str | Path]] = lambda audit: []
    affects_scores: bool = True  # if not, the catalog, vectors and scores outlast a change to it


@cache
def code_version() -> str:
    """A hash of all of gaplens's Python, as this process first saw it."""
    return digest([path.read_bytes() for each in _PACKAGES for path in sorted(each.rglob("*.py"))])


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:24]


def _catalog(audit: AuditPlan) -> object:
    """The order of the rows counts, since stored files refer to rows by position."""
    catalog = audit.catalog
    return catalog.content_hash, catalog.rows_hash, catalog.topics, catalog.grouping


def _catalog_files(settings: Settings) -> list[str | None]:
    dataset = settings.dataset
    return [*dataset.catalog, dataset.exclude, *(group.file for group in settings.groups.values())]


def _photos(audit: AuditPlan) -> object:
    are_read = audit.needs_photos or audit.catalog.grouping.measures
    return (audit.photos.stamps, audit.photos.absent) if are_read else None


def _models(audit: AuditPlan) -> object:
    """A function without a revision counts as changed in every run."""
    return audit.revisions, audit.run.started if audit.may_change_unseen else None


def _label_maps(audit: AuditPlan) -> object:
    jobs = [job for job in audit.jobs.values() if job.model.side_files]
    return [(job.model.read_label_map(job), job.model.class_names(job)) for job in jobs]


def _checkpoint_files(models: Iterable[Found | None]) -> Iterator[str | Path]:
    for model in models:
        if model and model.path:
            yield from _tree(model.path)
            # Another program may point the hub's cache at a newer snapshot.
            for snapshots in (path for path in model.path.parents if path.name == "snapshots"):
                yield from _tree(snapshots.with_name("refs"))


def _code_files() -> Iterator[Path]:
    """gaplens's own files, and the folder that changes when any library is installed. A package's
    folder is left out, since it changes when Python caches bytecode."""
    yield Path(sysconfig.get_path("purelib"))
    yield from PACKAGED_PROJECT.rglob("*")
    for package in _PACKAGES:
        yield from (p for p in package.rglob("*") if p.is_file() and "__pycache__" not in p.parts)


# The settings come first: once they have changed, looking further might download a new model.
DEPENDENCIES = {
    "settings": Dependency(
        lambda audit: audit.settings, found=lambda audit: [audit.home.settings_file]
    ),
    "code": Dependency(lambda _: [code_version(), project_files()], found=lambda _: _code_files()),
    # The user's SQL is in the home's folder `models`.
    "SQL": Dependency(lambda audit: own_files(audit.home), named=lambda _: ["models"]),
    "catalog": Dependency(
        _catalog,
        named=_catalog_files,
        found=lambda audit: [file.location for file in audit.catalog.truth_files.values()],
    ),
    "photos": Dependency(
        _photos, found=lambda audit: [photo.location for photo in audit.photos.by_id.values()]
    ),
    "models": Dependency(
        _models,
        named=lambda settings: [p for model in settings.models.values() for p in model.places],
        found=lambda audit: _checkpoint_files(audit.found.values()),
    ),
    # The files of these two are among the models' `places`.
    "label maps": Dependency(_label_maps),
    "thresholds": Dependency(lambda audit: threshold_table(audit.jobs.values()).to_pydict()),
    "prompts": Dependency(
        lambda audit: [audit.prompts.texts(name) for name in audit.settings.prompts],
        named=lambda settings: [prompt.topics for prompt in settings.prompts.values()],
    ),
    "vocabulary": Dependency(
        lambda audit: vocabulary(audit.settings.analysis, audit.files),
        named=lambda settings: [settings.analysis.vocabulary],
        affects_scores=False,
    ),
    # The files of results under conditions are among the models' `places`.
    "conditions": Dependency(
        lambda audit: (audit.conditions, imported_revisions(audit)),
        found=lambda audit: code_files(audit.settings.conditions, audit.home.root),
        affects_scores=False,
    ),
    "topic model": Dependency(
        lambda audit: audit.topic_model and audit.topic_model.revision,
        named=lambda settings: [settings.analysis.topic_model],
        found=lambda audit: _checkpoint_files([audit.topic_model]),
        affects_scores=False,
    ),
}


def content_hash(audit: AuditPlan, name: str) -> str:
    """The hash of one dependency. It is worked out once in a run, so every step sees the same."""
    return audit.run.once(("dependency", name), lambda: digest(DEPENDENCIES[name].content(audit)))


def fingerprint(audit: AuditPlan, up_to_scores: bool = False) -> str:
    """One hash of all dependencies, or of those of the steps up to the scores. It leaves out the
    user's SQL, which counts only for the tables that are made from it."""
    names = [name for name, each in DEPENDENCIES.items() if each.affects_scores or not up_to_scores]
    return digest([content_hash(audit, name) for name in names if name != "SQL"])


def first_change(audit: AuditPlan) -> str | None:
    """The name of the first dependency that is not as the last run saw it, if there is one."""
    recorded = read_state(audit.home.state).dependencies
    names = [name for name in DEPENDENCIES if name in recorded]
    return next((name for name in names if recorded[name] != content_hash(audit, name)), None)


def watched_files(audit: AuditPlan) -> list[str] | None:
    """Every file and folder that the audit depends on. Returns None if their sizes and times would
    not show a change: an input is remote or a function, or has changed since the run began."""
    places = _named_places(audit.settings, audit.home.root)
    found = {str(path) for each in DEPENDENCIES.values() for path in each.found(audit)}
    if audit.may_change_unseen or any("://" in place for place in [*places, *found]):
        return None
    named = {path for place in places for path in _tree(place)}
    if any(os.stat(path).st_ctime_ns > audit.run.started for path in filter(os.path.isfile, named)):
        return None
    return sorted(named | found)


def named_paths(settings: Settings, root: Path) -> set[Path]:
    """The local files and folders that the settings name, and where their links lead."""
    places = _named_places(settings, root)
    if settings.dataset.image_root:
        places.append(locate(settings.dataset.image_root, str(root)))
    paths = [Path(each) for place in places if "://" not in place for each in expand(place)]
    return {each for path in paths for each in (path, path.resolve())}


def _named_places(settings: Settings, root: Path) -> list[str]:
    names = [name for each in DEPENDENCIES.values() for name in each.named(settings) if name]
    # `hf:FOLDER` is a local model, and `hf://...` is a URL.
    return [locate(re.sub("^hf:(?!//)", "", name), str(root)) for name in names]


def _tree(place: str | Path) -> Iterator[str]:
    """A file, or a folder and all in it. For a pattern, the folder that it starts from."""
    top = Path(place)
    while "*" in str(top) and not top.exists():
        top = top.parent
    yield str(top)
    for folder, folders, files in os.walk(top, followlinks=True):
        yield from (os.path.join(folder, name) for name in [*folders, *files])
