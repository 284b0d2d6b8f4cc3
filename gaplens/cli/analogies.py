"""`gaplens analogies`: what a topic looks like to a model, in sentences."""

from argparse import Namespace
from itertools import groupby

from gaplens.base.errors import InputError, suggest
from gaplens.home import Home
from gaplens.paper.report.phrases import cell_name, income_ranges
from gaplens.warehouse import Database, caveats, open_warehouse, records


def analogies(arguments: Namespace) -> None:
    with open_warehouse(Home(arguments.home)) as database:
        if not records(database, "from visual_analogies limit 1"):
            raise InputError("This audit has no analogies. They need countries and image vectors.")
        chosen = {
            column: _known(database, column, name)
            for column in ("model", "topic", "country", "quartile")
            if (name := getattr(arguments, column)) is not None
        }
        conditions = "".join(f" and {column} = ?" for column in chosen)
        rows = records(
            database,
            f"from visual_analogies where rank <= ?{conditions} "
            "order by model, quartile, country, rank",
            arguments.top,
            *chosen.values(),
        )
        if not rows:
            raise InputError(
                f"No photo is of {' and '.join(chosen.values())} at once. "
                "Leave out --country or --quartile."
            )
        for caveat in caveats(database):
            print(caveat)
        ranges = income_ranges(database)
    for model, found in groupby(rows, key=lambda row: row["model"]):
        print(f"To {model}:")
        for row in found:
            sentence = f"{cell_name(row)} looks like {cell_name(row, 'neighbor_')}"
            print(f"  {sentence} ({row['similarity']:.2f})")
    if ranges:
        print(ranges)


def _known(database: Database, column: str, name: str) -> str:
    """The value of the column that equals `name` apart from case. Raises InputError if none
    does."""
    query = f"select distinct {column} as name from cell_vectors where {column} is not null"
    known = {row["name"].casefold(): row["name"] for row in records(database, query)}
    if not known:
        raise InputError(f"This audit has no {column}s. Leave out --{column}.")
    if name.strip().casefold() not in known:
        raise InputError(f"This audit has no {column} {name!r}. {suggest(name, known.values())}")
    return known[name.strip().casefold()]
