"""The outputs that a verification audit can judge."""

from collections.abc import Iterator
from statistics import median

from gaplens.models.job import Job
from gaplens.models.outputs import PairScores
from gaplens.tasks.scoring import FOR_ANY_TASK, Matcher, Results, Scoring
from gaplens.tasks.tables import PROBABILITIES
from gaplens.tasks.verification.catalog import SAME


def match_pairs(job: Job, output: PairScores) -> Results:
    """A pair's similarity is its score for the one label, "same"."""
    rows = [
        {"image_id": pair, "topic": SAME, "score": score, "is_probability": False}
        for pair, score in output.by_pair.items()
    ]
    return {PROBABILITIES: (rows, [*output.notes, *_reversed_note(job, output)])}


def _reversed_note(job: Job, output: PairScores) -> Iterator[str]:
    labels, scores = job.scope.labels, output.by_pair
    same = [scores[pair] for pair in labels if pair in scores and labels[pair]]
    different = [scores[pair] for pair in labels if pair in scores and not labels[pair]]
    if same and different and median(same) < median(different):
        yield (
            f"{job.name} finds two people more alike than one person. Check that `distances` and "
            "`similarities` are not swapped, and that the label is 1 for one person."
        )


SCORING = Scoring({**FOR_ANY_TASK, PairScores: Matcher(match_pairs, [PROBABILITIES])})
