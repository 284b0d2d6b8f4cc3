"""Open answers: a model answers a question about a photo in free text."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gaplens.tasks.task import Task

if TYPE_CHECKING:
    from gaplens.warehouse import Database


class OpenAnswer(Task):
    name = "open-answer"
    title = "visual question answering"
    hub_task = "visual-question-answering"
    unit_noun = "question"
    has_own_labels = False
    metrics = ("exact_match", "contains", "no_answer")
    truth_sql = "select image_id, unnest(reference_answers) as topic from open_questions"
    lead_table = "open_answer_lead"
    captions_sql = """
        select model, prompt, image_id, [
            {name: 'Question', text: question},
            {name: 'References', text: array_to_string(reference_answers, ' | ')},
            {name: 'Answered', text: coalesce(nullif(answer, ''), '(nothing)')}
        ] as captions
        from open_answers inner join open_questions using (image_id)
    """

    def to_check(self, database: "Database", variant: Mapping[str, Any]) -> list[tuple[str, str]]:
        """If next to nothing matches, all groups look alike, whatever the model knows."""
        query = """
            select estimate from estimates
            where (model, metric, dimension) = (?, 'contains', 'overall') and estimate < 0.02
        """
        return [
            (
                f"To check: only {share:.1%} of {variant['model']}'s answers contain a reference, "
                "which is too few to show a gap. Check that the answers belong to these questions, "
                "and that a cell with several references is a list or has its separator set.",
                "estimates",
            )
            for (share,) in database.execute(query, [variant["model"]]).fetchall()
        ]

    def mismatch(self, kind: str, task: str) -> str:
        return (
            f"{super().mismatch(kind, task)} Open answers come from a file of `predictions`, or "
            "from a generative model whose source starts with `vlm:` or `openai:`."
        )


TASK = OpenAnswer()
