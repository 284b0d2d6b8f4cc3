"""The dbt project as plain SQL, so that DuckDB can run its models without dbt.

Settings reach the SQL as tables, so it is the same for every input. dbt compiles it once for each
version of the project, and the result is kept in the user's cache folder.
"""

import json
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zlib import crc32

from gaplens.base.files import write_bytes
from gaplens.home import Home
from gaplens.warehouse import identifier
from gaplens.warehouse.dbt_project import Manifest, published
from gaplens.warehouse.dbt_runs import raise_on_failure, run_dbt
from gaplens.warehouse.empty import declared_columns, source_location
from gaplens.warehouse.parsed import copy_project, shared_folder

SOURCE, SEED, FUNCTION = "source", "seed", "table_function"


class Relation(NamedTuple):
    """A model, seed or source. Its name is dbt's, and for a source it is `SOURCE.TABLE`."""

    kind: str  # `SOURCE`, or else how dbt materializes it
    query: str | None
    parameters: str | None  # of a table function
    parents: list[str]  # an ephemeral model is a part of its readers, which have its parents
    columns: dict[str, str]  # the types that a contract, a source or a seed declares
    empty_without: list[str]  # as in dbt_project.yml
    is_entrance: bool
    is_published: bool


@cache
def relations() -> dict[str, Relation]:
    """Every relation of the project, by name."""
    # This module decides what the file holds, so a change to it must not reuse the file.
    path = shared_folder().with_suffix(f".{crc32(Path(__file__).read_bytes()):08x}.json")
    if path.exists():
        found = json.loads(path.read_bytes())
    else:
        print("Compiling gaplens's SQL. This is needed once for each install.", file=sys.stderr)
        found = _described(_compiled_manifest())
        with suppress(OSError):  # the user may have no cache folder
            write_bytes(path, json.dumps(found).encode())
    return {name: Relation(*fields) for name, fields in found.items()}


def _compiled_manifest() -> Manifest:
    """The manifest in which each model has its `compiled_code`."""
    with TemporaryDirectory() as folder:
        copy_project(scratch := Home(folder))
        raise_on_failure(run_dbt(scratch, "compile", "--select", "resource_type:model"))
        return json.loads((scratch.dbt / "target" / "manifest.json").read_bytes())


def sql_name(name: str) -> str:
    """A relation's name in SQL. A source's tables are in a schema of their own."""
    return ".".join(map(identifier, name.split(".")))


def _described(manifest: Manifest) -> dict[str, Relation]:
    sources, public = manifest["sources"], {node["unique_id"] for node in published(manifest)}
    nodes = sources | {
        key: node for key, node in manifest["nodes"].items() if key.startswith(("model.", "seed."))
    }
    kinds = {key: node["config"].get("materialized", SOURCE) for key, node in nodes.items()}

    def name(key: str) -> str:
        return key.split(".", 2)[2]

    def parents(key: str) -> set[str]:
        direct = manifest["parent_map"][key]
        return {p for each in direct for p in (parents(each) if is_inlined(each) else [each])}

    def is_inlined(key: str) -> bool:
        return bool(kinds[key] == "ephemeral")

    def query(key: str) -> str | None:
        """The compiled code, which reads a table wherever dbt would read a source's file."""
        code: str | None = nodes[key].get("compiled_code")
        for source in parents(key) & sources.keys():
            code = code and code.replace(source_location(sources[source]), sql_name(name(source)))
        return code

    return {
        name(key): Relation(
            kinds[key],
            query(key),
            node["config"].get("parameters"),
            sorted(map(name, parents(key))),
            _columns(node),
            node["config"].get("meta", {}).get("empty_without", []),
            "entrance" in node["tags"],
            key in public,
        )
        for key, node in nodes.items()
        if not is_inlined(key)
    }


def _columns(node: dict[str, Any]) -> dict[str, str]:
    if node["resource_type"] == "model" and not node["config"]["contract"]["enforced"]:
        return {}
    return declared_columns(node) | node["config"].get("column_types", {})
