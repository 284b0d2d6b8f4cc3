"""The steps of an audit that come before dbt, for results that need no photos and no home."""

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.data.rejections import rejected_rows
from gaplens.steps import provenance
from gaplens.steps.absences import absence_notes, absences
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import RESULT_TABLES, result_rows
from gaplens.steps.sources import source_tables


def sources_of(audit: AuditPlan) -> dict[str, pa.Table]:
    """The tables that the assets would write for dbt, by the names that `InMemory` takes."""
    task, catalog, jobs = audit.task, audit.catalog, [*audit.jobs.values()]
    results, notes = {}, [*catalog.notes]
    for table in RESULT_TABLES:
        rows, remarks = result_rows(task, jobs, table)
        results[table.name] = rows.read_all()
        notes += remarks
    answered = pa.concat_tables(rows.select(["model", "image_id"]) for rows in results.values())

    def present(model: str) -> set[str]:
        return set(answered.filter(pc.field("model") == model)["image_id"].unique().to_pylist())

    absent = pa.concat_tables(
        absences(task, job, audit.scope.ids, present(job.name), {}) for job in jobs
    )
    notes += absence_notes(absent, audit.models, task.unit_noun)
    read = source_tables(audit.settings, task, audit.scope, audit.jobs) | results
    read |= {"rejected_rows": rejected_rows(catalog, {}), "absent_results": absent}
    recorded = {
        "models": provenance.models_table(jobs, dict.fromkeys(audit.models, "in memory")),
        "audit_settings": provenance.settings_table(audit.settings, catalog, None),
        "input_notes": pa.table({"note": pa.array(notes, pa.string())}),
    }
    return {
        **{f"parquet.{name}": table for name, table in read.items()},
        **{f"provenance.{name}": table for name, table in recorded.items()},
    }
