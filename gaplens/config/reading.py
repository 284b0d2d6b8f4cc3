"""From the text of audit.toml to settings, or to a message about each mistake."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from gaplens.base.errors import InputError
from gaplens.config.base import Section
from gaplens.config.wording import problems

Parsed = TypeVar("Parsed", bound=Section)


def read_settings_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise InputError(
            f"There is no audit in {path.parent}. Start one with `gaplens run CATALOG` or "
            "`gaplens demo`, or point --home at one."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8.") from None


def parse_toml(schema: type[Parsed], text: str, path: Path) -> Parsed:
    try:
        given = tomllib.loads(text)
        return schema.model_validate(given)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    except ValidationError as error:
        lines = [f"Correct these settings in {path}:", *problems(error, given)]
        raise InputError("\n  ".join(lines)) from None
