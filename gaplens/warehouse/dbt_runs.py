"""Running the home's dbt project."""

from typing import Any

from gaplens.home import Home
from gaplens.warehouse.dbt_project import Manifest
from gaplens.warehouse.invoking import invoke
from gaplens.warehouse.parsing import parse


def prepare_project(home: Home) -> Manifest:
    return parse(home).manifest


def run_dbt(home: Home, *arguments: str, target: str = "target") -> list[Any]:
    """dbt's result for each node that it ran, whether it passed or not."""
    return list(getattr(invoke(home, parse(home).for_dbt, arguments, target), "results", []))


def raise_on_failure(results: list[Any]) -> None:
    failures = [f"{r.node.name}: {r.message}" for r in results if r.status in ("error", "fail")]
    if failures:
        raise RuntimeError("\n".join(["dbt failed.", *failures]))
