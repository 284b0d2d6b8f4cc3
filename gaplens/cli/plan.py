"""`gaplens plan`: the size of a test set, before anything is labelled."""

from argparse import Namespace
from inspect import signature

import gaplens


def plan(arguments: Namespace) -> None:
    given = vars(arguments).keys() & signature(gaplens.plan).parameters
    result = gaplens.plan(**{name: getattr(arguments, name) for name in given})
    print(result.to_json() if arguments.format == "json" else result)
