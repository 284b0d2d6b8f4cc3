"""A run must not change the state of the program that calls it."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def caller_undisturbed() -> Iterator[None]:
    """Restores the loggers and warning filters, which libraries change as they load and run.
    Within the block, log records below WARNING do not reach the caller's handlers."""
    dagster = logging.getLogger("dagster")
    named = logging.root.manager.loggerDict.values()
    loggers = [logging.root, *(each for each in named if isinstance(each, logging.Logger))]
    states = [(each.level, each.handlers[:], each.propagate, each.disabled) for each in loggers]
    logging.root.setLevel(max(logging.root.level, logging.WARNING))
    dagster.propagate = False  # its records, which include dbt's lines, are in the run's own log
    try:
        with warnings.catch_warnings():
            # Dagster leaves this behind wherever an event loop is running, as in a notebook.
            warnings.filterwarnings("ignore", "coroutine .*shutdown_asyncgens", RuntimeWarning)
            # Its libraries use deprecated parts of each other, which the caller cannot mend.
            warnings.simplefilter("ignore", DeprecationWarning)
            yield
    finally:
        for logger, (level, *rest) in zip(loggers, states, strict=True):
            logger.handlers, logger.propagate, logger.disabled = rest  # type: ignore[assignment]
            logger.setLevel(level)
