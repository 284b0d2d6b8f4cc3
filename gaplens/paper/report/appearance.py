"""The paper's third question: what do things look like to the model, in each place and income?

A cell is the set of photos of one topic in one country and quartile.
"""

from operator import itemgetter

from gaplens.base.formatting import percent
from gaplens.paper.report import charts, heatmaps, needs, shared
from gaplens.paper.report.drawing import drawing_of
from gaplens.paper.report.photo_grid import Tile, photo_grid
from gaplens.paper.report.phrases import cell_name
from gaplens.report.exhibits import Exhibit, ExhibitSet, View, plain, ranged, require
from gaplens.report.rendering import fit
from gaplens.warehouse import Record

_NEIGHBORS = 3
EXHIBITS = ExhibitSet(
    "Appearance",
    "A cell is the photos of one topic in one country and quartile. When its nearest cells are of "
    "other topics, the thing looks unlike what the model has learned to expect.",
    legend=shared.legend,
)


@EXHIBITS.add("figure-06-analogies", "Visual analogies")
def analogy_photos(view: View) -> Exhibit:
    """Figure 6: a photo of each of a few cells, beside photos of the cells most similar to it."""
    rows = _analogies(view, cells=5)
    photos = view.photos([row[p + "example_image_id"] for row in rows for p in ("", "neighbor_")])

    def tile(row: Record, prefix: str, tail: str = "") -> Tile:
        place = " ".join(filter(None, [row[f"{prefix}quartile"], row[f"{prefix}country"]]))
        caption = f"{fit(row[f'{prefix}topic'], 24, 1)}\n{fit(place, 22, 1)}{tail}"
        return photos.get(row[f"{prefix}example_image_id"]), caption

    grid: dict[str, list[Tile]] = {}
    for row in rows:
        line = grid.setdefault(cell_name(row), [tile(row, "")])
        line.append(tile(row, "neighbor_", f" ({row['similarity']:.2f})"))
    headings = ["this", "looks like", *["and like"] * (_NEIGHBORS - 1)]
    note = "One photo stands for each cell. In brackets: the cosine of the two cells."
    drawing = drawing_of(photo_grid, list(grid.values()), headings)
    return Exhibit("visual_analogies", rows, note, drawing)


@EXHIBITS.add("analogies", "Analogies in words")
def analogy_table(view: View) -> Exhibit:
    rows = [
        {key: value for key, value in row.items() if not key.endswith("image_id")}
        | {"cell": cell_name(row), "looks_like": cell_name(row, "neighbor_")}
        for row in _analogies(view, cells=15)
    ]
    columns = [plain("cell"), plain("looks_like"), plain("similarity", show="{:.2f}".format)]
    note = "`gaplens analogies TOPIC` prints these for any topic."
    return Exhibit("visual_analogies", rows, note, columns=columns)


@EXHIBITS.add("appearance-diversity", "Appearance diversity")
def diversity(view: View) -> Exhibit:
    """For each quartile, the share of cells' nearest neighbours that are of an unrelated topic."""
    rows = _diversity(view, "appearance_diversity", "order by quartile")
    label = "neighbours with an unlike topic"
    drawing = drawing_of(charts.dot_plot, rows, itemgetter("quartile"), "dissimilar_share", label)
    note = "A cell pools a country's households, so these intervals resample countries."
    return Exhibit("appearance_diversity", rows, note, drawing)


@EXHIBITS.add("appearance-diversity-by-topic", "Appearance diversity by topic")
def diversity_by_topic(view: View) -> Exhibit:
    rows = _diversity(view, "appearance_diversity_by_topic", "order by topic, quartile")
    columns = [plain("topic"), shared.QUARTILE, ranged("dissimilar_share", percent)]
    return Exhibit("appearance_diversity_by_topic", rows, columns=columns)


EXHIBITS.slots += heatmaps.SLOTS.values()


def _analogies(view: View, cells: int) -> list[Record]:
    """The nearest neighbours of up to `cells` cells, with an example photo of each.

    A topic gives at most one cell. Poorer cells are preferred, and then those with the most
    neighbours of another topic.
    """
    needs.vectors(view)
    needs.countries(view)
    rows = view.query(
        f"""
        with analogies as (
            select *, (topic, country, quartile) as cell,
                (neighbor_topic, neighbor_country, neighbor_quartile) as neighbor
            from visual_analogies where model = $1 and rank <= {_NEIGHBORS}
        ),
        examples as (
            select (topic, country, quartile) as cell, example_image_id, images
            from cell_vectors where model = $1
        ),
        chosen as (
            select cell, topic, quartile, images, count_if(topic != neighbor_topic) as strangers
            from analogies inner join examples using (cell)
            where len($2) = 0 or list_contains($2, topic)
            group by cell, topic, quartile, images
            qualify row_number() over (
                partition by topic order by quartile, strangers desc, images desc, cell
            ) = 1
            order by quartile, strangers desc, images desc, cell limit {cells}
        )
        select analogies.* exclude (cell, neighbor), own.example_image_id,
            other.example_image_id as neighbor_example_image_id
        from analogies semi join chosen using (cell)
        inner join examples as own using (cell)
        inner join examples as other on neighbor = other.cell
        order by topic, rank
        """,
        view.model,
        view.settings.topics,
    )
    require(rows, "no cell has a neighbour")
    return rows


def _diversity(view: View, table: str, order: str) -> list[Record]:
    needs.vectors(view)
    needs.countries(view)
    needs.income(view)
    require(view.query("from topic_similarity limit 1"), "`topic_model` is switched off")
    rows = view.rows(table, order)
    require(rows, "no cell has a neighbour")
    return rows
