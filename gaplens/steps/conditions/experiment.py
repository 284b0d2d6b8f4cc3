"""Gets the models' results under each condition, and puts them through the audit's own SQL."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from embeddings.conditions.change import change_named
from embeddings.conditions.condition import Condition
from gaplens.base.errors import InputError
from gaplens.base.files import read_table, write_table
from gaplens.base.iterables import grouped
from gaplens.models.job import Job
from gaplens.models.outputs import Cosines
from gaplens.steps import provenance, vectors
from gaplens.steps.absences import absent_results
from gaplens.steps.conditions.jobs import all_conditions, imported_revisions, jobs_under
from gaplens.steps.conditions.pairing import DATASET, RESULTS, paired_influences
from gaplens.steps.plan import AuditPlan
from gaplens.steps.rejections import admitted_ids
from gaplens.steps.results import RESULT_TABLES, write_results
from gaplens.steps.sources import model_tables
from gaplens.warehouse import Database, records
from gaplens.warehouse.conditions import OF_RESULTS, save_results
from gaplens.warehouse.in_memory import InMemory

_TEXT = pa.string()
_CONDITIONS = pa.schema(
    dict.fromkeys(["condition", "sweep", "change", "description", "identity"], _TEXT)
    | {"strength": pa.float64(), "position": pa.int64()}
)
_ESTIMATES = """
    select
        model, prompt, $condition as condition, metric, dimension, level, estimate, ci_low, ci_high,
        clusters, is_thin_evidence, label
    from estimates
"""
# The user's own SQL runs only in the clean audit.
_JUDGED = "select distinct metric from model_metrics where is_judged and own_sql_digest is null"


def condition_tables(audit: AuditPlan, clean: Database) -> dict[str, pa.Table]:
    """The sources of the models in marts/conditions, if there is any condition. `clean` is dbt's
    database."""
    shutil.rmtree(audit.home.conditions, ignore_errors=True)
    if not (conditions := all_conditions(audit)):
        return {}
    influences, estimates = [], []
    tables = {name: clean.table(name).to_arrow_table() for name in [*DATASET, *RESULTS]}
    tables["stg_settings"] = read_table(audit.home.source("settings"))
    thresholds = clean.table("int_thresholds").to_arrow_table()
    judged = [row["metric"] for row in records(clean, _JUDGED)]
    jobs = {each: _with_thresholds(jobs_under(audit, each), thresholds) for each in conditions}
    _write_image_vectors(job for own in jobs.values() for job in own.values())
    for condition, own in jobs.items():
        audit.run.announce(f"Condition: {condition.name}")
        with _errors_naming(condition):
            changed = _results(audit, condition.name, own, thresholds)
        influences.append(paired_influences(condition.name, tables, changed, judged))
        estimates.append(changed["estimates"])
    rows = [_described(each) | {"position": at} for at, each in enumerate(conditions, 1)]
    return {
        "tried_conditions": pa.Table.from_pylist(rows, _CONDITIONS),
        "condition_influences": pa.concat_tables(influences),
        "changed_estimates": pa.concat_tables(estimates),
    }


def _with_thresholds(jobs: Mapping[str, Job], thresholds: pa.Table) -> dict[str, Job]:
    rows = thresholds.to_pylist()

    def own(model: str) -> dict[tuple[str, str], float]:
        return {(r["prompt"], r["topic"]): r["threshold"] for r in rows if r["model"] == model}

    return {name: replace(job, clean_thresholds=own(name)) for name, job in jobs.items()}


def _write_image_vectors(jobs: Iterable[Job]) -> None:
    """Each step gets its jobs of all conditions at once, so that it decodes a photo only once."""
    by_step = grouped((job.model.vector_step, job) for job in jobs if job.model.vector_step)
    for _, own in sorted(by_step.items()):
        own[0].run.announce("Image vectors under the conditions")
        own[0].model.write_image_vectors(own)


def _results(
    audit: AuditPlan, condition: str, jobs: Mapping[str, Job], thresholds: pa.Table
) -> dict[str, pa.Table]:
    """Saves the tables that the gates read under one condition, and returns those of `RESULTS`
    and the estimates."""
    home = audit.home.under(condition)
    task, admitted = audit.task, admitted_ids(audit.home, audit.catalog)
    for table in RESULT_TABLES:
        write_results(home, task, jobs.values(), table)
    absent = absent_results(task, jobs.values(), admitted & audit.scope.ids)
    write_table(home.source("absent_results"), absent)
    scoring = [job for job in jobs.values() if Cosines in job.model.gives]
    for job in scoring:
        vectors.write_text_vectors(job)
    vectors.write_score_matrix(home, scoring, admitted)
    imported = imported_revisions(audit)
    revisions = {name: imported.get((name, condition), audit.revisions[name]) for name in jobs}
    files = [*audit.home.sources.glob("*.parquet"), *home.sources.glob("*.parquet")]
    given: dict[str, pa.Table | Path] = {f"parquet.{path.stem}": path for path in files}
    given |= {
        "parquet.scores": home.scores / "*.parquet",
        "parquet.given_replicates": model_tables(audit.scope, jobs)["given_replicates"],
        "provenance.models": provenance.models_table(jobs.values(), revisions),
        "int_thresholds": thresholds.filter(pc.field("model").isin([*jobs])),
    }
    with InMemory(given).build(*OF_RESULTS) as database:
        save_results(home, database)
        results = {name: database.table(name).to_arrow_table() for name in RESULTS}
        estimates = database.sql(_ESTIMATES, params={"condition": condition})
        results["estimates"] = estimates.to_arrow_table()
    for folder in (home.models, home.scores):  # they are large, and the cache gives them again
        shutil.rmtree(folder, ignore_errors=True)
    return results


@contextmanager
def _errors_naming(condition: Condition) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if " the condition '" not in str(error):  # one pass serves all, and names the one at fault
            error.args = (f"Under the condition {condition.name!r}: {error}",)
        raise


def _described(condition: Condition) -> dict[str, object]:
    row: dict[str, object] = {
        "condition": condition.name,
        "sweep": condition.name.partition(":")[0],
    }
    if not condition.change:
        return row | {"description": "a change that was made outside gaplens"}
    change = change_named(condition.change)
    return row | {
        "change": condition.change,
        "strength": None if change.code_file else condition.strength,
        "description": change.description.format(condition.strength),
        "identity": condition.identity,
    }
