"""`gaplens compare`: a CI gate on the worst-served level."""

from argparse import Namespace

import gaplens
from gaplens.gate.verdict import CANNOT_TELL, NO_WORSE, WORSE

_STATUS = {NO_WORSE: 0, WORSE: 1, CANNOT_TELL: 3}


def compare(arguments: Namespace) -> int:
    result = gaplens.open(arguments.home).compare(
        arguments.baseline,
        arguments.candidate,
        by=arguments.by,
        metric=arguments.metric,
        tolerance=arguments.tolerance,
        baseline_home=arguments.baseline_home,
    )
    forms = {"text": result.__repr__, "markdown": result.to_markdown, "json": result.to_json}
    print(forms[arguments.format]())
    return _STATUS[result.verdict]
