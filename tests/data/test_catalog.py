import csv
import hashlib
import json
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.seeded import write_catalog
from benchmarks.shared import DATA
from gaplens.base.errors import InputError
from gaplens.config import Dataset, Group
from gaplens.data.catalog import CatalogRequest
from gaplens.data.names import one_spelling, split_topics
from gaplens.data.numbers import read_numbers
from gaplens.data.read import CatalogReader
from tests.catalogs import each, read, usable
from tests.datasets import households, needs_shared_data

HEADER = ["id", "path", "topics", "country", "household", "income"]
ROWS = [
    ["007", "a.jpg", "Couch, sofa,Sitting area", "NA", "müller", 1998.0],
    ["8", "b.jpg", "Bed", "India", "rao", 26.5],
    ["9", "c.jpg", "bed", "India", "rao", 26.5],
]
FACTS = [
    ("007", "NA", "Africa", "müller", 1998.0, ["couch, sofa", "sitting area"]),
    ("8", "India", "Asia", "rao", 26.5, ["bed"]),
    ("9", "India", "Asia", "rao", 26.5, ["bed"]),
]
CLEAN = pd.DataFrame(ROWS, columns=HEADER).to_csv(index=False)


def read_text(folder, text, name="c.csv", **dataset):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return read(folder / name, **dataset)


def facts(catalog):
    assert set(each(catalog, "fault")) == {None}
    return each(catalog, "image_id", "country", "region", "cluster", "income", "topics")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("c.csv", lambda table, path: table.to_csv(path, index=False)),
        ("c.tsv", lambda table, path: table.to_csv(path, index=False, sep="\t")),
        ("c.parquet", lambda table, path: table.to_parquet(path)),
        ("c.jsonl", lambda table, path: table.to_json(path, orient="records", lines=True)),
        ("c.XLSX", lambda table, path: table.to_excel(path, startrow=2, engine="openpyxl")),
    ],
)
def test_every_format_reads_alike(tmp_path, served, name, write):
    write(pd.DataFrame(ROWS, columns=HEADER), tmp_path / name)
    assert facts(read(tmp_path / name)) == FACTS
    assert facts(read(f"{served}/{name}")) == FACTS


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n,,,,,\n"),
        "Photos of homes\nSurvey, 2024\n\n" + CLEAN,
        CLEAN.replace("1998.0", '"$1,998"'),
        CLEAN.replace(",India,", ", INDIA ,", 1).replace(",rao,26.5", ",  rao , 26.5 "),
        CLEAN.replace("id,path,topics,country", "Image ID, PATH ,Label,COUNTRY"),
        "id;path;topic;country;household;income\n"
        "007;a.jpg;Couch, sofa,Sitting area;NA;müller;1.998\n"
        "8;b.jpg;Bed;India;rao;26,5\n9;c.jpg;bed;India;rao;26,50 €\n",
    ],
    ids=["bom", "crlf", "blank rows", "title", "currency", "spacing", "header case", "semicolons"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    assert facts(read_text(tmp_path, text)) == FACTS


def test_an_ambiguous_number_is_asked_about(tmp_path):
    text = "path;topic;country;income\na.jpg;bed;Peru;1,998\n"
    with pytest.raises(InputError, match=r"c.csv, row 2.*1.998 or 1998.*`decimal"):
        read_text(tmp_path, text)
    assert each(read_text(tmp_path, text, decimal="."), "income") == [1998]
    assert each(read_text(tmp_path, text, decimal=","), "income") == [1.998]


def test_another_encoding_needs_the_setting_or_a_byte_order_mark(tmp_path):
    with pytest.raises(InputError, match="`encoding`"):
        read_text(tmp_path, CLEAN.encode("cp1252"))
    assert facts(read_text(tmp_path, CLEAN.encode("cp1252"), encoding="cp1252")) == FACTS
    for encoding in ("utf-16", "utf-16-be", "utf-32"):
        assert facts(read_text(tmp_path, f"\ufeff{CLEAN}".encode(encoding), "c.txt")) == FACTS


def test_several_files_make_one_catalog(tmp_path):
    for at, row in enumerate(ROWS):
        (tmp_path / f"part-{at}.jsonl").write_text(json.dumps(dict(zip(HEADER, row, strict=True))))
    assert facts(read(tmp_path / "part-*.jsonl")) == FACTS
    assert facts(read(*sorted(tmp_path.iterdir()))) == FACTS


def test_unusual_columns_can_be_mapped(tmp_path):
    text = CLEAN.replace("income", "Monthly USD").replace("topics", "thing")
    with pytest.raises(InputError, match=r"no column for topics(?s:.*)\[dataset.columns\]"):
        read_text(tmp_path, text)
    assert "'Monthly USD'" in read_text(tmp_path, text, columns={"topic": "thing"}).notes[0]
    mapped = {"income": "Monthly USD", "topic": "thing"}
    assert facts(read_text(tmp_path, text, columns=mapped)) == FACTS


def test_each_bad_row_keeps_its_place_and_reason(tmp_path):
    text = """id,path,topic,country,income
a,a.jpg,bed,Peru,

b,b.jpg,bed,Peru,-5
c,c.jpg,bed,Peru,about 300
d,d.jpg,bed,Peru,10
d,d.jpg,bed,Peru,10
e,e.jpg,bed,Peru,10
e,e.jpg,bed,Peru,99
f,f.jpg,bed,,10
g,g.jpg,bed,Peru,1,998
h,h.jpg,bed,Peru,nan
"""
    faults = dict(each(read_text(tmp_path, text), "file_row", "fault"))
    assert faults.pop(6) is None
    expected = {2: "blank", 4: "negative", 5: "not a number", 7: "repeats c.csv, row 6"}
    expected |= {8: "repeated", 9: "repeated", 10: "country", 11: "more cells", 12: "blank"}
    assert faults.keys() == expected.keys()
    assert all(words in faults[row] for row, words in expected.items())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "", "no rows"),
        ("c.csv", "id,path,topic,country\n", "no rows"),
        ("c.csv", 'path,topic,country\na.jpg,"bed,Peru\nb.jpg,bed,Peru\n', "row 2.*quotation"),
        ("c.csv", "path,topic,topic,country\na,b,c,d\n", "two 'topic' columns"),
        ("c.csv", f"path,topic,country\na.jpg,{'x' * 201},Peru\n", "row 2.*200 characters"),
        ("c.csv", "path,topic,country\n" + "".join(f"{n},{n},P\n" for n in range(5001)), "5,000"),
        ("c.jsonl", '{"path": "a"}\n[1]\n', "row 2 is not a JSON object"),
        ("c.parquet", "not parquet", "Cannot read"),
        ("c.xlsx", "not a workbook", "Cannot read"),
        ("c.pdf", "", "save it as"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_by_name(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}|{message} .*{name}"):
        read_text(tmp_path, content, name)


def test_topics_run_together_get_a_warning(tmp_path):
    text = 'path,topic,country,income\na,"bed, toilet",P,1\nb,bed,P,1\nc,toilet,P,1\n'
    [note] = read_text(tmp_path, text).notes
    assert "'bed, toilet'" in note
    assert read_text(tmp_path, text, topic_separator=",").topics == ["bed", "toilet"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.from_regex(r"[a-z]{1,5}((, | )[a-z]{1,5})?", fullmatch=True), min_size=1))
def test_topics_survive_both_dollar_street_notations(topics):
    assert split_topics(",".join(topics).upper(), None) == sorted(set(topics))
    assert split_topics(repr(topics), None) == sorted(set(topics))


@needs_shared_data
@pytest.mark.parametrize("name", ["images_v2.csv", "images_v2_imagenet_train.csv"])
def test_both_dollar_street_layouts_are_read_as_they_are(name):
    path = DATA / "layouts" / name
    with path.open(encoding="utf-8") as file:
        for row, unit in zip(
            csv.DictReader(file), read(path).usable_units.to_pylist(), strict=True
        ):
            assert unit["photo"]["location"] == str(path.parent / row["imageRelPath"])
            assert (unit["country"], unit["cluster"]) == (row["country.name"], row["place"])
            assert (unit["region"], unit["income"]) == (row["region.id"], float(row["income"]))
            assert all(
                topic in row["topics"].lower() and "[" not in topic for topic in unit["topics"]
            )


def test_a_sample_is_seeded_and_spread(tmp_path):
    rows = households(40, copies=5)
    forward, backward = (
        read(write_catalog(tmp_path / "c.csv", order), sample=80) for order in (rows, rows[::-1])
    )
    assert set(usable(forward, "image_id")) == set(usable(backward, "image_id"))
    assert set(Counter(usable(forward, "cluster")).values()) == {2}
    assert all(
        16 <= n <= 24 for n in Counter(topics[0] for topics in usable(forward, "topics")).values()
    )


def test_the_published_hash_is_of_each_rows_values_as_json(tmp_path):
    text = 'id,label,country,income,skin,age\nb,"rug,lämp",Peru,7,dark,\na,,,,"x""y",1e16\n'
    (path := tmp_path / "c.csv").write_text(text, "utf-8")
    groups = {"skin": Group(column="skin"), "age": Group(column="age", bins=2)}
    rows = [
        ["a", None, None, None, None, [], 'x"y', 1e16],
        ["b", "Peru", None, None, 7.0, ["lämp", "rug"], "dark", None],
    ]
    expected = hashlib.sha256("\n".join(map(json.dumps, rows)).encode()).hexdigest()
    assert read(path, groups=groups, needs_photos=False).content_hash == expected


def test_a_column_that_a_task_adds_counts_in_the_hash_and_in_repeats(tmp_path):
    class WithAges(CatalogReader):
        def add_labels(self, rows):
            self.tables[0].add_roles({"age": ["age"]})
            return rows.append_column("age", [read_numbers(self.tables[0], "age", None)])

    def read_ages(*ages):
        rows = "".join(f"a,Peru,{age}\n" for age in ages)
        (tmp_path / "c.csv").write_text(f"id,country,age\n{rows}")
        request = CatalogRequest(Dataset(catalog="c.csv"), str(tmp_path), 0, False, {}, False)
        return WithAges(request).read()

    assert read_ages(30).content_hash != read_ages(31).content_hash
    assert usable(read_ages(30, 30), "age") == [30]
    assert usable(read_ages(30, 31), "age") == []


def test_a_curly_apostrophe_makes_no_second_country():
    names = ["Cote d'Ivoire", "Cote d\N{RIGHT SINGLE QUOTATION MARK}Ivoire", "Cote d'Ivoire", ""]
    assert one_spelling(names) == ["Cote d'Ivoire"] * 3 + [None]
