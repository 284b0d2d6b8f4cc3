"""The outputs that this task can judge."""

from gaplens.tasks.scoring import FOR_ANY_TASK, Scoring

SCORING = Scoring(FOR_ANY_TASK)
