"""Datasets that are folders: WebDataset, Hugging Face and folders of classes."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.shards import write_dataset, write_tar
from embeddings.photos.files import PhotoReader
from gaplens.base.errors import InputError
from gaplens.config import Group
from gaplens.home import Home
from gaplens.models.generative.posing import by_name
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import Settings
from tests.catalogs import each, levels, read, usable
from tests.datasets import picture, saved

PHOTOS = [saved(picture(seed)) for seed in range(4)]
CLASSES = ["Tabby, cat", "crane", "crane", "sea_lion", "idols"]
TEMPLATES = ["a {c}.", "art of the {c}"]


def contents(catalog):
    reader = PhotoReader()
    return [reader.read(photo) for photo in catalog.photos.values()]


def audit_of(catalog, **sections):
    settings = Settings.model_validate({"dataset": {"catalog": str(catalog)}, **sections})
    return AuditPlan(Home(catalog), settings)


def shards(folder, npy=None, classes=CLASSES, templates=TEMPLATES):
    samples = [
        {"jpg": photo, "cls": n} | ({"npy": npy(n)} if npy else {})
        for n, photo in enumerate(PHOTOS)
    ]
    return write_dataset(folder, samples, classes, templates)


def hub_table(photos, labels, names=("rug", "lamp"), **columns):
    features = {"label": {"names": list(names), "_type": "ClassLabel"}}
    images = [{"bytes": photo, "path": "0.jpg"} for photo in photos]
    table = pa.table(
        {"image": images, "label": labels, "country": ["Chile"] * len(labels), **columns}
    )
    return table.replace_schema_metadata(
        {"huggingface": json.dumps({"info": {"features": features}})}
    )


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pa.Table):
        pq.write_table(content, path, row_group_size=1)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def test_shards_are_read_in_place(tmp_path, served):
    before = sorted(shards(tmp_path).rglob("*"))
    for place in (tmp_path, tmp_path / "test", tmp_path / "test" / "*.tar", f"{served}/"):
        catalog = read(place)
        assert contents(catalog) == PHOTOS
        assert each(catalog, "image_id") == [f"s000000{n}" for n in range(4)]
        labels = [topic for [topic] in each(catalog, "topics")]
        assert labels == ["tabby, cat", "crane (class 1)", "crane (class 2)", "sea_lion"]
        assert catalog.topics == sorted([*labels, "idols"])
        assert list(catalog.grouping.dimensions) == ["label"]
    assert sorted(tmp_path.rglob("*")) == before


def test_a_datasets_templates_stand_until_the_user_gives_others(tmp_path):
    audit = audit_of(shards(tmp_path), prompts={"mine": "my {topic}"})
    texts = audit.prompts.texts("default")
    assert texts["tabby, cat"] == ["a Tabby, cat.", "art of the Tabby, cat"]
    assert texts["crane (class 1)"] == texts["crane (class 2)"] == ["a crane.", "art of the crane"]
    assert audit.prompts.texts("mine")["sea_lion"] == ["my sea lion"]
    own = audit_of(tmp_path, prompts={"default": "my {topic}"})
    assert own.prompts.texts("default")["idols"] == ["my idols"]


def test_a_question_offers_the_datasets_class_names_once_each(tmp_path):
    names = audit_of(shards(tmp_path)).prompts.option_names()
    drawn = ["crane (class 2)", "sea_lion", "crane (class 1)"]
    assert by_name(drawn, names) == {"crane": "crane (class 2)", "sea lion": "sea_lion"}
    put(tmp_path / "words.csv", "topic,text\ncrane (class 1),wading bird\n")
    names = audit_of(tmp_path, prompts={"default": {"topics": "words.csv"}}).prompts.option_names()
    assert list(by_name(drawn, names)) == ["crane", "sea lion", "wading bird"]


@pytest.mark.parametrize(
    ("width", "names"),
    [(2, ["region", "country"]), (3, ["income_ds", "income_meta", "region"]), (5, ["label"])],
)
def test_the_npy_gives_the_groups(tmp_path, width, names):
    catalog = read(shards(tmp_path, lambda n: [n % 2] * width))
    assert list(catalog.grouping.dimensions) == names
    assert "npy_columns" in catalog.notes[0]


def test_the_npy_columns_can_be_named(tmp_path):
    catalog = read(shards(tmp_path, lambda n: [7.0, n // 2]), npy_columns=["clinic", "slide"])
    assert levels(catalog) == [("7", "0"), ("7", "0"), ("7", "1"), ("7", "1")]
    with pytest.raises(InputError, match=r"0\.tar.*hold 2 numbers"):
        read(tmp_path, npy_columns=["clinic"])


def test_fairface_shards_list_several_tasks(tmp_path):
    classes = ["race:A", "race:B", "gender:male", "gender:female", "age:young", "age:old"]
    templates = ["race:a {c} person", "gender:a {c} face", "age:{c} in years"]
    shards(tmp_path, lambda n: [n // 2, n % 2, 6, 1], classes, templates)
    audit = audit_of(tmp_path)
    assert audit.prompts.texts("default") == {"female": ["a female face"], "male": ["a male face"]}
    assert levels(audit.catalog)[1] == ("young", "female", "6", "1")
    by_age = read(tmp_path, columns={"topics": "age"})
    assert each(by_age, "topics") == [["young"], ["young"], ["old"], ["old"]]
    assert by_age.listed_classes.templates == ["{topic} in years"]


def test_img2dataset_gives_columns_and_its_failed_downloads(tmp_path):
    said = {"label": "rug", "country": "Chile", "url": "http://127.0.0.1/gone", "status": "success"}
    for shard, photo in enumerate(PHOTOS[:2]):
        write_tar(tmp_path / f"{shard}.tar", {"x" * 120: {"jpg": photo, "json": said, "txt": b"?"}})
    failed = said | {"key": "y", "country": "Peru", "status": "failed", "error_message": "HTTP 503"}
    put(tmp_path / "1.parquet", pa.Table.from_pylist([failed, said | {"key": "x" * 120}]))
    catalog = read(tmp_path)
    assert each(catalog, "image_id") == [f"0.tar:{'x' * 120}", f"1.tar:{'x' * 120}", "1.tar:y"]
    assert each(catalog, "fault") == [None, None, "img2dataset has no photo: HTTP 503"]
    assert each(catalog, "country") == ["Chile", "Chile", "Peru"]
    assert contents(catalog) == PHOTOS[:2]


def test_a_bad_sample_keeps_its_place_and_reason(tmp_path):
    good = {"jpg": PHOTOS[0], "cls": 0}
    samples = [good, {"cls": 1}, good | {"cls": b"one"}, good | {"png": b""}, good | {"json": b"["}]
    faults = each(read(write_dataset(tmp_path, samples, CLASSES, TEMPLATES)), "fault")
    reasons = ["no image", ".cls cannot be read", "two images", ".json cannot be read"]
    assert faults[0] is None
    assert all(reason in fault for reason, fault in zip(reasons, faults[1:], strict=True))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("test/1.tar", lambda old: old[:1800], "Cannot read .*1.tar"),
        ("test/1.tar", lambda old: old[: old.index(b"s0000003.jpg")], "cut off .* after 1 samples"),
        ("test/nshards.txt", lambda old: b"3", "no file at .*2.tar"),
        ("test/nshards.txt", lambda old: b"1", "not the number of shards"),
        ("classnames.txt", lambda old: b"a\nb\nc\n", "1.tar, row 2: the class 3"),
        ("classnames.txt", lambda old: b"\n" + old, "classnames.txt, row 1 is blank"),
        ("zeroshot_classification_templates.txt", lambda old: b"a {}", "row 1: put {c}"),
        ("zeroshot_classification_templates.txt", lambda old: b"", "is empty"),
        ("dataset_type.txt", lambda old: b"retrieval", "retrieval dataset"),
    ],
)
def test_a_broken_webdataset_is_refused(tmp_path, name, change, message):
    (path := shards(tmp_path) / name).touch()
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        read(tmp_path)


def test_a_shard_with_no_sound_sample_says_why(tmp_path):
    with pytest.raises(InputError, match=r"row 1, its \.json cannot be read"):
        read(write_tar(tmp_path / "0.tar", {"a": {"jpg": PHOTOS[0], "json": b"{label: 1}"}}))


def test_splits_of_parquet_keep_their_ids_apart(tmp_path):
    put(tmp_path / "test" / "0.parquet", hub_table(PHOTOS[:2], [1, -1]))
    put(tmp_path / "train" / "0.parquet", hub_table(PHOTOS[2:], [0, 0]))
    with pytest.raises(InputError, match="one split: --where split=test\n"):
        read(tmp_path)
    chosen = read(tmp_path, where={"split": "test"})
    assert contents(chosen) == PHOTOS[:2]
    assert chosen.notes == ["`where` chose 2 of the catalog's 4 rows."]
    catalog = read(tmp_path, where={"split": ["train", "test"]})
    assert each(catalog, "image_id")[1:3] == ["test/0.parquet:2", "train/0.parquet:1"]
    assert each(catalog, "topics") == [["lamp"], [], ["rug"], ["rug"]]
    assert contents(catalog) == PHOTOS
    assert "read as one dataset: test/, train/" in catalog.notes[1]
    assert each(read(tmp_path / "test"), "image_id") == ["0.parquet:1", "0.parquet:2"]


def test_splits_of_photos_with_metadata_keep_their_ids_apart(tmp_path):
    for split, photo in zip(["test", "train"], PHOTOS, strict=False):
        put(tmp_path / split / "0.jpg", photo)
        row = {"file_name": "0.jpg", "label": "rug", "country": "Chile"}
        put(tmp_path / split / "metadata.jsonl", json.dumps(row))
    for place in (tmp_path, tmp_path / "*" / "metadata.jsonl"):
        catalog = read(place, where={"split": ["train", "test"]})
        assert usable(catalog, "image_id") == ["test/0.jpg", "train/0.jpg"]
        assert contents(catalog) == PHOTOS[:2]


def test_what_save_to_disk_wrote_is_read(tmp_path):
    table = hub_table(PHOTOS, [0, 1, 1, 0])
    with pa.ipc.new_stream(tmp_path / "data-00000-of-00001.arrow", table.schema) as stream:
        stream.write_table(table, max_chunksize=3)
    catalog = read(tmp_path)
    assert (contents(catalog), catalog.topics) == (PHOTOS, ["lamp", "rug"])


@pytest.mark.parametrize("has_statistics", [True, False])
def test_an_image_with_no_bytes_is_read_from_its_path(tmp_path, has_statistics):
    put(tmp_path / "0.jpg", PHOTOS[1])
    table = hub_table([PHOTOS[0], None, PHOTOS[2]], [0, 0, 0])
    pq.write_table(table, tmp_path / "c.parquet", row_group_size=2, write_statistics=has_statistics)
    assert contents(read(tmp_path / "c.parquet")) == PHOTOS[:3]


@pytest.mark.parametrize(
    "wrap", [lambda label: {"feature": label, "_type": "List"}, lambda l_: [l_]]
)
def test_lists_of_class_labels_get_their_names(tmp_path, wrap):
    features = {"label": wrap({"names": ["rug", "lamp", "fan"], "_type": "ClassLabel"})}
    stored = {"huggingface": json.dumps({"info": {"features": features}})}
    path = put(
        tmp_path / "c.parquet", hub_table(PHOTOS[:2], [[2, 0], [1]]).replace_schema_metadata(stored)
    )
    assert each(read(path), "topics") == [["fan", "rug"], ["lamp"]]
    put(path, hub_table(PHOTOS[:1], [[3]]).replace_schema_metadata(stored))
    with pytest.raises(InputError, match="row 1: the class 3 is past"):
        read(path)


def test_labels_that_are_bare_numbers_get_a_note(tmp_path):
    put(tmp_path / "c.parquet", hub_table(PHOTOS[:2], [0, 1]).replace_schema_metadata(None))
    assert "The labels are numbers" in audit_of(tmp_path).prompts.notes("default", True)[0]


def test_folders_give_the_class_and_the_groups_above_it(tmp_path):
    paths = [
        "east/hand_soap/1.JPG",
        "east/rug,mat/1.jpg",
        "west/hand_soap/1.png",
        "west/rug,mat/1.jpg",
    ]
    for path, photo in zip(paths, PHOTOS, strict=True):
        put(tmp_path / path, photo)
    for clutter in ("east/.DS_Store", "east/hand_soap/._1.JPG", "__MACOSX/1.jpg", "east/notes.doc"):
        put(tmp_path / clutter, b"")
    audit = audit_of(tmp_path)
    assert (each(audit.catalog, "image_id"), contents(audit.catalog)) == (paths, PHOTOS)
    assert levels(audit.catalog) == [("east",), ("east",), ("west",), ("west",)]
    assert audit.prompts.texts("default") == {
        "hand_soap": ["This is a photo of hand soap"],
        "rug,mat": ["This is a photo of rug,mat"],
    }
    assert audit.catalog.notes == [
        "Files that are not named as photos were not read. For example: east/notes.doc."
    ]
    assert list(read(tmp_path / "east").grouping.dimensions) == ["label"]
    groups = {"side": Group(column="folder_1")}
    named = read(tmp_path, groups=groups)
    assert list(named.grouping.dimensions) == ["side"]


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["rug/1.jpg", "rug/2.jpg", "rug/old/1.jpg"], "these are not: rug/old/1.jpg"),
        (["val/1.jpg", "labels.csv"], "holds labels.csv"),
        (["1.jpg"], "holds no WebDataset"),
    ],
)
def test_a_folder_that_could_be_misread_is_refused(tmp_path, paths, message):
    for path in paths:
        put(tmp_path / path, PHOTOS[0])
    with pytest.raises(InputError, match=message):
        read(tmp_path)
