"""Similarity tables as heatmaps, for the report and for the Dagster UI."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.home import Home
from gaplens.paper.report import charts, needs, shared
from gaplens.paper.report.drawing import drawing_of
from gaplens.paper.report.phrases import QUARTILES
from gaplens.report.exhibits import Exhibit, Slot, View, require
from gaplens.report.exports import figure_of
from gaplens.report.rendering import fit
from gaplens.warehouse import Record, open_build

_NOTES = {"cell_similarity": "Choose the topics and countries under [report] in audit.toml."}


def of_cells(view: View) -> Exhibit:
    """Figure 7: how alike the chosen topics look across the chosen countries and the quartiles."""
    rows = view.rows("cell_similarity")
    require(len(rows) > 1, "the chosen topics and countries have fewer than two cells")
    return _heatmap("cell_similarity", rows)


def of_countries(view: View) -> Exhibit:
    """Figure 12: how alike the photos of each country and quartile look."""
    rows = view.rows("country_similarity")
    require(len({row["country"] for row in rows}) > 1, "there is only one country")
    return _heatmap("country_similarity", rows)


_NEEDS = [needs.vectors, needs.countries]
SLOTS = {
    "cell_similarity": Slot(
        "figure-07-cell-similarity", "Similarity of chosen topics", of_cells, _NEEDS
    ),
    "country_similarity": Slot(
        "figure-12-country-similarity", "Similarity of countries", of_countries, _NEEDS
    ),
}


def heatmap_png(home: Home, name: str, table: pa.Table, model: str) -> bytes | None:
    """A model's heatmap of the table called `name`, for the Dagster UI. The report shows the same
    figure, and finds it in the cache."""
    rows = table.filter(pc.field("model") == model).to_pylist()
    if len(rows) < 2:
        return None
    with open_build(home) as database:
        figure = figure_of(home, database, model, SLOTS[name], _heatmap(name, rows), shared.legend)
    return figure.png if figure else None


def _heatmap(source: str, rows: list[Record]) -> Exhibit:
    return Exhibit(source, rows, _NOTES.get(source, ""), drawing_of(charts.heatmap, *_matrix(rows)))


def _matrix(rows: Sequence[Record]) -> tuple[list[str], list[list[float]]]:
    """The cells' names, and the matrix of their similarities. Cells are sorted by topic, then
    quartile, then country, so that each quartile forms a block."""

    def cell(row: Record, prefix: str = "") -> tuple[str, int, str]:
        quartile = row[f"{prefix}quartile"]
        order = QUARTILES.index(quartile) if quartile else -1
        return row.get(f"{prefix}topic", ""), order, row[f"{prefix}country"]

    by_cell = {cell(row): row for row in rows}
    positions = {key: at for at, key in enumerate(sorted(by_cell))}
    values = [[float("nan")] * len(positions) for _ in positions]
    for row in rows:
        values[positions[cell(row)]][positions[cell(row, "other_")]] = round(row["similarity"], 4)
    names = (
        [by_cell[key].get(part) for part in ("topic", "quartile", "country")] for key in positions
    )
    return [" · ".join(fit(part, 18, 1) for part in parts if part) for parts in names], values
