"""Checks for the packages that the small install leaves out."""

from importlib.util import find_spec

from gaplens.base.errors import InputError


def require_installed(needed_by: str, *packages: str) -> None:
    """Raises InputError if a package is missing. Call it before downloading or writing anything."""
    if lacking := [package for package in packages if not find_spec(package)]:
        raise InputError(
            f"{needed_by} needs {' and '.join(lacking)}, which the small install of gaplens leaves "
            "out. For the whole install, run `pip install --constraint constraints.txt .` in "
            "gaplens's folder."
        )
