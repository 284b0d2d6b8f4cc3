"""The tasks that `task` under [dataset] can name. docs/extending.md says how to add one."""

from importlib import import_module

from gaplens.tasks.task import Task

# The folder of each task defines `TASK`. The text is what `--help` says about it.
TASKS = {
    "classification": "the default",
    "multi-label": "each label is a yes-or-no question",
    "detection": "each row is an object in a photo",
    "verification": "each row is a pair of photos",
    "regression": "the truth is a number, such as an age",
    "segmentation": "the truth is a mask",
    "open-answer": "the truth is the answer to a question, in free text",
}


def task_named(name: str) -> Task:
    task: Task = import_module(f"{__name__}.{name.replace('-', '_')}").TASK
    return task
