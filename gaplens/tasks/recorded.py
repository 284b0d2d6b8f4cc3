"""The task of a finished audit."""

from gaplens.tasks import TASKS, Task, task_named
from gaplens.warehouse import Database, records


def task_of(database: Database) -> Task:
    query = "select value ->> '$' as task from audit_settings where setting = 'dataset.task'"
    return task_named(next((row["task"] for row in records(database, query)), next(iter(TASKS))))
