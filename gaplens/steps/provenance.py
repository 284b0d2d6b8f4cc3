"""What went into the audit, as tables: models, prompts, settings and warnings."""

import json
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version

import pyarrow as pa

from embeddings.photos.signatures import without_signatures
from gaplens.base.errors import for_example
from gaplens.base.files import read_table
from gaplens.data.catalog import Catalog
from gaplens.home import Home
from gaplens.models.job import Job
from gaplens.models.outputs import Answers
from gaplens.models.prompts import Prompts
from gaplens.steps.absences import absence_notes
from gaplens.steps.results import result_ids, result_notes
from gaplens.steps.settings import Settings
from gaplens.tasks import Task


def models_table(jobs: Iterable[Job], revisions: Mapping[str, str]) -> pa.Table:
    rows = []
    for job in jobs:
        model = job.model
        source = ", ".join(model.files or model.runs) or job.find().source
        text = "prompts" if model.takes_prompts else "question" if Answers in model.gives else None
        rows.append((job.name, model.kind, source, revisions[job.name], *model.made_by(job), text))
    return _table("model kind source revision device precision given_text", rows)


def prompt_tables(prompts: Prompts, are_used: bool) -> dict[str, pa.Table]:
    """The tables are empty if no model takes prompts."""
    names = prompts.names if are_used else []
    templates = [
        (name, template, prompts.settings[name].topics)
        for name in names
        for template in prompts.templates(name)
    ]
    texts = [
        (name, topic, text)
        for name in names
        for topic, each in prompts.texts(name).items()
        for text in each
    ]
    return {
        "prompts": _table("prompt template topics_file", templates),
        "prompt_texts": _table("prompt topic text", texts),
    }


def settings_table(settings: Settings, catalog: Catalog, topic_revision: str | None) -> pa.Table:
    """Every setting as JSON. `topic_revision` is that of the topic model, if one was used."""
    by_entry = {"models", "prompts", "groups", "conditions"}
    values = {
        f"{section}.{name}": json.dumps(value, ensure_ascii=False)
        for section, group in settings.model_dump(exclude=by_entry).items()
        for name, value in group.items()
    }
    if column := catalog.found_cluster:
        columns = settings.dataset.columns | {"cluster": column}
        values["dataset.columns"] = json.dumps(columns, ensure_ascii=False)
    for name, group in settings.groups.items():
        stated = group.model_dump(exclude_none=True)
        values[f"groups.{name}"] = json.dumps(stated, ensure_ascii=False)
    for name, model in settings.audited_models.items():
        for setting, value in model.recorded_settings.items():
            values[f"models.{name}.{setting}"] = json.dumps(value, ensure_ascii=False)
    if topic_revision:
        values["analysis.topic_model revision"] = topic_revision
    return _table("setting value", [("gaplens", version("gaplens")), *values.items()])


def notes_table(home: Home, task: Task, prompts: Prompts, jobs: Sequence[Job]) -> pa.Table:
    """The warnings from reading the catalog, the models and the prompts."""
    catalog, models = prompts.catalog, {job.name: job.model for job in jobs}
    absent = read_table(home.source("absent_results"))
    notes = [*catalog.notes, *result_notes(home), *absence_notes(absent, models, task.unit_noun)]
    ids = {*catalog.table["image_id"].to_pylist(), *catalog.unchosen_ids}
    for job in (job for job in jobs if job.model.files):
        if unknown := sorted(result_ids(task, job) - ids):
            notes.append(
                f"{job.name} has {len(unknown):,} unknown ids, which the catalog lacks and the "
                f"audit does not use.{for_example(unknown)}"
            )
        if len(prompts.names) > 1:
            notes.append(f"{job.name} was imported, so the prompts do not apply to it.")
    for job in jobs:
        notes += job.model.notes(job)
    are_read = any(model.takes_prompts or Answers in model.gives for model in models.values())
    for prompt in prompts.names:
        notes += prompts.notes(prompt, are_read)
    return _table("note", [(note,) for note in notes])


def _table(columns: str, rows: Iterable[tuple[str | None, ...]]) -> pa.Table:
    """A table of text, with the signatures of any URLs removed."""
    schema = pa.schema(dict.fromkeys(columns.split(), pa.string()))
    cleaned = ([cell and without_signatures(cell) for cell in row] for row in rows)
    return pa.Table.from_pylist([dict(zip(schema.names, r, strict=True)) for r in cleaned], schema)
