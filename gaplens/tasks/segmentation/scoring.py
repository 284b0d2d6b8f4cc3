"""The outputs that a segmentation audit can judge: masks, or scores that were made from them."""

from gaplens.models.outputs import MetricValues, PredictedMasks
from gaplens.tasks.scoring import Matcher, Scoring
from gaplens.tasks.segmentation.masks import match_masks
from gaplens.tasks.segmentation.ready_made import match_scores
from gaplens.tasks.segmentation.tables import MASK_SCORES, PREDICTED_MASKS, TRUE_SIZES
from gaplens.tasks.tables import OUTCOMES

SCORING = Scoring(
    {
        MetricValues: Matcher(match_scores, [MASK_SCORES, OUTCOMES]),
        PredictedMasks: Matcher(match_masks, [MASK_SCORES, PREDICTED_MASKS]),
    },
    catalog_tables=[TRUE_SIZES],
)
