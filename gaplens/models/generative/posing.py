"""The two ways to put a question to a generative model, and to read its answer."""

from typing import Any

from embeddings.engines.answers import Asking, option_in
from embeddings.models.free_text import open_answer
from embeddings.models.generative import Answer
from embeddings.models.questions import question_text
from gaplens.base.errors import InputError
from gaplens.models.job import Job
from gaplens.models.outputs import Answers
from gaplens.models.shared.texts import Texts


class MultipleChoice:
    output = Answers

    def __init__(self, job: Job) -> None:
        names = job.prompts.option_names()
        self._job = job
        self._offered = {i: by_name(topics, names) for i, topics in job.questions.options.items()}
        self.ids = self._offered.keys()

    def asking(self, image_id: str) -> Asking:
        options = [*self._offered[image_id]]
        text = question_text(self._job.questions.analysis.question, options)
        return Asking(self._job.photos.by_id[image_id], text, options)

    def reading(self, image_id: str, answer: Answer) -> dict[str, Any]:
        """The topic that the answer names, and any probabilities of the options."""
        offered, chances = self._offered[image_id], answer.probabilities
        topics, at = [*offered.values()], option_in(self._job.find(), answer, [*offered])
        return {
            "predicted": None if at is None else topics[at],
            "probabilities": chances and [*zip(topics, chances, strict=True)],
        }


class OpenQuestions:
    output = Texts

    def __init__(self, job: Job) -> None:
        if job.model.constrained:
            raise InputError(
                f"{job.section} has `constrained = true`, but an open question has no options to "
                "hold the answer to. Remove it."
            )
        self._job, self._texts = job, job.questions.open_texts
        self.ids = self._texts.keys()

    def asking(self, image_id: str) -> Asking:
        return Asking(self._job.photos.by_id[image_id], self._texts[image_id], [])

    def reading(self, image_id: str, answer: Answer) -> dict[str, Any]:
        return {"predicted": open_answer(answer.words)}


def by_name(topics: list[str], names: dict[str, str]) -> dict[str, str]:
    """Maps the text of each option to its topic. Topics with the same text become one option,
    since an answer could not tell them apart. It stands for the first of them in the shuffled
    order, so each wins equally often, as in an encoder's tie."""
    options: dict[str, str] = {}
    for topic in topics:
        options.setdefault(names[topic], topic)
    return options
