"""The outputs that a multi-label audit can judge: any that score every label."""

from gaplens.tasks.scoring import FOR_LABEL_SCORES, Scoring

SCORING = Scoring(FOR_LABEL_SCORES)
