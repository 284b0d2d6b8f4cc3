"""`gaplens compare`: a CI gate on how a new model serves each group."""

from argparse import Namespace

import gaplens
from gaplens.gate.check import CANNOT_TELL, NO_WORSE, WORSE

_STATUS = {NO_WORSE: 0, WORSE: 1, CANNOT_TELL: 3}


def compare(arguments: Namespace) -> int:
    result = gaplens.open(arguments.home).compare(
        arguments.baseline,
        arguments.candidate,
        by=arguments.by,
        metric=arguments.metric,
        tolerance=arguments.tolerance,
        baseline_home=arguments.baseline_home,
        rule=arguments.rule,
        topic=arguments.topic,
        max_ratio=arguments.max_ratio,
    )
    forms = {"text": result.__repr__, "markdown": result.to_markdown, "json": result.to_json}
    print(forms[arguments.format]())
    return _STATUS[result.verdict]
