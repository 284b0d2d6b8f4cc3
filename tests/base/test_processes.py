"""A helper process, as dbt, the figures and the topic names use it."""

import os
import signal
import threading
from itertools import count

import pytest

from gaplens.base.processes import Helper, HelperEnded, meanwhile


@pytest.fixture
def helper():
    started = Helper("no_such_module")
    yield started
    started.end()


def test_items_come_as_they_are_made_and_printing_disturbs_none(helper, tmp_path):
    def items():
        yield os.write(1, b"noise")
        while not (tmp_path / "read").exists():
            pass
        yield "last"

    stream = helper.stream(items)
    assert next(stream) == 5
    (tmp_path / "read").touch()
    assert list(stream) == ["last"]


def test_an_error_is_raised_here_and_the_helper_goes_on(helper):
    def unpicklable():
        raise ValueError("no room", threading.Lock())

    helper.prepare(lambda: 1 / 0)
    with pytest.raises(KeyError, match="In a helper process"):
        helper.call(lambda: {}["key"])
    with pytest.raises(RuntimeError, match=r"ValueError: .*no room"):
        helper.call(unpicklable)
    os.kill(helper.call(os.getpid), signal.SIGINT)
    assert helper.call(lambda: 7) == 7


def test_to_leave_early_ends_the_helper(helper):
    stream = helper.stream(count)
    assert next(stream) == 0
    stream.close()
    assert not helper.is_alive


def test_a_helper_that_dies_is_reported(helper):
    with pytest.raises(HelperEnded, match=r"status 3\.\nno such symbol"):
        helper.call(lambda: os.write(2, b"no such symbol") and os._exit(3))


def test_a_call_that_reads_standard_input_takes_no_other_call(helper):
    assert helper.call(lambda: os.read(0, 1)) == b""


def test_a_call_made_meanwhile_is_waited_for_or_cut_short(tmp_path):
    with meanwhile(lambda: (tmp_path / "by").write_text(str(os.getpid()))) as wait:
        wait()
        assert int((tmp_path / "by").read_text()) != os.getpid()
    with meanwhile(signal.pause):
        pass
