"""Values that could invent or hide a gap: spelled numbers, lists, class numbers and frames."""

import io
import json

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from dagster_project.assets.analysis import provenance_tables
from dagster_project.assets.inputs import absent_results, rejected_rows
from gaplens.base.errors import InputError
from gaplens.base.files import write_table
from gaplens.data.names import split_topics
from gaplens.home import Home
from gaplens.running.arguments import changes_for
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import RESULT_TABLES, write_results
from gaplens.steps.settings import load_settings
from tests import catalogs
from tests.audits import configure
from tests.plans import rows_and_notes


def plan(home, catalog, said=None, kind="predictions", model=None, groups=None, **dataset):
    """Tables are columns to save as CSV, or the names of files. The group is `site`."""
    if isinstance(catalog, dict):
        count = len(next(iter(catalog.values())))
        usual = {"id": [f"n{at}" for at in range(count)], "label": "owl", "site": "east"}
        pd.DataFrame(usual | catalog).to_csv(home / "catalog.csv", index=False)
    if isinstance(said, dict):
        ids = [f"n{at}" for at in range(len(next(iter(said.values()))))]
        pd.DataFrame({"id": ids} | said).to_csv(home / "said.csv", index=False)
    configure(
        home,
        {"m": {kind: said if isinstance(said, str) else "said.csv", **(model or {})}},
        dataset={"catalog": "catalog.csv" if isinstance(catalog, dict) else catalog, **dataset},
        groups=groups or {"site": "site"},
    )
    return AuditPlan(Home(home), load_settings(home / "audit.toml"))


def results(audit, column="predicted"):
    rows, notes = rows_and_notes(audit, "m")
    rows = rows if isinstance(rows, list) else rows.to_pylist()
    return [row[column] for row in rows], " ".join(notes)


def each(audit, name):
    return catalogs.usable(audit.catalog, name)


def levels(audit):
    return [level for level, *_ in catalogs.levels(audit.catalog)]


def order(audit):
    return audit.catalog.sources()["axes"]["level_order"][0].as_py()


def notes(audit):
    return " ".join(audit.catalog.notes)


def test_a_whole_number_has_one_spelling_in_every_role(tmp_path):
    threes = ["3", "3.0", "3.00", "3.000000000000000000e+00"]
    catalog = {"id": ["1", "2.0", "1e+05", "4."], "label": threes, "site": threes}
    said = {"id": ["1.0", "2", "100000", "4"], "prediction": threes[::-1]}
    (tmp_path / "out.csv").write_text("4.0\n")
    audit = plan(
        tmp_path,
        catalog | {"cluster": threes, "wave": threes},
        said,
        groups={"site": {"column": "site", "order": ["3.0"]}},
        where={"wave": 3},
        positive=3.0,
        exclude="out.csv",
    )
    assert each(audit, "image_id") == ["1", "2", "100000"]
    assert levels(audit) == each(audit, "cluster") == ["3"] * 3
    assert each(audit, "topics") == [["3"]] * 3
    assert (order(audit), audit.scope.positive) == (["3"], "3")
    assert results(audit) == (["3"] * 4, "")


def test_codes_and_versions_stay_apart_with_a_note(tmp_path):
    names = ["007", "7", "1.1", "1.10"]
    columns = dict.fromkeys(["id", "label", "site", "cluster"], names)
    audit = plan(tmp_path, columns, {"id": names, "prediction": names})
    assert each(audit, "image_id") == levels(audit) == each(audit, "cluster") == names
    assert results(audit) == (names, "")
    assert notes(audit).count("'007' and '7', '1.1' and '1.10'") == 3
    assert levels(plan(tmp_path, columns, where={"site": "1.10"})) == ["1.10"]
    assert split_topics("[1.1, 1.10, 007, 2.000]", None) == ["007", "1.1", "1.10", "2.000"]


def test_a_number_finds_its_only_spelling(tmp_path):
    groups = {"site": {"column": "site", "order": [0.5, 0.25]}}
    catalog = {"site": ["0.25", "0.50", "0.75"], "label": ["007", "1.1", "1.1"]}
    audit = plan(tmp_path, catalog, groups=groups, where={"site": [0.5, 0.25]})
    assert (levels(audit), order(audit)) == (["0.25", "0.50"], ["0.50", "0.25"])
    said = ["7", "1.1", "1.10"]
    assert results(plan(tmp_path, catalog, {"prediction": said}))[0] == ["007", "1.1", "1.10"]


def test_na_is_blank_among_numbers_alone(tmp_path):
    audit = plan(tmp_path, {"label": ["0", "1", "NA"], "site": ["NA", "ZA", "NA"]})
    assert (each(audit, "topics"), levels(audit)) == ([["0"], ["1"], []], ["NA", "ZA", "NA"])
    said = {"iou": ["0.5", "NA", "1"], "correct": ["TRUE", "FALSE", "NA"]}
    values, said = results(plan(tmp_path, "catalog.csv", said, "outcomes"), "value")
    assert values == [0.5, 1, None, 0, 1, None]
    assert "no iou for 1 image" in said


@pytest.mark.parametrize(
    "write",
    [
        lambda row: str(row.astype(int).tolist()),
        lambda row: str(row.astype(float)),
        lambda row: str(row),
        lambda row: json.dumps(row.tolist()),
        lambda row: str(tuple(row.astype(int).tolist())),
        lambda row: ",".join(map(str, row.astype(int))),
    ],
)
def test_one_hot_rows_are_classes(tmp_path, write):
    rows = [write(row) for row in np.eye(3, dtype=bool)[[2, 0, 1]]]
    audit = plan(tmp_path, {"label": [*rows, ""]}, {"prediction": [*rows, ""]})
    assert each(audit, "topics") == [["2"], ["0"], ["1"], []]
    assert "one-hot" in notes(audit)
    assert results(audit)[0] == ["2", "0", "1", None]


def test_other_lists_of_numbers(tmp_path):
    def topics(*cells):
        return each(plan(tmp_path, {"label": cells}), "topics")

    assert topics("[1, 0, 1]", "[0, 0, 0]") == [["0", "2"], []]
    assert topics("[0, 1]", "[1]") == [["0", "1"], ["1"]]
    assert topics("[0, 1]", "[1, 2]") == [["0", "1"], ["1", "2"]]
    with pytest.raises(InputError, match=r"row 3.*a probability for each class"):
        topics("[1, 0]", "[0.1, 0.9]")


def test_lists_as_duckdb_writes_them(tmp_path):
    lists = [["owl", "sea eagle"], ["wren"], ["crow, hooded", "cetti's warbler", None], []]
    table = pa.table({"id": list("abcd"), "topics": lists, "site": ["east"] * 4})
    duckdb.from_arrow(table).write_csv(str(tmp_path / "c.csv"))
    assert "[owl, sea eagle]" in (tmp_path / "c.csv").read_text()
    assert each(plan(tmp_path, "c.csv"), "topics") == [sorted(filter(None, one)) for one in lists]


@pytest.mark.parametrize(
    ("cell", "topics"),
    [
        ('{owl,"sea eagle"}', ["owl", "sea eagle"]),
        ("[old] nest [new]", ["[old] nest [new]"]),
        ("(other)", ["(other)"]),
        ("[owl, sea ea", None),
        ("[1 2 ... 9]", None),
    ],
)
def test_brackets_that_are_and_are_not_lists(cell, topics):
    assert split_topics(cell, None) == topics


@pytest.mark.parametrize(
    ("labels", "dataset", "is_noted"),
    [
        ([0, 1, -1], {}, True),
        ([0.0, 5.0, -100.0], {}, True),
        ([0, 1, -1], {"subjective_topics": ["-1"]}, False),
        ([1, -1], {}, False),
        ([-2, -1, 0, 1, 2], {}, False),
    ],
)
def test_a_label_that_may_mean_none_gets_a_note(tmp_path, labels, dataset, is_noted):
    assert (
        "may mean 'no label'" in notes(plan(tmp_path, {"label": labels}, **dataset))
    ) == is_noted


@pytest.mark.parametrize(
    "said", [["0.0", "1.0", "0.97"], ["0", "1", "0,97"], ["[1, 0]", "[0, 1]", "[0.03 0.97]"]]
)
def test_probabilities_are_no_predictions(tmp_path, said):
    with pytest.raises(InputError, match=r"row 4.*0.97.*as `probabilities`"):
        results(plan(tmp_path, {"label": [0, 1, 1]}, {"prediction": said}))


def with_classes(home, names, said, **model):
    features = {"info": {"features": {"label": {"names": names, "_type": "ClassLabel"}}}}
    table = pa.table({"id": ["n0", "n1", "n2"], "label": [2, 0, 1], "site": ["east"] * 3})
    table = table.replace_schema_metadata({"huggingface": json.dumps(features)})
    pq.write_table(table, home / "c.parquet")
    return results(plan(home, "c.parquet", {"prediction": said}, model=model))[0]


def test_class_numbers_are_read_unless_they_could_be_names(tmp_path):
    birds, ages = ["Wren", "Owl", "Tit"], ["1", "2", "3"]
    assert with_classes(tmp_path, birds, [2, 0, None]) == ["tit", "wren", None]
    assert with_classes(tmp_path, ["0", "1", "2"], [2, 0, 1]) == ["2", "0", "1"]
    assert with_classes(tmp_path, ages, [3, 1, 2]) == ["3", "1", "2"]
    assert with_classes(tmp_path, ages, [2, 0, 1], class_numbers=True) == ["3", "1", "2"]
    assert with_classes(tmp_path, ages, [2, 1, 1], class_numbers=False) == ["2", "1", "1"]
    with pytest.raises(InputError, match="names of classes, or their numbers"):
        with_classes(tmp_path, ages, [2, 0, 1])
    with pytest.raises(InputError, match=r"3 classes from 0.*'3'"):
        with_classes(tmp_path, birds, [3, 1, 2], class_numbers=True)


@pytest.mark.parametrize(("column", "folder"), [("file", ""), ("path", "/mnt/birds/")])
def test_a_path_in_both_files_must_agree_with_the_id(tmp_path, column, folder):
    def said(*names, **model):
        columns = {column: [folder + name for name in names], "prediction": "owl"}
        catalog = {"file": ["a.jpg", "b.jpg", "c.jpg"]}
        return results(plan(tmp_path, catalog, columns, model=model))[0]

    assert said("a.jpg", "b.jpg", "c.jpg") == said("a.png", "b.png", "c.png") == ["owl"] * 3
    with pytest.raises(InputError, match=r"row 3 gives the id 'n1' to '.*c.jpg'.* is 'b.jpg'"):
        said("a.jpg", "c.jpg")
    assert said("a.jpg", "c.jpg", columns={"image_id": "id"}) == ["owl"] * 2


def test_row_numbers_are_no_metrics(tmp_path):
    said = dict.fromkeys(["index", "level_0", "__index_level_0__", "iou"], (0, 1))
    metrics, note = results(plan(tmp_path, {"label": ["a", "b"]}, said, "outcomes"), "metric")
    assert metrics == ["iou"] * 2
    assert "row numbers in 'index'" in note
    audit = plan(
        tmp_path,
        "catalog.csv",
        said,
        "outcomes",
        {"columns": {"index": "index"}, "lower_is_better": ["index"]},
    )
    assert results(audit, "metric") == (["index"] * 2, "")


def test_the_header_that_pandas_gives_a_list_is_no_id(tmp_path):
    def kept(name, ids):
        return each(plan(tmp_path, {"id": ids}, exclude=name), "image_id")

    pd.DataFrame([2]).to_parquet(tmp_path / "out.parquet")
    pd.Series([2]).to_csv(tmp_path / "out.csv", index=False)
    assert kept("out.parquet", [0, 1, 2]) == ["0", "1"]
    assert notes(plan(tmp_path, {"id": [1, 2]}, exclude="out.csv")) == ""
    with pytest.raises(InputError, match="may be the image 0, or the header"):
        kept("out.csv", [0, 1, 2])


def test_a_list_on_two_sheets_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["n0"])
    book.create_sheet("More").append(["n1"])
    book.save(tmp_path / "out.xlsx")
    with pytest.raises(InputError, match=r"Sheet.*More"):
        each(plan(tmp_path, {"label": list("abc")}, exclude="out.xlsx"), "image_id")


def test_rows_that_where_removed_are_not_unknown(tmp_path):
    catalog = {"label": ["owl", "owl", "tit"], "wave": [1, 1, 2], "income": ["$1", "$2", "€3"]}
    said = {"id": ["n0", "n1", "n2", "stray"], "prediction": ["owl", "owl", "tit", "owl"]}
    (tmp_path / "out.csv").write_text("n2\n")
    audit = plan(tmp_path, catalog, said, where={"wave": 1}, exclude="out.csv")
    for table in RESULT_TABLES:
        write_results(audit.home, audit.task, audit.jobs.values(), table)
    for step in (rejected_rows, absent_results):
        write_table(audit.home.source(step.__name__), step(audit))
    assert provenance_tables(audit)["input_notes"]["note"].to_pylist() == [
        "`where` chose 2 of the catalog's 3 rows.",
        "m has 1 unknown ids, which the catalog lacks and the audit does not use. "
        "For example: stray.",
    ]


def from_frame(home, frame, **options):
    [path], *_ = changes_for(Home(home), frame, [], {})
    return plan(home, path, **options)


def birds(**columns):
    return pd.DataFrame({"id": list("abc"), "label": "owl", "site": "east"} | columns)


@pytest.mark.parametrize(
    ("site", "expected"),
    [
        (pd.Categorical(["low", "high", None], ["low", "mid", "high"], True), "low|mid|high"),
        (pd.Categorical([1, 2, 3], [3, 2, 1], ordered=True), "3|2|1"),
        (pd.cut([50, 7, 200], [5, 10, 100, 500]), "(5, 10]|(10, 100]|(100, 500]"),
        (pd.Categorical(["low", "high", None]), None),
    ],
)
def test_ordered_categories_keep_their_order(tmp_path, site, expected):
    audit = from_frame(tmp_path, birds(site=site))
    assert order(audit) == (expected and expected.split("|"))
    assert levels(audit) == [None if pd.isna(level) else str(level) for level in site]


def test_a_parquet_file_keeps_its_order_unless_the_settings_give_one(tmp_path):
    site = pd.Categorical(["high", "low", "mid"], ["low", "mid", "high"], ordered=True)
    birds(site=site).to_parquet(tmp_path / "c.parquet", row_group_size=1)
    assert order(plan(tmp_path, "c.parquet")) == ["low", "mid", "high"]
    groups = {"site": {"column": "site", "order": ["high"]}}
    assert order(plan(tmp_path, "c.parquet", groups=groups)) == ["high"]


def test_a_float32_reads_as_it_prints(tmp_path):
    frame = birds(site=np.array([0.1, 2, np.nan], "float32"))
    assert levels(from_frame(tmp_path, frame)) == ["0.1", "2", None]


def test_only_bytes_that_are_photos_are_taken_for_them(tmp_path):
    frame = birds(digest=[b"\xff\x00", None, b""], label=[b"owl"] * 3, path=["a.jpg"] * 3)
    audit = from_frame(tmp_path, frame)
    assert {photo["location"] for photo in each(audit, "photo")} == {str(tmp_path / "inputs/a.jpg")}
    assert each(audit, "topics") == [["owl"]] * 3
    Image.new("RGB", (4, 4)).save(photo := io.BytesIO(), "PNG")
    audit = from_frame(tmp_path, birds(shot=[b"torn", photo.getvalue(), None]))
    assert each(audit, "photo")[1]["location"].endswith("catalog.parquet")


def test_any_frame_that_streams_arrow_will_do(tmp_path):
    class Frame:
        """With the types that polars gives."""

        def __arrow_c_stream__(self, requested_schema=None):
            names = pa.array(["low", "high"], pa.string_view())
            site = pa.DictionaryArray.from_arrays(pa.array([1, 0], "uint8"), names, ordered=True)
            columns = {"id": [2**60 + 1, 7], "label": names, "site": site}
            return pa.table(columns).__arrow_c_stream__(requested_schema)

    audit = from_frame(tmp_path, Frame())
    assert each(audit, "image_id") == [str(2**60 + 1), "7"]
    assert (levels(audit), order(audit)) == (["high", "low"], ["low", "high"])
    with pytest.raises(InputError, match="Series for catalog is no table"):
        from_frame(tmp_path, pd.Series([1]))
