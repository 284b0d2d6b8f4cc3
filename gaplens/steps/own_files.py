"""Keeps a run away from the user's files: those that gaplens did not write, and those that the
settings name, even where gaplens wrote them."""

from collections.abc import Collection
from pathlib import Path

from gaplens.base.errors import InputError, some
from gaplens.data.files import expand
from gaplens.home import released
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse.dbt_project import check_project_is_free

CACHES = ["images", "texts", "sentences", "answers", "functions", "photos", "figures"]


def make_way(audit: AuditPlan, folder: Path, wanted: Collection[Path] = ()) -> None:
    """Claims the `wanted` files, and deletes our others in the folder, unless they are inputs."""
    written = audit.home.written
    written.claim(*wanted)
    if stale := [path for path in written.under(folder) if path not in wanted]:
        # A folder further up, such as an `image_root` that holds the whole home, keeps nothing.
        named = named_paths(audit) - {*folder.parents}
        written.delete(p for p in stale if named.isdisjoint([p, p.resolve(), *p.parents]))


def check_outputs_are_free(audit: AuditPlan) -> None:
    """Each write is checked as it comes. This refuses the usual names before the first of them."""
    home, settings = audit.home, audit.settings
    names = released.step_files(home.root, [], [])
    for model in audit.models_with_image_vectors:
        prompts = [*settings.prompts] if model in audit.models_with_vectors else []
        names += released.step_files(home.root, [model], prompts)
    names += [*released.build_files(home.root), *released.output_files(home.root, settings.models)]
    if settings.analysis.remedies:
        names += {*released.remedy_files(home.root, audit.models_with_vectors)} - named_paths(audit)
    folders = [home.history, *(home.cache / cache for cache in CACHES)]
    if not settings.report.photos:
        folders.append(home.private)
    home.written.require_free(names, folders)
    check_project_is_free(home)
    scores = home.parquet / "scores"
    if others := sorted({*scores.glob("*.parquet")}.difference(home.written.under(scores))):
        raise InputError(
            f"gaplens did not write {some(others)}, and would read every Parquet file in that "
            "folder as this audit's scores. Move what is yours elsewhere, or use another --home."
        )


def check_inputs_are_safe(audit: AuditPlan) -> None:
    """Refuses an input that is one of the files which each run writes afresh."""
    home = audit.home
    rewritten = {*home.written.under(home.dbt, home.parquet, home.report, home.private)}
    rewritten -= {*home.written.under(home.parquet / "models")}
    if named := sorted(rewritten & named_paths(audit)):
        raise InputError(
            f"{named[0]} lies where each run writes afresh, so this run would destroy it. Copy "
            f"it elsewhere, and name the copy in {home.settings_file}."
        )


def named_places(audit: AuditPlan) -> list[str]:
    """The files, folders, patterns and URLs of the settings. Some may name nothing."""
    settings = audit.settings
    names = [*settings.dataset.catalog, settings.dataset.image_root, settings.analysis.topic_model]
    names += [settings.dataset.exclude, *(prompt.topics for prompt in settings.prompts.values())]
    names += [settings.analysis.vocabulary, *(group.file for group in settings.groups.values())]
    names += [place for model in settings.models.values() for place in model.places]
    return [audit.files.locate(name.removeprefix("hf:")) for name in names if name]


def named_paths(audit: AuditPlan) -> set[Path]:
    """Each as it is named, and where its links lead."""
    places = named_places(audit)
    paths = [Path(each) for place in places if "://" not in place for each in expand(place)]
    return {each for path in paths for each in (path, path.resolve())}
