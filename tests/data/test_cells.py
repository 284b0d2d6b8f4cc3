"""Cells, paths and patterns that could be misread in silence."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from benchmarks.shared import DATA
from gaplens.base.errors import InputError
from gaplens.config import Group
from gaplens.data.names import split_topics
from tests.catalogs import each, levels, read
from tests.data.test_catalog import read_text
from tests.datasets import needs_shared_data


def table(folder, delimiter=",", **columns):
    count = len(next(iter(columns.values())))
    usual = {"path": [f"{n}.jpg" for n in range(count)], "topic": "rug", "country": "Chile"}
    pd.DataFrame(usual | columns).to_csv(folder / "c.csv", index=False, sep=delimiter)
    return folder / "c.csv"


@pytest.mark.parametrize(
    "write",
    [
        lambda names: str(np.array(names)),
        lambda names: repr(np.array(names, object)),
        lambda names: str(list(np.array(names))),
        lambda names: str(tuple(names)),
        lambda names: str(set(names)),
        lambda names: pd.Series([*names, None]).to_json(orient="values"),
    ],
)
def test_a_list_is_read_however_python_wrote_it(write):
    names = sorted(["child's bed", "rug, small", *(f"kind of lamp {n}" for n in range(9))])
    assert split_topics(write(names), None) == names


def test_a_list_of_numbers_and_a_list_cut_short(tmp_path):
    catalog = read(
        table(tmp_path, topic=["[3 14]", "['rug' ... 'lamp']", "['rug', 'la", "[old] rug"])
    )
    assert each(catalog, "topics") == [["14", "3"], [], [], ["[old] rug"]]
    assert [bool(fault) for fault in each(catalog, "fault")] == [False, True, True, False]


def test_a_long_cell_costs_no_row(tmp_path):
    assert each(read(table(tmp_path, outline=["7" * 300_000, ""])), "fault") == [None, None]


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["Survey"],
        ["path", "topic", "country", "household"],
        ["a", "rug", "Chile", "Soto"],
    ]:
        book.active.append(row)
    book.active.append(["b", "lamp"])
    for cells in ("A1:D1", "C3:C4", "D3:D4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "c.xlsx")
    catalog = read(tmp_path / "c.xlsx")
    assert (each(catalog, "country"), each(catalog, "cluster")) == (["Chile"] * 2, ["Soto"] * 2)


@pytest.mark.parametrize("part", ["sheet1.xml", "workbook.xml", "styles.xml"])
def test_a_workbook_with_a_damaged_part_is_refused_by_name(tmp_path, part):
    pd.read_csv(table(tmp_path, income=[1, 2])).to_excel(tmp_path / "whole.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "whole.xlsx") as old,
        zipfile.ZipFile(tmp_path / "c.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name)[: -40 if name.endswith(part) else None])
    with pytest.raises(InputError, match=r"Cannot read .*c\.xlsx"):
        read(tmp_path / "c.xlsx")


@pytest.mark.parametrize("name", ["photos [2024]", "what?", "a*b"])
def test_the_folder_that_a_pattern_starts_from_is_no_pattern(tmp_path, name):
    for folder in (tmp_path / name, tmp_path / "a and b"):
        folder.mkdir()
        table(folder, income=[5])
    assert each(read(tmp_path / name / "*.csv"), "fault") == [None]


def test_placeholders_are_blanks_with_a_note(tmp_path):
    columns = {"country": ["#N/A", "NA", "null"], "household": ["-", "-", "Soto"]}
    path = table(tmp_path, **columns, topic=["rug", "N/A", "rug"], hat=["None", "#REF!", "n/a"])
    catalog = read(path, groups={"hat": Group(column="hat")})
    assert each(catalog, "country") == [None, "NA", None]
    assert each(catalog, "cluster") == [None, None, "Soto"]
    assert each(catalog, "topics") == [["rug"], [], ["rug"]]
    assert levels(catalog) == [("None",), (None,), (None,)]
    assert "'-' in household (2)" in catalog.notes[-1]


def test_a_country_under_several_names_is_one(tmp_path):
    names = {
        "São Tomé and Príncipe": ["São Tomé and Príncipe", "SAO TOME AND PRINCIPE."],
        "United Kingdom": ["UK", "U.K.", "UK", "GBR", "United Kingdom\u200f"],
        "Niger": ["Niger"],
        "Nigeria": ["Nigeria"],
    }
    typed = ["São Tomé and Príncipe", *(name for each in names.values() for name in each)]
    catalog = read(table(tmp_path, country=typed))
    assert each(catalog, "country")[1:] == [best for best, all in names.items() for _ in all]
    assert "'UK' as 'United Kingdom'" in catalog.notes[0]


def test_other_levels_that_look_alike_are_named_and_kept_apart(tmp_path):
    path = table(tmp_path, city=["Bogotá", "Bogota", "Cali"], size=["<1.5", ">1.5", "<15"])
    groups = {name: Group(column=name) for name in ("city", "size")}
    catalog = read(path, groups=groups)
    assert len(set(levels(catalog))) == 3
    [note] = catalog.notes
    assert "'Bogota' and 'Bogotá'" in note


def test_regions_are_filled_only_where_the_catalog_has_none(tmp_path):
    countries = ["Chile", "ke", "Nippon Koku", "Atlantis"]
    filled = read(table(tmp_path, country=countries, country_code=["", "", "JPN", ""]))
    assert each(filled, "region") == ["Americas", "Africa", "Asia", None]
    assert "region" in filled.grouping.dimensions
    assert "none is known for 'Atlantis'" in filled.notes[0]
    typed = read(table(tmp_path, country=countries, region=["South", "", "", ""]))
    assert each(typed, "region") == ["South", None, None, None]
    blank = read(table(tmp_path, country=countries, region=""))
    assert filled.content_hash == blank.content_hash
    assert "region" not in read(table(tmp_path, country=["Atlantis"])).grouping.dimensions


@needs_shared_data
def test_every_country_of_the_published_scores_has_a_region():
    catalog = read(DATA / "published" / "scores_vit_b_32.csv", needs_photos=False)
    regions = dict(each(catalog, "country", "region"))
    assert len(regions) == 63
    assert set(regions.values()) == {"Africa", "Americas", "Asia", "Europe", "Oceania"}


@pytest.mark.parametrize(
    ("delimiter", "typed", "meant"),
    [
        (",", ["Rs. 700", "rs 1,20,000"], [700, 120_000]),
        (",", ["INR 5", "₹9"], [5, 9]),
        (",", ["$4,100", "US$ 8.25", "12 USD", "7"], [4100, 8.25, 12, 7]),
        (",", ["₦4,100", "5K", "Q1", "ca. 300"], [4100, None, None, None]),
        (",", ["$31.125", "$8.5", "$7.25"], [31.125, 8.5, 7.25]),
        (";", ["4.100 zł", "25 PLN"], [4100, 25]),
    ],
)
def test_amounts_in_one_currency(tmp_path, delimiter, typed, meant):
    assert each(read(table(tmp_path, delimiter, income=typed)), "income") == meant


@pytest.mark.parametrize(
    ("delimiter", "typed"),
    [(",", ["$31.125"]), ("\t", ["€31.125"]), (",", ["31.125", "8,5"]), (";", ["31.125", "8,5"])],
)
def test_three_decimals_are_never_guessed_to_be_thousands(tmp_path, delimiter, typed):
    path = table(tmp_path, delimiter, income=typed)
    with pytest.raises(InputError, match=r"row 2.*31\.125 or 31125"):
        read(path)
    assert each(read(path, decimal="."), "income")[0] == 31.125


def test_several_currencies_are_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"£ \(c.csv, row 2\), CHF \(c.csv, row 4\)"):
        read(table(tmp_path, income=["£70", "80", "90 CHF"]))
    first = table(tmp_path, income=["£70"]).rename(tmp_path / "first.csv")
    with pytest.raises(InputError, match="several currencies"):
        read(first, table(tmp_path, income=["¥70"]))


@pytest.mark.parametrize(
    "start", ["", ".\\", "D:\\me\\survey\\", "E:\\other\\", "\\\\nas\\survey\\"]
)
def test_windows_paths_start_from_the_root(tmp_path, start):
    (root := tmp_path / "survey").mkdir()
    catalog = read(table(root, path=[f"{start}north\\1.jpg", f"{start}south\\1.jpg"]))
    found = [photo.location for photo in catalog.photos.values()]
    assert found == [str(root / "north" / "1.jpg"), str(root / "south" / "1.jpg")]


def test_where_chooses_rows_and_says_how_many(tmp_path):
    text = "path,topic,country,split\na,rug,Chile,train\nb,rug,Chile,Test\nc,rug,Chile,2\n"
    catalog = read_text(tmp_path, text, where={"split": ["test", 2]})
    assert each(catalog, "file_row") == [3, 4]
    assert "2 of the catalog's 3 rows" in catalog.notes[0]
    with pytest.raises(InputError, match=r"no row has the split 'tset'.*'test'"):
        read_text(tmp_path, text, where={"split": "tset"})
    with pytest.raises(InputError, match=r"no column 'spilt'.*'split'"):
        read_text(tmp_path, text, where={"spilt": "test"})
