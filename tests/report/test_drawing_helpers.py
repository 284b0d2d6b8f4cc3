"""Calls shared with other processes."""

import os
import time
from functools import partial

import psutil
import pytest

from gaplens.report.helpers import call_all

pytestmark = pytest.mark.audit  # a helper takes seconds to start


def in_two_processes(folder, elsewhere):
    """Four calls. This process cannot finish its first until a helper has taken one."""
    parent = os.getpid()

    def call(number):
        if os.getpid() != parent:
            (folder / "taken").touch()
            return elsewhere(number)
        for _ in range(1200):
            if (folder / "taken").exists():
                return number
            time.sleep(0.1)
        raise AssertionError("no helper took a call")

    return call_all([partial(call, number) for number in range(4)], helpers=1)


def test_results_keep_their_order_and_no_helper_stays(tmp_path):
    before = psutil.Process().children()
    found = in_two_processes(tmp_path, lambda number: print("noise") or -number)
    assert list(map(abs, found)) == [0, 1, 2, 3]
    assert min(found) < 0
    assert psutil.Process().children() == before


def test_what_a_helper_dies_over_is_done_here(tmp_path):
    assert in_two_processes(tmp_path, lambda _: os._exit(1)) == [0, 1, 2, 3]
