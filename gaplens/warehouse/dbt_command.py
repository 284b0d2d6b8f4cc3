"""The command `gaplens-dbt`, which is dbt's own command, started in the way that an audit needs.

It is the dbt of this interpreter, whatever is on the PATH. It never uses the network, and it does
not outlive the run that started it.
"""

import os
import signal
import sys
import threading
import time
from importlib.metadata import version

from gaplens.base.environment import collect_garbage_seldom


def main() -> None:
    if sys.argv[1:] == ["--version"]:  # dagster-dbt asks, and dbt would look for updates on PyPI
        print(version("dbt-core"))
        return
    # DuckDB replaces each table in one transaction, so dbt may stop at any moment.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    collect_garbage_seldom()
    os.environ["GAPLENS_IS_DBT"] = "True"  # for profiles.yml

    from dbt.cli.main import dbtRunner

    sys.exit(0 if dbtRunner().invoke(sys.argv[1:]).success else 1)


def _end_with_parent(parent: int) -> None:
    """Otherwise the dbt of a killed run would still be writing when the next run starts."""
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)
