"""Runs the statistics' SQL on observations that come from Python, for the gate and simulations.

The statistics read only the dbt models tagged `entrance`, which have contracts. So any tables that
keep those contracts get the same figures, from the same SQL, as an audit does.
"""

from collections.abc import Mapping, Sequence

import duckdb
import pyarrow as pa

from gaplens.home import Home
from gaplens.warehouse import CONFIG, Database, identifier, open_build
from gaplens.warehouse.dbt_project import Manifest, ancestors
from gaplens.warehouse.dbt_runs import raise_on_failure, run_dbt
from gaplens.warehouse.empty import create_empty
from gaplens.warehouse.parsed import copy_project


def entrance(manifest: Manifest) -> dict[str, str]:
    """Maps the name of each model tagged `entrance` to its dbt id."""
    models = (node for node in manifest["nodes"].values() if node["resource_type"] == "model")
    return {node["name"]: node["unique_id"] for node in models if "entrance" in node["tags"]}


def statistics(scratch: Home, given: Mapping[str, pa.Table], wanted: Sequence[str]) -> Database:
    """Builds the `wanted` models in the scratch home, and opens the database that has them.

    `given` has tables by name. For a table of the entrance, a missing column is null and an extra
    one is ignored. Any other table takes the place of the model with its name.
    """
    manifest = copy_project(scratch)
    nodes, tables = manifest["nodes"], entrance(manifest)
    with duckdb.connect(scratch.build_database, config=CONFIG) as database:
        for node in tables.values():
            create_empty(database, nodes[node])
        for name, table in given.items():
            if name not in tables:
                tables[name] = f"model.gaplens.{name}"
                database.register("given", table)
                database.execute(f"create or replace table {identifier(name)} as from given")
                continue
            columns = nodes[tables[name]]["columns"].keys() & table.column_names
            database.register("given", table.select([*columns]))
            database.execute(f"insert into {identifier(name)} by name from given")
    last = {f"model.gaplens.{name}" for name in wanted}
    steps = last | ancestors(manifest, last, tables.values())
    names = [nodes[step]["name"] for step in sorted(steps & nodes.keys())]
    raise_on_failure(run_dbt(scratch, "run", "--select", *names))
    return open_build(scratch)
