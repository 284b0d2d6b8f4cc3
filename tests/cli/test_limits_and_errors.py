"""Limits and faults are told in gaplens's own words, with a remedy and no traceback."""

import errno
import os
import signal
import threading
import time
from pathlib import Path

import duckdb
import pytest

from gaplens import InputError
from gaplens.cli import main
from gaplens.steps.settings import load_settings, parse_settings
from gaplens.warehouse.exports import latex_table
from tests.audits import configure

GROUPS = ", ".join(f"g{at} = 'a'" for at in range(33))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"groups = {{{GROUPS}}}", "groups: there are 33, and the limit is 32. Remove some"),
        ("groups.both = []", "groups.both: there are 0. Give at least 1"),
        ("models = {}", "models: there are 0. Give at least 1"),
        ("dataset.where.site = []", "dataset.where.site: there are 0. Give at least 1"),
        ("dataset.exclude = ''", "dataset.exclude: it is empty. Fill it in, or remove the line"),
        ("dataset.sample = 0", "dataset.sample: 0 is too small. Give more than 0"),
        ("dataset.decimal = ';'", "dataset.decimal: give '.' or ','"),
        ("dataset.subjective_topics = 1", "subjective_topics: give a list, or true or false"),
        ("analysis.choices = 27", "analysis.choices: 27 is too large. Give 26 or less"),
        ("analysis.resamples = 5", "analysis.resamples: 5 is too small. Give 200 or more"),
        ("analysis.tolerance = inf", "analysis.tolerance: give a finite number, not inf"),
        ("report.topics = ['a', 2]", "report.topics.1: give text in quotes"),
        ("embedding.device = 'gpu'", "or one GPU such as 'cuda:1'"),
        (f"prompts.{'p' * 81} = '{{topic}}'", "is over 80 characters. Shorten it"),
        (
            "models.m = {source = 'vlm:a', image_size = 8}",
            "models.m.image_size: 8 is too small. Give 16 or more",
        ),
    ],
)
def test_a_setting_out_of_bounds_gets_one_line_with_a_remedy(line, words):
    with pytest.raises(InputError) as raised:
        parse_settings(f"dataset.catalog = 'c.csv'\n{line}", Path("audit.toml"))
    [_, problem] = str(raised.value).splitlines()
    assert problem.endswith(words)


@pytest.mark.parametrize(
    ("files", "words"),
    [(6, "There is no file at"), (7, "12 models and 50 prompts make 257 to compare")],
)
def test_too_many_models_and_prompts_stop_a_run_but_are_still_read(tmp_path, capsys, files, words):
    models = {f"e{at}": {"source": f"hf:./e{at}"} for at in range(5)}
    models |= {f"p{at}": {"predictions": f"{at}.csv"} for at in range(files)}
    configure(tmp_path, models, prompts={f"p{at}": f"{{topic}} {at}" for at in range(49)})
    assert main(["run", "--home", str(tmp_path)]) == 2
    assert words in capsys.readouterr().err
    assert len(load_settings(tmp_path / "audit.toml").models) == 5 + files


def status_of(work, monkeypatch):
    monkeypatch.setattr("gaplens.cli.audits.run", lambda _: work())
    return main(["run"])


def in_a_query():
    with duckdb.connect(config={"threads": 1}) as database:
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        database.sql("select sum(hash(range)) from range(100_000_000_000)").fetchall()


def in_a_library_that_hides_it():
    try:
        signal.raise_signal(signal.SIGINT)
    except BaseException:
        hidden = TypeError("incompatible function arguments")
    raise hidden


def in_a_finalizer():
    class Brief:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    Brief()
    for _ in range(1000):
        time.sleep(0.01)


@pytest.mark.parametrize("work", [in_a_query, in_a_library_that_hides_it, in_a_finalizer])
def test_ctrl_c_exits_130_wherever_it_strikes(work, monkeypatch, capsys):
    from dagster._core.errors import raise_execution_interrupts

    def as_a_step():
        with raise_execution_interrupts():
            work()

    assert status_of(as_a_step, monkeypatch) == 130
    assert capsys.readouterr().err.strip() == "gaplens: interrupted. Run it again to resume."


def test_a_fault_without_ctrl_c_is_not_taken_for_one(monkeypatch):
    with pytest.raises(ZeroDivisionError):
        status_of(lambda: 1 / 0, monkeypatch)


def test_a_file_that_windows_will_not_replace_is_named(monkeypatch, capsys):
    def rename():
        error = PermissionError(errno.EACCES, "Access is denied", ".new", None, "warehouse.duckdb")
        error.winerror = 5
        raise error

    assert status_of(rename, monkeypatch) == 2
    assert "cannot replace warehouse.duckdb while it is open. Close" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("a|b", r"a\textbar{}b"),
        ('5" nail', r"5\texttt{\char34} nail"),
        ("who?`", r"who?\textasciigrave{}"),
        ("a---b ''c'' ,,d", "a-{}-{}-b '{}'c'{}' ,{},d"),
        ("[0, 5) 10%", r"{[}0, 5) 10\%"),
    ],
)
def test_latex_prints_text_as_it_is(text, written):
    assert f" {written} " in latex_table(["level"], [[text]])
