"""Writing the models' results for dbt: one Parquet file for each table, with all models in it."""

import json
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gaplens.base.errors import InputError
from gaplens.base.files import read_table, replacing
from gaplens.data.checks import SCALE_HINT
from gaplens.home import Home
from gaplens.models.job import Job
from gaplens.models.model import Model
from gaplens.tasks import TASKS, Task, task_named
from gaplens.tasks.scoring import Results
from gaplens.tasks.tables import SHARED_RESULTS, Source

_MATCHERS = [each for name in TASKS for each in task_named(name).scoring.matchers.values()]
# dbt has a source for every task's tables, so each is written in every audit, if only empty.
RESULT_TABLES = [*dict.fromkeys(SHARED_RESULTS + [t for each in _MATCHERS for t in each.tables])]


def tables_of(task: Task, model: Model) -> list[Source]:
    """The tables in which this model may have rows."""
    matchers = task.scoring.matchers
    tables = (t for output in model.gives if output in matchers for t in matchers[output].tables)
    return [*dict.fromkeys(tables)]


def write_results(home: Home, task: Task, jobs: Iterable[Job], table: Source) -> None:
    """The notes from reading the models go into the file's metadata."""
    rows, notes = result_rows(task, jobs, table)
    schema = rows.schema.with_metadata({"notes": json.dumps(notes)})
    with replacing(home.source(table.name)) as scratch, pq.ParquetWriter(scratch, schema) as writer:
        for part in rows:
            writer.write_batch(part)


def result_rows(
    task: Task, jobs: Iterable[Job], table: Source
) -> tuple[pa.RecordBatchReader, list[str]]:
    """All models' rows of the table, as a stream, and the notes from reading them."""
    own = (job for job in jobs if table in tables_of(task, job.model))
    found = {job.name: _unwritten(task, job, table).pop(table) for job in own}
    columns = pa.schema({"image_id": pa.string(), **table.columns})
    schema = columns.insert(0, pa.field("model", pa.string()))

    def batches() -> Iterator[pa.RecordBatch]:
        for name, (rows, _) in found.items():
            if isinstance(rows, list):
                rows = pa.Table.from_pylist(rows, columns)
            for part in [rows] if isinstance(rows, pa.Table) else rows:
                named = part.select(columns.names).add_column(
                    0, "model", pa.repeat(name, len(part))
                )
                yield from named.cast(schema).to_batches()

    notes = [note for _, remarks in found.values() for note in remarks]
    return pa.RecordBatchReader.from_batches(schema, batches()), notes


def read_results(task: Task, job: Job) -> Results:
    """Reads or runs the model, and has the task match its output to the truth."""
    try:
        output = job.model.read(job)
        return task.scoring.matchers[type(output)].match(job, output)
    except InputError as error:
        if task.is_default and job.scope.may_be_on_a_scale:
            error.args = (f"{error}\n{SCALE_HINT}",)
        raise


def _unwritten(task: Task, job: Job, table: Source) -> Results:
    """The model's results that no step has written yet. It is read once for all its tables."""
    waiting: Results = job.once("results", dict)
    if table not in waiting:
        waiting.update(dict.fromkeys(tables_of(task, job.model), ([], [])))
        waiting.update(read_results(task, job))
    return waiting


def result_ids(task: Task, job: Job) -> set[str]:
    """The images for which a model has a row of results, or else a vector."""
    if not (tables := tables_of(task, job.model)):
        return set(read_table(job.file("image_vectors"), ["image_id"])["image_id"].to_pylist())
    ids = set()
    for table in tables:
        with pq.ParquetFile(job.home.source(table.name)) as file:
            for rows in file.iter_batches(2**20, columns=["model", "image_id"]):
                ids.update(
                    rows.filter(pc.field("model") == job.name)["image_id"].unique().to_pylist()
                )
    return ids


def result_notes(home: Home) -> list[str]:
    schemas = (pq.read_schema(home.source(table.name)) for table in RESULT_TABLES)
    return [note for schema in schemas for note in json.loads(schema.metadata[b"notes"])]
