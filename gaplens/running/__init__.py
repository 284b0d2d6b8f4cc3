"""A run, whether the command or Python asks for it. What is slow to import waits until there is
work to do."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from gaplens.home import Home
from gaplens.running import last_run
from gaplens.running.request import Request

__all__ = ["Request", "audit_as_asked", "undone_on_failure"]


def audit_as_asked(home: Home, request: Request, force: bool, verbose: bool = False) -> str:
    """Returns the summary. The caller holds the home's lock."""
    if not force and (summary := last_run.summary_if_unchanged(home, request, verbose)):
        print("Nothing has changed, so 0 photos read. --force runs it anyway.", file=sys.stderr)
        return summary

    from gaplens.warehouse.invoking import start_dbt

    start_dbt()

    from gaplens.running import materialize
    from gaplens.running.summary import summaries
    from gaplens.steps.watched import has_passing_faults, own_sql_reads_outside, watched_inputs

    audit = materialize.as_asked(home, request)
    audit.run.is_forced = force
    audit.check_caches()
    home.written.delete([home.last_run])
    inputs = watched_inputs(audit)
    stamps = last_run.stamps([home.settings_file, *(inputs or [])])
    materialize.materialize(audit)
    short, whole = summaries(home)
    if inputs is not None and not has_passing_faults(audit) and not own_sql_reads_outside(audit):
        last_run.remember(home, request, stamps, short, whole)
    return whole if verbose else short


@contextmanager
def undone_on_failure(home: Home) -> Iterator[None]:
    """A home with results keeps the settings and the DataFrames that made them, until others have
    made new results. A first run's settings stay, since its faults are often mended in them."""
    published = last_run.stamps([home.warehouse])
    try:
        yield
    except BaseException:
        if home.warehouse.exists() and last_run.stamps([home.warehouse]) == published:
            home.undo()
        raise
