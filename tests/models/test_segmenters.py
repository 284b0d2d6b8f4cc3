"""Functions and transformers models that return masks, and photos that EXIF turns."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from gaplens.base.errors import InputError
from gaplens.cli.prune import unused_caches
from gaplens.report.thumbnails import Thumbnails
from gaplens.steps.results import write_results
from gaplens.tasks.segmentation.drawing import PREDICTED_COLOUR, TRUE_COLOUR, outlined
from gaplens.tasks.segmentation.tables import PREDICTED_MASKS
from gaplens.tasks.task import Case
from tests.discs import dice_of, planned, replanned, save, scores_and_notes

FUNCTION = {"source": "python:model.py:segment", "trust_remote_code": True, "revision": 1}
MODEL = """
import numpy as np
from PIL import Image

def segment(images):
    with open(__file__ + ".calls", "a") as calls:
        calls.write("x" * len(images))
    return [{} for red in (np.asarray(image)[..., 0] > 128 for image in images)]
"""
PHOTO = Image.fromarray(np.random.default_rng(0).integers(0, 255, (5, 6, 3), np.uint8))
PHOTO = PHOTO.resize((90, 70))
FADED_RED = (130, 53, 53)
_TINY_SEGFORMER = {"depths": [1] * 4, "hidden_sizes": [8] * 4, "num_attention_heads": [1] * 4}


def red_squares(home, returned="red", orientations=(1,), is_upright=True, model=FUNCTION, **rest):
    """A red patch on blue in each photo, annotated as stored or as upright."""
    for key in orientations:
        image, exif = Image.new("RGB", (120, 80), "blue"), Image.Exif()
        image.paste("red", (10, 6, 40, 26))
        exif[0x0112] = key
        save(home / f"{key}.png", image, exif=exif)
        seen = ImageOps.exif_transpose(Image.open(home / f"{key}.png")) if is_upright else image
        save(home / f"truth/{key}.png", np.asarray(seen)[..., 0])
    (home / "model.py").write_text(MODEL.format(returned))
    photos = [f"{key}.png" for key in orientations]
    return planned(home, [f"truth/{name}" for name in photos], model, photos, **rest)


@pytest.mark.parametrize(
    "returned",
    [
        "red",
        "red * 255",
        "red[None] * 1.0",
        "Image.fromarray(red)",
        "np.stack([0.5 + 0 * red, red])",
        "__import__('torch').tensor(np.stack([0.5 + 0 * red, red]))",
    ],
)
def test_a_function_may_return_an_array_an_image_or_scores(tmp_path, returned):
    assert dice_of(red_squares(tmp_path, returned)) == {("a", "foreground"): 1}


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ("red[::2, ::2]", "for the photo 'a', a mask of 60 by 40 for a photo of 120 by 80"),
        ("red * 0.9", "the value 0.9, which is no class's number"),
        ("red - 1", "the value -1, which is no class's number"),
        ("'cat'", "'cat', which is no mask"),
        ("red * 7", "The mask that m returned for 'a' has the value 7"),
    ],
)
def test_a_function_that_returns_no_usable_mask_is_refused(tmp_path, returned, message):
    with pytest.raises(InputError, match=message):
        dice_of(red_squares(tmp_path, returned))


def test_none_is_a_missing_result(tmp_path):
    audit = red_squares(tmp_path, "red if red[6, 10] else None", orientations=(1, 3))
    assert dice_of(audit) == {("a", "foreground"): 1}


@pytest.mark.parametrize(("revision", "calls"), [({"revision": 1}, "xx"), ({}, "xxxxxx")])
def test_masks_are_kept_only_under_a_revision(tmp_path, revision, calls):
    model = {"source": FUNCTION["source"], "trust_remote_code": True, **revision}
    red_squares(tmp_path, orientations=(1, 3), model=model)
    for _ in range(3):
        assert set(dice_of(replanned(tmp_path)).values()) == {1}
    assert (tmp_path / "model.py.calls").read_text() == calls
    assert len(list(tmp_path.glob(".gaplens/cache/functions/*/*.parquet"))) == 1
    assert unused_caches(replanned(tmp_path)) == {}


def colour_box(jpeg, colour, margin=60):
    pixels = np.asarray(Image.open(io.BytesIO(jpeg))).astype(int)
    return Image.fromarray(abs(pixels - colour).max(axis=2) < margin).getbbox()


@pytest.mark.parametrize(
    ("orientations", "is_upright", "setting"),
    [
        (range(1, 9), True, True),
        (range(1, 9), False, False),
        (range(5, 9), False, True),  # the masks' sizes overrule the setting
        (range(5, 9), True, False),
    ],
)
def test_masks_and_outlines_stay_on_turned_photos(tmp_path, orientations, is_upright, setting):
    sections = {"embedding": {"exif_orientation": setting}}
    audit = red_squares(tmp_path, "red", orientations, is_upright, sections=sections)
    dice = dice_of(audit)
    assert list(dice.values()) == [1] * len(orientations)
    notes = [note.partition(",")[0] for note in scores_and_notes(audit)[1]]
    assert notes == (["EXIF turns 3 photos"] if 2 in orientations else [])
    write_results(audit.home, audit.task, audit.jobs.values(), PREDICTED_MASKS)
    cases = [Case(image_id, "m", topic) for image_id, topic in dice]
    pictures = Thumbnails(audit.task, audit.photos).of_cases(cases)
    assert list(pictures) == cases
    for jpeg in pictures.values():
        patch, outline = colour_box(jpeg, FADED_RED, 25), colour_box(jpeg, PREDICTED_COLOUR)
        assert outline == pytest.approx(patch, abs=6)


def test_a_volume_shows_both_outlines_in_its_worst_slice_and_in_proportion():
    truth, predicted = np.zeros((2, 5, 48, 24), bool)
    truth[:, 4:14, 2:7] = predicted[:3, 4:14, 2:7] = predicted[4, 4:14, 2:7] = True
    predicted[3, 30:40, 15:20] = True
    truth[0], predicted[0] = False, True  # more is wrong here, but it has only one outline
    jpeg = outlined(truth, predicted, (5, 1, 2), None)
    assert colour_box(jpeg, TRUE_COLOUR) == pytest.approx((16, 16, 56, 56), abs=3)
    assert colour_box(jpeg, PREDICTED_COLOUR) == pytest.approx((120, 120, 160, 160), abs=3)


def save_segmenter(folder, family, names):
    import torch
    import transformers

    torch.manual_seed(0)
    labels, size = {"id2label": dict(enumerate(names))}, {"height": 64, "width": 64}
    if family == "Segformer":
        config = transformers.SegformerConfig(**_TINY_SEGFORMER, initializer_range=1.0, **labels)
        model = transformers.SegformerForSemanticSegmentation(config)
    else:
        stages = [f"stage{at}" for at in range(1, 5)]
        backbone = transformers.ResNetConfig(
            hidden_sizes=[32] * 4, depths=[1] * 4, out_features=stages
        )
        sizes = dict.fromkeys(["feature_size", "mask_feature_size", "hidden_dim"], 32)
        layers = {"encoder_layers": 1, "decoder_layers": 2, "num_queries": 20}
        config = transformers.Mask2FormerConfig(
            backbone_config=backbone, **sizes, **layers, **labels
        )
        model = transformers.Mask2FormerForUniversalSegmentation(config)
        for weights in (each for each in model.parameters() if each.ndim > 1):
            torch.nn.init.orthogonal_(weights)  # its own initial weights give one class everywhere
    model.save_pretrained(folder)
    processor = getattr(transformers, f"{family}ImageProcessor")(size=size)
    processor.save_pretrained(folder)

    def segment(image):
        with torch.inference_mode():
            output = model.eval()(**processor(images=[image], return_tensors="pt"))
        if len(names) == 1:
            logits = torch.nn.functional.interpolate(
                output.logits, image.size[::-1], mode="bilinear"
            )
            return (logits[0, 0] > 0).numpy().astype(int) - 1
        return processor.post_process_semantic_segmentation(output, [image.size[::-1]])[0].numpy()

    return segment


@pytest.mark.parametrize(
    ("family", "names"),
    [
        ("Segformer", ["wall", "sky", "car"]),
        ("Segformer", ["car"]),
        ("Mask2Former", [*"uvwxyz"]),
    ],
)
def test_a_transformers_model_gives_its_own_masks_by_the_names_of_its_classes(
    tmp_path, family, names
):
    segment = save_segmenter(tmp_path / "model", family, names)
    save(tmp_path / "a.png", PHOTO)
    theirs = segment(PHOTO)
    commonest = np.bincount(theirs[theirs >= 0]).argmax()
    found, truth = theirs == commonest, np.tri(70, 90, dtype=bool)
    assert 0 < found.mean() < 1
    save(tmp_path / "truth.png", np.uint8(truth) * 9)
    name, model = names[commonest], {"source": "hf:./model"}
    audit = planned(tmp_path, ["truth.png"], model, ["a.png"], classes={"9": name, "4": "moon"})
    assert audit.models["m"].kind == "segmenter"
    assert audit.scope.unnamed == {"moon": ["m"]}
    expected = 2 * (found & truth).sum() / (found.sum() + truth.sum())
    assert dice_of(audit) == {("a", name): pytest.approx(expected)}


def test_a_processor_that_crops_is_given_the_whole_photo(tmp_path):
    import transformers

    segment = save_segmenter(tmp_path / "model", "Segformer", ["wall", "sky", "car"])
    usual = transformers.SegformerImageProcessor()
    transformers.MobileNetV2ImageProcessor(
        size={"shortest_edge": 96},
        crop_size={"height": 64, "width": 64},
        **{name: getattr(usual, name) for name in ("image_mean", "image_std", "resample")},
    ).save_pretrained(tmp_path / "model")
    save(tmp_path / "a.png", PHOTO)
    save(tmp_path / "truth.png", np.uint8(segment(PHOTO)))
    classes = {"0": "wall", "1": "sky", "2": "car"}
    audit = planned(tmp_path, ["truth.png"], {"source": "hf:./model"}, ["a.png"], classes=classes)
    assert list(dice_of(audit).values()) == [1, 1, 1]
