"""Finds syntax errors and unknown columns in the user's SQL without waiting for dbt to start.

This is only a shortcut. dbt's trial run on empty tables would refuse the same mistakes several
seconds later, and it checks every model that is skipped here.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import duckdb

from gaplens.home import Home
from gaplens.warehouse import CONFIG, identifier
from gaplens.warehouse.dbt_project import Manifest, published
from gaplens.warehouse.empty import create_empty
from gaplens.warehouse.own.mistakes import mistake

_REF = re.compile(r"""{{\s*ref\(\s*['"](\w+)['"]\s*\)\s*}}""")
_COMMENT_OR_CONFIG = re.compile(r"(?s){#.*?#}|{{\s*config\((?:(?!}}).)*\)\s*}}")
_JINJA = re.compile(r"{[{%#]")
# These dbt settings can disable a model or run other SQL before it, so only dbt can check it.
_CHANGES_THE_RUN = re.compile(r"enabled|hook|sql_header")


def refuse_plain_mistakes(home: Home, built_in: Manifest, files: Mapping[str, str]) -> None:
    """Runs each model that uses no Jinja but `ref` on empty copies of the published tables, and
    raises an InputError for the first one that DuckDB cannot parse or bind."""
    if any(map(_CHANGES_THE_RUN.search, files.values())):
        return
    models = {Path(file).stem: file for file in files if file.endswith(".sql")}
    reads = {name: _REF.findall(files[file]) for name, file in models.items()}
    try:
        order = [name for name in TopologicalSorter(reads).static_order() if name in models]
    except CycleError:
        return
    with duckdb.connect(config=CONFIG | {"enable_external_access": False}) as database:
        database.execute("attach ':memory:' as build; use build")  # the name that dbt gives it
        for node in published(built_in):
            create_empty(database, node)
        for name in order:
            sql = _COMMENT_OR_CONFIG.sub("", files[models[name]])
            sql = _REF.sub(r'"build"."main"."\1"', sql)
            if _JINJA.search(sql) or ";" in sql.rstrip().removesuffix(";"):
                continue
            # Other errors may be about a table, function or file that exists only when dbt runs.
            with suppress(duckdb.Error):
                try:
                    database.execute(f"create table {identifier(name)} as\n{sql}")
                except (duckdb.ParserException, duckdb.BinderException) as error:
                    raise mistake(home, models[name], str(error)) from None
