"""The manual's pages, their examples, and the output that is pasted under those."""

import os
import re
import shlex
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from gaplens.cli import main

DOCS = Path(__file__).parents[1] / "docs"
# Commands with a block of text straight after them, or a query with a table.
_COMMANDS = re.compile(r"```sh\n([^`]*)```\n\n```text\n(.*?)^```", re.DOTALL | re.MULTILINE)
_PROGRAM = re.compile(r"```python\n([^`]*)```\n\n```text\n(.*?)^```", re.DOTALL | re.MULTILINE)
_CARD = re.compile(r"(card of .*):\n\n```markdown\n((?s:.*?))^```", re.MULTILINE)
_QUERY = re.compile(r"```sql\n([^`]*)```\n\n((?:\|.*\n)+)")


def page(name):
    return (DOCS / name).read_text("utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def files_to_save(text):
    """The name and the content of each file that the reader is told to save."""
    return re.findall(r"Save as `(.+?)`:\n\n```\w+\n(.*?)```", text, re.DOTALL)


def commands_in(name):
    """The blocks of commands whose output the page shows."""
    return [commands for commands, _ in _COMMANDS.findall(page(name))]


def words_of(commands):
    return shlex.split(commands.replace("\\\n", ""), comments=True)


def assert_commands_print_what_is_shown(name, printed):
    """`printed` has the output of each of `commands_in(name)`."""
    _assert_pasted(name, _COMMANDS, printed.__getitem__)


def assert_programs_print_what_is_shown(name, printed):
    """`printed` has the output of each block of Python."""
    _assert_pasted(name, _PROGRAM, printed.__getitem__)


def assert_queries_give_what_is_shown(name, home):
    def table(sql):
        with redirect_stdout(StringIO()) as printed:
            assert main(["sql", sql, "--format", "markdown", "--home", str(home)]) == 0
        return printed.getvalue()

    _assert_pasted(name, _QUERY, table)


def assert_card_opens_as_is_shown(name, text):
    _assert_pasted(name, _CARD, lambda _: text[: text.index("## What is known")])


def _assert_pasted(name, pattern, output_of):
    def fresh(found):
        lines = [line.rstrip() + "\n" for line in output_of(found[1]).strip("\n").splitlines()]
        before, after = found.start(2) - found.start(), found.end(2) - found.start()
        return found[0][:before] + "".join(lines) + found[0][after:]

    text, count = pattern.subn(fresh, page(name))
    assert count, f"{name} shows no such output"
    if os.environ.get("REWRITE_MANUAL"):
        (DOCS / name).write_text(text, "utf-8")
    assert page(name) == text, f"{name} is out of date: CONTRIBUTING.md says how to rewrite it"
