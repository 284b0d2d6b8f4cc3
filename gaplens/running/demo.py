"""A small made-up dataset with a planted gap: icons that get harder to see as income falls."""

import csv
import io
import random
from importlib.resources import files
from pathlib import Path

from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont

from gaplens.base.files import write_bytes
from gaplens.base.installed import require_installed
from gaplens.home import Home
from gaplens.steps.settings import Settings

CATALOG = "demo/catalog.csv"
_SIZE = 256
_FONT = "static/fontawesomefree/webfonts/fa-solid-900.ttf"
_OBJECTS = {
    "bed": "\uf236",
    "toilet": "\uf7d8",
    "sofa": "\uf4b8",
    "bicycle": "\uf206",
    "key": "\uf084",
    "light bulb": "\uf0eb",
    "cutlery": "\uf2e7",
    "radio": "\uf8d7",
}
_LOVED = ["\uf7a6", "\uf06b", "\uf02d", "\uf1b9"]  # a guitar, a gift, a book, a car
_REGIONS = {"Avenholm": "North", "Brisavia": "North", "Corvantis": "South", "Dunmarra": "South"}
_HOUSEHOLDS = 24


def is_demo(settings: Settings) -> bool:
    return settings.dataset.catalog == [CATALOG] and settings.dataset.synthetic


def generate(home: Path) -> None:
    """Writes 200 pictures and their catalog, unless they are there."""
    require_installed("The demo", "fontawesomefree", "torch")
    catalog = home / CATALOG
    if catalog.exists():
        return
    generator, contents = random.Random(0), {}
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", "path", "topics", "country", "region", "household", "income"])
    for number in range(_HOUSEHOLDS):
        wealth = number / (_HOUSEHOLDS - 1)
        country = list(_REGIONS)[number % len(_REGIONS)]
        household = [country, _REGIONS[country], f"home-{number:02}", round(40 * 200**wealth)]
        things = _OBJECTS | ({} if number % 3 else {"most loved item": generator.choice(_LOVED)})
        for topic, glyph in things.items():
            image_id = f"{number:02}-{topic.replace(' ', '-')}"
            hardship = min(1, max(0, 1.2 - 1.4 * wealth + generator.gauss(0, 0.08)))
            contents[catalog.parent / f"{image_id}.jpg"] = _picture(glyph, hardship, generator)
            writer.writerow([image_id, f"{image_id}.jpg", topic, *household])
    contents[catalog] = text.getvalue().encode()  # last, so that it implies the pictures exist
    Home(home).written.claim(*contents)
    for path, content in contents.items():
        write_bytes(path, content)


def _picture(glyph: str, hardship: float, generator: random.Random) -> bytes:
    """A JPEG of an icon. From hardship 0 to 1 it gets smaller, darker, blurred and cluttered."""

    def colour(low: int, high: int) -> tuple[int, ...]:
        return tuple(generator.randint(low, high) for _ in range(3))

    image = Image.new("RGB", (_SIZE, _SIZE), colour(215, 255))
    draw = ImageDraw.Draw(image)
    for _ in range(round(45 * hardship)):
        x, y = generator.uniform(-20, _SIZE), generator.uniform(-20, _SIZE)
        box = (x, y, x + generator.uniform(10, 70), y + generator.uniform(10, 70))
        generator.choice([draw.ellipse, draw.rectangle])(box, fill=colour(70, 220))
    size = round(_SIZE * (0.62 - 0.42 * hardship))
    font = ImageFont.truetype(str(files("fontawesomefree") / _FONT), size)
    x, y = (_SIZE * (0.5 + hardship * generator.uniform(-0.25, 0.25)) for _ in range(2))
    draw.text((x, y), glyph, font=font, fill=colour(10, 90), anchor="mm")
    image = image.filter(ImageFilter.GaussianBlur(4 * hardship))
    buffer = io.BytesIO()
    ImageEnhance.Brightness(image).enhance(1 - 0.55 * hardship).save(buffer, "JPEG", quality=90)
    return buffer.getvalue()
