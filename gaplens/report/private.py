"""Removes the user's folders from paths, because a report is made to be passed on."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath

from gaplens.config import Settings
from gaplens.data.files import locate

Hide = Callable[[str], str]
# Matches an absolute path or a URL. A prefix such as `open_clip:` is left out of the group.
_ABSOLUTE = re.compile(r"(?:[a-z_]{2,}:(?!//))?((?:[/~]|[A-Za-z]:[\\/]|\w+://).*)", re.S)


def file_name(location: str) -> str:
    """The last part of a path or a URL. A URL's query is dropped, since it may hold a signature."""
    return PureWindowsPath(location.partition("?")[0] if "://" in location else location).name


def folder_hider(settings: Settings, home: Path) -> Hide:
    """Returns a function that shortens the paths in a text. Each path that the settings name is cut
    to its file name, and the folders of the home and the catalogs are removed."""
    texts = [*map(str, leaves(settings.model_dump(exclude={"groups", "report"})))]
    texts += [group.file for group in settings.groups.values() if group.file]
    paths = {found[1] for text in texts if (found := _ABSOLUTE.fullmatch(text)) and len(text) > 2}
    paths |= {locate(path, str(home)) for path in settings.dataset.catalog}
    # Photos are found beside a catalog, so its folder appears in the messages about bad photos.
    folders = {path.rpartition("/")[0] for path in paths} | {str(home)}
    shorter = {f"{folder}/": "" for folder in folders if folder.strip("/~")}
    shorter |= {path: file_name(path) for path in paths}
    pattern = re.compile("|".join(map(re.escape, sorted(shorter, key=len, reverse=True))))
    return lambda text: pattern.sub(lambda found: shorter[found[0]], text)


def leaves(value: object) -> Iterator[object]:
    """Every value inside nested dicts, lists and tuples."""
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    else:
        yield value
