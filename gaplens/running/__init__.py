"""One run, for the command and for Python. Slow imports wait until there is work to do, so that an
unchanged audit is instant."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from gaplens.home import Home
from gaplens.home.state import stamps
from gaplens.running import last_run
from gaplens.running.request import Request

__all__ = ["Request", "audit_as_asked", "undone_on_failure"]


def audit_as_asked(home: Home, request: Request, force: bool, verbose: bool = False) -> str:
    """Runs the audit if anything has changed, and returns its summary. Hold the home's lock."""
    if not force and (summary := last_run.summary_if_unchanged(home, request, verbose)):
        print("Nothing has changed, so 0 photos read. --force runs it anyway.", file=sys.stderr)
        return summary

    from gaplens.running import materialize
    from gaplens.running.summary import summaries
    from gaplens.steps.dependencies import watched_files

    audit = materialize.as_asked(home, request)
    audit.run.is_forced = force
    audit.check_caches()
    watched = watched_files(audit)
    before = stamps(watched or [])
    materialize.materialize(audit)
    short, whole = summaries(home)
    if watched is not None and not materialize.may_differ_next_time(home):
        last_run.remember(home, request, before, short, whole)
    return whole if verbose else short


@contextmanager
def undone_on_failure(home: Home) -> Iterator[None]:
    """If the block fails before it publishes a new warehouse, restores the settings and DataFrames
    that made the old one. A first run's settings stay, so that the user can correct them."""
    published = stamps([home.warehouse])
    try:
        yield
    except BaseException:
        if home.warehouse.exists() and stamps([home.warehouse]) == published:
            home.undo()
        raise
