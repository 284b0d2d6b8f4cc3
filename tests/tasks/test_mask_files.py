"""Masks as files: their formats and values, finding them, and the cache of their scores."""

import io
import os
import weakref
from unittest.mock import patch

import nibabel
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from embeddings.masks.decode import decode_mask
from gaplens.base.errors import InputError
from gaplens.cli.prune import unused_caches
from gaplens.steps.dependencies import fingerprint, watched_files
from tests.audits import configure
from tests.discs import dice_of, planned, replanned, save, scores_and_notes

TRUTH, PREDICTED = np.zeros((2, 20, 30), np.uint8)
TRUTH[2:10, 2:12], PREDICTED[2:10, 7:17] = 1, 1  # they overlap by half
TRUTH[14:18, 20:24], PREDICTED[14:18, 20:22] = 2, 2
CLASSES = {"1": "disc", "2": "cup"}
DICE = {("a", "disc"): 0.5, ("a", "cup"): pytest.approx(2 / 3)}
COLOURS = np.array([[0, 0, 0], [255, 0, 0], [128, 128, 128]], np.uint8)
BY_COLOUR = {"#FF0000": "disc", "#808080": "cup"}
AFFINE = np.array([[-0.5, 0, 0, 7], [0, 2, 0, -3], [0, 0, 4, 11], [0, 0, 0, 1]])


def pair(home, truth=TRUTH, predicted=PREDICTED, suffix=".png", **dataset):
    save(home / f"truth/x{suffix}", truth)
    save(home / f"predicted/x{suffix}", predicted)
    return planned(home, [f"truth/x{suffix}"], **dataset)


def with_palette(values):
    image = Image.fromarray(values)
    image.putpalette(COLOURS.tobytes())
    return image


def with_clear_background(values):
    return np.dstack([COLOURS[values] | (values == 0)[..., None], np.minimum(values, 1) * 255])


@pytest.mark.parametrize(
    ("form", "suffix", "classes"),
    [
        (lambda values: values, ".png", CLASSES),
        (with_palette, ".png", CLASSES),
        (with_palette, ".png", BY_COLOUR),
        (lambda values: values.astype(np.uint16) * 300, ".png", {"300": "disc", "600": "cup"}),
        (lambda values: np.dstack([values] * 3), ".png", CLASSES),
        (lambda values: COLOURS[values], ".png", BY_COLOUR),
        (with_clear_background, ".png", BY_COLOUR),
        (lambda values: values.astype(np.float32), ".tif", CLASSES),
        (
            lambda values: (values.astype(np.uint16) * 300).astype(">u2"),
            ".tiff",
            {"600": "cup", "300": "disc"},
        ),
        (lambda values: values + 1, ".png", {"1": "Background", "2": "disc", "3": "cup"}),
        (lambda values: (values + 2) % 3, ".png", {"2": "background", "0": "disc", "1": "cup"}),
    ],
)
def test_every_form_of_mask_gives_the_same_scores(tmp_path, form, suffix, classes):
    assert dice_of(pair(tmp_path, form(TRUTH), form(PREDICTED), suffix, classes=classes)) == DICE


@pytest.mark.parametrize("classes", [None, {"1": "foreground"}, {"255": "foreground"}])
def test_masks_of_0_and_255_are_binary(tmp_path, classes):
    dataset = {"classes": classes} if classes else {}
    for predicted in (PREDICTED == 1, np.uint8(PREDICTED == 1), np.uint8(PREDICTED == 1) * 255):
        audit = pair(tmp_path, np.uint8(TRUTH == 1) * 255, predicted, **dataset)
        assert dice_of(audit) == {("a", "foreground"): 0.5}


def test_a_palette_that_puts_white_first_does_not_invert_the_mask(tmp_path):
    truth = np.uint8(TRUTH == 1) * 255
    with pytest.raises(InputError, match=r"predicted/x.png is grey, but its palette"):
        dice_of(pair(tmp_path, truth, Image.fromarray(truth).convert("RGB").quantize(2)))
    assert dice_of(pair(tmp_path, truth, Image.fromarray(truth).convert("P"))) == {
        ("a", "foreground"): 1
    }


def test_only_the_stray_value_of_a_binary_mask_is_blamed(tmp_path):
    predicted = (truth := np.uint8(TRUTH == 1) * 255).copy()
    predicted[0, 0] = 128
    with pytest.raises(InputError, match="has the value 128, for which"):
        dice_of(pair(tmp_path, truth, predicted))


def test_values_with_one_name_are_one_class(tmp_path):
    audit = pair(tmp_path, classes={"1": "eye", "2": "eye"})
    assert dice_of(audit) == {("a", "eye"): 2 * 48 / (96 + 88)}


def test_ignored_pixels_count_nowhere(tmp_path):
    truth = TRUTH.copy()
    truth[:, 12:19] = 255
    clean, _ = scores_and_notes(pair(tmp_path, truth, classes=CLASSES, ignore=255))
    assert clean["a", "disc", "dice"] == 2 * 40 / (80 + 40)
    for value in (0, 2, 255):
        predicted = np.where(truth == 255, np.uint8(value), PREDICTED)
        assert (
            scores_and_notes(pair(tmp_path, truth, predicted, classes=CLASSES, ignore=255))[0]
            == clean
        )


def test_each_class_may_have_its_own_tolerance(tmp_path):
    audit = pair(tmp_path, classes=CLASSES, surface_tolerance={"Disc": 5, "cup": 1})
    scores, _ = scores_and_notes(audit)
    assert scores["a", "disc", "surface_dice"] == 1
    assert scores["a", "cup", "surface_dice"] == (8 + 8) / (12 + 8)


NOISE = np.random.default_rng(0).integers(0, 255, TRUTH.shape, np.uint8)
FAINT = np.dstack([0 * COLOURS[TRUTH], np.minimum(TRUTH, 1) * 255])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"predicted": PREDICTED[:10]},
            r"predicted/x.png is 30 by 10, but .*truth/x.png is 30 by 20",
        ),
        ({"predicted": PREDICTED.T}, "predicted/x.png is 20 by 30.* axes may be swapped"),
        ({"predicted": PREDICTED * 2}, "predicted/x.png has the value 4, for which there is no"),
        ({"predicted": np.uint8(TRUTH == 1) * 255}, "predicted/x.png has the value 255"),
        ({"truth": np.where(TRUTH, TRUTH, np.uint8(255))}, "truth/x.png .*set `ignore = 255`"),
        ({"truth": COLOURS[TRUTH]}, "truth/x.png has the colours 128, #ff0000.*`classes = "),
        ({"truth": NOISE}, "truth/x.png has the values 3, 4, .* nearest neighbour"),
        ({"truth": FAINT}, "truth/x.png has both black and transparent"),
        ({"predicted": np.float32(PREDICTED) / 4, "suffix": ".tif"}, "x.tif has the value 0.25"),
        ({"classes": {"one": "disc"}}, "'one' is neither a whole number nor a colour"),
        ({"classes": {"0": "background"}}, "at least one class"),
        ({"ignore": 2}, "2 is also the value of 'cup'"),
        ({"surface_tolerance": {"cups": 1}}, "Did you mean 'cup'"),
    ],
)
def test_a_mask_that_cannot_be_scored_is_refused_by_name(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        dice_of(pair(tmp_path, **{"classes": CLASSES} | arguments))


def test_several_classes_must_be_named_and_binary_masks_must_not_be_ignored(tmp_path):
    with pytest.raises(InputError, match=r"truth/x.png has the values 1, 2"):
        pair(tmp_path).catalog.sources()
    with pytest.raises(InputError, match="None of the true masks"):
        pair(tmp_path, np.uint8(TRUTH == 1) * 255, ignore=255).catalog.sources()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[:-40], "is damaged"),
        (lambda content: b"", "is not a PNG, TIFF or NIfTI file"),
        (lambda content: b"\xff\xd8\xff\xe0", "is a JPEG"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, damage, message):
    audit, path = pair(tmp_path, classes=CLASSES), tmp_path / "predicted/x.png"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"predicted/x.png {message}"):
        dice_of(audit)


def test_exif_in_only_one_mask_is_refused(tmp_path):
    audit, exif = pair(tmp_path, classes=CLASSES), Image.Exif()
    exif[0x0112] = 3
    save(tmp_path / "truth/x.png", TRUTH, exif=exif)
    with pytest.raises(InputError, match=r"has the EXIF orientation 1, and the true mask .* has 3"):
        dice_of(audit)
    save(tmp_path / "predicted/x.png", PREDICTED, exif=exif)
    assert dice_of(replanned(tmp_path)) == DICE


def volumes(home, change=lambda image: image):
    """A box of 4 by 3 by 2 voxels. The prediction is the same box, moved by one slice."""
    truth = np.zeros((10, 8, 6), np.float32)
    truth[1:5, 2:5, 1:3] = 1
    for folder in ("truth", "predicted"):
        (home / folder).mkdir(exist_ok=True)
    nibabel.save(nibabel.Nifti1Image(truth, AFFINE), home / "truth/x.nii.gz")
    predicted = nibabel.Nifti1Image(np.roll(truth, 1, 2).astype(np.int16), AFFINE)
    nibabel.save(change(predicted), home / "predicted/x.nii")
    return planned(home, ["truth/x.nii.gz"])


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image,
        nibabel.as_closest_canonical,
        lambda image: image.as_reoriented([[2, -1], [0, 1], [1, -1]]),
        lambda image: nibabel.Nifti2Image(image.get_fdata()[..., None], AFFINE),
    ],
)
def test_nifti_has_its_spacing_in_any_order_of_axes(tmp_path, change):
    audit = volumes(tmp_path, change)
    scores, _ = scores_and_notes(audit)
    assert (scores["a", "foreground", "dice"], scores["a", "foreground", "hd95"]) == (0.5, 4)
    assert audit.catalog.sources()["true_sizes"]["size"].to_pylist() == [24 * 0.5 * 2 * 4]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda image: nibabel.Nifti1Image(image.dataobj, np.eye(4)), "have different affines"),
        (lambda image: nibabel.Nifti1Image(image.dataobj, AFFINE * [1, 1, 1.5, 1]), "different"),
        (lambda image: image.slicer[:, :, :5], "is 10 by 8 by 5, but"),
        (lambda image: nibabel.concat_images([image] * 2), "has the shape"),
    ],
)
def test_a_volume_that_lies_elsewhere_is_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=f"predicted/x.nii .*{message}"):
        dice_of(volumes(tmp_path, change))


@pytest.mark.parametrize(
    ("description", "hd95"), [("ImageJ=1.5\nunit=mm\nspacing=3\n", 3), ("", 1)]
)
def test_the_pages_of_a_tiff_are_a_volume(tmp_path, description, hd95):
    full, empty = Image.fromarray(np.uint8(TRUTH == 1)), Image.fromarray(0 * TRUTH)
    tags = {"description": description, "resolution": 2, "save_all": True}
    save(tmp_path / "truth/x.tif", full, append_images=[full, empty], **tags)
    save(tmp_path / "predicted/x.tif", empty, append_images=[full, full], **tags)
    scores, _ = scores_and_notes(planned(tmp_path, ["truth/x.tif"]))
    assert (scores["a", "foreground", "dice"], scores["a", "foreground", "hd95"]) == (0.5, hd95)


@pytest.mark.parametrize(
    ("truths", "predictions"),
    [
        (["t/1_gt.png", "t/2_gt.png"], ["1_gt.tif", "2_gt.PNG"]),
        (["t/1_gt.png", "t/2_gt.png"], ["a.png", "val/b.png"]),
        (["t/1_gt.png", "t/2_gt.png"], ["one.png", "two.png"]),
        (["t/1/seg.png", "t/2/seg.png"], ["1/seg.png", "2/seg.png"]),
    ],
)
def test_files_are_named_for_the_truth_the_id_or_the_photo(tmp_path, truths, predictions):
    for truth, name, predicted in zip(truths, predictions, [PREDICTED, TRUTH], strict=True):
        save(tmp_path / truth, TRUTH)
        save(tmp_path / "predicted" / name, predicted)
    save(tmp_path / "predicted/other/seg.png", 0 * TRUTH)
    audit = planned(tmp_path, truths, photos=["one.jpg", "two.jpg"], classes=CLASSES)
    assert dice_of(audit) == DICE | {("b", "disc"): 1, ("b", "cup"): 1}
    assert scores_and_notes(audit)[1] == [
        "m has 1 mask for no image of the catalog. For example: other/seg.png."
    ]


def test_files_that_cannot_be_told_apart_are_refused(tmp_path):
    pair(tmp_path, classes=CLASSES)
    save(tmp_path / "predicted/x.tif", TRUTH)
    with pytest.raises(InputError, match=r"has x.png, x.tif for the image 'a'. Keep one"):
        dice_of(replanned(tmp_path))
    for folder in "12":
        save(tmp_path / folder / "x.png", TRUTH)
    with pytest.raises(InputError, match=r"No file in .* belongs to one of the catalog's images"):
        dice_of(planned(tmp_path, ["1/x.png", "2/x.png"], classes=CLASSES))


def test_a_missing_truth_is_a_fault_of_its_row(tmp_path):
    pair(tmp_path)
    catalog = planned(tmp_path, ["truth/x.png", "truth/gone.png", ""]).catalog
    assert catalog.table["fault"].to_pylist() == [
        None,
        "the true mask's file is missing",
        "the mask is blank",
    ]


def test_masks_may_be_inside_a_parquet_file_under_the_name_label(tmp_path):
    def cell(values):
        Image.fromarray(values).save(buffer := io.BytesIO(), "PNG")
        return [{"bytes": buffer.getvalue(), "path": None}]

    rows = {"id": ["a"], "image": cell(COLOURS[TRUTH]), "label": cell(TRUTH), "site": ["north"]}
    pd.DataFrame(rows).to_parquet(tmp_path / "rows.parquet")
    save(tmp_path / "predicted/a.png", PREDICTED)
    dataset = {"catalog": "rows.parquet", "task": "segmentation", "classes": CLASSES}
    configure(tmp_path, {"m": {"masks": "predicted"}}, dataset=dataset, groups={"site": "site"})
    audit = replanned(tmp_path)
    assert dice_of(audit) == DICE
    assert audit.photos.by_id["a"].column == "image"


def test_a_model_may_number_its_classes_in_its_own_way(tmp_path):
    pair(tmp_path, predicted=np.array([7, 2, 0], np.uint8)[PREDICTED])
    (tmp_path / "map.csv").write_text("topic,class\ndisc,2\ncup,0\n")
    model = {"masks": "predicted", "label_map": "map.csv"}
    assert dice_of(planned(tmp_path, ["truth/x.png"], model, classes=CLASSES)) == DICE
    model = {"masks": "predicted", "classes": ["cup", "vessel", "disc"]}
    with pytest.raises(InputError, match=r"x.png has the value 7, but .* from 0 to 2"):
        dice_of(planned(tmp_path, ["truth/x.png"], model, classes=CLASSES))


def test_an_unchanged_mask_is_not_read_again_and_prune_keeps_its_scores(tmp_path):
    first = pair(tmp_path, classes=CLASSES)
    assert dice_of(first) == DICE
    assert unused_caches(replanned(tmp_path)) == {}
    with patch("embeddings.photos.files.PhotoReader.read", side_effect=AssertionError):
        again = replanned(tmp_path)
        assert dice_of(again) == DICE
        assert fingerprint(again) == fingerprint(first)
    other = planned(tmp_path, ["truth/x.png"], classes=CLASSES, surface_tolerance=9)
    assert len(unused_caches(other)) == 1
    assert scores_and_notes(other)[0]["a", "disc", "surface_dice"] == 1


@pytest.mark.parametrize(("folder", "values"), [("truth", PREDICTED), ("predicted", TRUTH)])
def test_a_changed_mask_is_noticed_although_its_size_and_time_are_kept(tmp_path, folder, values):
    first, path = pair(tmp_path, suffix=".tif", classes=CLASSES), tmp_path / folder / "x.tif"
    assert dice_of(first) == DICE
    before, status = fingerprint(first, up_to_scores=True), path.stat()
    assert str(path) in watched_files(first)
    save(path, values)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size
    assert fingerprint(replanned(tmp_path), up_to_scores=True) != before
    assert set(dice_of(replanned(tmp_path)).values()) == {1}


def test_masks_are_not_held_in_memory(tmp_path):
    names, masks, held = [f"truth/{at}.png" for at in range(8)], [], []
    for at, name in enumerate(names):
        save(tmp_path / name, np.roll(TRUTH, at))

    def watched(*arguments):
        held.append(sum(mask() is not None for mask in masks))
        masks.append(weakref.ref((found := decode_mask(*arguments)).values))
        return found

    sections = {"embedding": {"workers": 1}}
    audit = planned(tmp_path, names, {"masks": "truth"}, sections=sections, classes=CLASSES)
    with patch("gaplens.tasks.segmentation.pairs.decode_mask", watched):
        assert len(dice_of(audit)) == 2 * 8
    assert len(held) == 8
    assert max(held) <= 2
