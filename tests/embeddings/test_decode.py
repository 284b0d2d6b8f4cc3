import hashlib
import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps, PngImagePlugin

from embeddings.cache.ledger import Ledger, LedgerRow, Reading
from embeddings.engines.local import ImageEmbedder
from embeddings.errors import PhotoError
from embeddings.options import Options
from embeddings.photos.decode import decode, photo_hash, thumbnail
from embeddings.photos.files import MAX_BYTES, Photo, stamp_photos
from gaplens.base.files import read_table, write_table
from tests.datasets import picture, saved


def pixels(content, **options):
    return np.asarray(decode(content, [32], Options(**options))[0]).astype(int)


def with_orientation(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(picture(0), exif=exif)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_unless_switched_off(orientation):
    content = with_orientation(orientation)
    stored = Image.open(io.BytesIO(content))
    assert np.array_equal(pixels(content), ImageOps.exif_transpose(stored))
    assert np.array_equal(pixels(content, exif_orientation=False), stored)


@pytest.mark.parametrize("exif", [b"Exif\0\0garbage", b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12\x01"])
def test_broken_exif_does_not_cost_the_photo(exif):
    assert np.array_equal(pixels(saved(picture(0), exif=exif)), pixels(saved(picture(0))))


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_rescaled(form):
    levels = np.array([[0, 257 * 100, 65535]], np.uint16)
    assert pixels(saved(Image.fromarray(levels), form))[0, :, 0].tolist() == [0, 100, 255]


def white_is_zero(levels, **options):
    """A TIFF with these stored levels, whose tag 262 says that 0 is white."""
    content = saved(Image.fromarray(levels), "TIFF", **options)
    black_is_zero = struct.pack("<HHIH", 262, 3, 1, 1)
    assert content.count(black_is_zero) == 1
    return content.replace(black_is_zero, struct.pack("<HHIH", 262, 3, 1, 0))


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "tiff_adobe_deflate"])
@pytest.mark.parametrize(("kind", "step"), [(np.uint8, 1), (np.uint16, 257)])
def test_a_white_is_zero_tiff_is_not_read_as_its_negative(kind, step, compression):
    content = white_is_zero(np.array([[0, 100, 255]], kind) * kind(step), compression=compression)
    assert pixels(content)[0, :, 0].tolist() == [255, 155, 0]
    # Only the 16-bit file loses what an earlier release cached for it.
    assert (photo_hash(content) == hashlib.sha256(content).hexdigest()) == (step == 1)


def test_of_an_earlier_decoders_photos_only_tiffs_are_read_again(tmp_path):
    ledger = Ledger(tmp_path, Options())
    ledger.add([LedgerRow(Photo(name), "stamp", Reading(name)) for name in ("a.TIF", "b.jpg")])
    assert len(Ledger(tmp_path, Options()).readings) == 2
    [shard] = ledger.paths()
    write_table(shard, read_table(shard).replace_schema_metadata({"decoder": "2"}))
    assert list(Ledger(tmp_path, Options()).readings.values()) == [Reading("b.jpg")]


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_is_laid_on_white(mode):
    clear = Image.new("RGBA", (8, 8), (10, 20, 30, 0)).convert(mode)
    assert (pixels(saved(clear, "PNG")) == 255).all()


@pytest.mark.parametrize(
    ("mode", "form"),
    [("CMYK", "JPEG"), ("P", "PNG"), ("P", "GIF"), *(("RGB", f) for f in ("WEBP", "AVIF", "HEIF"))],
)
def test_other_modes_and_formats_keep_their_colours(mode, form):
    original = picture(1, (128, 96))
    image = original.quantize() if mode == "P" else original.convert(mode)
    assert np.abs(pixels(saved(image, form), decode="exact") - np.asarray(original)).mean() < 6


@pytest.mark.parametrize("mode", ["draft", "exact"])
@pytest.mark.parametrize("progressive", [False, True])
def test_half_a_jpeg_is_never_filled_with_grey(mode, progressive, monkeypatch):
    monkeypatch.setattr("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", True)
    content = saved(picture(0, (900, 700)), progressive=progressive)
    with pytest.raises(PhotoError, match=r"damaged.*truncated"):
        pixels(content[: len(content) // 2], decode=mode)


@pytest.mark.parametrize(("content", "reason"), [(b"", "empty"), (b"<html>", "not an image")])
def test_what_is_no_image_says_so(content, reason):
    with pytest.raises(PhotoError, match=reason):
        pixels(content)


def test_a_draft_keeps_at_least_twice_the_input_size():
    content = saved(picture(0, (4000, 3000)))
    small, same, large = decode(content, [224, 256, 512], Options())
    assert (small.size, same.size, large.size) == ((1000, 750), (1000, 750), (2000, 1500))
    assert small is same
    assert decode(content, [224], Options(decode="exact"))[0].size == (4000, 3000)


def test_a_110_megapixel_photo_passes():
    assert pixels(saved(Image.new("L", (12_100, 9_100), 90))).mean() == pytest.approx(90, abs=1)


def test_too_many_pixels_are_refused_within_a_memory_cap(tmp_path):
    small = saved(Image.new("RGB", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + small[24:29]
    bomb = small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
    code = (
        "import resource, sys; from embeddings.photos.decode import decode, Options;"
        "resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30));"
        "decode(sys.stdin.buffer.read(), [224], Options())"
    )
    result = subprocess.run([sys.executable, "-c", code], input=bomb, capture_output=True)
    assert b"PhotoError: the photo has more than 250,000,000 pixels" in result.stderr


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    _, faults = stamp_photos([Photo(str(tmp_path / "huge.jpg")), Photo(str(tmp_path))])
    assert list(faults.values()) == ["the file is larger than 256 MB", "the path is not a file"]


def test_thumbnails_carry_no_exif():
    small = thumbnail(decode(with_orientation(6), [32], Options())[0])
    assert b"Exif" not in small
    assert Image.open(io.BytesIO(small)).size == (48, 64)


def test_twelve_bit_grey_is_rescaled():
    tags = {256: 2, 257: 1, 258: 12, 259: 1, 262: 1, 273: 8, 277: 1, 278: 1, 279: 3}
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    content = b"II*\0\x0c\0\0\0\x64\x0f\xff\0" + struct.pack("<H", len(tags)) + entries + bytes(4)
    assert pixels(content)[0, :, 0].tolist() == [100, 255]


def test_megabytes_of_metadata_do_not_cost_the_photo():
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "layer " * 10**6, zip=True)
    assert np.array_equal(pixels(saved(picture(0), "PNG", pnginfo=text)), picture(0))


@pytest.mark.parametrize("mode", ["draft", "exact"])
@pytest.mark.parametrize("trailer", [b"depth map\xff\x53more", b"\xff\x53"])
def test_a_trailer_in_place_of_the_end_marker_costs_only_a_jpeg_that_lacks_pixels(mode, trailer):
    content = saved(picture(0, (900, 700)))
    assert np.array_equal(pixels(content[:-2] + trailer, decode=mode), pixels(content, decode=mode))
    for kept in (len(content) // 2, len(content) - 100):
        with pytest.raises(PhotoError, match="damaged"):
            pixels(content[:kept] + trailer, decode=mode)


@pytest.mark.parametrize("side", [257, 515])
def test_a_draft_of_an_odd_size_is_not_shifted(side):
    ramp = np.linspace(0, 255, side).round().astype(np.uint8)
    content = saved(Image.fromarray(np.tile(ramp, (side, 1))), quality=100)
    draft, exact = (
        np.asarray(decode(content, [32], Options(decode=mode))[0].resize((16, 16))).astype(int)
        for mode in ("draft", "exact")
    )
    assert np.abs(draft - exact).mean() < 0.5


def test_what_an_older_decoder_called_damaged_is_tried_once_more(tmp_path):
    (tmp_path / "whole.jpg").write_bytes(saved(picture(0))[:-2] + b"\xff\x53")
    (tmp_path / "half.jpg").write_bytes(saved(picture(0))[:700])
    stamps, _ = stamp_photos(Photo(str(path)) for path in sorted(tmp_path.iterdir()))
    ledger = Ledger(tmp_path / "cache", Options())
    verdict = Reading("hash", "the file is damaged: broken data stream")
    ledger.add([LedgerRow(photo, stamp, verdict) for photo, stamp in stamps.items()])
    [shard] = ledger.paths()
    write_table(shard, read_table(shard).replace_schema_metadata(None))

    half, whole = ImageEmbedder(tmp_path / "cache", [], Options()).embed(stamps).values()
    assert (whole.fault, half.fault.split(":")[0]) == (None, "the file is damaged")
    assert ImageEmbedder(tmp_path / "cache", [], Options()).pending(stamps) == {}
