"""Turns a request into the text of audit.toml."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import Any

import tomlkit

from embeddings.models import function
from embeddings.models.checkpoints import DEFAULT_SOURCE, SHORT_NAMES
from embeddings.photos.signatures import concealed, without_signatures
from gaplens.base.directions import SETTINGS, flag
from gaplens.base.errors import InputError
from gaplens.config.reading import read_settings_text
from gaplens.data.columns import plain_name, role_of
from gaplens.data.files import locate
from gaplens.home import Home
from gaplens.models.entries import one_file_kinds
from gaplens.models.model import Model
from gaplens.running import demo
from gaplens.running.request import Request
from gaplens.steps.history import kept_runs
from gaplens.steps.settings import Settings, parse_settings
from gaplens.tasks import TASKS, task_named
from gaplens.warehouse import open_warehouse, records


def is_demo(settings: Settings) -> bool:
    return settings.dataset.catalog == [demo.CATALOG] and settings.dataset.synthetic


def demo_text(home: Home) -> str:
    if not home.settings_file.exists():
        document = _new_document()
        document["dataset"]["catalog"] = demo.CATALOG
        document["dataset"]["synthetic"] = True
        return _with_photos(_with_models(home, document, [DEFAULT_SOURCE], {}))
    text = read_settings_text(home.settings_file)
    if not is_demo(parse_settings(text, home.settings_file)):
        raise InputError(f"{home.root} holds an audit of your own. Give the demo another --home.")
    return _with_photos(text)


def _with_photos(text: str) -> str:
    """The demo's pictures are made up, so its report holds them, unless the user has chosen."""
    document: Any = tomlkit.parse(text)
    if "photos" not in (report := document.setdefault("report", tomlkit.table())):
        report["photos"] = True
        report.item("photos").comment("the demo's are made up; remove this for real photos")
    return tomlkit.dumps(document)


def put_demo_aside(home: Home, replacement: str) -> None:
    """Where these settings replace the demo's. Its made-up results must not start their trend."""
    if not home.settings_file.exists():
        return
    text = read_settings_text(home.settings_file)
    old, new = (parse_settings(each, home.settings_file) for each in (text, replacement))
    if not is_demo(old) or new.dataset.catalog == old.dataset.catalog:
        return
    folder = (home.root / demo.CATALOG).parent
    moves = {path: folder / "history" / path.name for path in kept_runs(home)}
    home.written.claim(folder / "audit.toml", *moves.values())
    home.save(folder / "audit.toml", text.encode())
    for path, place in moves.items():
        home.save(place, path.read_bytes())
        home.save(path, None)
    print("This audit replaces the demo in its home.", file=sys.stderr)


def audit_text(home: Home, request: Request) -> str:
    """The home's settings with any new models added, or new settings where it has none."""
    wanted, sources = [stored(home, catalog) for catalog in request.catalogs], request.sources
    named = request.changes.get("models", {})
    first = sources or ([] if any(named.values()) else [DEFAULT_SOURCE])

    def anew() -> str:
        document = _new_document()
        _set_catalog(home, document, wanted)
        return _changed(_with_models(home, document, first, {}), request.changes)

    if wanted and not home.settings_file.exists():
        return anew()
    text = read_settings_text(home.settings_file)
    settings = parse_settings(text, home.settings_file)
    document: Any = tomlkit.parse(text)
    current = [stored(home, locate(path, str(home.root))) for path in settings.dataset.catalog]
    if list(map(concealed, wanted)) == current:
        if wanted != current:  # the same URLs, perhaps signed again
            _set_catalog(home, document, wanted)
    elif wanted:
        if is_demo(settings):
            return anew()
        if home.warehouse.exists():
            raise InputError(
                f"{home.root} is an audit of {', '.join(current)}. Use another --home, or change "
                f"`catalog` in {home.settings_file}."
            )
        _set_catalog(home, document, wanted)
    present = settings.models
    if "models" not in document and (sources or named):
        # The default model stands only where no other is named, or where it already has results.
        sources = [*(DEFAULT_SOURCE for name in present if _has_run(home, name)), *sources]
        present = {}
    return _changed(_with_models(home, document, sources, present), request.changes)


def _has_run(home: Home, model: str) -> bool:
    """`gaplens embed` leaves a model's vectors, but no warehouse."""
    if home.model_file(model, "image_vectors").exists():
        return True
    if not home.warehouse.exists():
        return False
    with open_warehouse(home) as database:
        return bool(records(database, "from models where model = ?", model))


def _changed(text: str, changes: Mapping[str, Mapping[str, Any]]) -> str:
    document: Any = tomlkit.parse(text)
    for section, values in changes.items():
        for name, value in values.items():
            if value is None:
                document.get(section, {}).pop(name, None)
            elif document.get(section, {}).get(name) != value:
                table = document.setdefault(section, tomlkit.table(section == "models"))
                if (section, name) == ("dataset", "columns") and isinstance(value, dict):
                    value = {**table.get(name, {}), **value}  # `label` and `cluster` are in it
                table[name] = _inline(value, below=section == "models")
    if "models" in changes and not document.get("models"):
        raise InputError("That would leave no model. Give one in `models`.")
    return tomlkit.dumps(document)


def _inline(value: Any, below: int = 0) -> Any:
    """Tables from this depth on are written on one line."""
    if not isinstance(value, dict):
        return value
    table = tomlkit.table() if below > 0 else tomlkit.inline_table()
    table.update(
        {name: _inline(each, below - 1) for name, each in value.items() if each is not None}
    )
    return table


def with_grouping(text: str, request: Request) -> str:
    """The settings with the task, columns and rows chosen, and with any groups that they lack."""
    document: Any = tomlkit.parse(text)
    if request.task:
        document["dataset"]["task"] = request.task
    # If a unit has one cluster, the last --cluster counts, as with most flags.
    task = str(document["dataset"].get("task"))
    takes_several = task in TASKS and task_named(task).clusters_per_unit > 1
    clusters = request.clusters if takes_several else request.clusters[-1:]
    roles: dict[str, Sequence[object]] = {
        "topics": request.labels,
        "cluster": [False] if request.has_no_clusters else clusters,
    }
    _set_entries(document["dataset"], "columns", {r: c for r, c in roles.items() if c}, role_of)
    _set_entries(document["dataset"], "where", request.where, plain_name)
    for name in request.by:
        parts = [part.strip() for part in name.split("+") if part.strip()]
        groups = document.setdefault("groups", tomlkit.table())
        groups.setdefault(name, parts if len(parts) > 1 else name)
    return tomlkit.dumps(document)


def _set_entries(
    section: Any, name: str, entries: Mapping[str, Sequence[object]], meaning: Callable[[str], str]
) -> None:
    """Each entry replaces those of the table `name` whose keys have the same meaning."""
    for key, values in entries.items():
        table = section.setdefault(name, tomlkit.inline_table())
        for other in [other for other in table if other != key and meaning(other) == meaning(key)]:
            del table[other]
        table[key] = values[0] if len(values) == 1 else list(values)


def with_directions(home: Home, text: str, request: Request) -> str:
    """The settings with each metric on the list of its direction, and off the other lists."""
    if not request.directions:
        return text
    models = models_with_directions(parse_settings(text, home.settings_file))
    document: Any = tomlkit.parse(text)
    for metric, direction in request.directions:
        if not models:
            raise InputError(
                f"{flag(direction)} describes a column of your own metrics, but no model of this "
                "audit has any. Add one with --model outcomes:FILE, or drop the flag."
            )
        if dict(request.directions)[metric] != direction:
            raise InputError(
                f"{metric!r} is given {flag(direction)} and another direction. Keep one."
            )
        for entry in (document["models"][name] for name in models):
            for way, setting in SETTINGS.items():
                listed = list(entry.get(setting, []))
                if way == direction and metric not in listed:
                    entry[setting] = [*listed, metric]
                elif way != direction and metric in listed:
                    entry[setting] = [each for each in listed if each != metric]
    return tomlkit.dumps(document)


def models_with_directions(settings: Settings) -> list[str]:
    """The names of the models that take settings such as `lower_is_better`."""
    models = settings.models.items()
    return [name for name, model in models if type(model).model_fields.keys() & SETTINGS.values()]


def _new_document() -> Any:
    return tomlkit.parse(
        (files("gaplens.config") / "audit.template.toml").read_text(encoding="utf-8")
    )


def _set_catalog(home: Home, document: Any, catalogs: list[str]) -> None:
    document["dataset"]["catalog"] = catalogs[0] if len(catalogs) == 1 else catalogs
    frame = home.inputs / "catalog.parquet"
    if home.root / catalogs[0] == frame and home.written.owns(frame):  # a DataFrame has no folder
        document["dataset"].setdefault("image_root", Path.cwd().as_posix())


def _with_models(
    home: Home, document: Any, sources: Sequence[str], present: dict[str, Model]
) -> str:
    known = {name: model.origin for name, model in present.items()}
    for source in sources:
        name, entry = model_entry(home, source)
        [value, *_] = entry.values()
        if source in known or value in known.values():
            continue
        while name in known:
            name += "-2"
        known[name] = value
        document.setdefault("models", tomlkit.table(is_super_table=True))[name] = entry
    return tomlkit.dumps(document)


def model_entry(home: Home, source: str) -> tuple[str, dict[str, Any]]:
    """A name, and the settings. Paths typed at the shell start from where it stands."""
    source = SHORT_NAMES.get(source.lower(), source)
    short = {full: name for name, full in SHORT_NAMES.items()}.get(source)
    path = without_signatures(source).rpartition(":")[2]
    name = short or re.sub(r"[^A-Za-z0-9_.]+", "-", PurePosixPath(path).name).strip("-._")[:60]
    kind, colon, file = source.partition(":")
    if colon and kind in one_file_kinds():
        return PurePosixPath(name).stem or "model", {kind: stored(home, file)}
    if source.startswith(function.PREFIX):  # whoever names code here means it to run
        file, attribute = function.split_source(source)
        source = f"{function.PREFIX}{stored(home, file)}:{attribute}"
        return name or "model", {"source": source, "trust_remote_code": True}
    if built_in := re.fullmatch(r"open_clip:([^:/]+)/(.+)", source):
        path, name = built_in[2], short or f"{built_in[1]}-{name}"
    if path and Path(path).expanduser().exists():
        source = source.removesuffix(path) + stored(home, path)
    return name or "model", {"source": source}


def stored(home: Home, path: str) -> str:
    """Relative inside the home and absolute outside it, so that the home can be moved."""
    if "://" in path:
        return path
    absolute = Path(path).expanduser().absolute()
    absolute = absolute.parent.resolve() / absolute.name
    inside = absolute.is_relative_to(home.root)
    return (absolute.relative_to(home.root) if inside else absolute).as_posix()
