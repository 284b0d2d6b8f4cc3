"""The demo's audit.toml, and what becomes of it when a real audit takes over its home."""

import sys
from typing import Any

import tomlkit

from embeddings.models.checkpoints import DEFAULT_SOURCE
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.running import demo
from gaplens.running.settings_file import new_document, with_models
from gaplens.steps.history import kept_runs
from gaplens.steps.settings import parse_settings, read_settings_text


def demo_text(home: Home) -> str:
    """The text of the demo's audit.toml. Refuses a home that holds another audit."""
    if not home.settings_file.exists():
        document = new_document()
        document["dataset"]["catalog"] = demo.CATALOG
        document["dataset"]["synthetic"] = True
        document["conditions"] = {"blur": tomlkit.inline_table().add("blur", 0.02)}
        return _with_photos(with_models(home, document, [DEFAULT_SOURCE], {}))
    text = read_settings_text(home.settings_file)
    if not demo.is_demo(parse_settings(text, home.settings_file)):
        raise InputError(f"{home.root} holds an audit of your own. Give the demo another --home.")
    return _with_photos(text)


def _with_photos(text: str) -> str:
    """Puts the demo's made-up pictures in its report, unless the settings say otherwise."""
    document: Any = tomlkit.parse(text)
    if "photos" not in (report := document.setdefault("report", tomlkit.table())):
        report["photos"] = True
        report.item("photos").comment("the demo's are made up; remove this for real photos")
    return tomlkit.dumps(document)


def put_demo_aside(home: Home, replacement: str) -> None:
    """If the new settings replace the demo's, moves the demo's settings and history to demo/, so
    that its made-up results do not start the new audit's history."""
    if not home.settings_file.exists():
        return
    text = read_settings_text(home.settings_file)
    if "dataset" not in tomlkit.parse(text):  # the user has only begun to write it
        return
    old, new = (parse_settings(each, home.settings_file) for each in (text, replacement))
    if not demo.is_demo(old) or new.dataset.catalog == old.dataset.catalog:
        return
    folder = (home.root / demo.CATALOG).parent
    moves = {path: folder / "history" / path.name for path in kept_runs(home)}
    home.written.claim(folder / "audit.toml", *moves.values())
    home.save(folder / "audit.toml", text.encode())
    for path, place in moves.items():
        home.save(place, path.read_bytes())
        home.save(path, None)
    print("This audit replaces the demo in its home.", file=sys.stderr)
