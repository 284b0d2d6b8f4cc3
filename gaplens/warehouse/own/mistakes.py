"""Turns errors from dbt and DuckDB into messages that name the user's own file and line."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path

from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.warehouse.dbt_runs import Failure
from gaplens.warehouse.own.files import own_files, own_path


def mistake(home: Home, file: str, message: str, about: str | None = None) -> InputError:
    """Returns the error to raise for a mistake in `file`, a path within HOME/models. If `message`
    gives no line, the first line that contains the word `about` is named."""
    line = _line(own_files(home).get(file, ""), message, about)
    said = re.sub(r"^\w+ Error( in \w+ \S+ \(.*\))?\n|\n\s*LINE \d+:(?s:.*)", "", message.strip())
    said = re.sub(r"\bmodels/own/|\bown/", "models/", said).strip()
    return InputError(
        f"{home.own_models / file}{f', line {line}' if line else ''}: {said}\n"
        "Correct the file, or move it out of that folder. The last warehouse is as it was."
    )


def raise_on_own_failure(home: Home, failures: Iterable[Failure]) -> None:
    """Raises an InputError for the first failure that one of the user's files caused."""
    for each in failures:
        if file := own_path(each.node["original_file_path"]):
            if each.rows:
                problem = f"{each.rows:,} rows fail the test {each.node['name']}."
                kind = each.node.get("test_metadata") or {}
                raise mistake(home, file, problem, each.node.get("column_name") or kind.get("name"))
            raise _missing_file(home, file, each.message) or mistake(home, file, each.message)
        # metric_own.sql raises its errors as `<models/FILE> PROBLEM`.
        if refusal := re.search(r"<models/(.+?\.sql)> (.*)", each.message):
            raise mistake(home, refusal[1], refusal[2])


def _missing_file(home: Home, reader: str, message: str) -> InputError | None:
    """Explains DuckDB's "No files found", or returns None for another message. The error names the
    file that contains the path, which may be a source's YAML and not the failed model `reader`."""
    if not (missing := re.search(r'No files found that match the pattern "(.*)"', message)):
        return None
    path, files = missing[1], own_files(home)
    problem = f"there is no file at {path}."
    if "://" not in path and not Path(path).expanduser().is_absolute():
        problem = (
            f"{path} is a relative path, and dbt runs in a folder of its own. Give the whole path, "
            f"such as {(home.root / path).as_posix()}."
        )
    file = next((name for name in [reader, *files] if path in files.get(name, "")), reader)
    return mistake(home, file, problem, path)


def parsing_mistake(home: Home, error: Exception) -> Exception:
    """Returns the error to raise when dbt cannot parse the user's files."""
    files, message = own_files(home), str(error)
    named = (file for file in files if f"own/{file}" in message.replace("\\", "/"))
    if file := next(named, None):
        return mistake(home, file, message)
    return InputError(f"dbt cannot read the files in {home.own_models}: {message}")


def _line(source: str, message: str, about: str | None) -> int | None:
    """Returns the number of the line in `source` that an error message is about, if it can tell."""
    lines = source.splitlines()
    # DuckDB's line number is for the compiled query, so find the line most like the one it quotes.
    if (quoted := re.search(r"LINE (\d+): (.*)", message)) and lines:
        text = quoted[2].strip(". ").replace('"build"."main".', "")
        return min(
            range(1, len(lines) + 1),
            key=lambda at: (
                -SequenceMatcher(None, text, lines[at - 1].strip()).ratio(),
                abs(at - int(quoted[1])),
            ),
        )
    if counted := re.search(r"\bline (\d+)", message):  # dbt drops blank lines at the top
        return int(counted[1]) + source[: len(source) - len(source.lstrip())].count("\n")
    if "syntax error at end of input" in message:
        return len(source.rstrip().splitlines())
    for word in [about] if about else re.findall(r"""['"](\w+)['"]""", message):
        for number, line in enumerate(lines, 1):
            if re.search(rf"(?<!\w){re.escape(word)}(?!\w)", line):
                return number
    return None
