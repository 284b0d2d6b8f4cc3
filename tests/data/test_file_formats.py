"""Files that could be read in two ways are read the right way, or refused."""

import gzip

import pandas as pd
import pyarrow as pa
import pytest
from openpyxl import Workbook

from benchmarks.shards import write_tar
from gaplens.base.errors import InputError
from gaplens.data.columns import Table
from tests.catalogs import each, read, usable
from tests.data.test_catalog import CLEAN, FACTS, HEADER, ROWS, facts
from tests.data.test_layouts import PHOTOS, contents, hub_table, put

SAID = {"label": "rug", "country": "Chile"}
OLD, NEW = [["id", "dice"], ["a", 1]], [["id", "dice"], ["a", 2]]


def workbook(folder, hidden=(), **sheets):
    book = Workbook()  # its first sheet stays empty
    for title, rows in sheets.items():
        tab = book.create_sheet(title)
        tab.sheet_state = "veryHidden" if title in hidden else "visible"
        for row in rows:
            tab.append(row)
    book.save(folder / "b.xlsx")
    return Table(str(folder / "b.xlsx"), "utf-8", {"image_id": ["id", "file"]}).sheet


@pytest.mark.parametrize(
    ("other", "hidden"),
    [(OLD, ["first"]), ([["id", "file"], ["a", "a.jpg"]], ["first"]), ([["Read me"], ["Hi"]], [])],
)
def test_the_visible_sheet_with_the_table_is_read(tmp_path, other, hidden):
    sheet = workbook(tmp_path, hidden, first=other, second=NEW)
    assert (sheet.row_numbers, sheet.columns) == ([2], [["a"], [2]])
    assert sheet.notes == ["Of b.xlsx, the sheet 'second' was read, and not 'first'."]


@pytest.mark.parametrize(
    ("first", "second", "hidden", "message"),
    [
        (OLD, NEW, [], "sheets first, second"),
        ([["a"], ["b"]], [["c"]], [], "sheets first, second"),
        ([["id"], ["b"]], [["c"]], [], "sheets first, second"),
        ([["Read me"]], NEW, ["second"], "only on the hidden sheet second"),
    ],
)
def test_sheets_that_leave_a_choice_are_named(tmp_path, first, second, hidden, message):
    with pytest.raises(InputError, match=message):
        workbook(tmp_path, hidden, first=first, second=second)


@pytest.mark.parametrize("name", ["c.arrow", "c.feather"])
def test_arrows_file_form_is_read(tmp_path, served, name):
    pd.DataFrame(ROWS, columns=HEADER).to_feather(tmp_path / name)
    assert facts(read(tmp_path / name)) == facts(read(f"{served}/{name}")) == FACTS
    views = pa.struct({"bytes": pa.binary_view(), "path": pa.string_view()})
    table = hub_table(PHOTOS, [0] * 4)
    for images in (
        table["image"],
        pa.array(table["image"].to_pylist(), views),
        pa.array(PHOTOS, pa.binary_view()),
    ):
        with pa.ipc.new_file(
            tmp_path / name, (new := table.set_column(0, "image", images)).schema
        ) as file:
            file.write_table(new, max_chunksize=3)
        assert contents(read(tmp_path / name)) == contents(read(f"{served}/{name}")) == PHOTOS


@pytest.mark.parametrize("packing", ["gz", "bz2", "xz", "zst"])
@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_compressed_text_is_read_whole_or_refused(tmp_path, form, packing):
    table, path = pd.DataFrame(ROWS, columns=HEADER), tmp_path / f"c.{form}.{packing}"
    write = (
        table.to_csv
        if form == "csv"
        else lambda to=None: table.to_json(to, orient="records", lines=True)
    )
    if packing == "zst":  # pandas needs another package for it
        put(path, pa.compress(write().encode(), "zstd", asbytes=True))
    else:
        write(path)
    assert facts(read(path)) == FACTS
    with pytest.raises(InputError, match=f"Cannot read .*{path.name}"):
        read(put(path, path.read_bytes()[:-6]))


def test_only_text_within_the_limit_is_unpacked(tmp_path, monkeypatch):
    packed = gzip.compress(CLEAN.encode())
    with pytest.raises(InputError, match="Only CSV, TSV and JSON Lines may be compressed"):
        read(put(tmp_path / "0.tar.gz", packed))
    monkeypatch.setattr("gaplens.data.formats.common.MAX_UNPACKED_BYTES", len(CLEAN))
    with pytest.raises(InputError, match=r"c\.csv\.gz unpacks to more than the limit"):
        read(put(tmp_path / "c.csv.gz", gzip.compress(CLEAN.encode() * 2)))


def test_several_columns_of_images_need_a_choice(tmp_path):
    masks = pa.array([{"bytes": photo, "path": None} for photo in PHOTOS[::-1]])
    table = hub_table(PHOTOS, [0] * 4).add_column(0, "annotation", masks)
    path = put(tmp_path / "c.parquet", table)
    with pytest.raises(InputError, match=r"'annotation', 'image'.*path = \"image\""):
        read(path)
    assert contents(read(path, columns={"path": "image"})) == PHOTOS
    assert contents(read(path, columns={"path": "annotation"})) == PHOTOS[::-1]
    put(path, table.set_column(1, "file_name", pa.array(list("abcd"))))
    assert "from the column 'annotation', not from 'file_name'" in read(path).notes[0]


def test_img2datasets_files_are_read_from_the_disk(tmp_path, served):
    urls = [f"{served}/gone/{n}" for n in range(4)]
    rows = [SAID | {"key": f"0{n}", "url": url, "status": "success"} for n, url in enumerate(urls)]
    rows[2] |= {"status": "failed_to_resize"}
    put(tmp_path / "00000.parquet", pa.Table.from_pylist(rows[::-1]))
    assert each(read(tmp_path), "image_id") == urls[::-1]
    for name, content in [("00.jpg", PHOTOS[0]), ("00.json", "{}"), ("01.webp", PHOTOS[1])]:
        put(tmp_path / "00000" / name, content)
    for place in (tmp_path, tmp_path / "00000.parquet"):
        catalog = read(place)
        assert each(catalog, "image_id") == urls[::-1]
        faults = ["the file is missing", "img2dataset has no photo: failed_to_resize", None, None]
        assert each(catalog, "fault") == faults
        assert contents(catalog) == [PHOTOS[1], PHOTOS[0]]


def test_keys_with_dots_are_samples_of_their_own(tmp_path):
    keys = ["plain", "1.5", "1.25", "in.v2/x_png.rf.0a"]
    samples = {key: {"jpg": photo, "json": SAID} for key, photo in zip(keys, PHOTOS, strict=True)}
    catalog = read(write_tar(tmp_path / "0.tar", samples))
    assert (usable(catalog, "image_id"), contents(catalog)) == (keys, PHOTOS)
    assert "keys hold a dot" in catalog.notes[0]
    samples["1"] = samples["plain"]
    faults = each(read(write_tar(tmp_path / "0.tar", samples)), "fault")
    assert "first dot, so 1.25, 1.5 would be part of this sample" in faults[1]


def test_a_samples_images_may_have_names(tmp_path):
    def shard(*names):
        sample = dict(zip(names, PHOTOS, strict=False)) | {"json": SAID}
        return write_tar(tmp_path / "0.tar", {"a": sample})

    catalog = read(shard("left.jpg"))
    assert (each(catalog, "image_id"), contents(catalog), catalog.notes) == (["a"], PHOTOS[:1], [])
    catalog = read(shard("seg.png", "jpg"))
    assert contents(catalog) == PHOTOS[1:2]
    assert catalog.notes[0].endswith("under [dataset.columns]. For example: seg.png.")
    assert contents(read(tmp_path, columns={"path": "seg.png"})) == PHOTOS[:1]
    with pytest.raises(InputError, match=r"images in the columns 'depth\.png', 'left\.jpg'"):
        read(shard("depth.png", "left.jpg"))
    [photo] = read(tmp_path, columns={"path": "left.jpg"}).photos.values()
    assert photo.column == "a.left.jpg"


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        (["Test_0.parquet", "valid-0.parquet"], "test, valid"),
        (["eval-test-0000.tar", "eval-dev-0000.tar"], "dev, test"),
        (["train-0.parquet", "train-1.parquet"], None),
        (["contest.parquet", "trains.parquet"], None),
    ],
)
def test_splits_that_are_merged_get_a_note(tmp_path, names, splits):
    for name, photo in zip(names, PHOTOS, strict=False):
        if name.endswith(".tar"):
            write_tar(tmp_path / name, {"a": {"jpg": photo, "json": SAID}})
        else:
            put(tmp_path / name, hub_table([photo], [0]))
    for catalog in (read(tmp_path), read(*tmp_path.iterdir())):  # a shell expands a pattern
        said = [note.partition(". ")[0] for note in catalog.notes]
        assert said == ([f"These parts were read as one dataset: {splits}"] if splits else [])


@pytest.mark.parametrize(
    "folders",
    [
        ["train", "val", "extra"],
        ["Training"],
        ["images/train2017", "images/val2014"],
        ["x_test", "x_dev"],
    ],
)
def test_splits_are_no_classes(tmp_path, folders):
    for folder in folders:
        put(tmp_path / folder / "0.jpg", PHOTOS[0])
    with pytest.raises(InputError, match="named as splits are"):
        read(tmp_path)


def test_a_class_may_be_named_as_a_split_is(tmp_path):
    classes = ["bullet train", "invalid", "test tube", "train"]
    for split in ("train", "val"):
        for name in classes:
            put(tmp_path / split / name / "0.jpg", PHOTOS[0])
    assert (read(tmp_path / "val").topics, read(tmp_path / "val").notes) == (classes, [])
    with pytest.raises(InputError, match="one split: --where folder_1=val\n"):
        read(tmp_path)
    chosen = read(tmp_path, where={"folder_1": "val"})
    assert (len(chosen.units), list(chosen.grouping.dimensions)) == (4, ["label"])
