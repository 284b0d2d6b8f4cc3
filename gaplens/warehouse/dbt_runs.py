"""Running the home's dbt project."""

from collections.abc import Generator, Iterable, Set

from gaplens.home import Home
from gaplens.warehouse.dbt_messages import Outcome
from gaplens.warehouse.dbt_project import Manifest
from gaplens.warehouse.invoking import invocation, invoke, warm_up
from gaplens.warehouse.parsing import parse


def prepare_project(home: Home) -> Manifest:
    return parse(home).manifest


def ready_dbt(home: Home) -> None:
    """Lets dbt load the project while this process does other work."""
    warm_up(home, parse(home).for_dbt)


def run_dbt(
    home: Home, *arguments: str, target: str = "target", only: Set[str] | None = None
) -> Generator[Outcome]:
    """`only` selects nodes by their unique ids. dbt starts when the first outcome is asked for."""
    asked = invocation(home, *arguments, target=target)._replace(only=only)
    return invoke(asked, parse(home).for_dbt)


def raise_on_failure(outcomes: Iterable[Outcome]) -> None:
    failed = (each for each in outcomes if each.status in ("error", "fail"))
    if failures := [f"{each.name}: {each.message}" for each in failed]:
        raise RuntimeError("\n".join(["dbt failed.", *failures]))
