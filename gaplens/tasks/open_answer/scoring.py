"""The outputs that an audit of open answers can judge. SQL matches them to the references."""

from gaplens.models.shared.texts import Texts
from gaplens.tasks.open_answer.tables import GIVEN_QUESTIONS
from gaplens.tasks.scoring import FOR_ANY_TASK, Scoring, unchanged
from gaplens.tasks.tables import ANSWERS

SCORING = Scoring({**FOR_ANY_TASK, Texts: unchanged(ANSWERS)}, [GIVEN_QUESTIONS])
