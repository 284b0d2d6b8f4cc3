"""Detects whether the user's SQL reads a file, the environment or the clock.

If it does, its results can change while the audit's inputs stay the same, so a rerun must not be
skipped. SQL that cannot be analysed is assumed to read them.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import duckdb
from jinja2 import TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from gaplens.warehouse import CONFIG
from gaplens.warehouse.dbt_project import Manifest
from gaplens.warehouse.own.files import is_own

_JINJA = SandboxedEnvironment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
_STAND_INS = {"ref": lambda *_, **__: "a_table", "config": lambda *_, **__: ""}
_SETTINGS_WITH_SQL = ["pre-hook", "post-hook", "sql_header", "where"]
_PURE_TABLE_FUNCTIONS = {"generate_series", "json_each", "json_tree", "range", "repeat", "unnest"}
# Functions that read the clock. DuckDB's catalog gives them the same stability as `+` and `year`,
# which depend only on the time zone, so they are listed by hand.
_CLOCK = {"age", "ago", "localtime", "localtimestamp", "now", "today", "transaction_timestamp"}
_CLOCK_PREFIXES = ("current_date", "current_time", "current_localtime", "get_current_time")


def reads_outside(manifest: Manifest, files: Mapping[str, str]) -> bool:
    """Whether any of the user's `files`, given as text by name, reads more than audit tables."""
    own = [node for node in manifest["nodes"].values() if is_own(node)]
    if any(parent in manifest["sources"] for node in own for parent in node["depends_on"]["nodes"]):
        return True
    if any(node["config"].get(setting) for node in own for setting in _SETTINGS_WITH_SQL):
        return True
    return any(_file_reads_outside(name, text) for name, text in files.items())


def _file_reads_outside(name: str, text: str) -> bool:
    try:
        if meta.find_undeclared_variables(_JINJA.parse(text)) - _STAND_INS.keys():
            return True
        return name.endswith(".sql") and _query_reads_outside(
            _JINJA.from_string(text).render(_STAND_INS)
        )
    except TemplateError:  # the file uses more of dbt's Jinja than `ref` and `config`
        return True


def _query_reads_outside(query: str) -> bool:
    with duckdb.connect(config=CONFIG) as database:
        [(tree,)] = database.execute("select json_serialize_sql(?)", [query]).fetchall()
    parsed = json.loads(tree)
    return parsed["error"] or any(map(_is_outside, _parts(parsed)))


def _is_outside(part: dict[str, Any]) -> bool:
    """Whether a node of DuckDB's syntax tree reads a file or the clock."""
    match part:
        case {"type": "TABLE_FUNCTION", "function": {"function_name": name}}:
            return name.lower() not in _PURE_TABLE_FUNCTIONS
        case {"type": "BASE_TABLE", "schema_name": schema, "table_name": name}:
            return bool(schema) or not name.isidentifier()  # data.csv, or 'data.csv'
        case {"function_name": name} | {"column_names": [name]}:
            return name.lower() in _CLOCK or name.lower().startswith(_CLOCK_PREFIXES)
    return False


def _parts(tree: object) -> Iterator[dict[str, Any]]:
    """Yields every dictionary in a JSON tree, at any depth."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from _parts(branch)
