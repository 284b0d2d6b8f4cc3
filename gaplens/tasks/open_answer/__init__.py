"""Open answers: a model answers a question about each image in free text."""

from gaplens.tasks.task import Task


class OpenAnswer(Task):
    name = "open-answer"
    title = "visual question answering"
    hub_task = "visual-question-answering"
    metrics = ("exact_match", "contains", "no_answer")


TASK = OpenAnswer()
