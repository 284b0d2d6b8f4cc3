"""The outputs that a classification audit can judge."""

from gaplens.models.outputs import Answers, Labels, ScoredClasses
from gaplens.tasks.classification.class_scores import match_class_scores
from gaplens.tasks.classification.labels import match_labels
from gaplens.tasks.scoring import Matcher, Scoring, unchanged
from gaplens.tasks.tables import ANSWERS, CLASS_RANKS, PREDICTIONS, PROBABILITIES
from gaplens.tasks.topic_scores import FOR_LABEL_SCORES

SCORING = Scoring(
    {
        **FOR_LABEL_SCORES,
        Labels: Matcher(match_labels, [PREDICTIONS]),
        ScoredClasses: Matcher(match_class_scores, [PROBABILITIES, CLASS_RANKS]),
        Answers: unchanged(ANSWERS),
    }
)
