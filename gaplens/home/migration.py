"""Brings a home of an earlier release, or a new one, to today's layout.

Earlier releases kept their working state beside the user's files, in cache/, parquet/, build/ and
dagster/. The migration first saves a plan of what to do with each file, and then carries it out.
Every step can be repeated, so after a kill the next run finishes the saved plan.
"""

import glob
import hashlib
import json
import os
import re
import shutil
import sys
import tomllib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from embeddings.cache.shards import CACHE_KINDS, cache_files, is_cache_folder
from gaplens.base.errors import InputError
from gaplens.base.files import delete_scratch_files, is_plain_file, write_bytes
from gaplens.home import released
from gaplens.home.format import FORMAT_FILE, FORMAT_VERSION, read_format
from gaplens.home.work import PLAN, WORK_FOLDER, run_lock
from gaplens.home.written import Written, remove_empty_folders

_WORKING_STATE = re.compile("build/|dagster/|parquet/(?!scores/)")


@dataclass
class Plan:
    """Every path is relative to the home."""

    outputs: list[str] = field(default_factory=list)  # these stay, and enter the record
    moves: dict[str, str] = field(default_factory=dict)  # each file's new place
    kept: list[str] = field(default_factory=list)  # these are copied, since the user needs them too
    links: dict[str, str] = field(default_factory=dict)  # each new link's target
    deletions: list[str] = field(default_factory=list)
    has_old_settings: bool = False


def migrate(root: Path) -> None:
    """The caller holds the home's lock."""
    saved = root / WORK_FOLDER / PLAN
    # Until the home is stamped nothing has moved, and an earlier release may have written more.
    if not (saved.exists() and read_format(root) == FORMAT_VERSION):
        old_lock = root / ".lock"
        may_be_in_use = released.is_released_home(root) and released.is_lock(old_lock)
        with run_lock(old_lock, root) if may_be_in_use else nullcontext():
            plan = _plan(root)
            _named_by_settings(root, plan)  # unreadable settings stop it before any change
            write_bytes(saved, json.dumps(asdict(plan)).encode())
            write_bytes(root / FORMAT_FILE, json.dumps({"format": FORMAT_VERSION}).encode())
    plan = Plan(**json.loads(saved.read_bytes()))
    _carry_out(root, plan)
    saved.unlink()
    if plan.has_old_settings:
        print(f"Migrated {root} to format {FORMAT_VERSION}.", file=sys.stderr)


def _plan(root: Path) -> Plan:
    wrote = released.written_names(root)
    files = sorted(name for name in wrote if is_plain_file(root / name))
    plan = Plan(outputs=[name for name in files if not _WORKING_STATE.match(name)])
    if not released.is_released_home(root):  # it is new, or has lost its work folder
        return plan
    plan.has_old_settings = True
    for name in filter(_WORKING_STATE.match, files):
        if name == "parquet/report-digests.json":
            plan.moves[name] = _hidden("report-digests.json")
        elif name.startswith("parquet/") and name.endswith(".parquet"):
            plan.moves[name] = _hidden("sources" + name.removeprefix("parquet"))
        else:
            plan.deletions.append(name)
    plan.deletions += _names(root, released.leftovers(root, wrote))
    _plan_cache(root, root / "cache", plan)
    if "dagster/history/" in wrote:
        _plan_dagster(root, plan)
    return plan


def _plan_cache(root: Path, folder: Path, plan: Plan) -> None:
    """Moves the shards in and below this folder. What is on another disk stays there."""
    name = folder.relative_to(root).as_posix()
    if folder.is_symlink() or folder.is_mount():
        _plan_link(root, name, plan)
    elif name == "cache":
        for kind in CACHE_KINDS:
            _plan_cache(root, folder / kind, plan)
    elif is_cache_folder(folder):
        plan.moves |= {each: _hidden(each) for each in _names(root, cache_files(folder))}
    else:
        for each in filter(is_cache_folder, folder.glob("*")):
            _plan_cache(root, each, plan)


def _plan_dagster(root: Path, plan: Plan) -> None:
    """Moves Dagster's record of runs. An edited dagster.yaml stays, and its copy takes effect."""
    name = "dagster/dagster.yaml"
    runs, settings = _names(root, released.dagster_files(root)), root / name
    plan.moves |= {each: _hidden(each) for each in runs}
    if not settings.is_file():
        return
    content = settings.read_bytes()
    if released.DAGSTER_MARK not in content:  # gaplens was a guest in the user's own instance
        plan.kept += runs
    if settings.is_symlink():
        _plan_link(root, name, plan)
    elif hashlib.sha256(content).hexdigest() in released.DAGSTER_SETTINGS:
        plan.deletions.append(name)
    else:
        plan.moves[name] = _hidden(name)
        plan.kept.append(name)


def _plan_link(root: Path, name: str, plan: Plan) -> None:
    """Plans a link in the work folder that leads where this link, or mount point, does."""
    path = root / name
    target = os.readlink(path) if path.is_symlink() else path.name
    way_back = os.path.relpath(path.parent, (root / _hidden(name)).parent)
    plan.links[_hidden(name)] = os.path.join(way_back, target)  # an absolute target stays as it is


def _carry_out(root: Path, plan: Plan) -> None:
    named = _named_by_settings(root, plan) | set(plan.kept)
    for name, target in plan.links.items():
        if not os.path.lexists(root / name):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).symlink_to(target)
    for old, new in plan.moves.items():
        if (root / old).exists():
            (root / new).parent.mkdir(parents=True, exist_ok=True)
            transfer = shutil.copy2 if old in named else shutil.move
            transfer(root / old, root / new)
    Written(root).adopt(root / name for name in plan.outputs)
    for name in plan.deletions:
        if name not in named:
            (root / name).unlink(missing_ok=True)
    for folder in {(root / name).parent for name in [*plan.moves, *plan.deletions]}:
        delete_scratch_files(folder, "*")
        remove_empty_folders(folder, root)
    if plan.has_old_settings:
        _rename_settings(root / "audit.toml")


def _rename_settings(file: Path) -> None:
    """Formats 1 and 2 took `min_households` under [analysis], which is now only `min_clusters`."""
    text = file.read_text("utf-8-sig") if file.exists() else ""
    analysis = tomllib.loads(text).get("analysis") if "min_households" in text else None
    if not (isinstance(analysis, dict) and "min_households" in analysis):
        return
    if "min_clusters" in analysis:
        document: Any = tomlkit.parse(text)
        del document["analysis"]["min_households"]
        text = tomlkit.dumps(document)
    else:  # The word may be in a comment too. Replacing only the key keeps the line as it was.
        places = (match.span() for match in re.finditer("min_households", text))
        renamed = (f"{text[:start]}min_clusters{text[end:]}" for start, end in places)
        text = next(each for each in renamed if "min_clusters" in tomllib.loads(each)["analysis"])
    write_bytes(file.resolve(), text.encode())


def _named_by_settings(root: Path, plan: Plan) -> set[str]:
    """The files to move or delete that audit.toml names, by path, pattern, link or folder. Every
    string in it is taken for a path, since a false match only leaves a file in place."""
    file, names = root / "audit.toml", [*plan.moves, *plan.deletions]
    if not (names and file.exists()):
        return set()
    try:
        settings = tomllib.loads(file.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is not valid TOML: {error}. Correct that line.") from None
    paths = set()
    for text in _strings(settings):
        path = os.path.expanduser(text.removeprefix("hf:").removeprefix("file://"))
        pattern = "*".join(map(glob.escape, path.split("*")))
        matches = glob.glob(pattern, root_dir=root, recursive=True)
        paths |= {(root / each).resolve() for each in matches}
    paths -= {root, *root.parents}  # an `image_root` that holds the whole home keeps nothing
    real = {name: (root / name).resolve() for name in names}
    return {name for name, path in real.items() if not paths.isdisjoint([path, *path.parents])}


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _hidden(name: str) -> str:
    return f"{WORK_FOLDER}/{name}"


def _names(root: Path, paths: list[Path]) -> list[str]:
    return sorted(path.relative_to(root).as_posix() for path in paths if is_plain_file(path))
