"""What went into the audit, as tables: models, prompts, settings and warnings."""

import json
from importlib.metadata import version

import pyarrow as pa

from embeddings.photos.signatures import without_signatures
from gaplens.base.errors import for_example
from gaplens.models.shared.prompts import prompt_notes, prompt_texts, templates
from gaplens.steps.absences import absence_notes, ids_of
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import ANSWERS, result_notes


def provenance_tables(audit: AuditPlan) -> dict[str, pa.Table]:
    settings = audit.settings
    is_prompted = any(model.takes_prompts for model in settings.models.values())
    prompts = list(settings.prompts) if is_prompted else []
    values = {
        f"{section}.{name}": json.dumps(value, ensure_ascii=False)
        for section, group in settings.model_dump(exclude={"models", "prompts", "groups"}).items()
        for name, value in group.items()
    }
    if column := audit.catalog.found_cluster:
        columns = settings.dataset.columns | {"cluster": column}
        values["dataset.columns"] = json.dumps(columns, ensure_ascii=False)
    for name, group in settings.groups.items():
        stated = group.model_dump(exclude_none=True)
        values[f"groups.{name}"] = json.dumps(stated, ensure_ascii=False)
    for name, model in settings.models.items():
        for setting, value in model.recorded_settings.items():
            values[f"models.{name}.{setting}"] = json.dumps(value, ensure_ascii=False)
    if audit.topic_model:
        values["analysis.topic_model revision"] = audit.topic_model.revision
    return {
        "models": _table(
            "model kind source revision device precision given_text",
            [_model(audit, m) for m in settings.models],
        ),
        "prompts": _table(
            "prompt template topics_file",
            [
                (name, template, settings.prompts[name].topics)
                for name in prompts
                for template in templates(audit, name)
            ],
        ),
        "prompt_texts": _table(
            "prompt topic text",
            [
                (name, topic, text)
                for name in prompts
                for topic, texts in prompt_texts(audit, name).items()
                for text in texts
            ],
        ),
        "audit_settings": _table(
            "setting value", [("gaplens", version("gaplens")), *values.items()]
        ),
        "input_notes": _table("note", [(note,) for note in _notes(audit)]),
    }


def _table(columns: str, rows: list[tuple[str | None, ...]]) -> pa.Table:
    schema = pa.schema(dict.fromkeys(columns.split(), pa.string()))
    rows = [tuple(cell and without_signatures(cell) for cell in row) for row in rows]
    return pa.Table.from_pylist([dict(zip(schema.names, r, strict=True)) for r in rows], schema)


def _model(audit: AuditPlan, name: str) -> tuple[str | None, ...]:
    model = audit.settings.models[name]
    source = ", ".join(model.files or model.runs) or audit.loadable[name].source
    told = "prompts" if model.takes_prompts else "question" if model.yields is ANSWERS else None
    return name, model.kind, source, audit.revisions[name], *model.made_by(audit, name), told


def _notes(audit: AuditPlan) -> list[str]:
    notes = [*audit.catalog.notes, *result_notes(audit), *absence_notes(audit)]
    ids = {entry.image_id for entry in audit.catalog.rows} | audit.catalog.unchosen_ids
    for model in [name for name, each in audit.settings.models.items() if each.files]:
        if unknown := sorted(ids_of(audit, model) - ids):
            notes.append(
                f"{model} has {len(unknown):,} unknown ids, which the catalog lacks and the audit "
                f"does not use.{for_example(unknown)}"
            )
        if len(audit.settings.prompts) > 1:
            notes.append(f"{model} was imported, so the prompts do not apply to it.")
    for name, each in audit.settings.models.items():
        notes += each.notes(audit, name)
    for prompt in audit.settings.prompts:
        notes += prompt_notes(audit, prompt)
    return notes
