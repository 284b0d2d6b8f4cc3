"""Finds the user's SQL and YAML files in HOME/models, and copies them into the dbt project."""

import json
import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from gaplens.base.errors import InputError
from gaplens.home import Home

FOLDER = "models/own"


def own_files(home: Home) -> dict[str, str]:
    """Returns the text of each of the user's files, by its path within HOME/models. A YAML file
    counts only in a folder with SQL in or below it, since other folders may hold checkpoints."""

    def found(*patterns: str) -> list[Path]:
        paths = (path for pattern in patterns for path in home.own_models.rglob(pattern))
        inside = (path.relative_to(home.own_models) for path in paths if path.is_file())
        return sorted(path for path in inside if not any(p.startswith(".") for p in path.parts))

    models = found("*.[sS][qQ][lL]")
    folders = {folder for path in models for folder in path.parents}
    described = [path for path in found("*.yml", "*.yaml") if path.parent in folders]
    return {path.as_posix(): _text(home.own_models / path) for path in models + described}


def check_names(home: Home, files: Collection[str], taken: Collection[str]) -> None:
    """Refuses a SQL file whose name cannot become a table's name. `taken` has the names of the
    built-in tables. DuckDB ignores letter case, so this does too."""
    seen = set(taken)
    for path in (Path(file) for file in files if file.lower().endswith(".sql")):
        if path.suffix != ".sql":
            problem = "dbt reads only files that end in a lower-case .sql"
        elif not re.fullmatch(r"[A-Za-z_]\w*", path.stem, re.ASCII):
            problem = "a table's name may hold only letters, digits and '_'"
        elif path.stem.lower() in seen:
            problem = f"there is a table named {path.stem.lower()} already"
        else:
            seen.add(path.stem.lower())
            continue
        raise InputError(f"{home.own_models / path}: {problem}. Rename the file.")


def write_own(home: Home, files: Mapping[str, str], metrics: Sequence[Mapping[str, Any]]) -> None:
    """Copies the user's files into the home's dbt project, and writes the macro `own_metrics`,
    which lists their metrics for the built-in models."""
    if (home.dbt / FOLDER).exists():
        shutil.rmtree(home.dbt / FOLDER)
    write_in_project(home, {f"{FOLDER}/{name}": text.encode() for name, text in files.items()})
    macro = f"{{% macro own_metrics() %}}{{{{ return({json.dumps(metrics)}) }}}}{{% endmacro %}}\n"
    write_in_project(home, {"macros/own_metrics.sql": macro.encode()})


def write_in_project(home: Home, contents: Mapping[str, bytes]) -> None:
    for name, content in contents.items():
        (home.dbt / name).parent.mkdir(parents=True, exist_ok=True)
        (home.dbt / name).write_bytes(content)


def is_own(node: Mapping[str, Any]) -> bool:
    """Whether a node of dbt's manifest comes from one of the user's files."""
    return own_path(node["original_file_path"]) is not None


def own_path(project_path: str) -> str | None:
    """Turns a path in the dbt project into one within HOME/models. A built-in file gives None."""
    path = Path(project_path)
    return path.relative_to(FOLDER).as_posix() if path.is_relative_to(FOLDER) else None


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8.") from None
