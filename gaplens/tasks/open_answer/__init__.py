"""Open answers: a model answers a question about a photo in free text."""

from gaplens.tasks.task import Task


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

    def mismatch(self, kind: str, task: str) -> str:
        return (
            f"{super().mismatch(kind, task)} Open answers come from a file of `predictions`, or "
            "from a generative model whose source starts with `vlm:` or `openai:`."
        )


TASK = OpenAnswer()
