"""Reading a catalog's sampling weights."""

import pytest

from gaplens.base.errors import InputError
from gaplens.config import Dataset, Group
from gaplens.data.clusters import has_no_clusters
from tests.catalogs import each, levels, read, usable
from tests.scenes import made_up, planned

BY_SEX = {"sex": Group(column="sex")}


@pytest.fixture
def catalog(tmp_path):
    def with_column(name, cells, delimiter=",", groups=BY_SEX, **dataset):
        rows = [[f"p{at}", "cat", "FM"[at % 2], cell] for at, cell in enumerate(cells)]
        lines = map(delimiter.join, [["id", "label", "sex", name], *rows])
        (path := tmp_path / "catalog.csv").write_text("\n".join(lines))
        return read(path, groups=groups, needs_photos=False, **dataset)

    return with_column


def weights(catalog):
    return catalog.sources()["catalog"]["sample_weight"].to_pylist()


def test_sample_weight_is_found_by_its_name_and_a_note_says_so(catalog):
    found = catalog("Sample Weight", ["1", "4", "2"])
    assert (found.weight_column, weights(found)) == ("Sample Weight", [0.25, 1, 0.5])
    [note] = found.notes
    assert "'Sample Weight' is used as the sampling weights" in note
    assert "`weight = false`" in note


def test_a_named_column_needs_no_note_and_must_exist(catalog):
    named = catalog("w", ["1", "4"], columns={"weight": "w"})
    assert (named.weight_column, weights(named), named.notes) == ("w", [0.25, 1], [])
    with pytest.raises(InputError, match=r"no column for sample_weight \(looked for v\)"):
        catalog("w", ["1", "4"], columns={"weight": "v"})


def test_a_bare_weight_is_no_sampling_weight_and_can_be_a_group(catalog):
    found = catalog("weight", ["light", "heavy"], groups={"weight": Group(column="weight")})
    assert (found.weight_column, weights(found)) == (None, [1, 1])
    assert levels(found) == [("light",), ("heavy",)]
    assert weights(catalog("weight", ["60", "90"])) == [1, 1]


def test_weights_can_be_switched_off_without_switching_off_clusters(catalog):
    found = catalog("sample_weight", ["1", "-4"], columns={"weight": False})
    assert (found.weight_column, weights(found), found.notes) == (None, [1, 1], [])
    assert not has_no_clusters(Dataset(catalog=["c.csv"], columns={"weight": False}))


@pytest.mark.parametrize(
    ("cell", "problem"),
    [
        ("-2", "'-2' is negative"),
        ("", "is blank"),
        *((cell, f"'{cell}' is not a finite number") for cell in ["inf", "NaN", "1e999", "heavy"]),
    ],
)
def test_a_bad_weight_is_refused_with_its_row(catalog, cell, problem):
    with pytest.raises(InputError) as refusal:
        catalog("sample_weight", ["1", cell, "2"])
    expected = f"catalog.csv, row 3: the sampling weight in 'sample_weight' {problem}."
    assert str(refusal.value).startswith(expected)


def test_a_row_that_is_left_out_needs_no_weight(catalog, tmp_path):
    assert weights(catalog("sample_weight", ["1", "", "2"], where={"sex": "F"})) == [0.5, 1]
    (tmp_path / "out.csv").write_text("id\np1")
    listed = catalog("sample_weight", ["1", "", "2"], exclude=str(tmp_path / "out.csv"))
    assert usable(listed, "image_id") == ["p0", "p2"]


def test_every_file_must_have_the_weights(catalog, tmp_path):
    catalog("sample_weight", ["1", "2"])
    (tmp_path / "more.csv").write_text("id,label,sex\nq,cat,F")
    with pytest.raises(InputError, match=r"more\.csv has no column 'sample_weight'"):
        read(tmp_path / "catalog.csv", tmp_path / "more.csv", groups=BY_SEX, needs_photos=False)


def test_a_weight_of_zero_excludes_its_row(catalog):
    found = catalog("sample_weight", ["1", "0", "2"])
    assert usable(found, "image_id") == ["p0", "p2"]
    assert each(found, "exclusion", "fault")[1] == ("its sampling weight is zero", None)
    with pytest.raises(InputError, match="every usable row has a sampling weight of zero"):
        catalog("sample_weight", ["0", "0.0"])


def test_weights_are_read_as_other_numbers_are(catalog):
    assert weights(catalog("sample_weight", ["0,5", "2", "1,25"], ";")) == [0.25, 1, 0.625]


def test_the_content_hash_depends_on_weights_only_where_they_are_used(catalog):
    plain = catalog("other", ["1", "2"]).content_hash
    assert catalog("sample_weight", ["1", "2"], columns={"weight": False}).content_hash == plain
    hashes = {catalog("sample_weight", ["1", last]).content_hash for last in ["2", "2.0", "3"]}
    assert len(hashes - {plain}) == 2


def test_a_coco_file_gives_weights_by_photo(tmp_path):
    truth = made_up(10)
    for image in truth["images"]:
        image["sample_weight"] = image["id"]
    sources = planned(tmp_path, truth).catalog.sources()
    photos = sources["annotated_photos"].to_pydict()
    expected = {str(photo): photo / 9 for photo in range(1, 10)}
    assert dict(zip(photos["photo_id"], photos["sample_weight"], strict=True)) == expected
    of_objects = [each["image_id"] / 9 for each in truth["annotations"]]
    assert sources["catalog"]["sample_weight"].to_pylist() == of_objects

    del truth["images"][3]["sample_weight"]
    with pytest.raises(InputError, match=f"truth.json, image {truth['images'][3]['id']}: .* blank"):
        planned(tmp_path, truth).catalog.sources()


def test_a_coco_file_cannot_give_weights_by_object(tmp_path):
    truth = made_up(10)
    for each_object in truth["annotations"]:
        each_object["sample_weight"] = 2
    with pytest.raises(InputError, match="must describe a whole photo"):
        planned(tmp_path, truth).catalog.sources()
