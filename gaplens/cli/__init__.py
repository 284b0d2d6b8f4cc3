"""The `gaplens` command. Each subcommand imports what it needs only when it is chosen."""

import argparse
import errno
import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from gaplens.base.environment import collect_garbage_seldom
from gaplens.base.errors import InputError, first_line
from gaplens.cli.interrupts import interrupts_kept, is_interrupt
from gaplens.cli.parser import build_parser

BAD_INPUT, INTERRUPTED = 2, 130
_IN_USE_ON_WINDOWS = (5, 32)  # the error codes for access denied and for a sharing violation


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command and returns its exit status. `argv` defaults to the process's arguments."""
    try:
        with interrupts_kept():
            return _run(build_parser().parse_args(argv))
    except InputError as error:
        print(f"gaplens: {error}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except BaseException as error:  # Dagster's interrupt is not a subclass of Exception
        return _explain(error)
    finally:
        if argv is None:  # the process is ending, so let Ctrl-C kill it without waiting for threads
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            gc.freeze()  # otherwise Python spends seconds collecting garbage at exit


def _run(arguments: argparse.Namespace) -> int:
    collect_garbage_seldom()
    module, function = arguments.handler.split(".")
    handler: Callable[[argparse.Namespace], int | None]
    handler = getattr(import_module(f"{__name__}.{module}"), function)
    return handler(arguments) or 0


def _explain(error: BaseException) -> int:
    """Prints a message for an interrupt, a full disk or a locked file, and returns the exit status.
    Libraries wrap these in errors of their own, so it searches the chain of causes. Any other error
    is raised again."""
    cause: BaseException | None = error
    seen = []  # Dagster re-raises errors, which can turn the chain of causes into a loop
    while cause and cause not in seen:
        seen.append(cause)
        if is_interrupt(cause):
            print("\ngaplens: interrupted. Run it again to resume.", file=sys.stderr)
            return INTERRUPTED
        no_room = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
        if any(words in str(cause) for words in [*no_room, "disk is full", "disk I/O error"]):
            print(
                f"gaplens: the disk is full ({first_line(cause)}). The last warehouse and report "
                "are whole. Free some space and run it again to resume.",
                file=sys.stderr,
            )
            return 1
        replaced = getattr(cause, "filename2", None)  # set only if a rename failed
        if replaced and getattr(cause, "winerror", None) in _IN_USE_ON_WINDOWS:
            print(
                f"gaplens: Windows cannot replace {replaced} while it is open. Close any `gaplens "
                "sql` shell, notebook or other program that has it, and run it again.",
                file=sys.stderr,
            )
            return BAD_INPUT
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, PermissionError):
        print(f"gaplens: {error}. Use a --home that you can write to.", file=sys.stderr)
        return BAD_INPUT
    raise error
