"""The usual slips in a user's SQL, found before dbt has started, which takes several seconds.

This can only refuse early what dbt's trial would refuse. Whatever it cannot judge is left to that.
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
_SAYS_NOTHING = re.compile(r"(?s){#.*?#}|{{\s*config\((?:(?!}}).)*\)\s*}}")
_JINJA = re.compile(r"{[{%#]")
# With these in its config or YAML, a model may not run at all, or not as it stands.
_CHANGES_THE_RUN = re.compile(r"enabled|hook|sql_header")


def refuse_plain_mistakes(home: Home, built_in: Manifest, files: Mapping[str, str]) -> None:
    """DuckDB binds each model whose only Jinja is `ref`, over empty public tables."""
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
            sql = _REF.sub(r'"build"."main"."\1"', _SAYS_NOTHING.sub("", files[models[name]]))
            if _JINJA.search(sql) or ";" in sql.rstrip().removesuffix(";"):
                continue
            with suppress(duckdb.Error):  # such as a table, a function or a file that only dbt has
                try:
                    database.execute(f"create table {identifier(name)} as\n{sql}")
                except (duckdb.ParserException, duckdb.BinderException) as error:
                    raise mistake(home, models[name], str(error)) from None
