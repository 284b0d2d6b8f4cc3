"""`gaplens ui` and `gaplens docs`, on loopback only."""

import os
import socket
import sys
from argparse import Namespace
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from dagster_project.runs.instance import dagster_home
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.steps.preflight import check_inputs_are_safe
from gaplens.steps.settings import load_settings

_HOST = "127.0.0.1"


def ui(arguments: Namespace) -> None:
    home = _ready_home(arguments)
    environment = {"GAPLENS_HOME": str(home.root), "DAGSTER_HOME": str(dagster_home(home))}
    # The graph with its groups collapsed, and beside it the result, if there is one.
    page = "asset-groups/findings" if home.warehouse.exists() else "asset-groups"
    print(f"Dagster UI: http://{_HOST}:{arguments.port}/{page} (Ctrl-C stops it)", flush=True)
    command = [
        *[sys.executable, "-m", "dagster_webserver"],
        *["--host", _HOST, "--port", str(arguments.port)],
        *["--module-name", "dagster_project.definitions", "--working-directory", str(home.dagster)],
        *["--dagster-log-level", "warning"],
    ]
    os.chdir(home.dagster)  # else a folder named `embeddings` where the user stands is imported
    os.execve(sys.executable, command, os.environ | environment)


def docs(arguments: Namespace) -> None:
    from gaplens.warehouse.documentation import generate_docs

    handler = partial(_QuietHandler, directory=str(generate_docs(_ready_home(arguments))))
    with (
        ThreadingHTTPServer((_HOST, arguments.port), handler) as server,
        suppress(KeyboardInterrupt),
    ):
        print(f"dbt docs: http://{_HOST}:{arguments.port} (Ctrl-C stops it)", flush=True)
        server.serve_forever()


def _ready_home(arguments: Namespace) -> Home:
    """Returns the home, once its settings and the port have been checked."""
    home = Home(arguments.home)
    if home.needs_migration:
        home.prepare()
    check_inputs_are_safe(home, load_settings(home.settings_file))
    try:
        socket.create_server((_HOST, arguments.port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot use port {arguments.port}: {error}. Give another --port."
        ) from None
    return home


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass
