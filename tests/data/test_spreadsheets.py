"""What spreadsheets do to a table: rounded ids, headers of several rows, and rows of totals."""

import csv

import openpyxl
import pandas as pd
import pytest

from gaplens.base.errors import InputError
from gaplens.config import Group
from tests.catalogs import each, levels, read
from tests.plans import planned, rows_and_notes

SEX = {"sex": Group(column="sex")}
IMAGES = [["a", "cat", "f"], ["b", "dog", "m"], ["c", "cat", "m"], ["d", "dog", "f"]]
LONG_IDS = [str(9_100_200_300_400_011 + 1_234_567 * n) for n in range(6)]
CUT_IDS = [text[:15] + "0" for text in LONG_IDS]


def saved(path, rows, merged=()):
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows(rows)
        return path
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def catalog_of(path, rows, merged=(), groups=SEX, **dataset):
    return read(saved(path, rows, merged), groups=groups, needs_photos=False, **dataset)


def with_column(name, cells):
    rows = [[f"i{at}", "cat", "fm"[at % 2], cell] for at, cell in enumerate(cells)]
    return [["id", "label", "sex", name], *rows]


@pytest.mark.parametrize("column", ["patient_id", "cluster", "image_id"])
@pytest.mark.parametrize(
    ("file", "cells"),
    [
        ("c.csv", ["9.10020E+12", "9.10021E+12"]),
        ("c.csv", ["9,1002E+12", "9,10021E+12"]),
        ("c.csv", ["9.1002e+12", "9.10021e+12"]),
        ("c.csv", ["1.2345678901234568e+18", "1.2345678901234578e+18"]),
        ("c.csv", ["9100200000000.0", "9100210000000.0", "9100220000000.0"]),
        ("c.csv", CUT_IDS),
        ("c.xlsx", [int(text) for text in CUT_IDS[:3]]),
        ("c.xlsx", [1.23456789012345e18, 1.23456789012346e18]),
    ],
)
def test_rounded_ids_in_a_catalog_are_refused(tmp_path, column, file, cells):
    with pytest.raises(InputError, match=f"row 2: the {column} .* rounded the ids"):
        catalog_of(tmp_path / file, with_column(column, cells * 2))


@pytest.mark.parametrize(
    "cells",
    [
        ["12E4", "1234e56789012", "00ff"],
        LONG_IDS,
        ["2e+11", "199999999999", "200000000001"],  # as R writes them
        ["9.100200000001000000e+12", "9.100200000002000000e+12"],  # as NumPy does
        [f"1700000000{ms}000000" for ms in (123, 456, 789)],
    ],
)
def test_whole_ids_are_kept(tmp_path, cells):
    catalog = catalog_of(tmp_path / "c.csv", with_column("cluster", cells * 2))
    assert len(set(each(catalog, "cluster"))) == len(cells)


def predicted(home, ours, theirs):
    pd.DataFrame({"id": theirs, "prediction": "cat"}).to_csv(home / "m.csv", index=False)
    catalog = pd.DataFrame({"id": ours, "label": "cat"})
    rows, _ = rows_and_notes(planned(home, catalog, {"m": {"predictions": "m.csv"}}), "m")
    return rows["image_id"].to_pylist()


@pytest.mark.parametrize(
    ("ours", "theirs", "file"),
    [
        (CUT_IDS, LONG_IDS, "the catalog"),
        (LONG_IDS, CUT_IDS, "the file"),
        (LONG_IDS, ["9.1002E+15"] * 6, "the file"),
    ],
)
def test_rounded_ids_on_one_side_of_a_join_are_refused(tmp_path, ours, theirs, file):
    with pytest.raises(InputError, match=f"rounded the ids.*Export {file} again"):
        predicted(tmp_path, ours, theirs)
    other = str(saved(tmp_path / "g.csv", [["id", "hat"], *([text, "no"] for text in theirs)]))
    for settings in [{"groups": {"hat": Group(column="hat", file=other)}}, {"exclude": other}]:
        with pytest.raises(InputError, match=f"rounded the ids.*Export {file} again"):
            catalog_of(tmp_path / "c.csv", with_column("image_id", ours), **settings)


def test_ids_that_end_in_zeros_in_both_files_match(tmp_path):
    assert predicted(tmp_path, CUT_IDS, CUT_IDS) == CUT_IDS


@pytest.mark.parametrize("file", ["c.csv", "c.xlsx"])
@pytest.mark.parametrize("names", [["sex"], ["sex", "age", "hat"]])
@pytest.mark.parametrize(
    ("above", "merged"),
    [
        ([["id", "label", "Owner"]], ["A1:A2", "B1:B2", "C1:E1"]),
        ([["id", "label", "Owner", "Owner", "Owner"]], []),
        ([["Survey"], [], ["id", "label", "Owner", None, "Dress"]], ["A3:A4", "B3:B4", "C3:D3"]),
    ],
)
def test_a_header_of_two_rows(tmp_path, file, names, above, merged):
    rows = [*above, [None, None, "sex", "age", "hat"], *([*row, "old", "no"] for row in IMAGES)]
    catalog = catalog_of(tmp_path / file, rows, merged, {n: Group(column=n) for n in names})
    assert each(catalog, "image_id", "topics") == [(row[0], [row[1]]) for row in IMAGES]
    assert [level[0] for level in levels(catalog)] == [*"fmmf"]
    assert each(catalog, "file_row")[0] == len(above) + 2


def test_a_first_row_with_blanks_is_no_header(tmp_path):
    rows = [["id", "label", "sex", None], ["z", None, "f", "blurred"], *IMAGES]
    assert each(catalog_of(tmp_path / "c.csv", rows), "image_id") == [*"zabcd"]


def test_outcomes_with_a_merged_header_percentages_and_an_average(tmp_path):
    rows = [["id", "Scores"], [None, "dice", "iou"], ["a", "80%", 0.5], ["mean", "60,5 %", 0.3]]
    saved(tmp_path / "m.csv", [*rows, ["Average", "70,25 %", 0.4], [None, "Count", 2]])
    audit = planned(tmp_path, pd.DataFrame({"id": ["a", "mean"]}), {"m": {"outcomes": "m.csv"}})
    found = [(r["image_id"], r["metric"], r["value"]) for r in rows_and_notes(audit, "m")[0]]
    assert found == [
        *[("a", "dice", 0.8), ("a", "iou", 0.5)],
        *[("mean", "dice", 0.605), ("mean", "iou", 0.3)],
    ]


@pytest.mark.parametrize("file", ["c.csv", "c.xlsx"])
@pytest.mark.parametrize(
    "totals",
    [
        [["Total"]],
        [["Grand Total", 4, 4], ["SUM:", 0, 0.5], ["Average", "#DIV/0!", "50%"]],
        [["Subtotal", None, "f"]],
        [["Total", "-", "-"]],
        [["Total", 2, "f"], ["Total", 3, "m"]],
        [[None, None, "f Total"], [None, "Total", 4]],
        [[2, "cat Count"], [4, "Total général"]],
    ],
)
def test_rows_of_totals_are_no_images(tmp_path, file, totals):
    catalog = catalog_of(
        tmp_path / file, [["id", "label", "sex"], *IMAGES[:2], *totals, *IMAGES[2:]]
    )
    assert each(catalog, "image_id", "fault") == [(name, None) for name in "abcd"]
    assert "of totals or averages (row 4" in " ".join(catalog.notes)


@pytest.mark.parametrize(
    "row",
    [
        ["total", "cat", None],
        ["max", 17, "f"],
        ["sum", None, "f"],
        ["total.jpg", None, None],
        ["e", "total", None],
        [5, "grand total", "m"],
        ["e", "cat", "all"],
    ],
)
def test_an_image_or_label_with_such_a_name_stays(tmp_path, row):
    catalog = catalog_of(tmp_path / "c.csv", [["id", "label", "sex"], *IMAGES, row])
    assert each(catalog, "image_id") == [*"abcd", str(row[0])]


def test_predictions_lose_their_total_unless_an_image_has_that_name(tmp_path):
    assert predicted(tmp_path, ["a", "sum"], ["a", "sum", "Total"]) == ["a", "sum"]
