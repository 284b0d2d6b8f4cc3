"""From a request to a saved audit, and from that to its results."""

from contextlib import ExitStack

from gaplens.home import Home
from gaplens.paper.analysis.topic_names import topic_names_ahead
from gaplens.running import demo
from gaplens.running.request import Request
from gaplens.running.settings_file import (
    audit_text,
    demo_text,
    models_with_directions,
    put_demo_aside,
    with_directions,
    with_grouping,
)
from gaplens.steps.own_files import check_outputs_are_free
from gaplens.steps.plan import AuditPlan
from gaplens.steps.preflight import check_dataset, check_names
from gaplens.steps.settings import parse_settings
from gaplens.warehouse.dbt_runs import ready_dbt
from gaplens.warehouse.invoking import stop_unfinished_command


def as_asked(home: Home, request: Request) -> AuditPlan:
    if request.is_demo:
        text = demo_text(home)
        check_outputs_are_free(AuditPlan(home, parse_settings(text, home.settings_file)))
        demo.generate(home.root)
        return _saved(home, text, text, request)
    plain = audit_text(home, request)
    grouped = with_directions(home, with_grouping(plain, request), request)
    return _saved(home, plain, grouped, request)


def _saved(home: Home, plain: str, grouped: str, request: Request) -> AuditPlan:
    """A mistyped name must not stay in the settings, but faults in the data are often mended there.
    So models are saved once they are found, and columns once their files have been read."""
    settings = parse_settings(grouped, home.settings_file)
    if sample := request.sample:
        dataset = settings.dataset.model_copy(update={"sample": sample})
        settings = settings.model_copy(update={"dataset": dataset})
    audit = AuditPlan(home, settings, request.functions)
    check_outputs_are_free(audit)
    check_names(audit)
    put_demo_aside(home, plain)
    _save(home, plain)
    _ = audit.catalog
    if request.directions:
        for name, model in models_with_directions(settings).items():
            model.read(audit, name)
    _save(home, grouped)
    return audit


def _save(home: Home, text: str) -> None:
    if not home.settings_file.exists() or text != home.settings_file.read_text("utf-8-sig"):
        home.save(home.settings_file, text.encode())


def materialize(audit: AuditPlan, only_image_vectors: bool = False) -> None:
    check_dataset(audit)
    with ExitStack() as ahead:
        if not only_image_vectors:
            ahead.enter_context(topic_names_ahead(audit))
            ready_dbt(audit.home)
            ahead.callback(stop_unfinished_command)

        from dagster_project.runs.execute import execute

        execute(audit, only_image_vectors)
