"""Seeded simulations through the real SQL, judged on the sentences of the answer.

`python -m benchmarks.verdicts` runs many more datasets, in every scenario.
"""

from functools import partial

import pytest
from scipy import stats

from benchmarks import audits
from benchmarks.verdicts import is_named, is_stated, simulated

pytestmark = pytest.mark.audit


def is_plausible(found, answers, rate, alternative):
    return stats.binomtest(found, len(answers), rate, alternative).pvalue > 0.02


@pytest.mark.parametrize(
    ("task", "is_clustered"),
    [
        (audits.classification, False),
        (audits.multi_label, True),
        (audits.detection, True),
        (audits.pairs, False),
    ],
)
def test_with_six_dimensions_a_fair_model_is_seldom_accused(task, is_clustered):
    answers = simulated(task, 100, 6, is_clustered)
    stated, named = (sum(map(judge, answers)) for judge in (is_stated, is_named))
    assert is_plausible(stated, answers, 0.05, "greater")
    assert named > stated + 4  # these would have been accused without the correction


def test_one_failed_level_of_14_is_still_found():
    task = partial(audits.classification, first=0.76)
    answers = simulated(task, 200, 6, False)
    for judge, rate in [(is_stated, 0.45), (is_named, 0.64)]:
        assert is_plausible(sum(judge(each, "d0.0") for each in answers), answers, rate, "less")
