"""Runs dbt's command in a home, and reads what failed. An audit's own build goes through
dagster-dbt instead, with the same command and options."""

import json
import os
import shutil
import subprocess
import sysconfig
from typing import Any, NamedTuple

from gaplens.base.environment import without_variables
from gaplens.base.errors import InputError
from gaplens.home import Home

# Every path is relative to the project, so that one parse serves every home.
OPTIONS = [
    *["--project-dir", ".", "--profiles-dir", ".", "--target-path", "target"],
    *["--log-path", "../logs", "--log-format-file", "text"],
]
# Variables with this prefix in the user's shell are meant for the user's other dbt projects.
FOREIGN_VARIABLES = "DBT_"
RESULTS = "target/run_results.json"


class DbtError(RuntimeError):
    """dbt stopped before it ran a node, as it does for a project that it cannot parse."""


class Failure(NamedTuple):
    """A model that could not be built, or a test that did not pass."""

    node: dict[str, Any]  # as in the manifest
    message: str
    rows: int  # those that fail a test; 0 if the query itself failed


def dbt_executable() -> str:
    """The path of the command `gaplens-dbt`. The folder that pip put it in may not be on PATH."""
    schemes = [sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")]
    folders = [*(sysconfig.get_path("scripts", scheme) for scheme in schemes), *os.get_exec_path()]
    if not (path := shutil.which("gaplens-dbt", path=os.pathsep.join(folders))):
        raise InputError("The command `gaplens-dbt` is missing. Install gaplens again to get it.")
    return path


def run_dbt(home: Home, *arguments: str) -> list[Failure]:
    """Runs a dbt command on the project that is in the home."""
    (home.dbt / RESULTS).unlink(missing_ok=True)
    command = [dbt_executable(), *arguments, *OPTIONS, "--quiet"]
    with without_variables(FOREIGN_VARIABLES):
        ran = subprocess.run(command, cwd=home.dbt, capture_output=True, encoding="utf-8")
    if ran.returncode and not failures(home):
        raise DbtError(ran.stdout + ran.stderr)
    return failures(home)


def failures(home: Home) -> list[Failure]:
    """What failed in the home's last dbt command."""
    if not (home.dbt / RESULTS).exists():
        return []
    results = json.loads((home.dbt / RESULTS).read_bytes())["results"]
    if not (failed := [each for each in results if each["status"] in ("error", "fail")]):
        return []
    manifest = json.loads((home.dbt / "target" / "manifest.json").read_bytes())
    nodes = manifest["nodes"] | manifest["unit_tests"]
    return [
        Failure(nodes[each["unique_id"]], each["message"], each["failures"] or 0) for each in failed
    ]


def raise_on_failure(failed: list[Failure]) -> None:
    if lines := [f"{each.node['name']}: {each.message}" for each in failed]:
        raise RuntimeError("\n".join(["dbt failed.", *lines]))
