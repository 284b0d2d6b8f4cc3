"""The outputs that a multi-label audit can judge: any that score every label."""

from gaplens.tasks.scoring import Scoring
from gaplens.tasks.topic_scores import FOR_LABEL_SCORES

SCORING = Scoring(FOR_LABEL_SCORES)
