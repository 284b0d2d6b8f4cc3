"""The task of a finished audit, as its warehouse records it."""

from gaplens.tasks import Task, task_named
from gaplens.warehouse import Database
from gaplens.warehouse.lookups import setting


def task_of(database: Database) -> Task:
    return task_named(setting(database, "dataset.task"))
