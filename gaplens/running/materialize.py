"""Saves a request in the home's settings, and runs the audit that they describe."""

from contextlib import ExitStack

from gaplens.base.errors import InputError
from gaplens.base.files import read_table
from gaplens.home import Home
from gaplens.paper.analysis.topic_names import topic_names_ahead
from gaplens.running import demo
from gaplens.running.conditions import with_conditions
from gaplens.running.demo_settings import demo_text, put_demo_aside
from gaplens.running.flags import models_with_directions, with_directions, with_grouping
from gaplens.running.request import Request
from gaplens.running.settings_file import audit_text
from gaplens.steps.conditions.checks import try_conditions
from gaplens.steps.plan import AuditPlan
from gaplens.steps.preflight import check_dataset, check_names, check_outputs_are_free
from gaplens.steps.settings import parse_settings
from gaplens.warehouse.own.files import own_files
from gaplens.warehouse.own.outside import reads_outside
from gaplens.warehouse.parsed import read_manifest

_REPEAT = (
    "Then repeat the command with its arguments, since its columns and groups are not yet saved."
)


def as_asked(home: Home, request: Request) -> AuditPlan:
    """Saves the request in audit.toml, and returns the plan of that audit."""
    if request.is_demo:
        text = demo_text(home)
        check_outputs_are_free(AuditPlan(home, parse_settings(text, home.settings_file)))
        demo.generate(home.root)
        return _saved(home, text, text, request)
    plain = audit_text(home, request)
    grouped = with_directions(home, with_grouping(plain, request), request)
    return _saved(home, plain, with_conditions(home, grouped, request), request)


def _saved(home: Home, plain: str, grouped: str, request: Request) -> AuditPlan:
    """Saves audit.toml in two stages, so that a mistyped name is never saved but the user can still
    correct faults of the data there. `plain` has the catalog and the models, and is saved once
    those are found. `grouped` adds the columns, and is saved once the files have been read."""
    settings = parse_settings(grouped, home.settings_file)
    if sample := request.sample:
        dataset = settings.dataset.model_copy(update={"sample": sample})
        settings = settings.model_copy(update={"dataset": dataset})
    audit = AuditPlan(home, settings, request.functions)
    check_outputs_are_free(audit)
    check_names(audit)
    put_demo_aside(home, plain)
    _save(home, plain)
    try:
        _ = audit.catalog
        if request.conditions:
            try_conditions(audit)
        if request.directions:
            for name in models_with_directions(settings):
                audit.models[name].read(audit.jobs[name])
    except InputError as error:
        if grouped != plain:
            error.args = (f"{error}\n{_REPEAT}",)
        raise
    _save(home, grouped)
    return audit


def _save(home: Home, text: str) -> None:
    if not home.settings_file.exists() or text != home.settings_file.read_text("utf-8-sig"):
        home.save(home.settings_file, text.encode())


def materialize(audit: AuditPlan, only_image_vectors: bool = False) -> None:
    """Runs the graph."""
    check_dataset(audit)
    read_manifest(audit.home)  # a mistake in the user's SQL shows before Dagster is imported
    with ExitStack() as ahead:
        if not (only_image_vectors or audit.needs_photos):  # else this process imports torch anyway
            model, topics = audit.topic_model, audit.scope.topics
            ahead.enter_context(topic_names_ahead(model, topics, audit.home.cache, audit.run))

        from dagster_project.runs.execute import execute

        execute(audit, only_image_vectors)


def may_differ_next_time(home: Home) -> bool:
    """Whether a rerun could give other results although no watched file has changed: it retries a
    photo or a question that failed, or the user's SQL reads something outside the warehouse."""
    reasons = read_table(home.source("rejected_rows"), ["reason"])["reason"].to_pylist()
    answers = [home.source("answers"), *home.conditions.glob("*/answers.parquet")]
    categories = {c for path in answers for c in read_table(path, ["category"])[0].to_pylist()}
    if "model" in categories or any(reason.startswith("the file cannot") for reason in reasons):
        return True
    files = own_files(home)
    return bool(files) and reads_outside(read_manifest(home), files)
