"""From the text of audit.toml to settings, or to a message about each mistake."""

import tomllib
from pathlib import Path

from pydantic import ValidationError

from gaplens.base.errors import InputError
from gaplens.settings.whole import Settings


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


def parse_settings(text: str, path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    except ValidationError as error:
        problems = [
            f"  {'.'.join(map(str, each['loc'])) or 'top level'}: "
            + each["msg"].removeprefix("Value error, ")
            for each in error.errors()
        ]
        raise InputError("\n".join([f"Correct these settings in {path}:", *problems])) from None


def load_settings(path: Path) -> Settings:
    return parse_settings(read_settings_text(path), path)
