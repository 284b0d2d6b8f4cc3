"""A report is passed on, so it names the user's files without their folders."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath

from gaplens.config import Settings
from gaplens.data.files import locate

Hide = Callable[[str], str]
# From a root, a drive or a home folder, perhaps after a source's scheme; or a URL.
_ABSOLUTE = re.compile(r"(?:[a-z_]{2,}:(?!//))?((?:[/~]|[A-Za-z]:[\\/]|\w+://).*)", re.S)


def file_name(location: str) -> str:
    """A URL's query may hold a signature, so it goes too."""
    return PureWindowsPath(location.partition("?")[0] if "://" in location else location).name


def folder_hider(settings: Settings, home: Path) -> Hide:
    """A function that cuts each path of the settings to its last part, wherever a text has it."""
    texts = [*map(str, leaves(settings.model_dump(exclude={"groups", "report"})))]
    texts += [group.file for group in settings.groups.values() if group.file]
    paths = {found[1] for text in texts if (found := _ABSOLUTE.fullmatch(text)) and len(text) > 2}
    paths |= {locate(path, str(home)) for path in settings.dataset.catalog}
    # Photos are found beside a catalog, so its folder turns up in their faults.
    folders = {path.rpartition("/")[0] for path in paths} | {str(home)}
    shorter = {f"{folder}/": "" for folder in folders if folder.strip("/~")}
    shorter |= {path: file_name(path) for path in paths}
    pattern = re.compile("|".join(map(re.escape, sorted(shorter, key=len, reverse=True))))
    return lambda text: pattern.sub(lambda found: shorter[found[0]], text)


def leaves(value: object) -> Iterator[object]:
    """The single values in nested settings."""
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    else:
        yield value
