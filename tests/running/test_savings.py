"""No way of saving one table changes a figure: parts, formats, spellings of numbers, row order."""

import csv
import json
import random
from itertools import pairwise

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests.audits import all_tables, assert_same_tables, audited, configure, query
from tests.catalogs import levels, usable
from tests.plans import rows_and_notes

ROWS = 48
SPELLINGS = ["{:d}", "{:.1f}", "{:.2f}", "{:.18e}"]
BLANKS = ["", "NA", "nan", "NULL"]
GROUPS = {
    "tone": {"column": "tone", "order": [3, 1, 2]},
    "flag": {"column": "flag", "bins": 2},
    "ratio": {"column": "ratio", "bins": 3},
}


def truth(seed):
    """Rows of whole numbers, with a blank here and there. `flag` has its median on its top."""
    draw = random.Random(seed)
    ratios = [-np.inf] * 2 + list(range(ROWS - 22)) + [np.inf] * 20
    return [
        {
            "id": at * 1000,
            "label": draw.choice([0, 1, 2] * 5 + [None] * (at > 2)) if at > 2 else at,
            "tone": draw.choice([1, 2, 3] * 3 + [None]),
            "cluster": at // 2,
            "wave": 1 + (at >= ROWS),
            "flag": int(at % 3 > 0),
            "ratio": ratios[at % ROWS],
            "prediction": draw.choice([0, 1, 2] * 3 + [None]),
        }
        for at in range(ROWS + 4)
    ]


def as_delimited(path, columns, draw):
    delimiter = draw.choice(",;\t")
    spellings = SPELLINGS + ["comma"] * (delimiter == ";")

    def spelled(cells):
        form, blank = draw.choice(spellings), draw.choice(BLANKS)
        if form == "comma" and not any(cell in (np.inf, -np.inf) for cell in cells):
            return [blank if cell is None else f"{cell},0" for cell in cells]
        form = form.replace("comma", "{:d}")
        return [blank if c is None else str(c) if np.isinf(c) else form.format(c) for c in cells]

    with open(path := path.with_suffix(".csv"), "w", newline="") as file:
        rows = zip(*map(spelled, columns.values()), strict=True)
        csv.writer(file, delimiter=delimiter).writerows([list(columns), *rows])
    return path


def as_parquet(path, columns, draw):
    def typed(cells):
        column = pa.array(cells, pa.float64())
        is_whole = not any(cell in (np.inf, -np.inf) for cell in cells)
        return column.cast(draw.choice(["float64", "float32", "string"] + ["int64"] * is_whole))

    table = pa.table({name: typed(cells) for name, cells in columns.items()})
    pq.write_table(table, path := path.with_suffix(".parquet"))
    return path


def as_json_lines(path, columns, draw):
    with open(path := path.with_suffix(".jsonl"), "w") as file:
        for row in zip(*columns.values(), strict=True):
            cells = [cell if cell is None else draw.choice([cell, float(cell)]) for cell in row]
            print(json.dumps(dict(zip(columns, cells, strict=True))), file=file)
    return path


def as_workbook(path, columns, draw):
    book = openpyxl.Workbook()
    book.active.append(list(columns))
    for row in zip(*columns.values(), strict=True):
        book.active.append([str(cell) if cell in (np.inf, -np.inf) else cell for cell in row])
    book.save(path := path.with_suffix(".xlsx"))
    return path


def saved(home, rows, seed):
    """A home with the rows shuffled into one to four parts, each saved in a way of its own."""
    draw = random.Random(seed)

    def save(name, part, columns):
        write = draw.choice([as_delimited] * 3 + [as_parquet, as_json_lines, as_workbook])
        columns = draw.sample(columns, len(columns))
        return write(home / name, {c: [row[c] for row in part] for c in columns}, draw).name

    home.mkdir()
    shuffled = draw.sample(rows, len(rows))
    ends = [0, *sorted(draw.sample(range(1, len(rows)), draw.randrange(4))), len(rows)]
    columns = [name for name in rows[0] if name != "prediction"]
    parts = [save(f"part{a}", shuffled[a:b], columns) for a, b in pairwise(ends)]
    said = save("said", draw.sample(rows, len(rows)), ["id", "prediction"])
    one = [1, 1.0, "1", "1.0"]
    dataset = {"catalog": parts, "where": {"wave": draw.choice(one)}, "positive": draw.choice(one)}
    return configure(home, {"m": {"predictions": said}}, dataset=dataset, groups=GROUPS)


def text(number):
    return None if number is None else str(number)


@pytest.mark.parametrize("seed", range(6))
def test_dbt_would_read_the_table_itself_however_it_was_saved(tmp_path, seed):
    rows = truth(seed)
    chosen = {str(row["id"]): row for row in rows[:ROWS]}
    expected = {
        image_id: (
            [text(row["label"])] * (row["label"] is not None),
            (text(row["tone"]), row["flag"], row["ratio"]),
            text(row["cluster"]),
        )
        for image_id, row in chosen.items()
    }
    for way in range(seed * 20, seed * 20 + 20):
        home = saved(tmp_path / str(way), rows, way)
        audit = AuditPlan(Home(home), load_settings(home / "audit.toml"))
        catalog = audit.catalog
        found = zip(usable(catalog, "image_id", "topics", "cluster"), levels(catalog), strict=True)
        assert {
            name: (topics, groups, cluster) for (name, topics, cluster), groups in found
        } == expected, way
        assert catalog.sources()["axes"]["level_order"][0].as_py() == ["3", "1", "2"]
        assert audit.scope.positive == "1"
        said, _ = rows_and_notes(audit, "m")
        assert {row["image_id"]: row["predicted"] for row in said.to_pylist()} == {
            image_id: text(row["prediction"]) for image_id, row in chosen.items()
        }, way


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("savings")
    rows = [row | {"label": row["label"] or 0} for row in truth(0)]
    return [audited(saved(folder / str(way), rows, way)) for way in (0, 5)]


def test_two_savings_give_the_same_tables(homes):
    # These say which files were read, and how.
    but = ["audit_settings", "audit_notes", "findings", "models"]
    first, second = (all_tables(home, but) for home in homes)
    assert len(first["estimates"]) > 30
    assert_same_tables(first, second)


def test_ties_at_the_top_and_infinities_have_their_bins(homes):
    sql = "select level, images from levels where dimension = ? order by position"

    def sizes(dimension):
        return [tuple(row.values()) for row in query(homes[0], sql, dimension)]

    assert sizes("flag") == [("up to 0", 16), ("over 0", 32)]
    # A third of 48 lies up to 13.67. The next cut would be infinite, so it is the last number, 25.
    assert sizes("ratio") == [("up to 13.6667", 16), ("over 13.6667 to 25", 12), ("over 25", 20)]
