"""The results under each condition. A warehouse keeps them in the schema `under CONDITION`, apart
from the clean ones, with the same names and columns."""

from gaplens.base.errors import InputError, suggest
from gaplens.base.files import read_table, write_table
from gaplens.home import Home
from gaplens.warehouse import Database, Record, identifier, records, table_names

# Of the tables that the gates read, those that depend on the models' results.
OF_RESULTS = [
    *["models", "replicates", "model_metrics", "averaged_labels", "observations", "outcomes"],
    *["missing_results", "estimates", "topic_estimates", "contrasts", "comparisons"],
]


def save_results(home: Home, database: Database) -> None:
    """Keeps the tables until the warehouse is written. `home` is from `Home.under`."""
    for name in OF_RESULTS:
        write_table(home.table(name), database.table(name).to_arrow_table())


def publish_results(home: Home, database: Database) -> None:
    """Adds a schema for each row of `conditions` to a warehouse that is being written."""
    for row in records(database, "from conditions"):
        schema, saved = _schema(row), home.under(row["condition"])
        database.execute(f"create schema {schema}")
        for name in OF_RESULTS:
            rows = read_table(saved.table(name))
            database.from_arrow(rows).create(f"{schema}.{name}")


def read_under(database: Database, name: str) -> Record:
    """Has later queries on this connection read the results under a condition. Returns its row of
    `conditions`. The name may also be a change with its strength, such as `blur:0.02`."""
    rows = records(database, "from conditions") if "conditions" in table_names(database) else []
    if not rows:
        raise InputError(
            f"This audit has no results under a condition, so none under {name!r}. Add one with "
            "`gaplens run --condition`, such as --condition blur:0.02."
        )
    found = [row for row in rows if row["condition"] == name]
    found += [row for row in rows if _is_spelled(row, name)]
    if not found:
        known = suggest(name, [row["condition"] for row in rows])
        raise InputError(f"This audit has no condition {name!r}. {known}")
    for table in OF_RESULTS:
        database.execute(f"create temporary view {table} as from {_schema(found[0])}.{table}")
    return found[0]


def _is_spelled(row: Record, text: str) -> bool:
    change, _, strength = text.partition(":")
    try:
        return change in (row["change"], row["sweep"]) and float(strength) == row["strength"]
    except ValueError:
        return False


def _schema(row: Record) -> str:
    return identifier(f"under {row['condition']}")
