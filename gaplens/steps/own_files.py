"""gaplens never deletes a file that the settings name, even where it wrote that file itself."""

import re
import shutil
from pathlib import Path

import yaml  # type: ignore[import-untyped]

from gaplens.base.errors import InputError
from gaplens.catalog.files import expand
from gaplens.plan import AuditPlan
from gaplens.warehouse.dbt_project import project_files


def remove_unless_named(audit: AuditPlan, folder: Path) -> None:
    """Deletes the folder, but for what the settings name in it."""
    named = named_paths(audit)

    def remove(path: Path) -> None:
        if path in named:
            return
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif any(each.is_relative_to(path) for each in named):
            for child in path.iterdir():
                remove(child)
        else:
            shutil.rmtree(path)

    if folder.exists():
        remove(folder)


def check_inputs_are_safe(audit: AuditPlan) -> None:
    """Refuses an input that lies where each run writes afresh."""
    home = audit.home
    rewritten = [home.dbt, home.parquet / "scores", home.parquet / "tables"]
    rewritten += [home.report / part for part in ("figures", "data", "cards")]
    for path in sorted(named_paths(audit)):
        is_source = path.parent == home.parquet and path.stem in _source_names()
        if is_source or any(path.is_relative_to(folder) for folder in rewritten):
            raise InputError(
                f"{path} lies where each run writes afresh, so this run would destroy it. Copy it "
                f"elsewhere, and name the copy in {home.settings_file}."
            )


def _source_names() -> set[str]:
    # Few of the files declare sources, and parsing the rest would take a second.
    files = [text for text in project_files().values() if re.search(rb"(?m)^sources:", text)]
    sources = [source for text in files for source in yaml.safe_load(text)["sources"]]
    return {table["name"] for source in sources for table in source["tables"]}


def named_places(audit: AuditPlan) -> list[str]:
    """The files, folders, patterns and URLs of the settings. Some may name nothing."""
    settings = audit.settings
    names = [*settings.dataset.catalog, settings.dataset.image_root, settings.analysis.topic_model]
    names += [settings.dataset.exclude, *(prompt.topics for prompt in settings.prompts.values())]
    names += [place for model in settings.models.values() for place in model.places]
    return [audit.locate(name.removeprefix("hf:")) for name in names if name]


def named_paths(audit: AuditPlan) -> set[Path]:
    """Each as it is named, and where its links lead."""
    places = named_places(audit)
    paths = [Path(each) for place in places if "://" not in place for each in expand(place)]
    return {each for path in paths for each in (path, path.resolve())}
