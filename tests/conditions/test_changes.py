"""The changes themselves, their settings, and the mistakes that are refused before a run."""

import io
import tomllib

import numpy as np
import pytest
from PIL import Image, ImageFilter

from embeddings.conditions.condition import changed_photos, find_condition
from embeddings.options import Options
from embeddings.photos.files import Photo
from gaplens.base.errors import InputError
from gaplens.cli import main
from gaplens.config.conditions import steps_of
from gaplens.home import Home
from gaplens.running.conditions import with_conditions
from gaplens.running.request import Request
from gaplens.steps.settings import parse_settings
from tests.audits import configure
from tests.conditions.patches import FUNCTION, exposed, write_patches

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8))
DATASET = '[dataset]\ncatalog = "catalog.csv"\n'


def changed(change, strength, image=NOISE, **saving):
    image.save(file := io.BytesIO(), "PNG", **saving)
    views = [(find_condition("c", change, strength, None), 0)]
    [found] = changed_photos(Photo("noise.png"), file.getvalue(), views, Options())
    return np.asarray(found)


@pytest.mark.parametrize("stops", [-4, -0.5, 0, 2])
def test_exposure_scales_linear_light(stops):
    assert (changed("exposure", stops) == exposed(NOISE, stops)).all()


def test_one_stop_down_takes_white_to_188():
    assert changed("exposure", -1, Image.new("RGB", (4, 4), "white")).max() == 188


def test_blur_is_a_share_of_the_short_side():
    assert (changed("blur", 0.02) == NOISE.filter(ImageFilter.GaussianBlur(1.8))).all()


@pytest.mark.parametrize(
    ("change", "strength"), [("exposure", -4), ("blur", 0.02), ("jpeg", 5), ("resolution", 16)]
)
def test_the_upright_photo_is_changed_and_keeps_its_size(change, strength):
    exif, upright = Image.Exif(), NOISE.transpose(Image.Transpose.ROTATE_270)
    exif[0x0112] = 6
    found = changed(change, strength, exif=exif)
    assert found.shape == (120, 90, 3)
    assert (found == changed(change, strength, upright)).all()
    assert np.abs(found - np.asarray(upright, float)).mean() > 10


def test_a_photo_below_the_resolution_is_left_alone():
    assert (changed("resolution", 500) == NOISE).all()


def settings_of(text):
    return parse_settings(DATASET + text, "audit.toml")


def test_a_sweep_is_put_in_order_from_the_mildest():
    settings = settings_of("[conditions]\nq = { jpeg = [5, 50, 5] }\ndark = { exposure = [-2] }")
    assert [step.condition for step in steps_of(settings.conditions)] == ["q:50", "q:5", "dark"]


IMPORTED = '[models.m]\npredictions = "m.csv"\n[models.n]\npredictions = "n.csv"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[conditions]\nc = { blurr = 0.02 }", "Did you mean 'blur'"),
        ("[conditions]\nc = { blur = 2 }", "blur cannot be 2: give a share"),
        ("[conditions]\nc = { blur = [] }", r"blur cannot be \[\]"),
        ("[conditions]\nc = { blur = nan }", "blur cannot be nan"),
        ("[conditions]\nc = { jpeg = 5.5 }", "a whole number from 1 to 100"),
        ("[conditions]\nc = { exposure = true }", "number of stops"),
        ("[conditions]\nc = { blur = 0.02, jpeg = 5 }", "give one change"),
        ("[conditions]\nc = 0.02", "give one change"),
        ("[conditions]\nc = { python = 'fog.py:fog' }", "trust_remote_code"),
        ("[conditions]\n'../c' = { jpeg = 5 }", "may hold only letters"),
        (f"[conditions]\nc = {{ jpeg = {[*range(1, 40)]} }}", "the limit is 32"),
        (IMPORTED + 'of = "m"', "needs both"),
        (IMPORTED + 'of = "mm"\ncondition = "c"', "Did you mean 'm'"),
        (IMPORTED + 'of = "m"\ncondition = "a/b"', "may hold only letters"),
        (IMPORTED + 'of = "m"\ncondition = "c"\nthreshold = 0.3', "takes no `threshold`"),
        (IMPORTED + 'of = "m"\ncondition = "c"\n[conditions]\nc = { jpeg = [5, 9] }', "'c:9'"),
        (IMPORTED + 'of = "m"\ncondition = "C"\n[conditions]\nc = { jpeg = 5 }', "too alike"),
        ('[models.m]\nsource = "siglip"\nof = "m"\ncondition = "c"', "only for a file"),
    ],
)
def test_a_mistake_in_the_settings_is_named(text, message):
    with pytest.raises(InputError, match=message):
        settings_of(text)


def test_flags_make_entries_and_sweeps_and_add_nothing_twice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = DATASET + "[conditions]\ndark = { exposure = -4 }\n"
    flags = ["blur:0.02", "exposure:-4.0", "dark", "blur:0.005", "blur:0.020", "python:f.py:fog"]
    once = with_conditions(Home(tmp_path), text, Request(conditions=flags))
    assert tomllib.loads(once)["conditions"] == {
        "dark": {"exposure": -4},
        "blur": {"blur": [0.02, 0.005]},
        "fog": {"python": "f.py:fog", "trust_remote_code": True},
    }
    assert with_conditions(Home(tmp_path), once, Request(conditions=flags)) == once


@pytest.mark.parametrize(
    ("flag", "body", "message"),
    [
        ("fog", "", "'fog' is no condition"),
        ("blur", "", "give a share of the photo's short side"),
        ("jpeg:0", "", "jpeg cannot be 0"),
        ("python:none.py:fog", "", "There is no file at"),
        (
            "python:fog.py:fog",
            "1 / 0",
            "p000-0.png under the condition 'fog': fog failed: ZeroDivisionError",
        ),
        ("python:fog.py:fog", "image.resize((8, 8))", "size from 32 x 24 to 8 x 8"),
        ("python:fog.py:fog", "None", "returned NoneType, and not a PIL image"),
    ],
)
def test_a_bad_condition_stops_the_run_before_any_step(
    tmp_path, monkeypatch, capsys, flag, body, message
):
    monkeypatch.chdir(tmp_path)
    write_patches(tmp_path, people=6)
    configure(tmp_path, {"m": FUNCTION}, groups={"light": "light"})
    (tmp_path / "fog.py").write_text(f"def fog(image): return {body}")
    assert main(["run", "--home", str(tmp_path), "--condition", flag]) == 2
    assert message in " ".join(capsys.readouterr().err.split())
    assert not Home(tmp_path).sources.exists()
    assert "conditions" not in (tmp_path / "audit.toml").read_text()


def test_a_condition_needs_a_model_that_sees_photos(tmp_path, capsys):
    write_patches(tmp_path, people=6)
    configure(tmp_path, {"m": {"predictions": "catalog.csv"}}, groups={"light": "light"})
    assert main(["run", "--home", str(tmp_path), "--condition", "jpeg:5"]) == 2
    assert 'of = "m"' in capsys.readouterr().err
    assert "conditions" not in (tmp_path / "audit.toml").read_text()
