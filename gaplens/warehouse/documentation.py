"""dbt docs for a home. They read no database that a run writes, so they start during one."""

from pathlib import Path

import duckdb
from filelock import FileLock

from gaplens.base.files import delete_database
from gaplens.home import Home
from gaplens.warehouse import CONFIG, identifier, literal
from gaplens.warehouse.dbt_runs import raise_on_failure, run_dbt
from gaplens.warehouse.empty import create_empty
from gaplens.warehouse.own.files import is_own
from gaplens.warehouse.parsed import copy_project


def generate_docs(home: Home) -> Path:
    """Returns the site's folder. dbt reads column types from a database, so it gets one without
    rows: the warehouse's tables, and each model or source that declares its types."""
    home.prepare()
    scratch = Home(home.work / "docs")
    with FileLock(home.work / "docs.lock"):
        manifest = copy_project(home, into=scratch)
        delete_database(path := scratch.build_database)
        with duckdb.connect(path, config=CONFIG) as database:
            if home.warehouse.exists():
                database.execute(f"attach {literal(str(home.warehouse))} as warehouse (read_only)")
                database.execute("copy from database warehouse to build (schema)")
            for node in (manifest["nodes"] | manifest["sources"]).values():
                types = [column["data_type"] for column in node["columns"].values()]
                if types and all(types) and not is_own(node):
                    database.execute(f"create schema if not exists {identifier(node['schema'])}")
                    create_empty(database, node)
        raise_on_failure(run_dbt(scratch, "docs", "generate"))
    return scratch.dbt / "target"
